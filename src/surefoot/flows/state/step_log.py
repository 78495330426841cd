"""Reports each step of a pass, and points its failures at their lines in the flow."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from typing import cast

from surefoot.flows.language.document import Document, Place
from surefoot.flows.language.source import FlowError
from surefoot.flows.language.written import Written
from surefoot.flows.state.run_state import Watcher
from surefoot.flows.state.scope import Scope
from surefoot.flows.state.signals import Ended, FlowStopped, rehearsal_end
from surefoot.journal.record import RunRecord
from surefoot.session.executor import Executor
from surefoot.session.views import KeptPage
from surefoot.vocabulary.errors import Refusal, Rehearsed
from surefoot.vocabulary.results import Failure, Heal, StepResult, heal_key

_MOST_NOTES = 200
_PLACES_KEPT = 100


class StepLog:
    def __init__(
        self, flow: Document, executor: Executor, record: RunRecord, watcher: Watcher, notes: list[str]
    ) -> None:
        self.has_begun = False
        self.page_steps = 0
        self.unchanged_page: KeptPage | None = None
        """What was kept of the page, if no step has touched it since."""
        self.heals: dict[tuple[object, ...], Heal] = {}
        """Each only once, however often a loop comes to it."""
        self._executor, self._record, self._watcher, self._notes = executor, record, watcher, notes
        self._place: tuple[Document, Place] = (flow, ())
        self._places: dict[int, tuple[Document, Place]] = {}
        """Of the latest steps, by number."""

    def start_step(self, scope: Scope, step: str) -> None:
        self._executor.deadline = scope.deadline
        self._watcher.step_started(self._record.secrets.mask(step))

    def end_step(self, result: StepResult, *, is_on_page: bool = True) -> None:
        self.has_begun = True
        self.page_steps += is_on_page
        if is_on_page:
            self.unchanged_page = None
        self._places[result.number] = self._place
        self._places.pop(result.number - _PLACES_KEPT, None)
        for heal in result.heals:
            self.heals.setdefault(heal_key(heal), heal)
        for note in result.notes:
            self.note(f"step {result.number}: {note}")
        self._watcher.step_ended(self._record.secrets.mask(result.model_copy(update={"output": None})))

    def note(self, text: str) -> None:
        if len(self._notes) <= _MOST_NOTES:
            self._notes.append(text if len(self._notes) < _MOST_NOTES else "further notes are only with their steps")

    def raise_unless_ok(self, result: StepResult) -> None:
        if result.error:
            raise self.stop_for(result)

    def stop_for(self, result: StepResult) -> FlowStopped:
        assert result.error
        status = "waiting" if result.error.reason == "needs_person" and result.status == "failed" else result.status
        failure = result.error.model_copy(update={"screenshot": self._record.last_screenshot})
        return FlowStopped(cast(Ended, status), self.placed(failure))

    async def stop_at(self, written: Written, refusal: Refusal) -> FlowStopped:
        """For a failure that is no step's, with a picture of the page."""
        picture = (await self._executor.keep_page(self._record.last_step)).picture
        document, place = written.document, (*written.place, *list(written.data)[:1])
        where = {"file": document.source.file, "line": document.line(place), "screenshot": picture}
        return FlowStopped("failed", Failure(reason=refusal.reason, message=refusal.message, **where))

    def placed(self, failure: Failure) -> Failure:
        document, place = self._places.get(failure.step or 0, self._place)
        where = {"file": document.source.file, "line": document.line(place)}
        return failure if failure.file else failure.model_copy(update=where)

    @contextlib.asynccontextmanager
    async def placing(self, document: Document, place: Place) -> AsyncIterator[None]:
        """Whatever goes wrong inside becomes a `FlowStopped` that points at this place."""
        outer, self._place = self._place, (document, place)
        try:
            yield
        except FlowError as error:
            step = self._record.last_step + 1
            failure = Failure(reason="invalid", message=error.problem, step=step, file=error.file, line=error.line)
            raise FlowStopped("failed", failure) from None
        except Rehearsed:
            raise rehearsal_end("a field that is saved as it is left") from None
        except Refusal as refusal:
            step = refusal.step or self._record.last_step + 1
            raise FlowStopped(
                "failed", self.placed(Failure(reason=refusal.reason, message=refusal.message, step=step))
            ) from None
        except FlowStopped as stop:
            stop.failure = self.placed(stop.failure)
            raise
        except asyncio.CancelledError:
            # The result of an interrupted run points at the innermost step.
            outer = self._place
            raise
        finally:
            self._place = outer
