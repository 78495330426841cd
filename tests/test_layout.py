"""What the linters cannot check of the source's layout."""

import ast
from collections import Counter
from pathlib import Path

SOURCE = Path(__file__).parents[1] / "src/surefoot"


def test_no_folder_has_more_than_25_files():
    counts = Counter(file.parent for file in SOURCE.rglob("*") if file.suffix in (".py", ".js", ".css"))
    assert {str(folder.relative_to(SOURCE)): count for folder, count in counts.items() if count > 25} == {}


def test_no_two_public_classes_have_one_name():
    modules = [ast.parse(file.read_bytes()) for file in SOURCE.rglob("*.py")]
    names = Counter(node.name for module in modules for node in module.body if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1 and not name.startswith("_")] == []
