"""`select`: native and drawn drop-downs, worked by their behaviour. js/options.js reads the open list."""

import contextlib
import re
from dataclasses import dataclass, field
from typing import Any

from surefoot.page import keyboard
from surefoot.page.fields import Field, close_popup, find_again, inspect, leave, note_unread, operate
from surefoot.page.locating import with_target
from surefoot.page.pointer import aim, move_to
from surefoot.page.settling import settle
from surefoot.page.window import Window
from surefoot.page.world import Gone, Thing
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.targets import Target, quoted

_PATH = re.compile(r"\s*[/>›]\s*")
_OVERFLOW = re.compile(r"\+\s*(\d+)\D*")
_MOST_LISTED = 20
_MOST_SCROLLS = 1000
Option = dict[str, Any]


async def select(window: Window, target: Target, values: tuple[str, ...]) -> None:
    async def usable(widget: Thing) -> Thing:
        await aim(widget)
        return widget

    await choose(window, target, await with_target(window, target, "select", usable), values)


async def choose(window: Window, target: Target, widget: Thing, values: tuple[str, ...]) -> None:
    state = await inspect(widget)
    values = tuple(dict.fromkeys(values))
    if len(values) > 1 and state.kind == "select" and not state.multiple:
        raise Refusal("rejected", f"{widget.what} takes one option, not {len(values)}")
    drop_down = _DropDown(window, widget, {value: [value] for value in values if value.strip()})
    if state.kind == "select":
        await drop_down.set_native(values)
    elif not await drop_down.holds_exactly(state):
        await drop_down.set_drawn(state)
    again = await find_again(window, widget, target, "select")
    if again is None:
        return note_unread(window, widget)
    drop_down.widget = again
    state = await inspect(again)
    if not await drop_down.holds_exactly(state):
        shown = ", ".join(map(quoted, state.chosen)) or "nothing"
        raise Refusal("rejected", f"{widget.what} holds {shown}, not {', '.join(map(quoted, values)) or 'nothing'}")


def _no_such_option(widget: Thing, value: str, texts: list[str]) -> Refusal:
    texts = [text for text in dict.fromkeys(texts) if text]
    alike_first = sorted(texts, key=lambda text: -len(set(text.casefold()) & set(value.casefold())))
    listed = [text for text in texts if text in alike_first[:_MOST_LISTED]]
    more = f" and {len(texts) - len(listed)} more" if len(texts) > len(listed) else ""
    offer = f"it has {', '.join(map(quoted, listed))}{more}" if listed else "it shows no options"
    return Refusal("rejected", f"{widget.what} has no option {quoted(value)}; {offer}")


