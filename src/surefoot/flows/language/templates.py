"""The `{{ }}` in an author's text. What a template gives is never rendered again."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal

import jinja2
from jinja2 import nodes

from surefoot.flows.language.document import leaves
from surefoot.flows.language.sandbox import Sandbox, as_text, check_length
from surefoot.vocabulary.base import did_you_mean
from surefoot.vocabulary.results import plain

MAX_PARTS = 200

_SANDBOX = Sandbox()
Gives = Literal["text", "texts", "data"]
"""What a lone expression may give. With anything around it, the result is always text."""
Reference = tuple[str | int, ...]
"""A name, and the fixed keys that follow it."""


class BadTemplate(Exception):
    """A template cannot be understood, or cannot be computed from these values."""


def is_template(value: object) -> bool:
    return isinstance(value, str) and ("{{" in value or "{%" in value)


class Template:
    def __init__(self, text: str, gives: Gives = "text") -> None:
        try:
            tree = _SANDBOX.parse(text)
            _check(tree)
            self.names = tuple(dict.fromkeys(node.name for node in tree.find_all(nodes.Name)))
            self.references = tuple(dict.fromkeys(_references(tree)))
            self._gives = gives
            expression = _lone_expression(tree) if gives != "text" else None
            if expression:
                tree = nodes.Template([nodes.Assign(nodes.Name("result", "store"), expression, lineno=1)], lineno=1)
            self.is_expression = expression is not None
            self._compiled = _SANDBOX.from_string(tree)
        except jinja2.TemplateSyntaxError as error:
            raise BadTemplate(f"{error.message} (for a literal {{{{, write {{{{ '{{{{' }}}})") from None
        except (RecursionError, SyntaxError, ValueError):
            # Python's own limits on the code that Jinja makes.
            raise BadTemplate("it is too deeply nested or too long") from None

    def render(self, values: Mapping[str, Any]) -> Any:
        values = {name: plain(values[name]) for name in self.names if name in values}
        try:
            if self.is_expression:
                value = vars(self._compiled.make_module(values))["result"]
                if self._gives == "data":
                    return _as_data(value)
            else:
                value = self._compiled.render(values)
            texts = [as_text(item) for item in value] if isinstance(value, list | tuple) else as_text(value)
            check_length(len(texts) if isinstance(texts, str) else sum(map(len, texts)))
        except (jinja2.TemplateError, ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
            raise BadTemplate(str(error)) from None
        return texts

    def texts_used(self, values: Mapping[str, Any]) -> Iterator[str]:
        """Every text that it can read from these values."""
        for reference in self.references:
            value: Any = values
            for key in reference:
                try:
                    value = value[key]
                except (LookupError, TypeError):
                    break
                if isinstance(value, str):
                    break
            if value is not values:
                yield from (leaf for _, leaf in leaves(value) if isinstance(leaf, str))


def _as_data(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {as_text(key): _as_data(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_as_data(item) for item in value]
    return value if value is None or isinstance(value, int | float) else as_text(value)


def _references(node: nodes.Node) -> Iterator[Reference]:
    if reference := _fixed_reference(node):
        yield reference
    else:
        for child in node.iter_child_nodes():
            yield from _references(child)


def _fixed_reference(node: nodes.Node) -> Reference | None:
    match node:
        case nodes.Name(name=name):
            return (name,)
        case nodes.Getattr(node=owner, attr=key) | nodes.Getitem(node=owner, arg=nodes.Const(value=key)):
            start = _fixed_reference(owner)
            return start and (*start, key)
    return None


def _check(tree: nodes.Template) -> None:
    parts = list(tree.find_all(nodes.Node))
    if len(parts) > MAX_PARTS:
        raise BadTemplate(f"it may have at most {MAX_PARTS} parts")
    for part in parts:
        if isinstance(part, nodes.Stmt) and not isinstance(part, nodes.Output | nodes.If):
            raise BadTemplate("of Jinja's statements, only {% if %} and {% raw %} are available")
        if isinstance(part, nodes.Call):
            raise BadTemplate("it cannot call functions or methods; use a filter, as in {{ name | upper }}")
        if isinstance(part, nodes.Pow):
            raise BadTemplate("** is not available")
        if isinstance(part, nodes.Filter | nodes.Test):
            kind, known = ("filter", _SANDBOX.filters) if isinstance(part, nodes.Filter) else ("test", _SANDBOX.tests)
            if part.name not in known:
                raise BadTemplate(f'unknown {kind} "{part.name}"{did_you_mean(part.name, known)}')


def _lone_expression(tree: nodes.Template) -> nodes.Expr | None:
    match tree.body:
        case [nodes.Output(nodes=[expression])] if not isinstance(expression, nodes.TemplateData):
            return expression
    return None
