"""The docstrings under a model's fields, for its JSON Schema.

pydantic's `use_attribute_docstrings` would read the source as each class is made, at every start of every command.
"""

import ast
import inspect
import sys
from functools import cache
from itertools import pairwise


def description_of(model: type, field: str) -> str | None:
    owner = next(each for each in model.__mro__ if field in inspect.get_annotations(each))
    return _docstrings(owner.__module__).get((owner.__name__, field))


@cache
def _docstrings(module: str) -> dict[tuple[str, str], str]:
    try:
        tree = ast.parse(inspect.getsource(sys.modules[module]))
    except OSError:  # installed without its source
        return {}
    found = {}
    for model in (node for node in tree.body if isinstance(node, ast.ClassDef)):
        for pair in pairwise(model.body):
            match pair:
                case ast.AnnAssign(target=ast.Name(id=field)), ast.Expr(value=ast.Constant(value=str(text))):
                    found[model.name, field] = inspect.cleandoc(text)
    return found