@dataclass
class _DropDown:
    window: Window
    widget: Thing
    wanted: dict[str, list[str]]
    """For each value, the ways in which the closed box may show it."""
    is_multiple: bool = False
    was_picked: bool = False
    offered: list[str] = field(default_factory=list)

    async def set_native(self, values: tuple[str, ...]) -> None:
        self.window.begin_action()
        await self.window.before_input()
        answer = await self.widget.call("setSelect", values)
        value, texts = quoted(answer["value"]), answer["texts"]
        if answer["problem"] == "missing":
            raise _no_such_option(self.widget, answer["value"], texts)
        if answer["problem"] == "ambiguous":
            raise Refusal(
                "ambiguous", f"{self.widget.what} has {value} more than once: {', '.join(map(quoted, texts))}"
            )
        if answer["problem"] == "disabled":
            raise Refusal("disabled", f"option {value} of {self.widget.what} is disabled")
        self.window.inputs_sent += answer["changed"]
        self.wanted = {text: [text] for text in texts}
        await settle(self.window)

    async def set_drawn(self, state: Field) -> None:
        self.is_multiple = state.multiple or bool(state.chips)
        await self.widget.call("expectPopup")
        with contextlib.suppress(Gone):  # a choice may redraw the box or load another page
            # New choices come first, so that a missing option leaves the old ones alone.
            under = None
            for value in list(self.wanted):
                if under or not await self._among((await inspect(self.widget)).chosen, value):
                    under = await self._pick(value, under)
            await self._drop_others()
            if button := await self.widget.call("confirmButton"):
                await operate(self.window, self.widget.part(button))
            await self._close()

    async def holds_exactly(self, state: Field) -> bool:
        # A box that runs out of room counts the rest, as in "+2".
        folded = [match for text in state.chosen if (match := _OVERFLOW.fullmatch(text)) and len(state.chosen) > 1]
        shown = [text for text in state.chosen if not any(text == match[0] for match in folded)]
        found = [await self._among(shown, value) for value in self.wanted]
        if not all(found) and len(self.wanted) == 1 and self.was_picked:
            # A box may show a single choice in pieces, or in a placeholder's grey.
            pieces = [" ".join(state.pieces), " / ".join(state.pieces), *state.pieces, state.text]
            return bool(await self._among(pieces, next(iter(self.wanted))))
        unseen = sum(not texts for texts in found)
        has_others = len({text for texts in found for text in texts}) < len(set(shown))
        if has_others and (self.is_multiple or not self.was_picked or not self.wanted):
            return False
        return unseen == sum(int(match[1]) for match in folded) and (self.was_picked or not unseen)

    async def _among(self, texts: list[str], value: str) -> list[str]:
        """The texts that stand for a value."""
        uniform = {_PATH.sub(" / ", text): text for text in texts}
        for spelling in self.wanted[value]:
            if found := await self.widget.world.call("matching", list(uniform), _PATH.sub(" / ", spelling)):
                return [uniform[text] for text in found]
        return []

    async def _list(self, text: str = "", under: Thing | None = None) -> dict[str, Any]:
        listing: dict[str, Any] = await self.widget.call("listOptions", text, under)
        self.offered += listing["texts"]
        self.is_multiple |= listing["multiple"]
        return listing

    async def _open(self) -> None:
        # A second click, since the first closes a list that was open before the step.
        for _ in range(2):
            if (await self._list())["open"]:
                return
            await operate(self.window, self.widget)
            if (await self._list())["search"]:
                return
        if not (await self._list())["open"]:
            raise Refusal("rejected", f"{self.widget.what} opened no list of options")

    async def _close(self) -> None:
        await leave(self.window, self.widget)
        await close_popup(self.window, self.widget)

    async def _pick(self, value: str, under: Thing | None) -> Thing | None:
        """Gives the option if it only unfolded the next level of a cascade."""
        await self._open()
        path = [part for part in _PATH.split(value) if part]
        option = await self._in_sight(value, under)
        if not option and len(path) > 1 and await self._in_sight(path[0], None):
            for part, following in zip(path, path[1:], strict=False):
                under = await self._unfold(await self._seek(part, under), following)
            option = await self._seek(path[-1], under)
            self.wanted[value].append(path[-1])
        option = option or await self._seek(value, under)
        self.wanted[value] += [option["text"], option["label"]]
        label = self.widget.part(option["id"], f"option {quoted(option['text'])}")
        if not (option["chosen"] and option["toggle"]):
            await self._toggle(option)
        self.was_picked = True
        values = list(self.wanted)
        following = values[values.index(value) + 1 :]
        if following and not await self._among((await inspect(self.widget)).chosen, value):
            with contextlib.suppress(Gone):
                if (await self._list("", label))["texts"]:
                    # The list was a path: only its end is the choice.
                    self.wanted[following[0]].append(f"{self.wanted[value][1 if under else 0]} / {following[0]}")
                    del self.wanted[value]
                    return label
        return None

    async def _toggle(self, option: Option) -> None:
        what = f"option {quoted(option['text'])} of {self.widget.what}"
        if option["disabled"]:
            await self._close()
            raise Refusal("disabled", f"{what} is disabled")
        await operate(self.window, self.widget.part(option["toggle"] or option["id"], what))

    async def _unfold(self, option: Option, child: str) -> Thing:
        label = self.widget.part(option["id"], f"option {quoted(option['text'])} of {self.widget.what}")
        if not (option["unfolded"] and await self._in_sight(child, label)):
            await operate(self.window, label.part(option["arrow"]) if option["arrow"] else label)
        return label

    async def _in_sight(self, text: str, under: Thing | None) -> Option | None:
        matches: list[Option] = (await self._list(text, under))["matches"]
        if len(matches) > 1:
            await self._close()
            raise Refusal("ambiguous", f"{self.widget.what} has {len(matches)} options called {quoted(text)}")
        return matches[0] if matches else None

    async def _seek(self, text: str, under: Thing | None) -> Option:
        self.offered = []
        option = await self._in_sight(text, under)
        if not option and not under and (box := (await self._list())["search"]):
            before = list(self.offered)
            await self._search(self.widget.part(box), text)
            option = await self._in_sight(text, None) or await self._scroll_for(text, None)
            if not option:
                self.offered = before or self.offered
                await self._search(self.widget.part(box), "")
        option = option or await self._scroll_for(text, under) or await self._unfold_for(text, under)
        if option is None:
            offered = list(self.offered)
            await self._close()
            raise _no_such_option(self.widget, text, offered)
        return option

    async def _search(self, box: Thing, text: str) -> None:
        if not (await box.call("stateOf"))["has_caret"]:
            await box.call("focus")
        self.window.begin_action()
        typed = (await box.call("inspect"))["text"]
        # Backspace in an empty search box removes the last chip.
        if text or typed:
            await keyboard.type_into(self.window, [box], text, replace=bool(typed))
            await settle(self.window)

    async def _scroll_for(self, text: str, under: Thing | None) -> Option | None:
        """A long list draws, or loads, only what is scrolled to."""
        for turn in range(_MOST_SCROLLS):
            self.window.begin_action()
            before = (await self._list(text, under))["texts"]
            moved = await self.widget.call("scrollOptions", turn == 0)
            if not moved and turn and not await self._wheel():
                return None
            await self.widget.world.call("nextPaint")
            if (await self._list(text, under))["texts"] == before:
                await settle(self.window)
            self.window.clock.restart()
            if option := await self._in_sight(text, under):
                await settle(self.window)
                return await self._in_sight(text, under) or option
            if not moved and turn and (await self._list(text, under))["texts"] == before:
                return None
        return None

    async def _wheel(self) -> bool:
        """For a list that moves its content itself and has no scroll position."""
        spot = await self.widget.call("wheelSpot")
        if not spot:
            return False
        x, y = (await aim(self.widget.part(spot["id"]), must_work=False)).screen
        await move_to(self.window, (x, y))
        await self.window.tab.send(
            "Input.dispatchMouseEvent", type="mouseWheel", x=x, y=y, deltaX=0, deltaY=spot["distance"]
        )
        return True

    async def _unfold_for(self, text: str, under: Thing | None) -> Option | None:
        """Opens a tree branch by branch, all of it, so that a second node of that name is noticed."""
        tried: set[int] = set()
        while folded := [each for each in (await self._list(text, under))["folded"] if each["id"] not in tried]:
            tried.add(folded[0]["id"])
            await operate(self.window, self.widget.part(folded[0]["arrow"]))
        return await self._in_sight(text, under) if tried else None

    async def _others(self, texts: list[str]) -> list[str]:
        ours = {text for value in self.wanted for text in await self._among(texts, value)}
        return [text for text in texts if text not in ours and not _OVERFLOW.fullmatch(text)]

    async def _drop_others(self) -> None:
        dropped: set[str] = set()
        while True:
            state = await inspect(self.widget)
            self.is_multiple |= bool(state.chips)
            hidden = any(map(_OVERFLOW.fullmatch, state.chosen))
            if hidden:
                await self._open()
            ticked = [option["text"] for option in (await self._list())["chosen"]] if hidden else []
            others = [text for text in await self._others([*state.chosen, *ticked]) if text not in dropped]
            if not others or not (self.is_multiple or not self.wanted):
                return
            dropped.add(others[0])
            if cross := await self.widget.call("remover", others[0]):
                await operate(self.window, self.widget.part(cross))
            elif self.is_multiple:
                await self._open()
                await self._toggle(await self._seek(others[0], None))
