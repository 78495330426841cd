"""Notifications of failure, recovery and waiting, with the last screenshot."""

import base64
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, select

from surefoot.data import notifying
from surefoot.journal.tables import runs
from surefoot.service.storage.inbox_items import last_screenshot
from surefoot.service.storage.names import Kind, name_of
from surefoot.service.storage.queues import ALERT, ALERTS
from surefoot.service.storage.store import Store, get_fact, set_fact
from surefoot.vocabulary.errors import Invalid, Refusal

LAST_SCREENSHOT = "last.png"
_HEADLINES = {
    "ok": "works again",
    "waiting": "needs a person",
    "unknown": "has a step in doubt",
    "skipped": "could not start",
    "held": "is held until a person acts",
}
_RETRY_SECONDS = (30, 300)
# Most chat services take this much.
_LONGEST_TEXT = 500


class AlertSubject(NamedTuple):
    id: str
    """The run; empty if none could begin."""
    name: str
    schedule: str | None
    sealed: bytes
    """It holds the addresses."""
    kind: Kind = "flow"

    @classmethod
    def of(cls, state: Row[Any]) -> "AlertSubject":
        return cls(state.id, state.name, state.schedule, state.sealed)


def after_ending(store: Store, connection: Connection, state: AlertSubject, status: str) -> None:
    """A good run is reported only after a bad one of the same flow and schedule."""
    name = f"failing {state.schedule or ''}\n{state.name}"
    was_failing = get_fact(connection, name)
    if status != "waiting":
        set_fact(connection, name, None if status == "ok" else state.id)
    if status != "ok" or was_failing:
        result = connection.scalar(select(runs.c.result).where(runs.c.id == state.id))
        text = result["error"]["message"] if status != "ok" else f"The last run that failed was {was_failing}."
        last = store.database.folder(state.id) / LAST_SCREENSHOT
        picture = last if last.exists() else last_screenshot(store, connection, state.id)
        raise_alert(store, connection, state, status, text, picture)


def raise_alert(
    store: Store, connection: Connection, state: AlertSubject, status: str, text: str, picture: Path | None
) -> None:
    try:
        addresses = store.vault.open(state.sealed)["notify"]
    except Invalid as error:
        if state.id:
            store.log(connection, state.id, "notified", f"nobody could be notified: {error}")
        return
    title = f"{name_of(connection, state.name, state.kind)} {_HEADLINES.get(status, 'failed')}"
    origin = f"Run {state.id}" if state.id else "A skipped time"
    body = f"{text[:_LONGEST_TEXT]}\n{origin}" + (f", of the schedule {state.schedule}" if state.schedule else "")
    for address in addresses:
        message = {"address": address, "title": title, "body": body, "picture": picture and str(picture)}
        sealed = base64.b64encode(store.vault.seal(message)).decode()
        store.queues.add(connection, ALERTS, ALERT, state.id, sealed, 0)


def deliver(store: Store, run: str, sealed: str, tries: int) -> None:
    message, delay = store.vault.open(base64.b64decode(sealed)), 0
    outcome = f'"{message["title"]}" went to {message["address"].partition(":")[0]}'
    try:
        _send(**message)
    except (Refusal, Invalid) as error:
        may_retry = isinstance(error, Refusal) and not isinstance(error, notifying.MaybeDelivered)
        delay = _RETRY_SECONDS[tries] if may_retry and tries < len(_RETRY_SECONDS) else 0
        outcome = f'"{message["title"]}" was not delivered ({error})' + (f"; again in {delay} s" if delay else "")
    with store.database.writing(exclusive=False) as connection:
        if connection.scalar(select(runs.c.id).where(runs.c.id == run)):
            store.log(connection, run, "notified", outcome)
        if delay:
            store.queues.add(connection, ALERTS, ALERT, run, sealed, tries + 1, delay=delay)


def _send(address: str, title: str, body: str, picture: str | None) -> None:
    try:
        notifying.notify([address], title=title, body=body, attachments=[Path(picture)] if picture else [])
    except Invalid:
        # Nothing has been sent. The service takes no pictures, or this one has gone.
        if picture is None:
            raise
        notifying.notify([address], title=title, body=body)
