"""Which element a past action meant. A step refuses duplicates; here the point tells them apart."""

from collections import defaultdict

from surefoot.page.core.frame_context import ElementHandle, FrameContext
from surefoot.page.core.step_context import StepContext
from surefoot.page.locate.search import Match, search
from surefoot.page.snapshot.hit_test import examine, placement_of
from surefoot.vocabulary.geometry import Point
from surefoot.vocabulary.targets import Target, Verb

# A drawn drop-down or switch is known by its caption only to its own verb.
_VERBS: tuple[Verb, ...] = ("any", "select", "check")
_TEXT_TIER = 4
_MOST_TRIED = 12
_BY_NEARNESS_TO_SIGHT = ("hit", "ignores_pointer", "transparent_layer", "covered", "scrolled_out", "outside_viewport")


async def meant_at(ctx: StepContext, target: Target, point: Point) -> ElementHandle | None:
    """The match under the point, or else the nearest of those that a step would choose among."""
    nearest: list[tuple[float, Match]] = []
    for verb in _VERBS:
        found = await search(ctx, target, verb)
        distances = await _distances(found.matches, point)
        # A heading in the way does not stand in for the button under it.
        here = sorted(
            (match for match in found.matches if distances[match.element] <= 0),
            key=lambda match: (match.tier >= _TEXT_TIER, distances[match.element], bool(match.unseen)),
        )[:_MOST_TRIED]
        peers = [match.element for match in here if (match.tier >= _TEXT_TIER) == (here[0].tier >= _TEXT_TIER)]
        for element in peers if len(peers) > 1 else ():
            if (await examine(ctx.tab, element, point)).verdict.rule == "hit":
                return element
        if peers:
            return peers[0]
        nearest = nearest or [(distances[match.element], match) for match in found.best()]
    return min(nearest, key=lambda each: each[0])[1].element if nearest else None


async def plainest(ctx: StepContext, target: Target) -> ElementHandle | None:
    """The match that comes nearest to being in plain sight."""
    for verb in _VERBS:
        if matches := (await search(ctx, target, verb)).best():
            ranks = {}
            for match in matches[:_MOST_TRIED] if len(matches) > 1 else ():
                rule = (await examine(ctx.tab, match.element, None)).verdict.rule
                ranks[match.element] = (*_BY_NEARNESS_TO_SIGHT, rule).index(rule)
            # Of a long list, the first few may all be scrolled away.
            later = await _on_screen(matches[_MOST_TRIED:]) if min(ranks.values(), default=0) else None
            return later or min(ranks, key=ranks.__getitem__, default=matches[0].element)
    return None


async def _on_screen(matches: list[Match]) -> ElementHandle | None:
    for frame, elements in _by_frame(matches).items():
        if (index := await frame.call("firstInSight", elements)) >= 0:
            return elements[int(index)]
    return None


async def _distances(matches: list[Match], point: Point) -> dict[ElementHandle, float]:
    distances: dict[ElementHandle, float] = {}
    for frame, elements in _by_frame(matches).items():
        local = (await placement_of(frame)).inward(point)
        distances |= zip(elements, await frame.call("distancesTo", elements, local), strict=True)
    return distances


def _by_frame(matches: list[Match]) -> dict[FrameContext, list[ElementHandle]]:
    groups = defaultdict(list)
    for match in matches:
        groups[match.element.frame].append(match.element)
    return groups
