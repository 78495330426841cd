"""The inbox's rows, as runs open and close them.

An item is `open` until a person replies, and `answered` until its run takes the reply. If the run had ended, the
reply is `given` to its next attempt, for when that comes to ask the same thing.
"""

from datetime import timedelta
from pathlib import Path
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, delete, func, insert, select, true, update

from surefoot.journal.endings import doubts_of
from surefoot.journal.service_tables import gestures, inbox, screens
from surefoot.journal.tables import is_run_or_its_row, runs, steps
from surefoot.service.results import ItemKind
from surefoot.service.storage.doubt_cards import doubt_card
from surefoot.service.storage.store import Store
from surefoot.service.storage.stored_text import to_store
from surefoot.text.messages import Translatable

OPEN, ANSWERED, GIVEN, CLOSED = "open", "answered", "given", "closed"


def run_of(run: str, row: int | None) -> str:
    return f"{run}.{row}" if row else run


def add(
    store: Store,
    connection: Connection,
    run: str,
    row: int | None,
    kind: ItemKind,
    text: str,
    screenshot: Path | None,
    *,
    live_seconds: float | None = None,
) -> int:
    """`live_seconds` is how long a browser waits for it."""
    (english, message), is_live = to_store(text), live_seconds is not None
    values = {"run": run, "row": row, "kind": kind, "text": english, "message": message, "state": OPEN}
    if live_seconds is not None:
        values["expires_at"] = store.now(connection) + timedelta(seconds=min(live_seconds, 10**9))
    values["is_live"] = is_live
    added = insert(inbox).values(**values, screenshot=screenshot and screenshot.name, asked_at=store.database.now())
    item: int = connection.execute(added.returning(inbox.c.id)).scalar_one()
    if is_live and kind == "takeover":
        connection.execute(insert(screens).values(item=item, number=0))
    store.log(connection, run, "asked", Translatable("row {row}: {text}", row=row, text=text) if row else text)
    return item


def detach_browser(connection: Connection, run: str, which: ColumnElement[bool]) -> None:
    """Nothing that was seen or typed in a live browser is kept."""
    chosen = select(inbox.c.id).where(inbox.c.run == run, which, inbox.c.is_live)
    for table in (screens, gestures):
        connection.execute(delete(table).where(table.c.item.in_(chosen)))
    connection.execute(update(inbox).where(inbox.c.id.in_(chosen)).values(is_live=False))


def close(connection: Connection, run: str, which: ColumnElement[bool]) -> None:
    if chosen := connection.scalars(select(inbox.c.id).where(inbox.c.run == run, inbox.c.state != CLOSED, which)).all():
        connection.execute(update(inbox).where(inbox.c.id.in_(chosen)).values(state=CLOSED, sealed=None))
        detach_browser(connection, run, inbox.c.id.in_(chosen))


def has_unused_answer(connection: Connection, run: str) -> bool:
    return connection.scalar(select(inbox.c.id).where(inbox.c.run == run, inbox.c.state == ANSWERED)) is not None


def last_screenshot(store: Store, connection: Connection, run: str) -> Path | None:
    """Of the last step of the run, or of any of its rows. An earlier step's may be from another attempt."""
    last = select(func.max(steps.c.id)).join(runs).where(is_run_or_its_row(run)).group_by(steps.c.run).correlate(None)
    query = select(steps.c.run, steps.c.screenshot).where(steps.c.id.in_(last), steps.c.screenshot.is_not(None))
    found = connection.execute(query.order_by(steps.c.id.desc()).limit(1)).first()
    return store.database.folder(found.run) / found.screenshot if found else None


def after_ending(store: Store, connection: Connection, run: str, status: str) -> bool:
    """Leaves an item open for each doubt and each wait. Says whether the run only waits for what it asked before."""
    if status not in ("waiting", "unknown"):
        close(connection, run, true())
        return False
    own = select(runs.c.row, runs.c.result).where(is_run_or_its_row(run), runs.c.status == "waiting")
    waits = {each.row: each.result["error"]["message"] for each in connection.execute(own)}
    if len(waits) > 1:
        waits.pop(None, None)
    asked = connection.execute(select(inbox).where(inbox.c.run == run, inbox.c.state == OPEN)).all()
    kept = [item for item in asked if item.row in waits and item.kind != "unknown"]
    close(connection, run, inbox.c.id.not_in([item.id for item in kept]))
    detach_browser(connection, run, true())
    unasked = [row for row in waits if all(item.row != row for item in kept)]
    # One browser is enough for a login that all rows wait for.
    for row in unasked[:1]:
        add(store, connection, run, row, "takeover", waits[row], last_screenshot(store, connection, run_of(run, row)))
    _ask_about_doubts(store, connection, run, true())
    return status == "waiting" and not unasked


def after_settling(store: Store, connection: Connection, run: str, row: int | None) -> None:
    close(connection, run, (inbox.c.kind == "unknown") & inbox.c.row.is_not_distinct_from(row))
    _ask_about_doubts(store, connection, run, runs.c.row.is_not_distinct_from(row))


def _ask_about_doubts(store: Store, connection: Connection, run: str, which: ColumnElement[bool]) -> None:
    """About the first of each row, which is the one that a reply settles."""
    first: dict[int | None, Row[Any]] = {}
    for doubt in connection.execute(doubts_of(run).where(which)).all():
        if first.setdefault(doubt.row, doubt) is doubt:
            card = doubt_card(connection, doubt)
            picture = store.database.folder(doubt.run) / card.screenshot if card.screenshot else None
            add(store, connection, run, doubt.row, "unknown", card.text, picture)
