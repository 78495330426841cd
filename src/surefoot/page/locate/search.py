"""From a target to exactly one element, across frames. js/locate/find.js answers for each frame."""

import contextlib
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from surefoot.page.core.frame_context import SOLE_MATCH, ElementHandle, FrameContext, Gone, Query
from surefoot.page.core.step_context import StepContext, StepListener
from surefoot.page.input.pointer import FIRST_AIM, UnderPointer, move_to, point_at
from surefoot.page.locate.virtual_lists import scroll_to_match
from surefoot.page.wait.hydration import refuse_unhydrated
from surefoot.page.wait.rest import Rest
from surefoot.page.wait.retry import NotYet, retry
from surefoot.page.wait.settle import settle
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.targets import Target, Verb, spell

_T = TypeVar("_T")
_MOST_LISTED = 5
_MOST_HOVERS = 5
_WORDS_SECONDS = 3
_KINDS = {
    "fill": "no field",
    "select": "no drop-down",
    "check": "no checkbox, radio button or switch",
    "table": "no table",
}
_FIRST_QUERIES: dict[str, tuple[Query, ...]] = {
    "click": (FIRST_AIM,),
    **dict.fromkeys(("fill", "select", "check"), (("inspect", SOLE_MATCH), FIRST_AIM)),
}


@dataclass(frozen=True)
class Match:
    element: ElementHandle
    tier: float
    unseen: str
    behind: bool
    cover: str
    """What keeps it from being read."""
    destination: str
    inert: str
    """Either "prose" or "plain" for text that shows no sign of taking clicks."""
    row: int | None


@dataclass(frozen=True)
class _Place:
    """How a frame is searched: `rank` is set when the whole frame lies inside the `within`."""

    frame: FrameContext
    rank: int | None = None
    unseen: str = ""
    behind: bool = False
    cover: str = ""


@dataclass
class Search:
    target: Target
    verb: Verb
    matches: list[Match] = field(default_factory=list)
    anchors: list[ElementHandle] = field(default_factory=list)
    """Where the words of `within` stand."""
    asked: list[tuple[FrameContext, dict[str, Any]]] = field(default_factory=list)
    deferred: list[ElementHandle] = field(default_factory=list)
    """What the page may show or load only once it is scrolled to."""

    @property
    def _reads(self) -> bool:
        return self.verb in ("read", "table")

    def best(self) -> list[Match]:
        """The matches that are left by the rules; hidden or inert ones only if there are no others."""
        seen = [match for match in self.matches if not match.unseen]
        usable = _best_tier([match for match in seen if not (match.behind or (self._reads and match.cover))])
        # A heading that repeats the name of a button that cannot be used is not that button.
        if all(match.inert for match in usable) and (controls := [each for each in self.matches if each.tier < 1]):
            usable = [match for match in controls if not match.unseen] or controls
        left = usable or _best_tier(seen) or _best_tier(self.matches)
        return left[:1] if len({match.destination or id(match) for match in left}) == 1 else left

    def one(self) -> ElementHandle:
        left = self.best()
        if not left:
            raise NotYet("not_found", self._absence(), self._with_near_misses)
        first = left[0]
        if first.unseen:
            raise NotYet("hidden", f"{first.element.what or self.target} is hidden: {first.unseen}")
        if self._reads and all(match.cover for match in left):
            raise NotYet("covered", f"{first.element.what or self.target} is covered by {first.cover}")
        if len(left) > 1 and not (first.behind and self.verb not in ("read", "table", "any")):
            raise NotYet("ambiguous", f"{len(left)} things match {self.target}", lambda: self._with_twins(left))
        if len(left) > 1:
            raise NotYet("covered", f"all that matches {self.target} is covered by a modal layer")
        return first.element if first.element.what else replace(first.element, what=str(self.target))

    def _absence(self) -> str:
        target = self.target
        if target.ref:
            return f"{target.ref} is stale: what it named is gone or has changed; look again"
        if target.within and not self.anchors:
            return f"nothing visible matches {target.within}, so {target} cannot be found"
        return f"{_KINDS.get(self.verb, 'nothing')} matches {target}"

    async def refuse_mere_words(self, has_waited: bool) -> None:
        """A heading may be clicked, say to close a menu, but not in place of a button that is late or missing."""
        if not self.target.name or self.target.role or self.best()[0].inert != "prose":
            return
        like = Target(contains=self.target.name, within=self.target.within).written()
        wider = [found for frame, _ in self.asked for found in (await frame.call("find", like, "click"))["matches"]]
        if not has_waited or any(found["tier"] < 1 and not found["unseen"] for found in wider):
            raise NotYet("not_found", self._absence(), self._with_near_misses)

    async def _with_near_misses(self) -> Refusal:
        found = [miss for frame, target in self.asked for miss in await frame.call("nearMisses", target, self.verb)]
        found.sort(key=lambda miss: -miss["score"])
        spellings = dict.fromkeys(_spelled(miss["target"]) for miss in found)
        candidates = tuple(each for each in spellings if each != str(self.target))[:_MOST_LISTED]
        if self.target.ref:
            return Refusal("not_found", self._absence())
        namesakes = {_spelled(miss["target"]) for miss in found if miss.get("isNamesake")}
        hints = {
            "that name is elsewhere or on something else:": [each for each in candidates if each in namesakes],
            "the nearest are": [each for each in candidates if each not in namesakes],
        }
        hint = "".join(f"; {lead} {', '.join(listed)}" for lead, listed in hints.items() if listed)
        return Refusal("not_found", self._absence() + hint, candidates)

    async def _with_twins(self, twins: list[Match]) -> Refusal:
        elements = [match.element for match in twins[:_MOST_LISTED]]
        targets = [await element.call("narrowed", self.target.written(), self.verb) for element in elements]
        # Wording that is unique in one frame may be just as unique in another.
        unique = [_spelled(target) if target and targets.count(target) == 1 else None for target in targets]
        listed = [
            f"{element.what} as {target}" if target else element.what
            for element, target in zip(elements, unique, strict=True)
        ]
        more = f"; and {len(twins) - len(elements)} more" if len(twins) > len(elements) else ""
        message = f"{len(twins)} things match {self.target}: {'; '.join(listed)}{more}"
        return Refusal("ambiguous", message, tuple(filter(None, unique)))


