"""`fill` and `type`: entering text as a person would, and reading it back."""

import contextlib
from dataclasses import dataclass, field

from surefoot.page import calendars, keyboard
from surefoot.page.choosing import choose
from surefoot.page.fields import Field, close_popup, find_again, inspect, leave, note_unread, operate
from surefoot.page.locating import with_target
from surefoot.page.patience import NotYet, patiently
from surefoot.page.pointer import aim, click
from surefoot.page.readback import parse_date, parse_time, same_value
from surefoot.page.settling import settle
from surefoot.page.sliding import slide
from surefoot.page.window import Window
from surefoot.page.world import Gone, Thing
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.secrets import Secrets
from surefoot.vocabulary.targets import Target, quoted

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
    """A field that was typed in and still has the focus."""

    window: Window
    target: Target
    widget: Thing
    value: str
    state: Field
    boxes: list[Thing] = field(default_factory=list)

    async def suggestions(self, following: Thing | None = None) -> tuple[bool, bool]:
        """Whether its suggestions are showing, and whether `following` is among them."""
        with contextlib.suppress(Gone):
            is_beside = following is not None and following.world is self.widget.world
            answer = await self.widget.call("suggestions", following if is_beside else None)
            return answer["open"], answer["picked"]
        return False, False

    async def commit(self, *, refocus: bool = False) -> None:
        """Leaves the field, which is when many pages take the value, and reads it again."""
        try:
            had_focus = await leave(self.window, self.widget)
            if not refocus:
                await close_popup(self.window, self.widget)
        except Gone:
            had_focus = None
        if refocus and self.state.dressed and await self._was_emptied():
            # A chips field drops what Enter has not yet made a chip.
            return await _type(self.window, self)
        await self.read_back(when=" once it was left")
        if refocus:
            with contextlib.suppress(Gone):
                await (
                    had_focus
                    if had_focus and had_focus.world is self.widget.world and not self._was_redrawn
                    else self.widget
                ).call("focus")

    _was_redrawn = False

    async def read_back(self, when: str = "") -> None:
        widget = await find_again(self.window, self.widget, self.target, "fill")
        if widget is None:
            return await self._look_around(when)
        self._was_redrawn |= widget != self.widget
        self.widget = widget
        state = await inspect(widget)
        held = state.text
        if self.boxes and not self._was_redrawn:
            held = "".join([(await inspect(box)).text for box in self.boxes])
        elif self.boxes:
            held = state.value or ""
        if self._is_kept(held) or (not held and self.value and self.value in state.pieces):
            return None
        if parse_date(self.value) and state.kind == "line" and await calendars.pick(self.window, widget, [self.value]):
            return None
        shown = "another value" if state.secret else quoted(held[:200]) if held else "nothing"
        raise Refusal("rejected", f"{widget.what} holds {shown}{when}, not {quoted(self.value)}")

    def _is_kept(self, held: str) -> bool:
        if self.state.secret:
            return held == self.value
        if self.state.kind == "code":
            # An editor draws only the lines around the caret.
            drawn, wanted = "".join(held.split()), "".join(self.value.split())
            return drawn == wanted or (held.count("\n") >= 10 and wanted.endswith(drawn))
        return same_value(self.value, held)

    async def _was_emptied(self) -> bool:
        with contextlib.suppress(Gone):
            state = await inspect(self.widget)
            return bool(self.value) and not state.text and self.value not in state.pieces
        return False

    async def _look_around(self, when: str) -> None:
        """An editor in a cell gives way to plain text, which is then what there is to read."""
        for handle in self.state.around if when else ():
            with contextlib.suppress(Gone):
                around = (await self.widget.part(handle).call("readOut"))["text"]
                if same_value(self.value, around) or await self.widget.world.call("phrasesIn", around, [self.value]):
                    return
                raise Refusal("rejected", f"{self.widget.what} closed{when}, and {quoted(self.value)} is not shown")
        note_unread(self.window, self.widget)


