"""Notifications of failure, recovery and waiting, with the last screenshot."""

import base64
import logging
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, select

from surefoot.data import notifying
from surefoot.journal.endings import doubts_of
from surefoot.journal.tables import runs
from surefoot.service.storage.inbox_items import last_screenshot
from surefoot.service.storage.names import Kind, name_of
from surefoot.service.storage.queues import ALERT, ALERTS
from surefoot.service.storage.store import Store, get_fact, set_fact
from surefoot.text.messages import Translatable, joined, translate
from surefoot.text.reasons import HELD_BY_DOUBT, Explanation, explanation
from surefoot.vocabulary.errors import Invalid, Refusal

LAST_SCREENSHOT = "last.png"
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
        text: str = Translatable("The last run that failed was {run}.", run=was_failing)
        explained = None
        if status != "ok":
            result = connection.execute(select(runs.c.result).where(runs.c.id == state.id)).scalar_one()
            has_own_doubt = connection.execute(doubts_of(state.id)).first() is not None
            explained = explanation(result["status"], result["error"]["reason"], has_own_doubt=has_own_doubt)
            text, status = result["error"]["message"], "held" if explained is HELD_BY_DOUBT else status
        last = store.database.folder(state.id) / LAST_SCREENSHOT
        picture = last if last.exists() else last_screenshot(store, connection, state.id)
        raise_alert(store, connection, state, status, text, picture, explained)


def raise_alert(
    store: Store,
    connection: Connection,
    state: AlertSubject,
    status: str,
    text: str,
    picture: Path | None,
    explained: Explanation | None = None,
) -> None:
    try:
        asked = store.vault.open(state.sealed)
    except Invalid as error:
        if state.id:
            store.log(connection, state.id, "notified", Translatable("nobody could be notified: {error}", error=error))
        return
    language = asked.get("language", "en")
    text = translate(text, language)[:_LONGEST_TEXT]
    if explained:
        text = Translatable("{cause}\n{headline}. {advice}", cause=text, **explained._asdict())
    origin = Translatable("Run {run}", run=state.id) if state.id else Translatable("A skipped time")
    if state.schedule:
        origin = Translatable("{origin}, of the schedule {schedule}", origin=origin, schedule=state.schedule)
    title = translate(_title(name_of(connection, state.name, state.kind), status), language)
    body = translate(joined((text, origin), "\n"), language)
    for address in asked["notify"]:
        message = {"address": address, "title": title, "body": body, "picture": picture and str(picture)}
        sealed = base64.b64encode(store.vault.seal(message)).decode()
        store.queues.add(connection, ALERTS, ALERT, state.id, sealed, 0)


def _title(name: str, status: str) -> str:
    return {
        "ok": Translatable("{name} works again", name=name),
        "waiting": Translatable("{name} needs a person", name=name),
        "unknown": Translatable("{name} has a step in doubt", name=name),
        "skipped": Translatable("{name} could not start", name=name),
        "held": Translatable("{name} is held until a person acts", name=name),
    }.get(status, Translatable("{name} failed", name=name))


def deliver(store: Store, run: str, sealed: str, tries: int) -> None:
    message, delay = store.vault.open(base64.b64decode(sealed)), 0
    outcome = Translatable(
        '"{title}" went to {service}', title=message["title"], service=message["address"].partition(":")[0]
    )
    try:
        _send(**message)
    except (Refusal, Invalid) as error:
        may_retry = isinstance(error, Refusal) and not isinstance(error, notifying.MaybeDelivered)
        delay = _RETRY_SECONDS[tries] if may_retry and tries < len(_RETRY_SECONDS) else 0
        outcome = Translatable('"{title}" was not delivered ({error})', title=message["title"], error=error)
        if delay:
            outcome = Translatable("{outcome}; again in {seconds} s", outcome=outcome, seconds=delay)
        logging.getLogger("surefoot.service").warning("run %s: %s", run or "none", outcome)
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