class TargetListener(StepListener):
    def queries(self, verb: Verb) -> Sequence[Query]:
        """What `on_target` will ask the page, so that the search's round trip can answer it."""
        return ()

    async def on_search(self, ctx: StepContext, found: Search, *, is_optional: bool = False) -> None:
        """With each search for one of the step's targets, before that is judged."""

    async def on_target(self, ctx: StepContext, target: Target, verb: Verb, element: ElementHandle) -> None:
        """With the element that a target means, before it is used."""


async def report_search(ctx: StepContext, found: Search, *, is_optional: bool = False) -> None:
    for listener in ctx.listeners(TargetListener):
        await listener.on_search(ctx, found, is_optional=is_optional)


async def report_target(ctx: StepContext, found: Search, element: ElementHandle) -> None:
    for listener in ctx.listeners(TargetListener):
        await listener.on_target(ctx, found.target, found.verb, element)


def _best_tier(matches: list[Match]) -> list[Match]:
    best = min((match.tier for match in matches), default=0)
    return [match for match in matches if match.tier == best]


def _spelled(target: dict[str, Any]) -> str:
    return spell({key: target[key] for key in Target.model_fields if key in target})


async def search(ctx: StepContext, target: Target, verb: Verb, then: Sequence[Query] = ()) -> Search:
    """One look at every frame, with no waiting. `then` is what will be asked of a sole match."""
    if target.is_in_pixels:
        return Search(target, verb)
    whole = target.written()
    unscoped = {key: value for key, value in whole.items() if key != "within"}
    ranked: list[tuple[int, Search]] = []
    places = [_Place(await ctx.tab.top())]
    for place in places:
        frame, asked = place.frame, whole if place.rank is None else unscoped
        try:
            await frame.adopt_declared_roots()
            answer = await frame.call("find", asked, verb, then=() if frame.owner else then)
        except Gone:
            # A frame that cannot be read might hold a second match.
            if not place.unseen:
                raise
            continue
        rank = answer["rank"] if place.rank is None else place.rank
        matches = [_match(place, found) for found in answer["matches"]]
        anchors = [frame.element(anchor["id"], anchor["what"]) for anchor in answer["anchors"]]
        if not (place.unseen and target.within):
            ranked.append(
                (
                    rank + (2 if place.behind and anchors else 0),
                    Search(
                        target,
                        verb,
                        matches,
                        anchors,
                        [] if place.unseen else [(frame, asked)],
                        [frame.element(handle) for handle in answer["deferred"]],
                    ),
                )
            )
        for iframe in answer["frames"]:
            if iframe["unseen"] and any(not match.unseen for _, part in ranked for match in part.matches):
                continue
            with contextlib.suppress(Gone):
                inner = await ctx.tab.inside(frame.element(iframe["id"]))
                unseen = place.unseen or (iframe["unseen"] and f"its frame is hidden ({iframe['unseen']})")
                child = _Place(inner, None, unseen, place.behind or iframe["behind"], place.cover or iframe["cover"])
                if target.within and iframe["inside"]:
                    places.append(replace(child, rank=rank))
                if place.rank is None:
                    places.append(child)
    best = min(rank for rank, _ in ranked)
    parts = [part for rank, part in ranked if rank == best]
    distinct = {match.element: match for part in parts for match in part.matches}
    anchors = [anchor for part in parts for anchor in part.anchors]
    return Search(
        target,
        verb,
        list(distinct.values()),
        anchors,
        [asked for part in parts for asked in part.asked],
        [element for _, part in ranked for element in part.deferred],
    )