async def fill(window: Window, target: Target, values: tuple[str, ...], secrets: Secrets) -> Entry | None:
    """Gives the entry if the field is left with the focus in it."""
    values = tuple(value.replace("\r\n", "\n") for value in values)
    clicked: set[Thing] = set()

    async def prepare(widget: Thing) -> tuple[Thing, Field]:
        state = await inspect(widget)
        if state.kind == "frame":
            widget = await _editor_in(window, widget.part(state.input or widget.handle))
            state = await inspect(widget)
        if state.secret:
            secrets.add(values[0])
        await aim(widget)
        if state.kind == "picker" and state.read_only:
            raise NotYet("disabled", f"{widget.what} is read-only")
        if state.kind in ("line", "lines", "rich", "code"):
            _refuse_what_cannot_fit(widget, state, values)
            await _enter(window, widget, state, clicked, may_pick=len(values) > 1 or _is_picked(values[0]))
        return widget, await inspect(widget)

    widget, state = await with_target(window, target, "fill", prepare)
    if state.kind in ("file", "other"):
        raise Refusal("rejected", f"{widget.what} takes no text")
    if len(values) == 2 and (state.ends or state.read_only) and all(map(_is_picked, values)):
        await _fill_range(window, target, widget, state, values)
    elif state.read_only and _is_picked(values[0]) and await calendars.pick(window, widget, list(values)):
        pass
    elif state.kind in ("select", "list") or (state.read_only and state.drop_down and not _is_picked(values[0])):
        await choose(window, target, widget, values)
    elif state.read_only:
        raise Refusal("disabled", f"{widget.what} is read-only")
    elif state.kind == "slider":
        await slide(window, widget, values[0])
    elif len(values) > 1:
        await _fill_chips(window, target, widget, values)
    else:
        entry = Entry(window, target, widget, values[0], state)
        await (_set_picker(window, entry) if state.kind == "picker" else _type(window, entry))
        return entry
    return None


def _is_picked(value: str) -> bool:
    return bool(parse_date(value) or parse_time(value))


def _refuse_what_cannot_fit(widget: Thing, state: Field, values: tuple[str, ...]) -> None:
    if state.kind == "line" and any("\n" in value or "\r" in value for value in values):
        raise Refusal("rejected", f"{widget.what} holds a single line, and the value has a line break")
    if len(values) > 1 and not (state.dressed or state.read_only):
        raise Refusal("rejected", f"{widget.what} holds one value, not a list")


async def _editor_in(window: Window, frame: Thing) -> Thing:
    world = await window.tab.inside(frame)
    if body := await world.call("editableBody"):
        return world.thing(body, frame.what)
    raise NotYet("disabled", f"{frame.what} is not editable")


async def _enter(window: Window, widget: Thing, state: Field, clicked: set[Thing], *, may_pick: bool) -> None:
    """Clicks into the field. A read-only one is tried once, since many unlock on focus or open a picker."""
    if state.read_only and state.drop_down and not may_pick:
        return
    if widget not in clicked and not (state.focused and not state.read_only):
        await widget.call("expectPopup")
        sent = window.inputs_sent
        await click(window, widget)
        # Entering a field changes nothing, so the step may still start over.
        window.inputs_sent = sent
        await settle(window)
        state = await inspect(widget)
        clicked.add(widget)
    elif not state.read_only:
        await widget.call("expectPopup")
    if state.read_only and not may_pick:
        raise NotYet("disabled", f"{widget.what} is read-only")
    if not state.read_only and not state.focused:
        await aim(widget)
        await widget.part(state.input or widget.handle).call("focus")
        if not (await inspect(widget)).focused:
            raise NotYet("disabled", f"{widget.what} does not take the focus")


async def _type(window: Window, entry: Entry) -> None:
    state, value = entry.state, entry.value
    own = entry.widget.part(state.input or entry.widget.handle)
    if not (await inspect(entry.widget)).focused:
        await own.call("focus")
    window.begin_action()
    if len(state.boxes) > 1 and len(value) > 1:
        await _type_in_boxes(window, entry, [own.part(box) for box in state.boxes])
    else:
        await keyboard.type_into(window, [own], value, replace=True, by_keys=state.kind in ("line", "lines"))
    await settle(window)
    await entry.read_back()


