"""A browser session for ordinary programs and notebooks."""

import asyncio
import contextlib
import threading
from collections.abc import Coroutine, Iterable, Mapping
from types import TracebackType
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar, Unpack

from surefoot.page.view.budget import DEFAULT_BUDGET
from surefoot.session.api.asynchronous import SessionOptions, StepSession
from surefoot.session.api.verbs import TargetArgument, Verbs
from surefoot.session.lending import BrowserLender
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.results import StepResult, View

if TYPE_CHECKING:
    from playwright.sync_api import Page

    from surefoot.session.executor import Executor

_T = TypeVar("_T")


class BlockingSession(Verbs[StepResult]):
    """`StepSession` without `await`, open for the length of a `with` block.

    Its event loop has a thread of its own, so the page's requests and dialogs are served between steps too.
    With a `page`, it uses the loop of that page's Playwright instead.
    """

    _kind: ClassVar[type[StepSession]] = StepSession

    def __init__(
        self,
        *,
        name: str | None = None,
        again: bool = False,
        secrets: Iterable[str] = (),
        page: "Page | None" = None,
        **settings: Unpack[SessionOptions],
    ) -> None:
        self._loop: LoopThread | _PlaywrightLoop | None = None
        usable = None
        if page is not None:
            self._loop = _PlaywrightLoop(page)
            usable = self._loop.page
        self._session = self._kind(name=name, again=again, secrets=secrets, page=usable, **settings)

    def borrow(self, lender: BrowserLender, loop: "LoopThread") -> Self:
        """Before it opens: use the lender's browser, on the loop that the browser was started on."""
        self._session.lender, self._loop = lender, loop
        return self

    @property
    def executor(self) -> "Executor":
        """The open session's window, record and settings. Await its coroutines with `run_in_loop`."""
        return self._session.executor

    @property
    def run(self) -> str | None:
        """The id of the session's run in the journal, once it has begun."""
        return self._session.run

    def __enter__(self) -> Self:
        if self.run:
            raise Invalid("a session opens only once")
        self._loop = self._loop or LoopThread()
        try:
            self.run_in_loop(self._session.__aenter__())
        except BaseException:
            self._stop()
            raise
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        try:
            self.run_in_loop(self._session.__aexit__(kind, error, traceback))
        finally:
            self._stop()

    def step(self, step: Mapping[str, Any]) -> StepResult:
        """Performs a step written as in a flow. Raises `StepFailed` or `OutcomeUnknown` unless it ends `ok`."""
        return self.run_in_loop(self._session.step(step))

    def look(
        self,
        *,
        budget: int | None = DEFAULT_BUDGET,
        within: TargetArgument | None = None,
        page: int = 1,
        query: str | None = None,
    ) -> View:
        """The page as text for a model, in about `budget` tokens, or whole with None."""
        return self.run_in_loop(self._session.look(budget=budget, within=within, page=page, query=query))

    def run_in_loop(self, work: Coroutine[Any, Any, _T]) -> _T:
        if self._loop is None:
            work.close()
            raise Invalid("the session is not open; use it in a `with` block")
        return self._loop.finish(work)

    def _stop(self) -> None:
        if isinstance(self._loop, LoopThread) and not self._session.lender:
            self._loop.stop()
        self._loop = None


class _PlaywrightLoop:
    """The loop that synchronous Playwright drives in the caller's thread, for the length of each call."""

    def __init__(self, page: "Page") -> None:
        from playwright.sync_api import Page

        from surefoot.network.playwright_internals import as_async, run_beside

        if not isinstance(page, Page):
            raise Invalid("a Session takes a Page of playwright.sync_api; for one of async_api, use AsyncSession")
        self.page, self._own, self._run = as_async(page), page, run_beside

    def finish(self, work: Coroutine[Any, Any, _T]) -> _T:
        return self._run(self._own, work)


class LoopThread:
    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._stopped = asyncio.Event()
        self._thread = threading.Thread(target=self._serve, name="surefoot", daemon=True)
        self._thread.start()

    def finish(self, work: Coroutine[Any, Any, _T]) -> _T:
        ended = threading.Event()

        async def signalling() -> _T:
            try:
                return await work
            finally:
                ended.set()

        future = asyncio.run_coroutine_threadsafe(signalling(), self._loop)
        try:
            return future.result()
        except KeyboardInterrupt:
            # The step is journalled as interrupted before Ctrl-C goes on.
            future.cancel()
            with contextlib.suppress(KeyboardInterrupt):
                ended.wait(15)
            raise

    def stop(self) -> None:
        self._loop.call_soon_threadsafe(self._stopped.set)
        self._thread.join()

    def _serve(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._stopped.wait())
