"""Whether text is drawn, now or at any moment since an action."""

import contextlib
from collections.abc import Collection
from dataclasses import dataclass, field

from surefoot.page.locating import Search
from surefoot.page.patience import NotYet
from surefoot.page.readback import same_value
from surefoot.page.vision.finding import find
from surefoot.page.vision.reaching import may_be_drawn
from surefoot.page.vision.reading_out import text_of
from surefoot.page.vision.screen import Screen, placement_of, snap
from surefoot.page.vision.seeking import drawn_matches
from surefoot.page.vision.sheets import Sheet, laid_on, sheet_from, sheet_of
from surefoot.page.vision.surfaces import Surface, in_context, surfaces
from surefoot.page.window import Window
from surefoot.page.world import Gone, World
from surefoot.pixels import doubts
from surefoot.pixels.drawing import NEEDS_OCR, Label, has_ocr
from surefoot.vocabulary.conditions import Condition
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.targets import quoted

_MOST_FRAMES = 12
_FRAME_MS = 120


@dataclass
class _Film:
    """Pictures are cheap, and are read only if the text is not there at the end."""

    first: Screen
    last: Screen
    unread: list[Screen] = field(default_factory=list)
    read: list[Sheet] = field(default_factory=list)


class Sightings:
    def __init__(self, window: Window) -> None:
        self._window = window
        self._places: list[Surface] = []
        self._old: Collection[World] = ()
        self._sheets: list[Sheet] | None = None
        self._films: dict[Surface, _Film] = {}

    async def now_among(self, places: list[Surface], old: Collection[World]) -> None:
        """What is drawn in an `old` document was there before the step, and confirms nothing."""
        self._old = old
        found = [await in_context(each) for each in places]
        self._places, self._sheets = [each for each in found if not each.is_captcha], None

    async def begin_filming(self) -> bool:
        """Whether there is anything to film: the application itself, or a surface that was worked with."""
        eyes = self._window.eyes
        for surface in self._places if has_ocr() else ():
            if surface.is_main or eyes.knows(surface.thing):
                picture = await self._picture_of(surface)
                self._films[surface] = _Film(picture, picture)
        return bool(self._films)

    async def film(self) -> None:
        with contextlib.suppress(Gone, Refusal):
            while True:
                for surface, film in self._films.items():
                    await surface.thing.world.call("nextChange", _FRAME_MS)
                    picture = await self._picture_of(surface)
                    if film.last.change_to(picture):
                        film.last = picture
                        film.unread = [*film.unread[:: 1 + (len(film.unread) >= _MOST_FRAMES)], picture]

    async def _picture_of(self, surface: Surface) -> Screen:
        return laid_on(None, await snap(self._window), await placement_of(surface.thing))

    async def why_unseen(self, text: str) -> str | None:
        """None if it is surely drawn, or was for a while; otherwise what to add to the refusal."""
        if not has_ocr():
            return f" (it may be drawn in {self._places[0].what}, but {NEEDS_OCR})" if self._places else ""
        for sheet in await self._current():
            if await _says(sheet, doubts.sure_passages(sheet.drawing.labels), text):
                return " except as it was drawn before the step" if sheet.surface.thing.world in self._old else None
        for surface, film in self._films.items():
            with contextlib.suppress(Gone):
                if await self._came_and_went(surface, film, text):
                    return None
        for sheet in await self._current():
            if await _says(sheet, doubts.possible_passages(sheet.drawing.labels, text), text):
                return f" (something like it is drawn in {sheet.surface.what}, but cannot be read for certain)"
        return ""

    async def _came_and_went(self, surface: Surface, film: _Film, text: str) -> bool:
        if not film.unread and not film.read:
            return False
        first = await sheet_from(self._window, surface, film.first)
        if await _says(first, doubts.possible_passages(first.drawing.labels, text), text):
            return False
        frames, film.unread = film.unread, []
        film.read = [*film.read[-_MOST_FRAMES:], *[await sheet_from(self._window, surface, each) for each in frames]]
        return any([await _says(sheet, doubts.sure_passages(_clear_of_edges(sheet)), text) for sheet in film.read])

    async def why_not_absent(self, text: str) -> str | None:
        """Absence needs more than a miss: nothing that was read may be a misreading of it."""
        if self._places and not has_ocr():
            if main := next((each for each in self._places if each.is_main), None):
                return f"{quoted(text)} may be drawn in {main.what}, and {NEEDS_OCR}"
            self._window.activity.note(f"what is drawn in {self._places[0].what} was not checked: {NEEDS_OCR}")
            return None
        for sheet in await self._current():
            labels, what = sheet.drawing.labels, sheet.surface.what
            if await _says(sheet, doubts.sure_passages(labels), text):
                return f"{quoted(text)} is still drawn in {what}"
            if await _says(sheet, doubts.possible_passages(labels, text), text):
                return f"something that may be {quoted(text)} is still drawn in {what}"
            if not sheet.is_whole:
                return f"{what} is too large to be read whole, so {quoted(text)} may be drawn in it"
            if sum(len(label.text) for label in labels if doubts.is_illegible(label)) >= max(len(text), 4):
                return f"{what} has text that cannot be read, which may be {quoted(text)}"
        return None

    async def _current(self) -> list[Sheet]:
        if self._sheets is None:
            self._sheets = [await sheet_of(self._window, each) for each in self._places]
        return self._sheets


async def _says(sheet: Sheet, passages: list[str], text: str) -> bool:
    return any(await sheet.surface.thing.world.call("whichSay", passages, text))


def _clear_of_edges(sheet: Sheet) -> list[Label]:
    """A toast that slides in shows "paid" before it shows "Not paid"."""
    inner = sheet.picture.bounds.grown(-12, 0)
    return [label for label in sheet.drawing.labels if inner.holds(label.box)]


async def judge_target(window: Window, condition: Condition, found: Search) -> tuple[str | None] | None:
    """Why a condition on a drawn target does not hold, in a tuple; None leaves the judgement to the elements."""
    target = found.target
    if target.drawn:
        finding = await drawn_matches(window, target, found.verb)
    elif may_be_drawn(target) and has_ocr() and not any(not match.unseen for match in found.best()):
        places = await surfaces(window, within=target.within)
        chosen = [each for each in places if (each.is_main or each.is_named) and not each.is_captcha]
        finding = await find([await sheet_of(window, each) for each in chosen], target, found.verb)
        if not finding.hits:
            return None
    else:
        return None
    if condition.state == "hidden":
        return (f"{finding.hits[0].what} is still visible" if finding.hits else None,)
    if condition.state not in (None, "visible"):
        return (f"{target} is drawn, so nothing tells whether it is {condition.state}",)
    if condition.value is None and any(hit.is_sure for hit in finding.hits):
        return (None,)
    try:
        hit = finding.one()
        text = text_of(hit)
    except NotYet as refusal:
        return (refusal.message,)
    is_same = same_value(condition.value or "", text)
    return (None if is_same else f"{hit.what} holds {quoted(text)}, not {quoted(condition.value)}",)