def _match(place: _Place, found: dict[str, Any]) -> Match:
    return Match(
        element=place.frame.element(found["id"], found["what"]),
        tier=found["tier"],
        unseen=place.unseen or found["unseen"],
        behind=place.behind or found["behind"],
        cover=place.cover or found["cover"],
        destination=found["destination"],
        inert=found["inert"],
        row=found["row"],
    )


async def with_target(
    ctx: StepContext,
    target: Target,
    verb: Verb,
    use: Callable[[ElementHandle], Awaitable[_T]],
    *,
    wants_effect: bool = False,
    elsewhere: Callable[[Search], Awaitable[Callable[[], Awaitable[_T]] | None]] | None = None,
) -> _T:
    """Awaits the target and hands it to `use`, afresh for as long as that raises `NotYet`.

    `elsewhere` sees each search, and may give what to do in place of `use`, for a target that is drawn.
    """
    tried: set[ElementHandle] = set()
    # Each try restarts the clock, and a page that keeps redrawing always has new elements to try.
    revealing_ends = time.monotonic() + ctx.clock.timeout
    words_will_do = time.monotonic() + min(_WORDS_SECONDS, ctx.clock.timeout * 0.8)

    queries = [query for listener in ctx.listeners(TargetListener) for query in listener.queries(verb)]

    rest, is_absent = Rest(ctx), False

    async def attempt() -> _T:
        nonlocal is_absent
        if is_absent and await rest.has_lasted():
            ctx.clock.run_out()
        try:
            return await find_and_use()
        except NotYet as refusal:
            is_absent = refusal.reason in ("not_found", "hidden", "covered", "disabled")
            raise

    async def find_and_use() -> _T:
        found = await search(ctx, target, verb, [*queries, *_FIRST_QUERIES.get(verb, ())])
        if time.monotonic() < revealing_ends and await _try_to_reveal(ctx, found, tried):
            found = await search(ctx, target, verb)
        await report_search(ctx, found)
        if elsewhere and (act := await elsewhere(found)):
            return await act()
        element = found.one()
        if wants_effect:
            await found.refuse_mere_words(has_waited=time.monotonic() > words_will_do or not ctx.clock.left)
        if verb not in ("read", "table", "any"):
            await refuse_unhydrated(ctx, element)
        await report_target(ctx, found, element)
        ctx.found = element
        try:
            return await use(element)
        except UnderPointer:
            if element not in tried and (size := ctx.tab.page.viewport_size):
                tried.add(element)
                await move_to(ctx, (size["width"] - 2, size["height"] / 2))
            raise

    return await retry(ctx, attempt)


async def _try_to_reveal(ctx: StepContext, found: Search, tried: set[ElementHandle]) -> bool:
    """Scrolls to, or hovers over, what may show a missing target; each such thing once."""
    if any(not match.unseen for match in found.best()):
        return False
    may_hover = found.verb not in ("read", "table", "any") and len(tried) < _MOST_HOVERS
    row = _row_to_hover(found) if may_hover else None
    element = next((each for each in (row, *found.deferred) if each and each not in tried), None)
    if element is None:
        return await _search_virtual_lists(ctx, found, tried)
    tried.add(element)
    ctx.begin_action()
    with contextlib.suppress(NotYet):
        await (point_at(ctx, element) if element is row else element.call("bringNear"))
        await settle(ctx)
    return True


async def _search_virtual_lists(ctx: StepContext, found: Search, tried: set[ElementHandle]) -> bool:
    target = found.target
    if found.verb == "table" or target.ref or found.matches:
        return False
    # What is merely late comes first.
    frames = [frame for frame, _ in found.asked]
    if not frames or await frames[0].call("hasWorkAhead", 0, ctx.clock.left * 500):
        return False

    async def matches() -> list[ElementHandle]:
        return [match.element for match in (await search(ctx, target, found.verb)).best()]

    return await scroll_to_match(ctx, frames, target, matches, tried)


async def locate(ctx: StepContext, target: Target, verb: Verb) -> ElementHandle:
    async def keep(element: ElementHandle) -> ElementHandle:
        return element

    return await with_target(ctx, target, verb, keep)


def _row_to_hover(found: Search) -> ElementHandle | None:
    """Many tables show a row's controls only while the pointer is on it."""
    left = found.best()
    if len(left) == 1 and left[0].row and (found.target.within or len(found.matches) == 1):
        return left[0].element.part(left[0].row)
    return found.anchors[0] if len(found.anchors) == 1 else None
