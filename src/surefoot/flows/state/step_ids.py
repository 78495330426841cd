"""Gives each step an id that survives edits to the flow, so that a resume knows which steps have run and sent."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from surefoot.flows.flow import Flow
from surefoot.flows.language.document import Place
from surefoot.flows.language.flow_steps import Branch
from surefoot.flows.language.written_step import Block, Routine, WrittenStep
from surefoot.text.digest import digest

Outline = dict[str, Any]
"""Stored with a run: for each block, the kind, wording and first place of its steps."""


class StepIds:
    def __init__(self, flow: Flow, earlier: Outline | None = None) -> None:
        self.outline: Outline = {"edition": earlier["edition"] + 1 if earlier else 0, "blocks": {}}
        self.by_id: dict[str, tuple[WrittenStep, int]] = {}
        """Each step, and its index in its block."""
        self._earlier = earlier
        self._places: dict[int, Place] = {}
        self._ids: dict[int, str] = {}
        self._routine(flow.routine)

    def place(self, step: WrittenStep) -> Place:
        """Where it was in the flow that the run began with."""
        return self._places.get(id(step), step.place)

    def of(self, step: WrittenStep, routine: Routine) -> str:
        return self._ids.get(id(step)) or digest(routine.name, step.place)

    def inside(self, step: WrittenStep) -> Iterator[str]:
        """Of the steps that it holds or runs."""
        called = step.routine.blocks if step.routine else []
        for inner in (each for block in (*step.blocks.values(), *called) for each in block):
            yield from (self._ids.get(id(inner), ""), *self.inside(inner))

    def _routine(self, routine: Routine) -> None:
        for stage in routine.stages.values():
            self._block(routine, stage.name, stage.steps)
        self._block(routine, None, routine.final_steps)

    def _block(self, routine: Routine, where: object, block: Block) -> None:
        if not block or id(block[0]) in self._ids:
            return
        key = json.dumps([routine.name, where])
        signatures = [(_kind(step), digest(step.own.data[step.kind.verb])[:12]) for step in block]
        kept = _align(self._earlier["blocks"].get(key, []), signatures) if self._earlier else {}
        edition = (f"edition {self.outline['edition']}",) if self._earlier else ()
        for index, step in enumerate(block):
            place = self._places[id(step)] = kept.get(index) or (*step.place, *edition)
            self._ids[id(step)] = digest(routine.name, place)
            self.by_id[self._ids[id(step)]] = step, index
            self.outline["blocks"].setdefault(key, []).append([*signatures[index], place])
            for inner_place, inner in step.blocks.items():
                self._block(routine, [place, inner_place], inner)
            if step.routine:
                self._routine(step.routine)


def _kind(step: WrittenStep) -> str:
    """Only a step of the same kind can be an earlier one reworded."""
    detail = step.routine.name if step.routine else len(step.tests) if step.kind is Branch else ""
    return f"{step.kind.verb} {detail}".strip()


def _align(earlier: list[Any], now: list[tuple[str, str]]) -> dict[int, Place]:
    """The earlier place of each step that surely has one, by its index now."""
    before = [(kind, wording) for kind, wording, _ in earlier]
    if [kind for kind, _ in before] == [kind for kind, _ in now] and not _has_moves(before, now):
        return {index: tuple(place) for index, (*_, place) in enumerate(earlier)}
    pairs = _paired(dict(enumerate(before)), dict(enumerate(now)))
    # The rest count as reworded if as many of their kind follow the same step, and their wording is not elsewhere.
    anchors = {old: old for old in pairs.values()}
    pairs |= _paired(_unpaired(before, anchors, set(now)), _unpaired(now, pairs, set(before)))
    return {new: tuple(earlier[old][2]) for new, old in pairs.items()}


def _has_moves(before: list[tuple[str, str]], now: list[tuple[str, str]]) -> bool:
    return any(old != new and (old in now or new in before) for old, new in zip(before, now, strict=True))


def _paired(before: dict[int, Any], now: dict[int, Any]) -> dict[int, int]:
    """Equal ones are paired in order, but only if there are as many of them."""
    waiting, counts = defaultdict(list), Counter(now.values())
    for index, key in before.items():
        waiting[key].append(index)
    usable = {key: iter(indexes) for key, indexes in waiting.items() if len(indexes) == counts[key]}
    return {index: next(usable[key]) for index, key in now.items() if key in usable}


def _unpaired(steps: list[tuple[str, str]], paired: dict[int, int], others: set[tuple[str, str]]) -> dict[int, Any]:
    found, anchor = {}, -1
    for index, step in enumerate(steps):
        anchor = paired.get(index, anchor)
        if index not in paired and step not in others:
            found[index] = anchor, step[0]
    return found
