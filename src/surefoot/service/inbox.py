"""What needs a person, and the way to a live browser on any worker, which is through the database."""

import base64
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row, Select, insert, or_, select, update

from surefoot.flows.batch.numbering import DONE
from surefoot.journal.entries import in_utc
from surefoot.journal.reruns import IN_DOUBT
from surefoot.journal.service_tables import gestures, inbox, run_events, screens
from surefoot.journal.tables import QUEUED, RUNNING, intents, runs
from surefoot.service.errors import Conflict, NotFound
from surefoot.service.requests import Gesture, ResumeRequest
from surefoot.service.results import Frame, OpenItem
from surefoot.service.runs import attempts
from surefoot.service.runs.commands import Runs, settle
from surefoot.service.scheduling.chains import Chains
from surefoot.service.storage import inbox_items
from surefoot.service.storage.actor import current_actor, note_target
from surefoot.service.storage.names import shown_name
from surefoot.service.storage.store import Store
from surefoot.service.storage.stored_text import for_reader
from surefoot.text.messages import Translatable
from surefoot.vocabulary.errors import Invalid

APPROVE = "approve"
_REPLIES = {
    APPROVE: Translatable("reply::approve"),
    "decline": Translatable("reply::decline"),
    "done": Translatable("reply::done"),
    "reopen": Translatable("reply::reopen"),
}
_LONGEST_REPLY = 10_000
_MOST_GESTURES = 200


def open_items() -> Select[Any]:
    """Without doubts that were settled, and runs that were closed, on the command line."""
    own = runs.alias()
    is_its_row = own.c.row.is_not_distinct_from(inbox.c.row) & or_(own.c.id == inbox.c.run, own.c.batch == inbox.c.run)
    doubt = select(intents.c.id).join(own, own.c.id == intents.c.run).where(is_its_row, IN_DOUBT).exists()
    # One from the command line is resumed there.
    is_released = runs.c.turn.is_(None) & (runs.c.status == "ok")
    query = select(inbox, shown_name(runs.c.name).label("flow"), runs.c.turn).join(runs)
    query = query.where(runs.c.closed_at.is_(None), ~is_released)
    return query.where(inbox.c.state == inbox_items.OPEN, or_(inbox.c.kind != "unknown", doubt))


