"""Conditions: whether one holds now, and which of its texts have appeared since an action."""

import asyncio
import contextlib
import math
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING
from urllib.parse import unquote

from surefoot.page.core.activity import Activity, page_time
from surefoot.page.core.frame_context import ElementHandle, FrameContext, Gone
from surefoot.page.core.step_context import StepContext
from surefoot.page.core.tab import Tab
from surefoot.page.locate.search import search
from surefoot.page.vision.surfaces import Surface, surface_from, surfaces
from surefoot.page.wait.retry import NotYet
from surefoot.text.field_values import same_value
from surefoot.vocabulary.conditions import Condition
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.targets import Verb, quoted

if TYPE_CHECKING:
    from surefoot.page.vision.drawn_conditions import DrawnTextWatch

_ROUND_MS = 250


def _parts(condition: Condition) -> Iterator[Condition]:
    yield condition
    for alternative in condition.any:
        yield from _parts(alternative)


class Watch:
    """Text counts if it is visible now, or if it appeared after `start`. Everything else is judged as it is now."""

    def __init__(self, ctx: StepContext, conditions: list[Condition], earlier: Activity | None = None) -> None:
        self._ctx = ctx
        self._earlier = earlier
        self._expected = list(_parts(conditions[0])) if conditions else []
        self._has_started, self._started_at = False, math.inf
        parts = [part for condition in conditions for part in _parts(condition)]
        self._awaited = list(dict.fromkeys(text for part in parts for text in part.text))
        self._texts = list(dict.fromkeys([*self._awaited, *(text for part in parts for text in part.no_text)]))
        self._visible: set[str] = set()
        self._behind: set[str] = set()
        """Texts that show only behind a modal dialog: they confirm nothing, but have not gone either."""
        self._fresh: set[str] = set()
        self._old: dict[FrameContext, list[str]] = {}
        self._by_frame: dict[FrameContext, list[str]] = {}
        self._followers: dict[object, asyncio.Task[None]] = {}
        self._drawn: DrawnTextWatch | None = None
        """Only once the page has a region that is opaque."""
        self.appeared: set[str] = set()

    async def discount_other_tabs(self) -> None:
        """A popup that closes itself brings back a page whose old text confirms nothing."""
        for tab in self._ctx.window.tabs[:]:
            if tab is not self._ctx.tab and not (tab.crashed or tab.is_hung):
                with contextlib.suppress(Gone):
                    self._old |= await self._look(tab)

    async def start(self, only_if_new: Collection[str] = ()) -> None:
        """`only_if_new` are texts that, if they are there now, count only once the page writes them again."""
        self._has_started, self._started_at = True, self._ctx.window.in_page_time(page_time())
        if self._texts:
            now = await self._look(self._ctx.tab)
            sights = self._old | now
            self._old |= {
                frame: old for frame, texts in now.items() if (old := [each for each in texts if each in only_if_new])
            }
            self._by_frame = {
                frame: [text for text in self._awaited if text in texts] for frame, texts in sights.items()
            }
            self._followers[None] = asyncio.create_task(self._follow_tab())
            if self._awaited and self._drawn and await self._drawn.begin_screenshots():
                self._followers[self._drawn] = asyncio.create_task(self._drawn.take_screenshots())

    async def stop(self) -> None:
        for follower in self._followers.values():
            follower.cancel()
        await asyncio.gather(*self._followers.values(), return_exceptions=True)

    async def refresh(self) -> None:
        """Call before `why_not`."""
        if self._texts:
            sights = await self._look(self._ctx.tab)
            for frame, texts in sights.items():
                if old := [
                    text
                    for text in self._old.get(frame, ())
                    if text in texts and text in self._awaited and self._has_started
                ]:
                    self.appeared.update(await frame.call("rewrittenAmong", old, self._started_at))
            alerts = "\n".join(dialog.message for dialog in self._ctx.activity.dialogs if dialog.kind == "alert")
            if alerts:
                self.appeared.update(await next(iter(sights)).call("phrasesIn", alerts, self._awaited))

    async def why_not(self, condition: Condition, *, behind_counts: bool = False) -> str | None:
        """None if it holds. Before an action, text behind a dialog counts, since the action may only uncover it."""
        for text in condition.text:
            if text not in self.appeared and text not in self._fresh:
                if text in self._behind:
                    if behind_counts:
                        continue
                    return f"{quoted(text)} is behind a dialog"
                is_old = text in self._visible
                if is_old:
                    return f"{quoted(text)} was there before the step, and was not shown again"
                if (remark := await self._why_not_drawn(text, condition)) is not None:
                    return f"{quoted(text)} is not visible{remark}"
        for text in condition.no_text:
            if text in self._visible:
                return f"{quoted(text)} is still visible"
            if text in self._behind:
                return f"{quoted(text)} is still there, behind a dialog"
            if self._drawn and (why := await self._drawn.why_not_absent(text)):
                return why
        url = self._ctx.url
        if condition.url and condition.url not in url and unquote(condition.url) not in unquote(url):
            return f"the address is {url}, without {quoted(condition.url)}"
        if why := self._why_no_response(condition) or await self._why_not_target(condition):
            return why
        reasons = [await self.why_not(alternative, behind_counts=behind_counts) for alternative in condition.any]
        return ", and ".join(map(str, reasons)) if reasons and all(reasons) else None

    async def _why_not_drawn(self, text: str, condition: Condition) -> str | None:
        """A chart beside the elements may confirm an action, but never shows that it was done already, or refused."""
        with_unused = self._earlier is not None or (self._has_started and condition in self._expected)
        return await self._drawn.why_unseen(text, with_unused=with_unused) if self._drawn else ""

    async def _look(self, tab: Tab) -> dict[FrameContext, list[str]]:
        sights: dict[FrameContext, list[str]] = {}
        frames, opaque, behind = [await tab.top()], [], set[str]()
        covered: set[FrameContext] = set()
        for frame in frames:
            await frame.adopt_declared_roots()
            answer = await frame.call("sightWithSurfaces", self._texts)
            opaque += [surface_from(frame, each) for each in answer["surfaces"]]
            sights[frame] = [] if frame in covered else answer["visible"]
            behind.update(answer["behind"], answer["visible"])
            for iframe in answer["frames"]:
                inner = await tab.shown_frames(frame, [iframe])
                frames += inner
                covered.update(inner if iframe["cover"] or frame in covered else ())
        self._visible = {text for texts in sights.values() for text in texts}
        self._behind = behind - self._visible
        self._fresh = {
            text for frame, texts in sights.items() for text in texts if text not in self._old.get(frame, ())
        }
        if tab is self._ctx.tab:
            await self._note_surfaces(opaque)
        return sights

    async def _note_surfaces(self, opaque: list[Surface]) -> None:
        if opaque and self._drawn is None:
            from surefoot.page.vision.drawn_conditions import DrawnTextWatch

            self._drawn = DrawnTextWatch(self._ctx, follows_action=self._earlier is None)
        if self._drawn:
            await self._drawn.now_among(opaque, old=self._old.keys())

    async def _follow_tab(self) -> None:
        # The step's own work meets the same trouble, and reports it.
        with contextlib.suppress(Refusal):
            while True:
                with contextlib.suppress(Gone):
                    self._begin_following(await self._ctx.tab.top())
                await self._ctx.window.next_event(0.05)

    def _begin_following(self, frame: FrameContext) -> None:
        if frame not in self._followers:
            self._followers[frame] = asyncio.create_task(self._follow(frame))

    async def _follow(self, frame: FrameContext) -> None:
        most = 0
        with contextlib.suppress(Gone, Refusal):
            while not self.appeared.issuperset(self._awaited):
                known = self._by_frame.get(frame, [])
                answer = await frame.call("nextSight", self._awaited, known, most)
                self.appeared.update(set(answer["visible"]) - set(known))
                self._by_frame[frame], most = answer["visible"], _ROUND_MS
                uncovered = [iframe for iframe in answer["frames"] if not iframe["cover"]]
                for iframe in await self._ctx.tab.shown_frames(frame, uncovered):
                    self._begin_following(iframe)

    def _why_no_response(self, condition: Condition) -> str | None:
        if not condition.response:
            return None
        exchanges = [
            each for activity in (self._earlier, self._ctx.activity) if activity for each in activity.exchanges
        ]
        statuses = [
            each.response.status
            for each in exchanges
            if each.response and condition.response in unquote(each.request.url)
        ]
        if any(status == condition.status if condition.status else status < 400 for status in statuses):
            return None
        if statuses:
            return f"the request to {quoted(condition.response)} was answered with HTTP {statuses[-1]}"
        return f"no request to {quoted(condition.response)} was answered"

    async def _why_not_target(self, condition: Condition) -> str | None:
        if condition.target is None:
            return None
        state = condition.state
        verb: Verb = "check" if state in ("checked", "unchecked") else "read" if condition.value is not None else "any"
        found = await search(self._ctx, condition.target, verb)
        is_missing = all(match.unseen for match in found.best())
        if condition.target.drawn or (is_missing and await surfaces(self._ctx)):
            from surefoot.page.vision.drawn_conditions import judge_target

            if verdict := await judge_target(self._ctx, condition, found):
                return verdict[0]
        seen = [match for match in found.best() if not match.unseen]
        if state == "hidden":
            return f"{seen[0].element.what} is still visible" if seen else None
        if state in (None, "visible") and condition.value is None and seen:
            is_covered = all(match.cover for match in seen)
            return f"{seen[0].element.what} is covered by {seen[0].cover}" if is_covered else None
        try:
            element = found.one()
        except NotYet as refusal:
            return refusal.message
        return await _why_not_in_state(element, condition)


async def _why_not_in_state(element: ElementHandle, condition: Condition) -> str | None:
    if condition.value is not None:
        text = (await element.call("readOut"))["text"]
        if not same_value(condition.value, text):
            return f"{element.what} holds {quoted(text)}, not {quoted(condition.value)}"
    now = await element.call("stateOf")
    truths = {
        "enabled": not now["off"],
        "disabled": bool(now["off"]),
        "checked": now["checked"] is True,
        "unchecked": now["checked"] is False,
        "expanded": "expanded" in now["states"],
        "collapsed": "expanded" not in now["states"],
        "selected": "selected" in now["states"],
        "focused": now["focused"],
    }
    return None if truths.get(condition.state or "", True) else f"{element.what} is not {condition.state}"
