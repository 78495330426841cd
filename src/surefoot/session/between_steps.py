"""Work on the page between two steps. A function raises `Refusal` if the page hangs or crashes."""

import contextlib
from collections.abc import AsyncIterator, Sequence

from surefoot.page import observe, storage
from surefoot.page.conditions import Watch
from surefoot.page.wait.retry import NotYet, retry
from surefoot.page.wait.settle import settle
from surefoot.session.executor import Executor
from surefoot.vocabulary.browser_state import BrowserState
from surefoot.vocabulary.conditions import Condition
from surefoot.vocabulary.errors import Refusal


class _NoneHolds(NotYet):
    async def final(self) -> Refusal:
        return self


async def first_holding(
    executor: Executor,
    conditions: Sequence[Condition],
    *,
    wait: float | None = 0,
    with_past: bool = False,
    afresh: bool = False,
    may_be_covered: Sequence[Condition] = (),
) -> int | None:
    """The index of the first condition that holds, or comes to within `wait` seconds; None waits a step's timeout.

    `with_past` also counts text that came and went during the last step, if that step watched for it.
    `afresh` leaves out even that step's requests.
    If none holds in front, those of them that `may_be_covered` also hold behind a dialog.
    """
    async with executor.inspecting(wait or None) as ctx:
        watch = Watch(ctx, list(conditions), None if afresh else executor.last.activity)
        watch.appeared |= executor.last.seen.appeared if with_past else set()
        has_waited = False

        async def judge() -> int | None:
            nonlocal has_waited
            await watch.refresh()
            for index, condition in enumerate(conditions):
                if await watch.why_not(condition) is None:
                    return index
            for condition in may_be_covered:
                if await watch.why_not(condition, behind_counts=True) is None:
                    return conditions.index(condition)
            if wait != 0:
                has_waited = True
                raise _NoneHolds("unexpected", "none holds")
            return None

        try:
            if wait != 0:
                await retry(ctx, watch.start)
            found = await retry(ctx, judge)
        except _NoneHolds:
            return None
        finally:
            await watch.stop()
        if has_waited:
            await settle(ctx, follow_tabs=False)
        return found


@contextlib.asynccontextmanager
async def handed_to_person(executor: Executor) -> AsyncIterator[None]:
    async with executor.inspecting() as ctx:
        await ctx.tab.page.bring_to_front()
    ctx.window.is_with_person = True
    try:
        yield
    finally:
        ctx.window.is_with_person = False


async def was_touched(executor: Executor) -> bool:
    """Whether the current tab has had real input, or a new document, since the last call; also if it cannot say."""
    with contextlib.suppress(Refusal):
        async with executor.inspecting() as ctx:
            return any([await frame.call("wasTouched") for frame in (await ctx.tab.top()).with_frames_inside()])
    return True


async def close_other_tabs(executor: Executor) -> None:
    """The user's own stay as they are, and the work goes on in a new one."""
    async with executor.inspecting() as ctx:
        for tab in [each for each in ctx.window.tabs[1:] if not ctx.window.context.is_users(each.page)]:
            await tab.page.close()
        if ctx.window.context.users_page:
            await ctx.window.new_tab()


async def shown_text(executor: Executor) -> tuple[list[str], list[str]]:
    async with executor.inspecting() as ctx:
        return await retry(ctx, lambda: observe.shown_text(ctx))


async def take_state(executor: Executor, *, with_databases: bool = False) -> BrowserState:
    async with executor.inspecting() as ctx:
        return await retry(ctx, lambda: storage.take_state(ctx.window, with_databases=with_databases))


async def put_state(executor: Executor, state: BrowserState) -> None:
    async with executor.inspecting() as ctx:
        await storage.put_state(ctx.window, state)


@contextlib.asynccontextmanager
async def in_another_tab(executor: Executor) -> AsyncIterator[None]:
    """Steps run in a tab of their own, with this one's session storage, and leave this page as it is."""
    last = executor.last
    async with executor.inspecting() as ctx:
        own = await retry(ctx, lambda: storage.web_storage(ctx.window))
        await ctx.window.new_tab()
        other = ctx.tab
        await storage.put_web_storage(
            ctx.window, [each.model_copy(update={"local": []}) for each in own if each.session]
        )
    try:
        yield
    finally:
        with contextlib.suppress(Refusal):
            async with executor.inspecting():
                await other.page.close()
        executor.last = last
