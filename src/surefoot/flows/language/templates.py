"""The `{{ }}` in an author's text. What a template gives is never rendered again."""

import inspect
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from typing import Any, Literal, cast

import jinja2
from jinja2 import nodes
from jinja2.visitor import NodeTransformer

from surefoot.data.queries import check_comparison
from surefoot.flows.language.document import leaves
from surefoot.flows.language.sandbox import Sandbox, as_text, check_length
from surefoot.vocabulary import patterns
from surefoot.vocabulary.base import did_you_mean
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.results import plain

MAX_PARTS = 200

_SANDBOX = Sandbox()
_RENDER_ERRORS = (jinja2.TemplateError, Invalid, ArithmeticError, AttributeError, LookupError, TypeError, ValueError)
_OPERATORS = {"eq": "==", "ne": "!=", "gt": ">", "gteq": ">=", "lt": "<", "lteq": "<=", "in": "in", "notin": "not in"}
# The filters that take the name of another filter or of a test, and at which argument.
_NAMES_ANOTHER = {"map": 0, "select": 0, "reject": 0, "selectattr": 1, "rejectattr": 1}
Gives = Literal["text", "texts", "data"]
"""What a lone expression may give. With anything around it, the result is always text."""
Reference = tuple[str | int, ...]
"""A name, and the fixed keys that follow it."""


class BadTemplate(Exception):
    """A template cannot be understood, or cannot be computed from these values."""


def is_template(value: object) -> bool:
    return isinstance(value, str) and ("{{" in value or "{%" in value)


def has_template(data: object) -> bool:
    """At any depth."""
    return any(is_template(text) for _, text in leaves(data))


class Template:
    def __init__(self, text: str, gives: Gives = "text") -> None:
        try:
            tree = _SANDBOX.parse(text)
            _check(tree)
            self.references = tuple(dict.fromkeys(_references(tree, frozenset())))
            self.names = tuple(dict.fromkeys(str(reference[0]) for reference in self.references))
            tree = cast(nodes.Template, _Rewriter().visit(tree))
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
            with patterns.time_budget():
                value = vars(self._compiled.make_module(values))["result"] if self.is_expression else self._text(values)
            if self.is_expression and self._gives == "data":
                return _as_data(value)
            texts = [as_text(item) for item in value] if isinstance(value, list | tuple) else as_text(value)
            check_length(len(texts) if isinstance(texts, str) else sum(map(len, texts)))
        except _RENDER_ERRORS as error:
            raise BadTemplate(str(error)) from None
        return texts

    def _text(self, values: Mapping[str, Any]) -> str:
        parts, length = [], 0
        for part in self._compiled.generate(values):
            parts.append(part)
            length += len(part)
            check_length(length)
        return "".join(parts)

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


class _Rewriter(NodeTransformer):
    """Sends loops and comparisons through the sandbox, which Jinja itself does not."""

    def visit_For(self, node: nodes.For) -> nodes.Node:
        self.generic_visit(node)
        node.iter = nodes.Filter(node.iter, "for items", [], [], None, None, lineno=node.lineno)
        return node

    def visit_Compare(self, node: nodes.Compare) -> nodes.Node:
        self.generic_visit(node)
        tests: list[nodes.Expr] = [
            nodes.Filter(left, "compared to", [nodes.Const(_OPERATORS[right.op]), right.expr], [], None, None)
            for left, right in zip([node.expr, *(each.expr for each in node.ops)], node.ops, strict=False)
        ]
        return reduce(nodes.And, tests).set_lineno(node.lineno)


def _as_data(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {as_text(key): _as_data(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_as_data(item) for item in value]
    return value if value is None or isinstance(value, int | float) else as_text(value)


def _references(node: nodes.Node, loop_names: frozenset[str]) -> Iterator[Reference]:
    if reference := _fixed_reference(node):
        if reference[0] not in loop_names:
            yield reference
    elif isinstance(node, nodes.For):
        targets = [node.target] if isinstance(node.target, nodes.Name) else node.target.find_all(nodes.Name)
        inner = loop_names | {"loop", *(target.name for target in targets)}
        for child in [node.iter, *node.else_]:
            yield from _references(child, loop_names)
        for child in [*node.body, *filter(None, [node.test])]:
            yield from _references(child, inner)
    else:
        for child in node.iter_child_nodes():
            yield from _references(child, loop_names)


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
        if isinstance(part, nodes.Stmt) and not isinstance(part, nodes.Output | nodes.If | nodes.For):
            raise BadTemplate("of Jinja's statements, only {% if %}, {% for %} and {% raw %} are available")
        if isinstance(part, nodes.Call):
            raise BadTemplate("it cannot call functions or methods; use a filter, as in {{ name | upper }}")
        if isinstance(part, nodes.Pow):
            raise BadTemplate("** is not available")
        if isinstance(part, nodes.Filter | nodes.Test):
            _check_use("filter" if isinstance(part, nodes.Filter) else "test", part.name, part.args, part.kwargs)


def _check_use(kind: str, name: str, arguments: list[nodes.Expr], options: Sequence[Any]) -> None:
    """Whatever can be told without values, so that `check` finds it in a step that only a later run takes."""
    known = _SANDBOX.filter_names if kind == "filter" else _SANDBOX.tests
    if name not in known:
        advice = "; use | where(COLUMN, 'in', LIST)" if name == "in" else did_you_mean(name, known)
        raise BadTemplate(f'unknown {kind} "{name}"{advice}')
    function: Any = (_SANDBOX.filters if kind == "filter" else _SANDBOX.tests)[name]
    fixed = {at: each.value for at, each in enumerate(arguments) if isinstance(each, nodes.Const)}
    try:
        # The value comes first, after the context if the filter takes one.
        signature = inspect.signature(function)
        leading = [None] * (1 + (next(iter(signature.parameters)) in ("context", "environment", "env", "eval_ctx")))
        signature.bind(*leading, *arguments, **{option.key: None for option in options})
        if name == "where" and 1 in fixed:
            check_comparison(fixed[1])
        is_pattern = name in ("find", "find_all", "replace_pattern", "matching")
        if (at := 2 if name == "where" and "matches" in fixed.get(1, "") else 0 if is_pattern else -1) in fixed:
            patterns.compile_pattern(str(fixed[at]))
    except (TypeError, ValueError, Invalid) as error:
        raise BadTemplate(f"{name}: {error}") from None
    if (at := _NAMES_ANOTHER.get(name, -1)) in fixed:
        _check_use("filter" if name == "map" else "test", str(fixed[at]), arguments[at + 1 :], options)


def _lone_expression(tree: nodes.Template) -> nodes.Expr | None:
    match tree.body:
        case [nodes.Output(nodes=[expression])] if not isinstance(expression, nodes.TemplateData):
            return expression
    return None
