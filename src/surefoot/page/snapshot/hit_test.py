"""Whether a point hits its intended element, across frames. js/snapshot/hit-test.js tests within each."""

import contextlib
from dataclasses import dataclass
from typing import Any

from surefoot.page.core.frame_context import ElementHandle, FrameContext, Gone
from surefoot.page.core.tab import Tab
from surefoot.page.input.pointer import on_screen
from surefoot.page.wait.retry import NotYet
from surefoot.vocabulary.geometry import Box, Point
from surefoot.vocabulary.verdicts import Verdict, ruled

# When a thing and the frames around it break several rules, the first of these is named.
_PRECEDENCE = (
    *("hidden", "transparent", "outside_viewport", "scrolled_out", "missed", "ignores_pointer"),
    *("covered", "transparent_layer", "unclear_target", "hit"),
)
# With these, the elements settle it, whatever a canvas or a frame at the point may show.
_CONCLUSIVE = ("hit", "covered", "transparent_layer")
_UNTOLD = "the point is on it, and what it shows there cannot be told"


@dataclass(frozen=True)
class Placement:
    """Where a document lies on the screen."""

    left: float = 0
    top: float = 0
    scale_x: float = 1
    scale_y: float = 1
    is_turned: bool = False

    def inward(self, point: Point) -> Point:
        return (point[0] - self.left) / self.scale_x, (point[1] - self.top) / self.scale_y

    def outward(self, point: Point) -> Point:
        return self.left + point[0] * self.scale_x, self.top + point[1] * self.scale_y

    def box(self, edges: list[float]) -> Box:
        corners = (*self.outward((edges[0], edges[1])), *self.outward((edges[2], edges[3])))
        return Box(*(round(edge, 1) for edge in corners))


@dataclass(frozen=True)
class ContentAtPoint:
    """What is at a point, inside whatever frames."""

    hit: ElementHandle | None = None
    what: str = "nothing, outside the viewport"
    doubt: str = ""
    """The rule by which nothing can be said of it, if any."""
    resembles: bool = False


@dataclass(frozen=True)
class HitTestResult:
    verdict: Verdict
    must_show: bool = False
    """Whether a picture that has nothing in its box proves it unseen."""


async def placement_of(frame: FrameContext) -> Placement:
    if frame.owner is None:
        return Placement()
    outer, own = await placement_of(frame.owner.frame), await frame.owner.call("placeOfFrame")
    scales = outer.scale_x * own["scaleX"], outer.scale_y * own["scaleY"]
    return Placement(*outer.outward((own["left"], own["top"])), *scales, outer.is_turned or own["isTurned"])


async def every_frame(tab: Tab, *, rescan: bool = False) -> tuple[list[FrameContext], bool]:
    """The documents of all frames, outermost first, and whether one that can be seen cannot be read."""
    frames, lacks_one = [await tab.top()], False
    for frame in frames:
        await frame.adopt_declared_roots(again=rescan)
        for iframe in await frame.call("framesIn"):
            inner = await _document_in(tab, frame.element(iframe["id"]))
            frames += [inner] if inner else []
            lacks_one |= inner is None and not iframe["unseen"]
    return frames, lacks_one


async def _document_in(tab: Tab, iframe: ElementHandle) -> FrameContext | None:
    with contextlib.suppress(Gone):
        frame = await tab.inside(iframe)
        address = await frame.call("addressOfDocument")
        if not (address.startswith("chrome-error:") or (address == "about:blank" and await iframe.call("wantsPage"))):
            return frame
    return None


async def content_at(tab: Tab, point: Point, name: str = "") -> ContentAtPoint:
    frame = await tab.top()
    while True:
        await frame.adopt_declared_roots()
        placement = await placement_of(frame)
        found = await frame.call("surfaceAt", placement.inward(point), name)
        if found is None:
            return ContentAtPoint(frame.owner, "the edge of a frame") if frame.owner else ContentAtPoint()
        hit = frame.element(found["hit"])
        inner = await _document_in(tab, hit) if found["isFrame"] else None
        if inner is None:
            is_unread = found["isFrame"] or found["isPlugIn"] or placement.is_turned
            doubt = "unreadable_frame" if is_unread else "canvas" if found["isCanvas"] else ""
            return ContentAtPoint(hit, found["what"], doubt, found["resembles"])
        frame = inner


