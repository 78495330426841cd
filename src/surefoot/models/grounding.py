"""Refuses data that is not on the page."""

from collections.abc import Iterator
from datetime import date
from typing import Any

from surefoot.models.shapes import Schema, branch_for, part_of
from surefoot.text.page_text import PageText
from surefoot.vocabulary.secrets import MASK
from surefoot.vocabulary.targets import quoted

_MOST_NAMED = 5


def require_on_page(value: Any, schema: Schema, page: str) -> None:
    """Raises `ValueError`. A boolean or a choice is a judgement, which no page prints, so those pass."""
    printed = PageText(page)
    missing = [
        f"{quoted(item)[:80]} ({place})" if place else quoted(item)[:80]
        for place, item, own in _scalars(value, schema, "")
        if not (_is_judgement(item, own) or _is_printed(item, own, printed))
    ]
    if missing:
        more = f" and {len(missing) - _MOST_NAMED} more" if len(missing) > _MOST_NAMED else ""
        raise ValueError(f"not on the page: {', '.join(missing[:_MOST_NAMED])}{more}")


def has_judgement(value: Any, schema: Schema) -> bool:
    """Whether some of it, or that it is empty, rests only on the model's word."""
    scalars = list(_scalars(value, schema, ""))
    return not scalars or any(_is_judgement(item, own) for _, item, own in scalars)


def _scalars(value: Any, schema: Schema, place: str) -> Iterator[tuple[str, Any, Schema]]:
    schema = branch_for(value, schema)
    if isinstance(value, dict):
        for name, item in value.items():
            yield from _scalars(item, part_of(schema, name), f"{place}.{name}".removeprefix("."))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _scalars(item, part_of(schema, index), f"{place}[{index}]")
    elif value is not None:
        yield place, value, schema


def _is_judgement(value: Any, schema: Schema) -> bool:
    return isinstance(value, bool) or "enum" in schema or "const" in schema


def _is_printed(value: Any, schema: Schema, page: PageText) -> bool:
    if not isinstance(value, str):
        return page.has_number(value)
    if schema.get("format") == "date":
        return page.has_date(date.fromisoformat(value))
    return value.strip() != MASK and page.has_text(value)
