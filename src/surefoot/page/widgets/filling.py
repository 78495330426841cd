"""`fill` and `type`: entering a value in the way that suits the field."""

import contextlib

from surefoot.page.core.frame_context import ElementHandle, Gone
from surefoot.page.core.step_context import StepContext
from surefoot.page.input import keyboard
from surefoot.page.input.pointer import Spot, aim, click_at
from surefoot.page.wait.retry import NotYet, retry
from surefoot.page.wait.settle import settle
from surefoot.page.widgets import calendars, cells
from surefoot.page.widgets.chips import fill_chips
from surefoot.page.widgets.fields import Field, inspect, operate
from surefoot.page.widgets.selecting import choose
from surefoot.page.widgets.sliders import slide
from surefoot.page.widgets.text_entry import Entry
from surefoot.text.field_values import Moment, parse_moment
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.secrets import Secrets
from surefoot.vocabulary.targets import Target


class Filling:
    def __init__(self, ctx: StepContext, values: tuple[str, ...], secrets: Secrets) -> None:
        self._ctx, self._secrets = ctx, secrets
        self._values = tuple(value.replace("\r\n", "\n") for value in values)
        moments = [moment for moment in map(parse_moment, self._values) if moment]
        self._moments = moments if len(moments) == len(values) <= 2 else []
        self._clicked: set[ElementHandle] = set()
        self._hints: list[str] = []

    async def prepare(self, widget: ElementHandle) -> tuple[ElementHandle, Field]:
        """Gets into the field. That changes nothing, so it may be tried again."""
        ctx, values = self._ctx, self._values
        state = await inspect(widget)
        if state.kind == "frame":
            widget = await _editor_in(ctx, widget.part(state.input or widget.handle))
            state = await inspect(widget)
        if state.secret:
            self._secrets.add(values[0])
        spot = await aim(widget)
        if state.kind == "picker" and state.read_only:
            raise NotYet("disabled", f"{widget.what} is read-only")
        if state.kind not in ("line", "lines", "rich", "code"):
            return widget, await inspect(widget)
        _refuse_what_cannot_fit(widget, state, values[:1] if self._moments else values)
        if self._moments and widget not in self._clicked:
            self._hints = await widget.call("dateFormatHints")
        return widget, await self._enter(widget, state, spot)

    async def complete(self, target: Target, widget: ElementHandle, state: Field) -> Entry | None:
        """For what `prepare` has just given. Gives the entry if the field is left with the focus in it."""
        if state.kind == "prompt":
            opened = await cells.open_prompt(self._ctx, widget)
            widget, state = await retry(self._ctx, lambda: self.prepare(opened), on=opened)
        if state.kind != "cell":
            return await self._set(target, widget, state)
        cell, editor = widget, await cells.open_editor(self._ctx, widget)
        entry = await self._set(target, *await retry(self._ctx, lambda: self.prepare(editor), on=editor))
        if entry:
            entry.cell = cell
        else:
            await cells.close_editor(self._ctx, cell)
        return entry

    async def _set(self, target: Target, widget: ElementHandle, state: Field) -> Entry | None:
        ctx, values = self._ctx, self._values
        if state.kind in ("file", "cell", "other"):
            raise Refusal("rejected", f"{widget.what} takes no text")
        if (
            state.kind == "line"
            and self._moments
            and await _pick(ctx, target, widget, values, self._moments, self._secrets)
        ):
            return None
        if state.kind in ("select", "list", "group") or (state.read_only and state.drop_down):
            await choose(ctx, target, widget, values)
        elif state.read_only:
            raise Refusal("disabled", f"{widget.what} is read-only")
        elif state.kind == "slider":
            await slide(ctx, widget, values)
        elif len(values) > 1 and state.kind == "picker":
            raise Refusal("rejected", f"{widget.what} holds one value, not a list")
        elif len(values) > 1:
            await fill_chips(ctx, widget, values)
        else:
            entry = Entry(ctx, target, widget, values[0], state, self._secrets, hints=self._hints)
            await entry.enter(None if self._moments else state)
            return entry
        return None

    async def _enter(self, widget: ElementHandle, state: Field, spot: Spot) -> Field:
        """Clicks into the field. A read-only one is tried once, since many unlock on focus or open a picker."""
        ctx, may_pick = self._ctx, bool(self._moments)
        if state.read_only and state.drop_down and not may_pick:
            return await inspect(widget)
        if widget not in self._clicked and not (state.focused and not state.read_only):
            await _click_into(ctx, widget, spot, is_plain=state.is_plain and not may_pick)
            self._clicked.add(widget)
        elif not state.read_only:
            await ctx.prepare_input(widget)
            await widget.call("expectPopup")
        state = await inspect(widget)
        if state.read_only and not may_pick:
            raise NotYet("disabled", f"{widget.what} is read-only")
        if not state.read_only and not state.focused:
            await aim(widget)
            await widget.part(state.input or widget.handle).call("focus")
            state = await inspect(widget)
            if not state.focused:
                raise NotYet("disabled", f"{widget.what} does not take the focus")
        return state


