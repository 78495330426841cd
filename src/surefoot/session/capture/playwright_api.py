"""Verdicts and captures for people's own Playwright scripts, synchronous or not."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from playwright import async_api, sync_api
from pydantic import TypeAdapter, ValidationError

from surefoot.network.playwright_internals import as_async, run_beside
from surefoot.page.core.frame_context import ElementHandle, Gone
from surefoot.page.core.tab import Tab
from surefoot.page.snapshot.hit_test import best_point, every_frame, examine
from surefoot.page.snapshot.image_similarity import as_painted, opened
from surefoot.session.capture.folder import CaptureFolder
from surefoot.vocabulary.base import first_problem
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.geometry import Point
from surefoot.vocabulary.secrets import Secrets
from surefoot.vocabulary.targets import Target, TargetLike
from surefoot.vocabulary.verdicts import Verdict, ruled

_T = TypeVar("_T")
_Words = str | Mapping[str, Any]
_ANNOUNCEMENT = "surefoot:meant"


def verdict(locator: sync_api.Locator, *, point: Sequence[float] | None = None) -> Verdict:
    """Whether the element can be seen and hit as the page stands now: at this point of the viewport, or at any."""
    return run_beside(locator, _verdict(as_async(_checked(locator, sync_api.Locator, "verdict")), point))


async def verdict_async(locator: async_api.Locator, *, point: Sequence[float] | None = None) -> Verdict:
    """The same as `verdict`."""
    return await _verdict(_checked(locator, async_api.Locator, "verdict_async"), point)


def capture(
    page: sync_api.Page,
    folder: str | os.PathLike[str],
    *,
    point: Sequence[float] | None = None,
    target: sync_api.Locator | _Words | None = None,
    secrets: Iterable[str] = (),
) -> dict[str, Any]:
    """Keeps the page's state and a screenshot in the folder, and gives their line for `surefoot audit`.

    With a point or a locator the line is whole, and is added to the folder's actions.jsonl.
    """
    usable = as_async(_checked(page, sync_api.Page, "capture"))
    meant = as_async(target) if isinstance(target, sync_api.Locator) else target
    return run_beside(page, _capture(usable, Path(folder), point, meant, secrets))


async def capture_async(
    page: async_api.Page,
    folder: str | os.PathLike[str],
    *,
    point: Sequence[float] | None = None,
    target: async_api.Locator | _Words | None = None,
    secrets: Iterable[str] = (),
) -> dict[str, Any]:
    """The same as `capture`."""
    return await _capture(_checked(page, async_api.Page, "capture_async"), Path(folder), point, target, secrets)


@dataclass
class _ForeignPage:
    """What is kept for as long as someone else's page is open."""

    tab: Tab
    folders: dict[Path, CaptureFolder] = field(default_factory=dict)

    def folder_at(self, path: Path) -> CaptureFolder:
        return self.folders.setdefault(path.absolute(), CaptureFolder(path.absolute(), Secrets()))


_guests: dict[object, _ForeignPage] = {}


def _foreign_page(page: Any) -> _ForeignPage:
    if page.is_closed():
        raise Invalid("the page is closed")
    if page not in _guests:
        if (browser := page.context.browser) and browser.browser_type.name != "chromium":
            raise Invalid(f"Surefoot works with Chromium, and this page is in {browser.browser_type.name}")
        _guests[page] = _ForeignPage(Tab(page, lambda: None, lambda: None))
        page.on("close", lambda _: _guests.pop(page, None))
    return _guests[page]


async def _verdict(locator: Any, point: Sequence[float] | None) -> Verdict:
    tab, spot = _foreign_page(locator.page).tab, _point(point)
    for _ in range(3):
        try:
            if (element := await _element_of(tab, locator)) is None:
                return ruled("absent", "the locator matches nothing", point=spot)
            finding = await examine(tab, element, spot)
            if finding.verdict.rule != "hit":
                return finding.verdict
            screen = await (await tab.top()).call("screenOfPage")
            return as_painted(finding, opened(await tab.quick_picture()), screen["viewport"])
        except Gone:
            continue
    return ruled("page_moved", "it kept changing", point=spot)


async def _capture(
    page: Any, path: Path, point: Sequence[float] | None, target: Any, secrets: Iterable[str]
) -> dict[str, Any]:
    foreign, spot = _foreign_page(page), _point(point)
    is_locator = isinstance(target, async_api.Locator)
    words = {} if is_locator or target is None else {"target": _target(target).written()}
    folder = foreign.folder_at(path)
    for secret in [secrets] if isinstance(secrets, str) else secrets:
        folder.secrets.add(secret)
    for _ in range(3):
        try:
            element = await _element_of(foreign.tab, target) if is_locator else None
            if is_locator and element is None:
                raise Invalid("the locator matches nothing; give the target in words to have that judged")
            aimed = spot or (await best_point(element) if element else None)
            line = folder.keep(await folder.take(foreign.tab, element, aimed), "moment") | words
            if aimed:
                line |= {"x": aimed[0], "y": aimed[1]} | ({"marked": True} if element else {})
                folder.add_line(line)
            return line
        except Gone:
            continue
        except OSError as error:
            raise Invalid(f"the capture cannot be written in {path}: {error.strerror}") from None
    raise Invalid("the page did not hold still for a capture; wait until it has loaded")


async def _element_of(tab: Tab, locator: Any) -> ElementHandle | None:
    if (count := await locator.count()) != 1:
        if count:
            raise Invalid(f"the locator matches {count} elements, and must mean one")
        return None
    frames, _ = await every_frame(tab, rescan=True)
    for frame in frames:
        await frame.call("awaitAnnouncement", _ANNOUNCEMENT)
    await locator.dispatch_event(_ANNOUNCEMENT)
    found = [(frame, await frame.call("takeAnnounced", _ANNOUNCEMENT)) for frame in frames]
    for frame, handle in found:
        if handle:
            return frame.element(handle)
    raise Gone("the element has left the page")


def _checked(element: _T, kind: type, function: str) -> _T:
    if not isinstance(element, kind):
        flavour = "async" if function.endswith("_async") else "sync"
        raise Invalid(f"{function} takes a {kind.__name__} of playwright.{flavour}_api")
    return element


def _point(point: Sequence[float] | None) -> Point | None:
    try:
        return TypeAdapter[Point | None](Point | None, config={"allow_inf_nan": False}).validate_python(point)
    except ValidationError:
        raise Invalid("a point is two numbers, x and y") from None


def _target(words: _Words) -> Target:
    try:
        return TypeAdapter[Target](TargetLike).validate_python(words, context={"refs": False})
    except ValidationError as error:
        raise Invalid(f"target: {first_problem(error)[1]}") from None
