"""A grid that moves only by the wheel. js/tables/wheel-grids.js tells how its views join."""

from surefoot.page.core.frame_context import ElementHandle
from surefoot.page.core.step_context import StepContext
from surefoot.page.input.pointer import aim, move_to
from surefoot.page.wait.settle import settle
from surefoot.vocabulary.errors import Refusal

_TO_THE_END = 10_000_000
_MOST_TURNS_BACK = 500


async def sweep_by_wheel(ctx: StepContext, table: ElementHandle, most: int) -> None:
    """Reads the table afresh if the wheel brings other rows, and else leaves what was read."""
    if not await table.call("mayTurnByWheel"):
        return
    moves = await _turn(ctx, table, _TO_THE_END)
    if not (await _rewind(ctx, table) or moves):
        return
    count = await table.call("keepTurned", True)
    while count < most and await _turn(ctx, table):
        if (more := await table.call("keepTurned", False)) is None:
            raise _not_whole(table, count)
        count = more
    # Identical rows can move unnoticed, so only a long scroll shows that this is the end.
    if count < most and await _turn(ctx, table, _TO_THE_END):
        raise _not_whole(table, count)
    await _turn(ctx, table, -_TO_THE_END)


async def _rewind(ctx: StepContext, table: ElementHandle) -> bool:
    """Whether it moved. Some grids move by a few rows however far the wheel is turned."""
    for turns in range(_MOST_TURNS_BACK):
        if not await _turn(ctx, table, -_TO_THE_END):
            return turns > 0
    raise Refusal("unexpected", f"{table.what} keeps changing its rows, so its start cannot be found")


async def _turn(ctx: StepContext, table: ElementHandle, distance: float | None = None) -> bool:
    """Whether other rows show afterwards."""
    spot = await table.call("beforeTurn")
    x, y = (await aim(table.part(spot["id"]), must_work=False)).screen
    await move_to(ctx, (x, y))
    ctx.begin_action()
    await ctx.tab.send(
        "Input.dispatchMouseEvent", type="mouseWheel", x=x, y=y, deltaX=0, deltaY=distance or spot["distance"]
    )
    await table.frame.call("nextPaint")
    await settle(ctx)
    while (moved := await table.call("afterTurn")) is None:
        if not ctx.clock.left:
            raise Refusal("timeout", f"{table.what} was still loading when {ctx.clock.timeout:g} s were up")
        await ctx.window.next_change()
    return bool(moved)


def _not_whole(table: ElementHandle, count: int) -> Refusal:
    return Refusal(
        "unexpected", f"{table.what} skips rows or repeats like ones after row {count}, so it cannot be read whole"
    )
