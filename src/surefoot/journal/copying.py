"""Copying a journal to another database of either kind. It goes by the tables that are there, not by a list."""

from collections.abc import Collection
from datetime import datetime
from typing import Any

from sqlalchemy import JSON, Connection, MetaData, Table, Text, cast, column, delete, func, insert, select, table, text

from surefoot.journal.entries import in_utc
from surefoot.journal.tables import intents, runs

_ROWS_AT_A_TIME = 200


def copy_tables(source: Connection, target: Connection, names: Collection[str]) -> None:
    """Both are of one format. What the target's tables held is replaced."""
    schema = MetaData()
    schema.reflect(target, only=list(names))
    for each in reversed(schema.sorted_tables):
        target.execute(delete(each))
    for each in schema.sorted_tables:
        _copy_rows(source, target, each)
        if (serial := each.autoincrement_column) is not None:
            last = target.scalar(select(func.max(serial))) or 0
            if each.name == intents.name:
                # The rule on reruns needs ids that only grow, and the latest intents may have been pruned.
                last = max(last, target.scalar(select(func.max(runs.c.known))) or 0)
            _continue_ids(target, each, serial.name, last)


def _copy_rows(source: Connection, target: Connection, stored: Table) -> None:
    """JSON goes as text, which keeps its null apart from SQL's."""
    read, written = [], []
    for each in stored.c:
        is_json = isinstance(each.type, JSON)
        read.append(cast(column(each.name), Text) if is_json else column(each.name, each.type.as_generic()))
        written.append(column(each.name, None if is_json else each.type))
    query = select(*read).select_from(table(stored.name)).execution_options(yield_per=_ROWS_AT_A_TIME)
    into = table(stored.name, *written)
    for rows in source.execute(query).partitions():
        values = [{name: _portable(it) for name, it in zip(stored.c.keys(), row, strict=True)} for row in rows]
        target.execute(insert(into), values)


def _portable(value: Any) -> Any:
    """SQLite keeps no time zone, and PostgreSQL would assume its own."""
    return in_utc(value) if isinstance(value, datetime) else value


def _continue_ids(target: Connection, stored: Table, serial: str, last: int) -> None:
    if target.dialect.name == "postgresql":
        target.execute(select(func.setval(func.pg_get_serial_sequence(stored.name, serial), last + 1, False)))
    else:
        # Of no effect on a table without AUTOINCREMENT, which goes on from its largest id.
        target.execute(text("DELETE FROM sqlite_sequence WHERE name = :name"), {"name": stored.name})
        target.execute(text("INSERT INTO sqlite_sequence VALUES (:name, :last)"), {"name": stored.name, "last": last})
