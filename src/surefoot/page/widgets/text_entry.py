"""A field that was typed in: typing the text, leaving the field, and reading it back."""

import contextlib
import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass, field

from surefoot.page.core.frame_context import ElementHandle, Gone
from surefoot.page.core.step_context import StepContext
from surefoot.page.input import keyboard
from surefoot.page.wait.settle import settle
from surefoot.page.widgets import calendars, cells
from surefoot.page.widgets.fields import Field, close, find_again, inspect, leave, note_unread, operate
from surefoot.page.widgets.selecting import choose
from surefoot.text.date_formats import date_as_asked, same_date_text
from surefoot.text.field_values import parse_moment, same_code, same_value, with_dialling_code
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.secrets import Secrets
from surefoot.vocabulary.targets import Target, quoted

_MOST_STEPS = 100
_PICKER_FORMATS = {
    "date": "2025-11-03",
    "time": "14:30",
    "month": "2025-11",
    "week": "2025-W45",
    "datetime-local": "2025-11-03 14:30",
    "color": "#336699",
    "range": "a number within its range and steps",
}


@dataclass
class Entry:
    ctx: StepContext
    target: Target
    widget: ElementHandle
    value: str
    state: Field
    """As it was before the typing."""
    secrets: Secrets
    other_end: "Entry | None" = None
    """The end of the same range that was typed just before; a range is taken only as a whole."""
    cell: ElementHandle | None = None
    """The cell of a grid that the field is the editor of."""
    hints: Sequence[str] = ()
    """What it said of a date's format before it was entered, which a mask then replaces."""
    _as_asked: str | None = None
    """A date, in the format that the field asks for."""
    _boxes: list[ElementHandle] = field(default_factory=list)
    _was_redrawn: bool = False
    _had_ok: bool = False

    @property
    def is_moment(self) -> bool:
        return parse_moment(self.value) is not None

    @property
    def may_need_ok(self) -> bool:
        """Whether its popup is a picker, which suggests nothing and may have to be confirmed."""
        return self.is_moment or self._had_ok

    @property
    def _input(self) -> ElementHandle:
        return self.widget.part(self.state.input or self.widget.handle)

    def in_step(self, ctx: StepContext) -> "Entry":
        """The field is left and read back in a later step than the one that typed in it."""
        return dataclasses.replace(self, ctx=ctx, other_end=self.other_end and self.other_end.in_step(ctx))

    async def enter(self, now: Field | None = None) -> None:
        """Leaves the focus in the field. `now` is its state, if that has just been read."""
        now = now or await inspect(self.widget)
        if not now.focused:
            await self._input.call("focus")
        if self.state.kind == "line" and (self.is_moment or self.state.ends):
            self._had_ok = await self.widget.call("hasConfirmButton")
            hints = [*self.hints, *await self.widget.call("dateFormatHints")]
            self._as_asked = date_as_asked(self.value, hints)
        self.ctx.begin_action()
        if self.state.kind == "picker":
            await self._set_picker()
        elif len(self.state.boxes) > 1 and len(self.value) != 1:
            await self._type_in_boxes([self.widget.part(box) for box in self.state.boxes])
        elif self.state.kind == "code":
            await self._type_code()
        else:
            # Backspace in the empty input of a chips field would remove a chip.
            replace = bool(self.state.text) or not self.state.chips
            # A number box gives no text for what is no number.
            is_empty = now.focused and not now.text and now.kind in ("line", "lines") and now.type != "number"
            replace &= not (is_empty and self.value)
            by_keys = self.state.kind != "rich"
            await keyboard.type_into(
                self.ctx,
                [self._input],
                self._as_asked or self.value,
                replace=replace,
                by_keys=by_keys,
                reading=self.widget,
            )
        await settle(self.ctx)
        if self.state.role == "spinbutton":
            await self._step_instead()
        await self._read_back()

    async def suggestions(self, following: ElementHandle | None = None) -> tuple[bool, bool]:
        """Whether its suggestions are showing, and whether `following` is among them. A calendar suggests nothing."""
        with contextlib.suppress(Gone):
            is_beside = following is not None and following.frame is self.widget.frame
            answer = await self.widget.call("suggestions", following if is_beside else None)
            return answer["open"] and not self.may_need_ok, answer["picked"]
        return False, False

    async def commit(self, *, refocus: bool = False, unless_suggesting: bool = False) -> bool:
        """Leaves the field, which is when many pages take the value, and reads it again. False if it stays in."""
        had_focus = None
        with contextlib.suppress(Gone):
            if self.may_need_ok:
                await calendars.accept_typed(self.ctx, self.widget, had_ok=self._had_ok)
            if self.cell:
                await cells.close_editor(self.ctx, self.cell)
            elif refocus:
                had_focus = await leave(self.ctx, self.widget)
            elif not await close(self.ctx, self.widget, unless_suggesting=unless_suggesting):
                return False
        if self.cell:
            self.widget, refocus = self.cell, False
        if refocus and self.state.dressed and await self._was_emptied():
            # A chips field drops what Enter has not yet made a chip.
            await self.enter()
            return True
        if self.other_end:
            await self.other_end._read_back(when=" once it was left")
        await self._read_back(when=" once it was left")
        if refocus:
            with contextlib.suppress(Gone):
                await (had_focus if had_focus and not self._was_redrawn else self.widget).call("focus")
        return True

    async def _read_back(self, when: str = "") -> None:
        again = await find_again(self.ctx, self.widget, self.target, "fill")
        if again is None:
            return await self._look_around(when)
        widget, state = again
        self._was_redrawn |= widget != self.widget
        self.widget = widget
        held = state.text
        if self._boxes:
            held = "".join([(await inspect(widget.part(box))).text for box in state.boxes])
        self.secrets.add_as_shown(self.value, held)
        if state.kind == "line":
            held = with_dialling_code(held, state.pieces)
        if self._is_kept(held) or (not held and await self._became_chips(state)) or await self._pick_instead(state):
            return None
        is_secret = state.secret or (held and self.secrets.found_in(self.value))
        shown = "another value" if is_secret else quoted(held[:200]) if held else "nothing"
        advice = "; to choose one of its options, use select" if when and state.drop_down and not held else ""
        raise Refusal("rejected", f"{widget.what} holds {shown}{when}, not {quoted(self.value)}{advice}")

    def _is_kept(self, held: str) -> bool:
        if self.state.secret:
            return held == self.value
        if self._as_asked and same_date_text(self._as_asked, held):
            return True
        return same_code(self.value, held) if self.state.kind == "code" else same_value(self.value, held)

    async def _became_chips(self, state: Field) -> bool:
        parts = [part.strip() for part in self.value.split(",") if part.strip()]
        return bool(self.value) and (self.value in state.pieces or (bool(parts) and set(parts) <= set(state.chips)))

    async def _pick_instead(self, state: Field) -> bool:
        """A date or time that the field does not take as text may still be offered in its popup."""
        moment = parse_moment(self.value)
        if not moment or state.kind != "line" or state.ends:
            return False
        if await calendars.pick(self.ctx, self.widget, [moment]):
            return True
        if moment.day or not state.drop_down:
            return False
        await choose(self.ctx, self.target, self.widget, (self.value,))
        return True

    async def _step_instead(self) -> None:
        """A spinner that ignores typing may still follow the arrow keys, for as long as they bring it closer."""
        with contextlib.suppress(Gone, ValueError):
            state = await inspect(self.widget)
            if state.text != self.state.text:
                return
            wanted = float(self.value)
            gap = wanted - float(state.text)
            while gap and state.focused:
                await keyboard.press(self.ctx, "ArrowUp" if gap > 0 else "ArrowDown")
                await settle(self.ctx)
                state = await inspect(self.widget)
                before, gap = gap, wanted - float(state.text)
                if not 0 < gap / before < 1 or gap / (before - gap) > _MOST_STEPS:
                    return
                self.ctx.clock.restart()

    async def _was_emptied(self) -> bool:
        with contextlib.suppress(Gone):
            state = await inspect(self.widget)
            return bool(self.value) and not state.text and not await self._became_chips(state)
        return False

    async def _look_around(self, when: str) -> None:
        """An editor in a cell is replaced by plain text, which is then what there is to read."""
        for handle in self.state.around:
            with contextlib.suppress(Gone):
                around = (await self.widget.part(handle).call("readOut"))["text"]
                if same_value(self.value, around) or await self.widget.frame.call("phrasesIn", around, [self.value]):
                    return
                if not when:
                    break
                raise Refusal("rejected", f"{self.widget.what} closed{when}, and {quoted(self.value)} is not shown")
        note_unread(self.ctx, self.widget)

    async def _type_in_boxes(self, boxes: list[ElementHandle]) -> None:
        """Narrow inputs in a row are one code only if they hold one character each or pass the focus on."""
        ctx, value, is_code = self.ctx, self.value, self.state.one_character
        if is_code and len(value) > len(boxes):
            raise Refusal("rejected", f"{self.widget.what} has {len(boxes)} boxes, too few for the value")
        await keyboard.type_into(ctx, boxes, value[:1], replace=True)
        await settle(ctx)
        if not (is_code or (await inspect(boxes[1])).focused):
            return await keyboard.type_into(ctx, boxes[:1], value[1:], replace=False)
        self._boxes = boxes
        for index, box in enumerate(boxes[1:], 1):
            await box.frame.call("nextPaint")
            state = await inspect(box)
            if index < len(value) or state.text:
                if not state.focused:
                    await operate(ctx, box)
                await keyboard.type_into(ctx, boxes, value[index : index + 1], replace=True)
        return None

    async def _type_code(self) -> None:
        ctx, own = self.ctx, [self._input]
        await keyboard.type_into(ctx, own, self.value, replace=True, by_keys=False)
        await settle(ctx)
        if self._is_kept((await inspect(self.widget)).text):
            return
        # The editor indents or closes brackets by itself, so what it adds is selected and typed over.
        for number, line in enumerate(self.value.split("\n")):
            ctx.clock.restart()
            if number:
                await keyboard.type_into(ctx, own, "\n", replace=False, by_keys=False)
                await keyboard.press(ctx, "Shift+Home")
            await keyboard.type_into(ctx, own, line, replace=not number, by_keys=False)
            await keyboard.press(ctx, "ControlOrMeta+Shift+End")
            await keyboard.press(ctx, "Delete")

    async def _set_picker(self) -> None:
        kind, value = self.state.type, self.value.strip()
        if moment := parse_moment(value):
            value = moment.native(with_time=kind == "datetime-local", with_seconds=value.count(":") == 2)
        await self.ctx.prepare_input(self.widget)
        if not await self._input.call("setPicker", value):
            hint = f"write it like {_PICKER_FORMATS[kind]}"
            raise Refusal("rejected", f"{self.widget.what} does not take {quoted(self.value)}; {hint}")
        self.ctx.count_input()
