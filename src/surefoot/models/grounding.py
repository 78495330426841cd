"""Refuses data that is not on the page."""

from collections.abc import Iterator
from datetime import date
from typing import Any

from surefoot.models.printed import Printed
from surefoot.models.shapes import Schema, branch_for, part_of
from surefoot.vocabulary.secrets import MASK
from surefoot.vocabulary.targets import quoted

_MOST_NAMED = 5


def require_on_page(value: Any, schema: Schema, page: str) -> None:
    """Raises `ValueError`. A boolean or a choice is a judgement, which no page prints, so those pass."""
    missing = [
        f"{quoted(item)[:80]} ({place})" if place else quoted(item)[:80]
        for place, item in _unprinted(value, schema, Printed(page), "")
    ]
    if missing:
        more = f" and {len(missing) - _MOST_NAMED} more" if len(missing) > _MOST_NAMED else ""
        raise ValueError(f"not on the page: {', '.join(missing[:_MOST_NAMED])}{more}")


def _unprinted(value: Any, schema: Schema, page: Printed, place: str) -> Iterator[tuple[str, Any]]:
    schema = branch_for(value, schema)
    if isinstance(value, dict):
        for name, item in value.items():
            yield from _unprinted(item, part_of(schema, name), page, f"{place}.{name}".removeprefix("."))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _unprinted(item, part_of(schema, index), page, f"{place}[{index}]")
    elif not _is_printed(value, schema, page):
        yield place, value


def _is_printed(value: Any, schema: Schema, page: Printed) -> bool:
    if value is None or isinstance(value, bool) or "enum" in schema or "const" in schema:
        return True
    if not isinstance(value, str):
        return page.has_number(value)
    if schema.get("format") == "date":
        return page.has_date(date.fromisoformat(value))
    return value.strip() != MASK and page.has_text(value)
