"""Finding an option in a drop-down's list, by searching, scrolling and unfolding. See js/widgets/options.js."""

import contextlib
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from surefoot.page.core.frame_context import ElementHandle, Gone
from surefoot.page.core.step_context import StepContext
from surefoot.page.input import keyboard
from surefoot.page.input.pointer import aim, click, move_to, point_at
from surefoot.page.wait.retry import NotYet, retry
from surefoot.page.wait.settle import raise_for_trouble, settle
from surefoot.page.widgets.fields import close, inspect, operate, reveal
from surefoot.text.words import any_of
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.targets import quoted

_MOST_LISTED = 20
_MOST_SCROLLS = 1000
_MOST_LOADED = 1000
_QUICK_MILLISECONDS = 1000
# In rows; a virtual list corrects its guess of their heights as it draws them.
_SAME_ROW = 1.5
_LOADING = re.compile(any_of("loading"), re.IGNORECASE)
Option = dict[str, Any]


class MissingOption(Refusal):
    def __init__(self, message: str, *, is_unfilled: bool = False) -> None:
        super().__init__("rejected", message)
        self.is_unfilled = is_unfilled
        """Whether the list looks as if its options were still to come."""


def no_such_option(widget: ElementHandle, value: str, texts: list[str], *, is_blank: bool = False) -> MissingOption:
    texts = [text for text in dict.fromkeys(texts) if text]
    alike_first = sorted(texts, key=lambda text: -len(set(text.casefold()) & set(value.casefold())))
    listed = [text for text in texts if text in alike_first[:_MOST_LISTED]]
    more = f" and {len(texts) - len(listed)} more" if len(texts) > len(listed) else ""
    offer = f"it has {', '.join(map(quoted, listed))}{more}" if listed else "it shows no options"
    is_unfilled = is_blank or any(map(_LOADING.fullmatch, texts))
    return MissingOption(f"{widget.what} has no option {quoted(value)}; {offer}", is_unfilled=is_unfilled)


