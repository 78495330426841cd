"""Finding runs."""

import json
import re
import string
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any

from pydantic import AfterValidator, Field
from sqlalchemy import (
    ColumnElement,
    Connection,
    Row,
    Select,
    Text,
    and_,
    case,
    cast,
    false,
    literal,
    or_,
    select,
    tuple_,
)

from surefoot.console.queries.summaries import SUMMARIES, summary_of
from surefoot.console.schemas import RequestModel, ResponseModel, RunResponse
from surefoot.journal.database import storable
from surefoot.journal.entries import in_utc
from surefoot.journal.service_tables import published_names
from surefoot.journal.tables import runs, steps
from surefoot.service.results import ServiceStatus
from surefoot.service.storage.names import stored_id
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.reasons import Reason

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_CANDIDATES_AT_ONCE = 500
_PLAIN_COLUMNS = ("id", "name", "worker", "schedule")


def _instant(moment: datetime) -> datetime:
    if not 1 < moment.year < 9999:
        raise ValueError("it is out of range")
    return in_utc(moment)


_Words = Annotated[str, Field(max_length=200), AfterValidator(storable)]
_Instant = Annotated[datetime, AfterValidator(_instant)]


class RunQuery(RequestModel):
    flow: _Words | None = None
    status: list[ServiceStatus] = Field(default=[])
    reason: list[Reason] = Field(default=[])
    text: _Words = ""
    """Words that must all be in its id, names, inputs, outputs, notes or error, or on the page where it failed."""
    since: _Instant | None = None
    """Started at or after; in UTC unless it has an offset."""
    until: _Instant | None = None
    """Started before."""
    schedule: _Words | None = None
    batch: _Words | None = None
    """Lists the rows of this run. Otherwise rows are listed only in a search for text."""
    limit: int = Field(default=50, ge=1, le=500)
    cursor: _Words | None = None
    """The `next` of the page before."""


class RunPage(ResponseModel):
    runs: list[RunResponse]
    next: str | None


def search(connection: Connection, filters: RunQuery) -> RunPage:
    """The newest first. A cursor keeps its place while runs are added."""
    found: list[RunResponse] = []
    for row in _matches(connection, filters):
        if len(found) == filters.limit:
            return RunPage(runs=found, next=f"{(found[-1].started_at - _EPOCH) // _MICROSECOND}_{found[-1].run}")
        found.append(summary_of(row))
    return RunPage(runs=found, next=None)


def _matches(connection: Connection, filters: RunQuery) -> Iterator[Row[*tuple[Any, ...]]]:
    words = filters.text.split()
    query = _filtered(filters).order_by(runs.c.started_at.desc(), runs.c.id.desc())
    if words:
        on_page = (_is_on_failed_page(word).label(f"on_page_{index}") for index, word in enumerate(words))
        query = query.add_columns(runs.c.result, *on_page).where(*map(_may_hold, words))
    place, size = _parse_cursor(filters.cursor) if filters.cursor else None, filters.limit + 1
    while True:
        page = query.where(_before(*place)) if place else query
        rows = connection.execute(page.limit(size)).all()
        yield from (row for row in rows if not words or _holds(row, words))
        if len(rows) < size:
            return
        place, size = (rows[-1].started_at, rows[-1].run), _CANDIDATES_AT_ONCE


def _filtered(filters: RunQuery) -> Select[*tuple[Any, ...]]:
    conditions = (
        runs.c.name == stored_id(filters.flow) if filters.flow else None,
        runs.c.status.in_(filters.status) if filters.status else None,
        runs.c.reason.in_(filters.reason) if filters.reason else None,
        runs.c.started_at >= filters.since if filters.since else None,
        runs.c.started_at < filters.until if filters.until else None,
        runs.c.schedule == filters.schedule if filters.schedule else None,
        runs.c.batch == filters.batch if filters.batch else None,
        # By `row`, since SQLite would take the index of `batch` and then sort nearly every run.
        None if filters.batch or filters.text.strip() else runs.c.row.is_(None),
    )
    return SUMMARIES.where(*(each for each in conditions if each is not None))


def _parse_cursor(cursor: str) -> tuple[datetime, str]:
    microseconds, _, run = cursor.partition("_")
    try:
        return _EPOCH + int(microseconds) * _MICROSECOND, run
    except (ValueError, OverflowError):
        raise Invalid('the cursor must be the "next" of an earlier answer') from None


def _before(started_at: datetime, run: str) -> ColumnElement[bool]:
    return tuple_(runs.c.started_at, runs.c.id) < tuple_(literal(started_at, runs.c.started_at.type), literal(run))


def _like(column: ColumnElement[Any], texts: set[str]) -> ColumnElement[bool]:
    escaped = sorted(text.replace("/", "//").replace("%", "/%").replace("_", "/_") for text in texts)
    return or_(*(column.ilike(f"%{text}%", escape="/") for text in escaped))


def _cases(word: str) -> set[str]:
    """SQLite folds only ASCII, and no database folds an escape in JSON."""
    return {word} if word.isascii() else {word, word.lower(), word.upper(), word.capitalize()}


def _is_on_failed_page(word: str) -> ColumnElement[bool]:
    seen = select(steps.c.id).where(steps.c.run == runs.c.id, _like(steps.c.view, _cases(word)))
    return and_(runs.c.status != "ok", seen.limit(1).correlate(runs).scalar_subquery().is_not(None))


def _may_hold(word: str) -> ColumnElement[bool]:
    """This also finds it in the parts of a result that are not searched; `_holds` makes the exact check."""
    renamed = select(published_names.c.id).where(_like(published_names.c.name, _cases(word)))
    return or_(
        *(_like(runs.c[name], _cases(word)) for name in _PLAIN_COLUMNS),
        runs.c.name.in_(renamed),
        *(_is_in_json_value(cast(column, Text), word) for column in (runs.c.inputs, runs.c.result)),
        _is_on_failed_page(word),
    )


def _is_in_json_value(stored: ColumnElement[str], word: str) -> ColumnElement[bool]:
    """Not in a key, nor within an escape, as 5408 is in that of 合. Nearly every run can have the same of those."""
    escaped, patterns = {json.dumps(each)[1:-1] for each in _cases(word)}, []
    for text in sorted(escaped):
        starts_in_escape = range(4) if text[0] in string.hexdigits else ()
        patterns.append(re.escape(text) + "".join(rf"(?<![^\\]\\u.{{{len(text) + n}}})" for n in starts_in_escape))
    # In this order, since the pattern is much slower.
    is_in_value = stored.regexp_match(rf"""(?i)(?:{"|".join(patterns)})(?!(?:[^"\\]|\\.)*":)""")
    return case((_like(stored, escaped), is_in_value), else_=false())


def _holds(row: Row[*tuple[Any, ...]], words: list[str]) -> bool:
    result = row.result or {}
    error = result.get("error") or {}
    searched = [row.run, row.flow, row.worker, row.schedule, row.inputs, result.get("outputs"), result.get("notes")]
    text = "\n".join(_leaves([searched, error.get("reason"), error.get("message")])).lower()
    return all(word.lower() in text or row._mapping[f"on_page_{index}"] for index, word in enumerate(words))


def _leaves(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _leaves(part)
    elif value is not None:
        yield str(value)