async def _type_in_boxes(window: Window, entry: Entry, boxes: list[Thing]) -> None:
    """Narrow inputs in a row are one code only if they hold one character each or pass the focus on."""
    value = entry.value
    if entry.state.one_character and len(value) > len(boxes):
        raise Refusal("rejected", f"{entry.widget.what} has {len(boxes)} boxes, too few for the value")
    await keyboard.type_into(window, boxes, value[0], replace=True)
    await settle(window)
    if not (entry.state.one_character or (await inspect(boxes[1])).focused):
        return await keyboard.type_into(window, boxes[:1], value[1:], replace=False)
    entry.boxes = boxes
    for box, character in zip(boxes[1:], value[1:], strict=False):
        await box.world.call("nextPaint")
        if not (await inspect(box)).focused:
            await operate(window, box)
        await keyboard.type_into(window, boxes, character, replace=True)


async def _set_picker(window: Window, entry: Entry) -> None:
    kind, value = entry.state.type, entry.value.strip()
    if moment := parse_date(value):
        value = moment[0].isoformat() + (f"T{moment[1].zfill(5)}" if moment[1] else "")
    window.begin_action()
    await window.before_input()
    if not await entry.widget.part(entry.state.input or entry.widget.handle).call("setPicker", value):
        hint = f"write it like {_PICKER_FORMATS[kind]}"
        raise Refusal("rejected", f"{entry.widget.what} does not take {quoted(entry.value)}; {hint}")
    window.inputs_sent += 1
    await settle(window)
    await entry.read_back()


async def _fill_range(window: Window, target: Target, widget: Thing, state: Field, values: tuple[str, ...]) -> None:
    if await calendars.pick(window, widget, list(values)):
        return
    if state.read_only:
        raise Refusal("disabled", f"{widget.what} is read-only, and opens no calendar")
    entries = []
    for handle, value in zip(state.ends, values, strict=True):
        end = widget.part(handle)
        await operate(window, end)
        entries.append(Entry(window, target, end, value, await inspect(end)))
        await _type(window, entries[-1])
    for entry in reversed(entries):
        await entry.commit()


async def _fill_chips(window: Window, target: Target, widget: Thing, values: tuple[str, ...]) -> None:
    for chip in (await inspect(widget)).chips:
        if chip not in values and (cross := await widget.call("remover", chip)):
            await operate(window, widget.part(cross))
    for value in values:
        state = await inspect(widget)
        if value in state.chips:
            continue
        if not state.focused:
            await operate(window, widget)
        own = widget.part(state.input or widget.handle)
        window.begin_action()
        await keyboard.type_into(window, [own], value, replace=bool(state.text))
        await settle(window)
        # Enter makes the chip. In a field that has no chips it would send the form, which is held back.
        await own.world.call("guardForms")
        await keyboard.press(window, "Enter")
        await own.world.call("endGuard")
        await settle(window)
        if not await _shown_among(widget, value):
            raise Refusal("rejected", f"{widget.what} did not make a chip of {quoted(value)}")
    await leave(window, widget)
    await close_popup(window, widget)
    chips = (await inspect(widget)).chips
    if len(chips) > len(values) or not all([await _shown_among(widget, value) for value in values]):
        raise Refusal("rejected", f"{widget.what} holds {quoted(chips)}, not {quoted(values)}")


async def _shown_among(widget: Thing, value: str) -> bool:
    return bool(await widget.world.call("matching", (await inspect(widget)).pieces, value))


async def type_at_caret(window: Window, text: str, secrets: Secrets) -> None:
    async def focused_field() -> Thing:
        world = await window.tab.top()
        while (found := await world.call("focusedField")) and found["frame"]:
            world = await window.tab.inside(world.thing(found["id"]))
        if not found:
            raise NotYet("not_found", "no text field has the focus; click or fill one first")
        return world.thing(found["id"], found["what"])

    thing = await patiently(window, focused_field)
    before = await inspect(thing)
    if before.secret:
        secrets.add(text)
    if before.read_only:
        raise Refusal("disabled", f"{thing.what} is read-only")
    _refuse_what_cannot_fit(thing, before, (text,))
    window.begin_action()
    await keyboard.type_into(window, [thing], text, replace=False)
    await settle(window)
    with contextlib.suppress(Gone):
        after = await inspect(thing)
        typed, held = (
            "".join(filter(str.isalnum, words.casefold())) for words in (text, after.text + "".join(after.pieces))
        )
        if typed not in held or (after.text, after.pieces) == (before.text, before.pieces):
            raise Refusal("rejected", f"{thing.what} did not keep what was typed")
