"""The verdict on one action, once its page is loaded: the measurement, and every reason to distrust it."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Any

from PIL import Image

from surefoot.audit.actions import LoggedAction
from surefoot.audit.page_loader import LoadedPage
from surefoot.page.core.frame_context import ElementHandle
from surefoot.page.snapshot.hit_test import HitTestResult, content_at, every_frame, examine, examine_point, placement_of
from surefoot.page.snapshot.image_similarity import Comparison, as_painted
from surefoot.page.snapshot.intended_target import meant_at, plainest
from surefoot.vocabulary.geometry import Box
from surefoot.vocabulary.verdicts import Verdict, ruled

_GUESSES = {
    "modal": "whether the open dialog was modal",
    "popover": "whether its popover was open",
    "pane": "how far its container was scrolled",
    "hover": "where the pointer was, which can show it",
    "focus": "where the focus was, which can show it",
}
_OUT_OF_SIGHT = ("hidden", "hidden_ancestor", "transparent", "outside_viewport", "scrolled_out")
_SAME_ROWS = 0.004


@dataclass(frozen=True)
class Measurement:
    verdict: Verdict
    picture: Image.Image


class ActionCheck:
    def __init__(self, loaded: LoadedPage, action: LoggedAction, screenshot: Image.Image | None) -> None:
        self._loaded, self._action, self._screenshot = loaded, action, screenshot
        self._replica, self._tab, self._point = loaded.replica, loaded.replica.tab, action.point
        self._element: ElementHandle | None = None
        self._pane: Box | None = None

    async def decide(self) -> Measurement:
        self._element = await self._meant()
        measured = await self._measure_with_picture()
        verdict = self._if_moved(measured.verdict)
        if verdict.verdict != "unknown":
            verdict = await (
                self._against_screenshot(measured) if self._screenshot else self._without_screenshot(verdict)
            )
        return Measurement(verdict, measured.picture)

    async def _meant(self) -> ElementHandle | None:
        target, ctx = self._action.target, self._replica.ctx
        if self._action.marked or target is None:
            return self._replica.meant if self._action.marked else None
        return await (meant_at(ctx, target, self._point) if self._point else plainest(ctx, target))

    async def _measure_with_picture(self, *, is_guess: bool = False) -> Measurement:
        finding = await self._measure()
        picture = await self._loaded.picture(afresh=is_guess)
        if self._loaded.is_alive and (await self._measure()).verdict.rule != finding.verdict.rule:
            return Measurement(ruled("page_moved", "it changed while it was measured", finding.verdict), picture)
        return Measurement(as_painted(finding, picture, picture.size), picture)

    async def _measure(self) -> HitTestResult:
        if self._element:
            return await examine(self._tab, self._element, self._point)
        if self._action.marked:
            return HitTestResult(ruled("unclear_target", "the page marks no element", point=self._point))
        if self._action.target is None and self._point:
            return await examine_point(self._tab, self._point)
        return HitTestResult(await self._absence())

    async def _absence(self) -> Verdict:
        target, point = self._action.target, self._point
        assert target
        missing = f"nothing matches {target}"
        frames, lacks_frame = await every_frame(self._tab)
        if point:
            surface = await content_at(self._tab, point, target.name or target.contains or "")
            missing += f", and the point is on {surface.what}"
            if surface.doubt or surface.resembles:
                return ruled(surface.doubt or "unclear_target", missing, point=point)
        elif lacks_frame:
            return ruled("unreadable_frame", f"{missing}, but it may be in that frame")
        elif any([await frame.call("hasDrawnRegion") for frame in frames]):
            return ruled("canvas", f"{missing}, but it may be drawn there")
        if "stay" in self._replica.lacking:
            return ruled("lost_state", f"{missing}, but the page leads to another address", point=point)
        is_hollow = not self._loaded.capture and any([await frame.call("hasEmptyComponents") for frame in frames])
        if is_hollow or self._replica.lacking & {"script", "xhr", "fetch"}:
            return ruled("lost_state", f"{missing}, but what its scripts would add is missing", point=point)
        return ruled("absent", missing, point=point)

    def _if_moved(self, verdict: Verdict) -> Verdict:
        moved = [Box(*edges) for edges in (self._loaded.capture or {}).get("moved", [])]
        own = Box.around(self._point, 2, 2) if self._point else verdict.box
        places: list[Box | None] = [own] if verdict.rule == "hit" else [own, verdict.box]
        if verdict.rule == "absent" and own is None:
            places += moved
        if verdict.verdict != "unknown" and any(place and place.within(other) for place in places for other in moved):
            return ruled("page_moved", "its state and its screenshot are not of one moment", verdict)
        return verdict

    async def _without_screenshot(self, verdict: Verdict) -> Verdict:
        """With no screenshot, a verdict stands only if nothing that the page has lost could turn it."""
        if flaw := self._flaw_in_layout(verdict):
            return ruled("lost_state", f"{flaw}; as it is, {verdict.reason}", verdict)
        for guess in await self._guesses(verdict):
            async with self._assuming(guess):
                other = (await self._measure()).verdict
            if other.verdict != verdict.verdict:
                return ruled("lost_state", f"{_GUESSES[guess]}; as it is, {verdict.reason}", verdict)
        return verdict

    def _flaw_in_layout(self, verdict: Verdict) -> str:
        """A point that lies on its target shows that the layout is as it was."""
        is_on_target = bool(self._action.target and verdict.box and self._point and verdict.box.holds(self._point))
        if is_on_target or (verdict.rule == "hit" and self._point) or verdict.rule == "absent":
            return ""
        if not self._loaded.is_scrolled_as_told:
            return "it does not scroll as far as the line says"
        if "stylesheet" in self._replica.lacking:
            return "a style sheet is missing"
        return (
            "a picture or font is missing"
            if verdict.rule == "missed" and self._replica.lacking & {"image", "font"}
            else ""
        )

    async def _against_screenshot(self, measured: Measurement) -> Verdict:
        comparison = await self._compare(measured)
        difference = await asyncio.to_thread(comparison.difference, self._places(measured.verdict))
        guesses = await self._guesses(measured.verdict, any_look=bool(difference))
        if not difference:
            # One part of a list looks much like another.
            is_sure = not (self._pane and "pane" in guesses) or comparison.share_unlike(self._pane) < _SAME_ROWS
            guesses = [] if is_sure else ["pane"]
        for guess in guesses:
            async with self._assuming(guess):
                other = await self._measure_with_picture(is_guess=True)
                comparison = await self._compare(other)
                if guess == "pane" and self._pane and self._element and (shift := comparison.scroll_needed(self._pane)):
                    await self._element.call("nudgePane", shift)
                    other = await self._measure_with_picture(is_guess=True)
                    comparison = await self._compare(other)
            fits = guess != "pane" or (self._pane is not None and comparison.share_unlike(self._pane) < _SAME_ROWS)
            if fits and not await asyncio.to_thread(comparison.difference, self._places(other.verdict)):
                return other.verdict
            if not difference and other.verdict.verdict != measured.verdict.verdict:
                return ruled("lost_state", f"{_GUESSES[guess]}; as it is, {measured.verdict.reason}", measured.verdict)
        return ruled("screenshot_differs", difference, measured.verdict) if difference else measured.verdict

    async def _compare(self, measured: Measurement) -> Comparison:
        assert self._screenshot
        volatile: dict[str, list[Box]] = {"fields": [], "media": []}
        for frame in (await every_frame(self._tab))[0]:
            placement = await placement_of(frame)
            for kind, boxes in (await frame.call("volatileBoxes")).items():
                volatile[kind] += map(placement.box, boxes)
        return Comparison(self._screenshot, measured.picture, volatile["fields"], volatile["media"])

    def _places(self, verdict: Verdict) -> list[Box]:
        """Where the two pictures must agree."""
        screen = Box(0, 0, *self._loaded.viewport)
        box = verdict.box.grown(3).within(screen) if verdict.box else None
        if self._point is None or not screen.holds(self._point):
            return [box] if box else []
        if box and box.holds(self._point):
            return [box.within(Box.around(self._point, 160, 60)) or box]
        return [Box.around(self._point, 24, 14), *([box] if box else [])]

    async def _guesses(self, verdict: Verdict, *, any_look: bool = False) -> list[str]:
        """Those that could turn the verdict, or with `any_look` change the picture."""
        if self._loaded.capture or verdict.point is None or (subject := await self._subject()) is None:
            return []
        placement = await placement_of(subject.frame)
        possible: dict[str, Any] = await subject.call("guessesFor", placement.inward(verdict.point))
        is_hit, is_aimed = verdict.rule == "hit", bool(self._point and self._element)
        self._pane = placement.box(possible["pane"]) if possible["pane"] else None
        could_show = any_look or (is_aimed and verdict.rule in _OUT_OF_SIGHT)
        matter = {"pane": is_aimed and not is_hit, "popover": any_look or is_aimed, "hover": could_show}
        matter |= {"focus": could_show, "modal": any_look or is_hit != possible["isInDialog"]}
        return [guess for guess in _GUESSES if possible[guess] and matter[guess]]

    async def _subject(self) -> ElementHandle | None:
        return self._element or ((await content_at(self._tab, self._point)).hit if self._point else None)

    @contextlib.asynccontextmanager
    async def _assuming(self, guess: str) -> AsyncIterator[None]:
        """The guesses that change the elements cannot be taken back, so later ones build on them."""
        subject = await self._subject()
        assert subject
        if guess in ("hover", "focus"):
            async with self._replica.assuming(guess, subject):
                yield
            return
        self._loaded.is_modified = True
        await subject.call("assume", guess, (await placement_of(subject.frame)).inward(self._point or (0, 0)))
        await subject.frame.call("comeToRest")
        yield
