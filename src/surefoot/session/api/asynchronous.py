"""A browser session for asyncio programs."""

import asyncio
import contextlib
import os
from collections.abc import AsyncIterator, Coroutine, Iterable, Mapping, Sequence
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Any, Self, TypedDict, Unpack

from pydantic import TypeAdapter, ValidationError

from surefoot.page.view.budget import DEFAULT_BUDGET
from surefoot.session.api.verbs import TargetArgument, Verbs
from surefoot.session.head_start import head_start
from surefoot.session.lending import BrowserLender
from surefoot.vocabulary.base import first_problem
from surefoot.vocabulary.errors import Invalid, OutcomeUnknown, Refusal, Rehearsed, StepFailed
from surefoot.vocabulary.results import Failure, RunResult, Status, StepResult, View
from surefoot.vocabulary.secrets import Secrets
from surefoot.vocabulary.settings import Settings
from surefoot.vocabulary.steps import parse_step
from surefoot.vocabulary.targets import TargetLike

if TYPE_CHECKING:
    from playwright.async_api import Page

    from surefoot.journal.journal import Journal
    from surefoot.session.executor import Executor


class SessionOptions(TypedDict, total=False):
    home: str | os.PathLike[str]
    browser: str | os.PathLike[str]
    cdp: str
    tab: str
    profile: str | os.PathLike[str]
    storage_state: str | os.PathLike[str]
    headed: bool
    proxy: str
    locale: str
    viewport: str | tuple[int, int]
    insecure: bool
    client_certificates: Sequence[str | Mapping[str, Any]]
    allow: Sequence[str]
    timeout: float | str
    time_limit: float | str
    dry_run: bool
    snapshots: bool
    capture: bool
    trace: bool
    model: str
    model_url: str
    model_timeout: float | str
    max_tokens: int
    max_cost: float
    prompts: str | os.PathLike[str]


