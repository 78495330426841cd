"""Puts what a run needs of a person into the inbox, and waits for the reply with the browser open."""

import asyncio
import contextlib
import time
from collections.abc import Callable
from contextvars import ContextVar
from pathlib import Path
from secrets import token_hex
from typing import Any

from sqlalchemy import ColumnElement, select, update

from surefoot.flows.job import uncancellable
from surefoot.flows.state.run_state import Watcher
from surefoot.journal.database import storable
from surefoot.journal.ownership import RunLease
from surefoot.journal.record import RunRecord
from surefoot.journal.reruns import MAY_BE_SENT
from surefoot.journal.service_tables import inbox
from surefoot.journal.tables import intents
from surefoot.page.core.frame_context import Gone
from surefoot.page.core.step_context import StepContext
from surefoot.page.core.window import Window
from surefoot.page.vision.screenshots import screenshot
from surefoot.service.errors import DatabaseUnavailable
from surefoot.service.inbox import APPROVE
from surefoot.service.results import ItemKind
from surefoot.service.runs import alerts, attempts
from surefoot.service.storage import inbox_items
from surefoot.service.storage.store import Store
from surefoot.service.worker.takeover import TakeoverRelay
from surefoot.text.messages import Translatable, joined
from surefoot.vocabulary.errors import Invalid, Refusal

CURRENT_PASS: ContextVar[tuple[Window, RunRecord]] = ContextVar("current_pass")
"""The pass that this task belongs to; the rows of a batch share their watcher."""

_POLL_SECONDS = 0.25
_PICTURE_SECONDS = 5
_SECONDS_TO_PROVE = 2


