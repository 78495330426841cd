"""The `{{ }}` in an author's text. What a template gives is only ever text, and is never rendered again."""

from collections.abc import Mapping
from typing import Any

import jinja2
from jinja2 import nodes

from surefoot.flows.sandbox import Sandbox, as_text, check_length
from surefoot.vocabulary.base import did_you_mean

MAX_PARTS = 200

_SANDBOX = Sandbox()


class BadTemplate(Exception):
    """A template cannot be understood, or cannot be computed from these values."""


def is_template(value: object) -> bool:
    return isinstance(value, str) and ("{{" in value or "{%" in value)


class Template:
    def __init__(self, text: str, *, may_give_list: bool = False) -> None:
        try:
            tree = _SANDBOX.parse(text)
            _check(tree)
            self.names = tuple(dict.fromkeys(node.name for node in tree.find_all(nodes.Name)))
            expression = _lone_expression(tree) if may_give_list else None
            if expression:
                tree = nodes.Template([nodes.Assign(nodes.Name("result", "store"), expression, lineno=1)], lineno=1)
            self._is_expression = expression is not None
            self._compiled = _SANDBOX.from_string(tree)
        except jinja2.TemplateSyntaxError as error:
            raise BadTemplate(f"{error.message} (for a literal {{{{, write {{{{ '{{{{' }}}})") from None
        except (RecursionError, SyntaxError, ValueError):
            # Python's own limits on the code that Jinja makes.
            raise BadTemplate("it is too deeply nested or too long") from None

    def render(self, values: Mapping[str, Any]) -> str | list[str]:
        try:
            if self._is_expression:
                value = vars(self._compiled.make_module(dict(values)))["result"]
            else:
                value = self._compiled.render(values)
            texts = [as_text(item) for item in value] if isinstance(value, list | tuple) else as_text(value)
            check_length(len(texts) if isinstance(texts, str) else sum(map(len, texts)))
        except (jinja2.TemplateError, ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
            raise BadTemplate(str(error)) from None
        return texts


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