class Inbox:
    def __init__(self, store: Store, runs: Runs, chains: Chains) -> None:
        self._store, self._runs, self._chains = store, runs, chains

    def open(self, run: str | None = None) -> list[OpenItem]:
        """The oldest first."""
        query = open_items().order_by(inbox.c.id)
        with self._store.database.reading() as connection:
            return [
                self._item(connection, row)
                for row in connection.execute(query.where(inbox.c.run == run) if run else query)
            ]

    def get(self, item: int) -> OpenItem:
        with self._store.database.reading() as connection:
            return self._item(connection, _find(connection, item))

    def answer(self, item: int, reply: str) -> None:
        """With one of its options, or the answer to its question. `done` hands a live browser back."""
        store, asked = self._store, self.get(item)
        note_target(run=inbox_items.run_of(asked.run, asked.row), **({"reply": reply} if asked.options else {}))
        if asked.kind == "held":
            return self._release(asked, reply)
        with store.database.writing() as connection:
            state = attempts.state_of(connection, _find(connection, item).run)
            # Again, now that its worker cannot change it.
            found = self._item(connection, _find(connection, item))
            if found.options and reply not in found.options:
                kind = Conflict if reply in ("done", "reopen") and found.kind == "takeover" else Invalid
                raise kind(f"the reply to this must be {' or '.join(found.options)}")
            if not reply.strip() or len(reply) > _LONGEST_REPLY:
                raise Invalid(f"a reply has from 1 to {_LONGEST_REPLY:,} characters")
            if found.kind == "unknown":
                return settle(store, connection, found.run, found.row, was_sent=reply == "sent")
            answered = update(inbox).where(inbox.c.id == item)
            connection.execute(answered.values(state=inbox_items.ANSWERED, sealed=store.vault.seal(reply)))
            why = Translatable("a person answered the question")
            if found.options:
                why = Translatable("a person replied: {reply}", reply=_REPLIES[reply])
            if state.status in (QUEUED, RUNNING):
                store.log(connection, found.run, "answered", why)
            else:
                attempts.enqueue_attempt(store, connection, found.run, "answered", why)

    def _release(self, item: OpenItem, reply: str) -> None:
        """For a link, its whole chain is what holds the schedule."""
        if reply not in item.options:
            raise Invalid(f"the reply to this must be {' or '.join(item.options)}")
        with self._store.database.reading() as connection:
            run = connection.execute(select(runs.c.status, runs.c.chain_run).where(runs.c.id == item.run)).one()
        if reply == "close" and run.chain_run:
            self._chains.close(run.chain_run)
        elif reply == "close":
            self._runs.close(item.run)
        elif run.status in DONE:
            self._chains.resume(run.chain_run)
        else:
            self._runs.resume(item.run, ResumeRequest(version="latest"))

    def frame(self, item: int, after: int = 0) -> Frame | None:
        """The latest picture of a live takeover, if its number is above `after`. They come only while this is asked."""
        database = self._store.database
        with database.writing(exclusive=False) as connection:
            watched = update(screens).where(screens.c.item == _live(connection, item)).values(watched_at=database.now())
            connection.execute(watched)
            shown = connection.execute(select(screens).where(screens.c.item == item, screens.c.number > after)).first()
        if shown is None or shown.sealed is None:
            return None
        frame = self._store.vault.open(shown.sealed)
        return Frame.model_validate(frame | {"number": shown.number, "jpeg": base64.b64decode(frame["jpeg"])})

    def send(self, item: int, done: Sequence[Gesture]) -> None:
        """They are carried out in order. They travel encrypted, and are deleted as the worker takes them."""
        if len(done) > _MOST_GESTURES:
            raise Invalid(Translatable("send at most {most} gestures at a time", most=_MOST_GESTURES))
        self._relay(item, [gesture.model_dump(exclude_defaults=True) for gesture in done])

    def send_files(self, item: int, files: Sequence[tuple[str, bytes]]) -> None:
        """Names with contents, for the file chooser that the page has opened. They travel as gestures do."""
        if (frame := self.frame(item)) is None or frame.wants_files is None:
            raise Conflict(Translatable("the page is not asking for a file"))
        if frame.wants_files == "one" and len(files) > 1:
            raise Invalid(Translatable("the page takes only one file"))
        self._relay(item, [{"files": [(name, base64.b64encode(content).decode()) for name, content in files]}])

    def _relay(self, item: int, inputs: list[dict[str, Any]]) -> None:
        sealed = self._store.vault.seal(inputs)
        with self._store.database.writing(exclusive=False) as connection:
            # Locked, or they could arrive after the takeover has been cleared away, and stay.
            attempts.state_of(connection, (found := _find(connection, item)).run)
            connection.execute(insert(gestures).values(item=_live(connection, item), sealed=sealed))
            events = run_events.c
            is_noted = (events.kind == "took_over") & (events.actor == current_actor()) & (events.at >= found.asked_at)
            if not connection.scalar(select(events.id).where(events.run == found.run, is_noted).limit(1)):
                self._store.log(connection, found.run, "took_over", Translatable("a person took over the browser"))

    def _item(self, connection: Connection, row: Row[Any]) -> OpenItem:
        options = {"unknown": ("sent", "not_sent"), "question": (), "takeover": ("done" if row.is_live else "reopen",)}
        options["held"] = ("resume", "close") if row.turn else ("close",)
        folder = self._store.database.folder(inbox_items.run_of(row.run, row.row))
        left = in_utc(row.expires_at) - self._store.now(connection) if row.is_live and row.expires_at else None
        parts = {
            "options": options.get(row.kind, (APPROVE, "decline")),
            "text": for_reader(row.text, row.message),
            "seconds_left": None if left is None else max(0, left.total_seconds()),
        }
        return OpenItem.model_validate(
            {**row._mapping, **parts, "screenshot": row.screenshot and folder / row.screenshot}
        )


def _find(connection: Connection, item: int) -> Row[Any]:
    if 0 < item < 2**31:
        if found := connection.execute(open_items().where(inbox.c.id == item)).first():
            return found
        if connection.scalar(select(inbox.c.id).where(inbox.c.id == item)):
            raise Conflict(Translatable("it has been answered, or its run no longer needs it"))
    raise NotFound(Translatable("the inbox has no item {item}", item=item))


def _live(connection: Connection, item: int) -> int:
    """Also just after it was handed back, since its worker may keep the browser."""
    if 0 < item < 2**31 and connection.scalar(select(screens.c.item).where(screens.c.item == item)):
        return item
    _find(connection, item)
    raise Conflict(Translatable("no browser is open for it"))