class InboxWatcher(Watcher):
    """A wait that ends unanswered leaves its item open, and the run `waiting`."""

    shows_browser = True

    def __init__(self, store: Store, lease: RunLease, patience: float, may_wait: Callable[[], bool]) -> None:
        self.waiting = 0
        self.on_wait: Callable[[], None] = lambda: None
        self.has_declined = False
        self.is_dismissed = False
        """Set when the worker stops, which ends every wait."""
        self._store, self._lease, self._patience, self._may_wait = store, lease, patience, may_wait

    async def confirmed(self, request: str, seconds: float) -> bool:
        return await self._reply("takeover", request, seconds) is not None

    async def lend_until_cancelled(self, request: str, seconds: float) -> bool:
        return await self._reply("takeover", request, seconds, needs_proof=True) is not None

    async def approves(self, question: str) -> bool:
        return await self._approves("approve_heal", question)

    async def delegate(self, task: str, **terms: Any) -> Any:
        """For a `do` step. Late, since most flows have none."""
        from surefoot.agent.delegate import do_step
        from surefoot.agent.task import Person

        async def ask(question: str) -> str | None:
            if answer := await self._reply("question", question, self._patience):
                CURRENT_PASS.get()[1].withhold(answer)
            return answer

        return await do_step(task, **terms, person=Person(ask, self._approves_step))

    async def _approves_step(self, question: str) -> bool:
        """A `do` that is not marked irreversible starts afresh in a later attempt, and must not then send again."""
        record = CURRENT_PASS.get()[1]
        sent = select(intents.c.step).where(intents.c.run == record.id, intents.c.place.is_(None), MAY_BE_SENT)
        was_approved = (inbox.c.state == inbox_items.CLOSED) & inbox.c.sealed.is_not(None)
        asked = select(inbox.c.text).where(self._own(record), was_approved)
        with self._store.database.reading() as connection:
            steps, questions = connection.scalars(sent.order_by(intents.c.id)).all(), connection.scalars(asked).all()
        if steps and any(earlier.partition("\n\n")[0] == question for earlier in questions):
            raise Refusal("blocked", f"this run asked the same before and sent {steps[-1]}, which is not sent twice")
        if steps:
            sent_before = Translatable("This run has already sent: {steps}", steps="; ".join(steps))
            question = joined((question, sent_before), "\n\n")
        return await self._approves("approve_step", question)

    async def _approves(self, kind: ItemKind, question: str) -> bool:
        if (reply := await self._reply(kind, question, self._patience)) is None:
            raise Refusal("needs_person", f"it waits in the inbox: {question}")
        self.has_declined |= reply != APPROVE
        return reply == APPROVE

    async def _reply(self, kind: ItemKind, text: str, seconds: float, *, needs_proof: bool = False) -> str | None:
        window, record = CURRENT_PASS.get()
        text = record.secrets.mask(text)
        given = (
            self._own(record)
            & (inbox.c.state == inbox_items.GIVEN)
            & (inbox.c.kind == kind)
            & (inbox.c.text == storable(text))
        )
        if kind != "takeover" and (reply := self._take(given)) is not None:
            return reply
        picture = await save_screenshot(window, record, f"asked-{token_hex(4)}.png")
        is_live = self._may_wait() and not self.is_dismissed
        item = self._open(record, kind, text, picture, seconds if is_live else None)
        if not is_live:
            return None
        self.waiting += 1
        self.on_wait()
        try:
            with contextlib.ExitStack() as stack:
                relay = kind == "takeover" and stack.enter_context(
                    TakeoverRelay(self._store, item, window, record.secrets)
                )
                return await self._await_reply(item, relay or None, window, time.monotonic() + seconds, needs_proof)
        except (asyncio.CancelledError, Refusal):
            with contextlib.suppress(Invalid), self._store.database.writing(exclusive=False) as connection:
                self._lease.check(connection)
                inbox_items.close(connection, self._lease.run, inbox.c.id == item)
            raise
        finally:
            self.waiting -= 1

    async def _await_reply(
        self, item: int, relay: TakeoverRelay | None, window: Window, ends: float, needs_proof: bool
    ) -> str | None:
        answered = (inbox.c.id == item) & (inbox.c.state == inbox_items.ANSWERED)
        returned_at = None
        try:
            while time.monotonic() < ends and not self.is_dismissed and not window.is_dead:
                await (relay.exchange() if relay else asyncio.sleep(_POLL_SECONDS))
                with contextlib.suppress(DatabaseUnavailable):
                    if not await asyncio.to_thread(self._is_there, answered):
                        continue
                    if not (relay and needs_proof):
                        break
                    returned_at = returned_at or time.monotonic()
                    if time.monotonic() - returned_at > _SECONDS_TO_PROVE:
                        await asyncio.to_thread(self._ask_again, answered)
                        relay.early_returns, returned_at = relay.early_returns + 1, None
        finally:
            if relay:
                await uncancellable(asyncio.create_task(relay.finish()))
        with self._store.database.writing(exclusive=False) as connection:
            self._lease.check(connection)
            inbox_items.detach_browser(connection, self._lease.run, inbox.c.id == item)
        return self._take(answered)

    def _ask_again(self, which: ColumnElement[bool]) -> None:
        with self._store.database.writing(exclusive=False) as connection:
            self._lease.check(connection)
            if connection.execute(update(inbox).where(which).values(state=inbox_items.OPEN, sealed=None)).rowcount:
                why = Translatable("the page is not yet as the flow expects, so the browser stays open")
                self._store.log(connection, self._lease.run, "asked", why)

    def _own(self, record: RunRecord) -> ColumnElement[bool]:
        return (inbox.c.run == self._lease.run) & inbox.c.row.is_not_distinct_from(_row(record))

    def _open(self, record: RunRecord, kind: ItemKind, text: str, picture: Path | None, seconds: float | None) -> int:
        store, run = self._store, self._lease.run
        with store.database.writing(exclusive=False) as connection:
            self._lease.check(connection)
            state = attempts.state_of(connection, run)
            if state.terms["notifies"]:
                alerts.raise_alert(store, connection, alerts.AlertSubject.of(state), "waiting", text, picture)
            return inbox_items.add(store, connection, run, _row(record), kind, text, picture, live_seconds=seconds)

    def _is_there(self, which: ColumnElement[bool]) -> bool:
        with self._store.database.reading() as connection:
            return connection.scalar(select(inbox.c.id).where(which)) is not None

    def _take(self, which: ColumnElement[bool]) -> str | None:
        """A reply counts once, and only the approval of a step is remembered."""
        with self._store.database.writing(exclusive=False) as connection:
            self._lease.check(connection)
            if (found := connection.execute(select(inbox).where(which)).first()) is None:
                return None
            inbox_items.close(connection, self._lease.run, inbox.c.id == found.id)
            reply = str(self._store.vault.open(found.sealed))
            if found.kind == "approve_step" and reply == APPROVE:
                connection.execute(update(inbox).where(inbox.c.id == found.id).values(sealed=found.sealed))
        return reply


async def save_screenshot(window: Window, record: RunRecord, name: str) -> Path | None:
    """With the secrets blanked out; none if the page does not give one."""
    with contextlib.suppress(Refusal, Gone, Invalid, OSError):
        async with asyncio.timeout(_PICTURE_SECONDS):
            return await screenshot(StepContext(window), record.folder / name, record.secrets.values)
    return None


def _row(record: RunRecord) -> int | None:
    return int(row) if (row := record.id.partition(".")[2]) else None