async def examine(tab: Tab, element: ElementHandle, point: Point | None) -> HitTestResult:
    """With no point, it is judged where it has the best chance, without scrolling."""
    is_aimed, point = point is not None, point or await best_point(element)
    placement = await placement_of(element.frame)
    if placement.is_turned:
        return HitTestResult(ruled("unreadable_frame", "the target is in one that is turned or skewed", point=point))
    finding = await _through_frames(element, await element.call("judgeAim", placement.inward(point)), point)
    verdict = finding.verdict
    if not is_aimed:
        return finding
    surface = await content_at(tab, point)
    is_the_canvas = surface.doubt == "canvas" and verdict.rule == "hit" and not finding.must_show
    if surface.doubt and (verdict.rule not in _CONCLUSIVE or is_the_canvas):
        return HitTestResult(ruled(surface.doubt, _UNTOLD, verdict))
    if verdict.rule == "missed":
        rule = "missed" if surface.hit else "outside_viewport"
        return HitTestResult(
            ruled(rule, f"the point is on {surface.what}, not on {element.what or 'the target'}", verdict)
        )
    return finding


async def examine_point(tab: Tab, point: Point) -> HitTestResult:
    """When nobody has said what was meant."""
    surface = await content_at(tab, point)
    if surface.hit is None:
        return HitTestResult(ruled("outside_viewport", "so is the point", point=point))
    if surface.doubt:
        return HitTestResult(ruled(surface.doubt, _UNTOLD, point=point))
    local = (await placement_of(surface.hit.frame)).inward(point)
    return await _through_frames(surface.hit, await surface.hit.call("judgePoint", local), point)


async def best_point(element: ElementHandle) -> Point:
    points = [(x, y) for x, y in await element.call("pointsOf")]
    try:
        return (await on_screen(element, points)).screen
    except NotYet:
        return (await placement_of(element.frame)).outward(points[0])


async def _through_frames(element: ElementHandle, own: dict[str, Any], point: Point) -> HitTestResult:
    placement = await placement_of(element.frame)
    if element.frame.owner and own["rule"] == "outside_viewport":
        own.pop("isOutOfReach", None)
        own |= {"rule": "scrolled_out", "why": "it lies outside what its frame shows"}
    rulings, frame = [(own, placement)], element.frame.owner
    while frame:
        outer = await placement_of(frame.frame)
        ruling = await frame.call("judgeAim", outer.inward(point))
        if ruling["why"].startswith("it "):
            ruling["why"] = f"its frame {ruling['why'][3:]}"
        if ruling["rule"] != "hit":
            rulings.insert(0, (ruling | ({"rule": "hidden_ancestor"} if ruling["rule"] == "hidden" else {}), outer))
        frame = frame.frame.owner
    ruling, place = min(rulings, key=lambda each: _PRECEDENCE.index(each[0]["rule"].removesuffix("_ancestor")))
    verdict = ruled(
        ruling["rule"],
        _detail(ruling["rule"], own["what"], ruling["why"]),
        point=(round(point[0], 2), round(point[1], 2)),
        box=own["box"] and placement.box(own["box"]),
        cover=ruling["cover"] and place.box(ruling["cover"]),
    )
    return HitTestResult(
        verdict.model_copy(update={"is_out_of_reach": bool(ruling.get("isOutOfReach"))}), own["mustShow"]
    )


def _detail(rule: str, what: str, why: str) -> str:
    match rule:
        case "hit":
            return f"{what}, though it is {why}" if why else what
        case "covered":
            return f"{what} is covered by {why}"
        case "transparent_layer":
            return f"{why} covers {what}"
        case "unclear_target":
            return why
    return f"{what}; {why}" if why else what