async def _click_into(ctx: StepContext, widget: ElementHandle, spot: Spot, *, is_plain: bool) -> None:
    ctx.begin_action()
    if not is_plain:
        await widget.call("expectPopup")
    # Entering a field changes nothing, so the step may still start over.
    with ctx.without_effect():
        await click_at(ctx, widget, spot, reading=widget, only_focuses=is_plain)
    await settle(ctx)


async def _pick(
    ctx: StepContext,
    target: Target,
    widget: ElementHandle,
    values: tuple[str, ...],
    moments: list[Moment],
    secrets: Secrets,
) -> bool:
    """For a range, and for a date or time that cannot be typed. False if that is not what the field is."""
    state = await inspect(widget)
    if len(values) == 1:
        if state.read_only:
            return await calendars.pick(ctx, widget, moments)
        return await calendars.pick_natively(ctx, widget, moments[0])
    is_typable = bool(state.ends) and not state.read_only
    if not (is_typable and any(moment.time for moment in moments)) and await calendars.pick(ctx, widget, moments):
        return True
    if not is_typable and not (state.chips or state.read_only):
        raise Refusal("rejected", f"{widget.what} opens no calendar for a range; give its text as one value")
    if not is_typable:
        return False
    entry = None
    for handle, value in zip(state.ends, values, strict=True):
        if entry:
            await calendars.accept_typed(ctx, widget)
        end = widget.part(handle)
        await operate(ctx, end)
        entry = Entry(ctx, target, end, value, await inspect(end), secrets, other_end=entry)
        await entry.enter()
    assert entry
    await entry.commit()
    return True


def _refuse_what_cannot_fit(widget: ElementHandle, state: Field, values: tuple[str, ...]) -> None:
    if state.kind == "line" and any("\n" in value or "\r" in value for value in values):
        raise Refusal("rejected", f"{widget.what} holds a single line, and the value has a line break")
    if len(values) > 1 and not (state.dressed or state.read_only):
        raise Refusal("rejected", f"{widget.what} holds one value, not a list")


async def _editor_in(ctx: StepContext, iframe: ElementHandle) -> ElementHandle:
    frame = await ctx.tab.inside(iframe)
    if body := await frame.call("editableBody"):
        return frame.element(body, iframe.what)
    raise NotYet("disabled", f"{iframe.what} is not editable")


async def type_at_caret(ctx: StepContext, text: str, secrets: Secrets) -> None:
    is_in_cell = False

    async def focused_field() -> tuple[ElementHandle, bool]:
        nonlocal is_in_cell
        frame = await ctx.tab.top()
        while (found := await frame.call("focusedField")) and found["frame"]:
            frame = await ctx.tab.inside(frame.element(found["id"]))
        if not found and await frame.call("isCellFocused"):
            is_in_cell = True
            await cells.open_selected(ctx, frame, text)
            found = await frame.call("focusedField")
        if not found:
            raise NotYet("not_found", "no text field has the focus; click or fill one first")
        return frame.element(found["id"], found["what"]), found["unseen"]

    async def echoes() -> int:
        """A terminal takes keys in an unseen input, and draws them beside it."""
        if not is_unseen or before.secret or before.drop_down or not before.around:
            return 0
        around: str = (await element.part(before.around[0]).call("readOut"))["text"]
        return around.count(" ".join(text.split()))

    element, is_unseen = await retry(ctx, focused_field)
    before = await inspect(element)
    if before.secret:
        secrets.add(text)
    if before.read_only:
        raise Refusal("disabled", f"{element.what} is read-only")
    _refuse_what_cannot_fit(element, before, (text,))
    echoed = await echoes()
    ctx.begin_action()
    await keyboard.type_into(ctx, [element], text, replace=is_in_cell)
    await settle(ctx)
    with contextlib.suppress(Gone):
        after = await inspect(element)
        secrets.add_as_shown(text, after.text.removeprefix(before.text))
        typed, held = (
            "".join(filter(str.isalnum, words.casefold())) for words in (text, after.text + "".join(after.pieces))
        )
        is_kept = typed in held and (is_in_cell or (after.text, after.pieces) != (before.text, before.pieces))
        if not is_kept and await echoes() <= echoed:
            raise Refusal("rejected", f"{element.what} did not keep what was typed")