class StepSession(Verbs[Coroutine[Any, Any, StepResult]]):
    """One browser and one journalled run, open for the length of an `async with` block.

    With a `name`, the session is guarded as a flow of that name is: once one has sent an irreversible step and not
    ended well, the next is refused unless `again` is set. `secrets` are masked in views, results and the journal.
    With a `page`, it works on that one, which stays open.
    """

    def __init__(
        self,
        *,
        name: str | None = None,
        again: bool = False,
        secrets: Iterable[str] = (),
        page: "Page | None" = None,
        **settings: Unpack[SessionOptions],
    ) -> None:
        self.lender: BrowserLender | None = None
        """Without one, the session starts a browser of its own."""
        self._settings = Settings.load(**settings)
        self._has_users_page = page is not None
        if page is not None:
            from surefoot.session.api.users_page import UsersPage

            self.lender = UsersPage(page, self._settings, [key for key, value in settings.items() if value])
        self._name, self._again = name, again
        self._secrets = Secrets([secrets] if isinstance(secrets, str) else secrets)
        self._open: tuple[Journal, Executor] | None = None
        self._loan = contextlib.AsyncExitStack()
        self._run: str | None = None
        self._doubt: Failure | None = None
        self._one_at_a_time = asyncio.Lock()

    @property
    def run(self) -> str | None:
        """The id of the session's run in the journal, once it has begun."""
        return self._run

    async def __aenter__(self) -> Self:
        if self._run:
            raise Invalid("a session opens only once")
        async with contextlib.nullcontext() if self._has_users_page else head_start(self._settings):
            await self._start()
        return self

    async def _start(self) -> None:
        from surefoot.journal.journal import Journal
        from surefoot.journal.record import AlreadySent
        from surefoot.session.executor import Executor

        journal = Journal(self._settings.home)
        record = journal.begin(name=self._name, inputs={}, secrets=self._secrets, again=self._again)
        executor = Executor(self._settings, record, folder=Path())
        self._open, self._run = (journal, executor), record.id
        try:
            try:
                record.check_not_sent()
            except AlreadySent as earlier:
                raise _error(StepResult(status=earlier.status, number=0, step="start", error=earlier.failure)) from None
            loan = self.lender.lend(self._settings, record) if self.lender else contextlib.nullcontext((None, None))
            await executor.start(*await self._loan.enter_async_context(loan))
        except BaseException as error:
            await self._close(error)
            raise

    async def __aexit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        try:
            if error is None:
                async with self._taking_turn():
                    if failure := await self.executor.finish():
                        status: Status = "unknown" if self.executor.record.in_doubt else "failed"
                        self._doubt = self._doubt or failure
                        raise _error(StepResult(status=status, number=failure.step or 0, step="fill", error=failure))
        except BaseException as late:
            error = late
            raise
        finally:
            await self._close(error)

    async def step(self, step: Mapping[str, Any]) -> StepResult:
        """Performs a step written as in a flow. Raises `StepFailed` or `OutcomeUnknown` unless it ends `ok`."""
        try:
            parsed = parse_step(step)
        except ValueError as error:
            raise _invalid(error) from None
        async with self._taking_turn() as notes:
            result = await self.executor.perform(parsed)
        result = result.model_copy(update={"notes": (*notes, *result.notes)}) if notes else result
        if result.status == "unknown":
            self._doubt = self._doubt or result.error
        if isinstance(stopped := self.executor.last.seen.refusal, Rehearsed):
            # The program's next steps would rest on a write that was not made.
            failure = Failure(reason=stopped.reason, message=stopped.message, step=result.number)
            result = result.model_copy(update={"status": "failed", "error": failure})
        if result.error:
            raise _error(result)
        return result

    async def look(
        self,
        *,
        budget: int | None = DEFAULT_BUDGET,
        within: TargetArgument | None = None,
        page: int = 1,
        query: str | None = None,
    ) -> View:
        """The page as text for a model, in about `budget` tokens, or whole with None."""
        try:
            region = None if within is None else TypeAdapter(TargetLike).validate_python(within)
        except ValueError as error:
            raise _invalid(error) from None
        try:
            async with self._one_at_a_time:
                return await self.executor.look(budget=budget, within=region, page=page, query=query)
        except Refusal as refusal:
            failure = self._secrets.mask(Failure(reason=refusal.reason, message=refusal.message))
            raise _error(StepResult(status="failed", number=0, step="look", error=failure)) from None

    @contextlib.asynccontextmanager
    async def _taking_turn(self) -> AsyncIterator[list[str]]:
        turn = self.executor.taking_turn() if self._has_users_page else contextlib.nullcontext(list[str]())
        async with self._one_at_a_time, turn as notes:
            yield notes

    @property
    def executor(self) -> "Executor":
        if self._open is None:
            raise Invalid("the session is not open; use it in a `with` block")
        return self._open[1]

    async def _close(self, error: BaseException | None) -> None:
        assert self._open
        (journal, executor), self._open = self._open, None
        record = executor.record
        status, failure = _ending(error)
        if record.in_doubt:
            status, failure = "unknown", self._doubt or failure
        try:
            async with self._loan:
                await executor.close()
        finally:
            record.finish(
                RunResult(status=status, run=record.id, model_calls=record.model_calls, error=failure),
                is_dry_run=self._settings.dry_run,
            )
            journal.close()


def _error(result: StepResult) -> StepFailed | OutcomeUnknown:
    return OutcomeUnknown(result) if result.status == "unknown" else StepFailed(result)


def _invalid(error: ValueError) -> Invalid:
    return Invalid(first_problem(error)[1] if isinstance(error, ValidationError) else str(error))


def _ending(error: BaseException | None) -> tuple[Status, Failure | None]:
    if error is None:
        return "ok", None
    if isinstance(error, StepFailed | OutcomeUnknown):
        is_waiting = isinstance(error, StepFailed) and error.reason == "needs_person"
        return "waiting" if is_waiting else error.result.status, error.result.error
    if isinstance(error, Invalid):
        return "failed", Failure(reason="invalid", message=str(error))
    return "failed", Failure(reason="interrupted", message=f"the program left the session with {type(error).__name__}")
