"""Which element a past action meant. A step refuses twins; here the point tells them apart."""

from collections import defaultdict

from surefoot.page.examining import examine, placement_of
from surefoot.page.locating import Match, Verb, search
from surefoot.page.window import Window
from surefoot.page.world import Thing, World
from surefoot.vocabulary.geometry import Point
from surefoot.vocabulary.targets import Target

# A drawn drop-down or switch is known by its caption only to its own verb.
_VERBS: tuple[Verb, ...] = ("any", "select", "check")
_TEXT_TIER = 4
_MOST_TRIED = 12
_BY_NEARNESS_TO_SIGHT = ("hit", "ignores_pointer", "transparent_layer", "covered", "scrolled_out", "outside_viewport")


async def meant_at(window: Window, target: Target, point: Point) -> Thing | None:
    """The match under the point, or else the nearest of those that a step would choose among."""
    nearest: list[tuple[float, Match]] = []
    for verb in _VERBS:
        found = await search(window, target, verb)
        distances = await _distances(found.matches, point)
        # A heading in the way does not stand in for the button under it.
        here = sorted(
            (match for match in found.matches if distances[match.thing] <= 0),
            key=lambda match: (match.tier >= _TEXT_TIER, distances[match.thing], bool(match.unseen)),
        )[:_MOST_TRIED]
        peers = [match.thing for match in here if (match.tier >= _TEXT_TIER) == (here[0].tier >= _TEXT_TIER)]
        for thing in peers if len(peers) > 1 else ():
            if (await examine(window.tab, thing, point)).verdict.rule == "hit":
                return thing
        if peers:
            return peers[0]
        nearest = nearest or [(distances[match.thing], match) for match in found.best()]
    return min(nearest, key=lambda each: each[0])[1].thing if nearest else None


async def plainest(window: Window, target: Target) -> Thing | None:
    """The match that comes nearest to being in plain sight."""
    for verb in _VERBS:
        if matches := (await search(window, target, verb)).best():
            ranks = {}
            for match in matches[:_MOST_TRIED] if len(matches) > 1 else ():
                rule = (await examine(window.tab, match.thing, None)).verdict.rule
                ranks[match.thing] = (*_BY_NEARNESS_TO_SIGHT, rule).index(rule)
            # Of a long list, the first few may all be scrolled away.
            later = await _on_screen(matches[_MOST_TRIED:]) if min(ranks.values(), default=0) else None
            return later or min(ranks, key=ranks.__getitem__, default=matches[0].thing)
    return None


async def _on_screen(matches: list[Match]) -> Thing | None:
    for world, things in _by_world(matches).items():
        if (index := await world.call("firstInSight", things)) >= 0:
            return things[int(index)]
    return None


async def _distances(matches: list[Match], point: Point) -> dict[Thing, float]:
    distances: dict[Thing, float] = {}
    for world, things in _by_world(matches).items():
        local = (await placement_of(world)).inward(point)
        distances |= zip(things, await world.call("distancesTo", things, local), strict=True)
    return distances


def _by_world(matches: list[Match]) -> dict[World, list[Thing]]:
    groups = defaultdict(list)
    for match in matches:
        groups[match.thing.world].append(match.thing)
    return groups