@dataclass
class OptionList:
    """`under` is always an option that was unfolded, and narrows the list to the level below it."""

    ctx: StepContext
    widget: ElementHandle
    is_multiple: bool = False
    offered: dict[str, None] = field(default_factory=dict)
    """Every option seen so far, in order."""
    modifiers: tuple[str, ...] = ()
    """The keys to hold for a click on an option."""
    _unfolded: set[str] = field(default_factory=set)
    _unsettled_since: float = 0

    async def read(self, text: str = "", under: ElementHandle | None = None) -> dict[str, Any]:
        listing: dict[str, Any] = await self.widget.call("listOptions", text, under)
        self.offered |= dict.fromkeys(listing["texts"])
        self.is_multiple |= listing["multiple"]
        return listing

    async def open(self, wanted: Collection[str] = ()) -> None:
        """A list that is searched remotely may show nothing until something is typed."""
        if (await self.read())["open"]:
            return
        # A second click, since the first closes a list that was open before the step.
        for _ in range(2):
            await self.widget.call("expectPopup")
            await retry(self.ctx, lambda: click(self.ctx, self.widget), on=self.widget)
            if wanted and await self._soon_offers(wanted):
                self._unsettled_since = self._unsettled_since or self.ctx.since
                return
            await settle(self.ctx)
            listing = await self.read()
            if listing["open"] or listing["search"]:
                return
        raise MissingOption(f"{self.widget.what} opened no list of options")

    async def close(self) -> None:
        await close(self.ctx, self.widget)
        if self._unsettled_since:
            # Work that the opening started may still undo the choice.
            self.ctx.since, self._unsettled_since = self._unsettled_since, 0
            await settle(self.ctx)

    async def _soon_offers(self, wanted: Collection[str]) -> bool:
        """A choice need not await the timers that hold the focus in an open list or fade its scroll bar."""
        since = self.ctx.since_in_page
        if not await self.widget.frame.call("settleQuickPart", since, _QUICK_MILLISECONDS):
            return False
        raise_for_trouble(self.ctx)
        found = [(await self.read(text))["matches"] for text in wanted]
        return all(len(matches) == 1 and not matches[0]["disabled"] for matches in found)

    async def in_sight(self, text: str, under: ElementHandle | None = None) -> Option | None:
        matches: list[Option] = (await self.read(text, under))["matches"]
        if len(matches) > 1:
            await self.close()
            raise Refusal("ambiguous", f"{self.widget.what} has {len(matches)} options called {quoted(text)}")
        return matches[0] if matches else None

    async def seek(self, text: str, under: ElementHandle | None = None) -> Option:
        self.offered = {}
        option = await self.in_sight(text, under)
        if not option and not under and (await self.read())["search"]:
            option = await self._search_for(text)
        option = option or await self._sweep_for(text, under)
        if option is None:
            is_loading = (await self.read())["is_loading"]
            await self.close()
            raise no_such_option(self.widget, text, list(self.offered), is_blank=is_loading)
        return option

    async def seek_sole(self, text: str, under: ElementHandle | None) -> Option:
        """As `seek`, but it also looks for a second of that name among rows that are folded, undrawn or unloaded."""
        option = await self.seek(text, under)
        listing = await self.read(text, under)
        if not (listing["folded"] and option["is_nested"]) and not await self._has_more(listing, under):
            return option
        if not under and listing["search"] and not listing["folded"]:
            await self._search_for(text)
            if not await self._has_more(await self.read(), None):
                return await self.seek(text, under)
        await self._refuse_twin(text, under)
        return await self.seek(text, under)

    async def _has_more(self, listing: dict[str, Any], under: ElementHandle | None) -> bool:
        """Whether it has rows that are not drawn. Only scrolling to its end shows that a list loads more."""
        if listing["is_virtual"] or listing["is_loading"]:
            return True
        if not (listing["scrolls"] and await self._scroll(under)):
            return False
        now = await self.read("", under)
        return bool(now["is_loading"] or now["texts"] != listing["texts"])

    async def _refuse_twin(self, text: str, under: ElementHandle | None) -> None:
        """Goes through the whole list. If its end cannot be reached, a second option of that name may lie beyond."""
        self._unfolded.clear()
        await self._scroll(under, to_start=True)
        first, most = None, len((await self.read("", under))["texts"]) + _MOST_LOADED
        problem = f"has more options than could be loaded, so there may be a second called {quoted(text)}"
        for _ in range(_MOST_SCROLLS):
            while await self._unfold_next(under):
                pass
            if found := await self.in_sight(text, under):
                first = first or found
                if abs(found["row"] - first["row"]) > _SAME_ROW:
                    problem = f"has several options called {quoted(text)}"
                    break
            listing = await self.read("", under)
            if len(listing["texts"]) > most and not self._unfolded:
                break
            if not await self._scroll(under):
                if not listing["is_loading"]:
                    return
                await settle(self.ctx)
                if (now := await self.read("", under))["is_loading"] and now["texts"] == listing["texts"]:
                    break
        await self.close()
        raise Refusal("ambiguous", f"{self.widget.what} {problem}")

    async def click(self, text: str, under: ElementHandle | None = None, *, part: str = "toggle") -> None:
        """Looks the option up afresh for each try, since lists redraw their rows and reuse them for other options."""
        what = f"option {quoted(text)} of {self.widget.what}"

        async def attempt() -> None:
            option = await self.in_sight(text, under)
            if option is None:
                raise NotYet("rejected", f"{what} left the list before it could be clicked")
            if option["disabled"] and part != "arrow":
                await self.close()
                raise Refusal("disabled", f"{what} is disabled")
            await self.widget.call("pinPopup")
            await click(self.ctx, self.widget.part(option[part] or option["id"], what), modifiers=self.modifiers)

        if option := await self.in_sight(text, under):
            await reveal(self.ctx, self.widget.part(option["id"]))
        await retry(self.ctx, attempt, on=self.widget)
        await settle(self.ctx)

    async def unfold(self, text: str, under: ElementHandle | None) -> ElementHandle:
        option = await self.seek(text, under)
        if not option["unfolded"] and not await self._unfolds_on_hover(option):
            await self.click(text, under, part="arrow")
            option = await self.in_sight(text, under) or option
        return self.widget.part(option["id"])

    async def _unfolds_on_hover(self, option: Option) -> bool:
        """Where the next level of a cascade opens under the pointer, a click would choose the branch itself."""
        if option["arrow"]:
            return False
        label = self.widget.part(option["id"])
        before = (await self.read("", label))["texts"]
        self.ctx.begin_action()
        with contextlib.suppress(NotYet, Gone):
            await point_at(self.ctx, label)
            await settle(self.ctx)
            return (await self.read("", label))["texts"] not in ([], before)
        return False

    async def _search_for(self, text: str) -> Option | None:
        unfiltered = dict(self.offered)
        # A server may search only one part of what it shows, such as the name in "Ada Lin (ada)".
        for words in dict.fromkeys([text, text.split()[0]]):
            if not await self._type(words):
                break
            if option := await self.in_sight(text) or await self._sweep_for(text, None, unfold=False):
                return option
        self.offered = unfiltered or self.offered
        # Emptying the search would clear the choice in some kits; closing the list never does.
        await self.close()
        await self.open()
        if unfiltered and not unfiltered.keys() & set((await self.read())["texts"]):
            await self._type("")
        elif not (await self.read())["open"] and (caret := await self.widget.call("caretOf")):
            await operate(self.ctx, self.widget.part(caret))
        return await self.in_sight(text)

    async def _type(self, text: str) -> bool:
        handle = (await self.read())["search"]
        if not handle:
            return False
        box = self.widget.part(handle)
        if not (await box.call("stateOf"))["has_caret"]:
            await box.call("focus")
        self.ctx.begin_action()
        typed = (await inspect(box)).text
        # Backspace in an empty search box removes the last chip.
        if text or typed:
            await self.widget.call("unpinPopup")
            await keyboard.type_into(self.ctx, [box], text, replace=bool(typed))
            await settle(self.ctx)
        return True

    async def _sweep_for(self, text: str, under: ElementHandle | None, *, unfold: bool = True) -> Option | None:
        """Goes through the list from its top: a long one draws or loads only what is scrolled to."""
        self._unfolded.clear()
        await self._scroll(under, to_start=True)
        for _ in range(_MOST_SCROLLS):
            # All of a tree is opened first, so that a second node of that name is noticed.
            while unfold and await self._unfold_next(under):
                pass
            if await self.in_sight(text, under):
                await settle(self.ctx)
                if option := await self.in_sight(text, under):
                    return option
            if not await self._scroll(under):
                break
        return None

    async def _unfold_next(self, under: ElementHandle | None) -> bool:
        folded = [each for each in (await self.read("", under))["folded"] if each["place"] not in self._unfolded]
        if folded:
            self._unfolded.add(folded[0]["place"])
            arrow = self.widget.part(folded[0]["arrow"], f"a branch of {self.widget.what}")
            with contextlib.suppress(Gone):
                await reveal(self.ctx, arrow)
                await operate(self.ctx, arrow)
        return bool(folded)

    async def _scroll(self, under: ElementHandle | None, *, to_start: bool = False) -> bool:
        """Whether there is anything new to look at."""
        self.ctx.begin_action()
        self.ctx.clock.restart()
        before = (await self.read("", under))["texts"]
        moved = await self.widget.call("scrollOptions", to_start, under)
        if not moved and not await self._wheel(to_start=to_start):
            return False
        await self.widget.frame.call("nextPaint")
        if (await self.read("", under))["texts"] == before:
            await settle(self.ctx)
        return bool(moved or (await self.read("", under))["texts"] != before)

    async def _wheel(self, *, to_start: bool) -> bool:
        """For a list that moves its content itself and has no scroll position."""
        spot = await self.widget.call("wheelSpot")
        if not spot:
            return False
        x, y = (await aim(self.widget.part(spot["id"]), must_work=False)).screen
        await move_to(self.ctx, (x, y))
        distance = -1_000_000 if to_start else spot["distance"]
        await self.ctx.tab.send("Input.dispatchMouseEvent", type="mouseWheel", x=x, y=y, deltaX=0, deltaY=distance)
        return True
