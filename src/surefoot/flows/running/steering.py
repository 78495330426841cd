"""The steps that steer a flow. Each is journalled as it chooses; `enter` then takes the steps that it holds."""

import json
from collections import Counter
from dataclasses import replace
from typing import Any

from surefoot.flows.document import Place
from surefoot.flows.flow_steps import AnyStep, Assert, Branch, Decide, Fail, ForEach, Goto, Run, Set
from surefoot.flows.running import interruptions
from surefoot.flows.running.scene import Scene, Turn
from surefoot.flows.running.signals import Jump
from surefoot.flows.templates import plain
from surefoot.flows.written_step import BODY, OTHERWISE
from surefoot.journal.claims import digest
from surefoot.session import between
from surefoot.vocabulary.conditions import Condition
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.targets import quoted


async def nothing(turn: Turn[Goto | Run]) -> None:
    """All of its work is in `enter`."""


async def for_each(turn: Turn[ForEach]) -> None:
    if not isinstance(turn.step.for_each, list):
        raise Refusal("invalid", '"for_each" needs a list, such as "{{ rows }}" or [a, b]')


async def set_values(turn: Turn[Set]) -> None:
    turn.scene.values.update(turn.step.set)


async def assert_true(turn: Turn[Assert]) -> None:
    if not isinstance(turn.step.holds, bool):
        raise Refusal("invalid", '"assert" needs a template that gives true or false; for the page, use "expect"')
    if not turn.step.holds:
        raise Refusal("unexpected", turn.step.message or f"this is not true: {turn.written.own.data['assert']}")


async def fail(turn: Turn[Fail]) -> None:
    raise Refusal("unexpected", turn.step.fail)


async def branch(turn: Turn[Branch]) -> int | None:
    """The arm's index. Of several that hold at the same moment, the one written first."""
    walk, scene = turn.walk, turn.scene
    awaited: dict[int, Condition] = {}
    true_arm = None
    for index, test in enumerate(turn.written.tests.values()):
        condition = test.resolve(scene.values, walk.record.secrets)
        if condition is True:
            true_arm = index
            break
        if condition:
            awaited[index] = condition
    if awaited:
        await walk.pages.look_ahead(scene)
        signs, wait = [*awaited.values(), *interruptions.conditions(walk, scene)], turn.timeout * (true_arm is None)
        for _ in signs:
            found = await between.first_holding(walk.executor, signs, wait=wait, with_past=True)
            if found is not None and found < len(awaited):
                return list(awaited)[found]
            if found is None or not await interruptions.clear(walk, scene):
                break
    if true_arm is None and OTHERWISE not in turn.written.blocks:
        described = "; ".join(quoted(condition.written()) for condition in awaited.values())
        waited = f" within {turn.timeout:g} s: {described}" if awaited else ""
        raise Refusal("unexpected", f"no arm of the branch came to hold{waited}")
    return true_arm


async def enter(turn: Turn[AnyStep], choice: Any) -> None:
    """Also to go on from a checkpoint inside the step, whose frame then has the choice."""
    step = turn.step
    if isinstance(step, Goto):
        raise Jump(step.goto)
    if isinstance(step, ForEach):
        turn.walk.keep_output(turn, await _loop(turn, step))
    elif isinstance(step, Run):
        turn.walk.keep_output(turn, await _call(turn, step))
    elif isinstance(step, Branch | Decide):
        with turn.scene.cursor.frame(arm=choice) as frame:
            arm: Place = OTHERWISE if frame["arm"] is None else (type(step).arms_key, frame["arm"])
            await turn.walk.block(turn.written.blocks.get(arm, ()), turn.scene)


async def _loop(turn: Turn[AnyStep], step: ForEach) -> list[dict[str, Any]]:
    walk, scene, body = turn.walk, turn.scene, turn.written.blocks[BODY]
    seen: Counter[str] = Counter()
    is_new = not scene.cursor.is_seeking
    with scene.cursor.frame(item=0, values={}, results=[]) as frame:
        for index, item in enumerate(step.for_each):
            seen[content := digest(json.dumps(walk.record.secrets.mask(item)))] += 1
            if index < frame["item"]:
                continue
            values = scene.values.new_child({step.item: item}).new_child(frame["values"])
            inner = replace(scene, values=values, subjects=(*scene.subjects, content, seen[content]))
            if is_new and index:
                await _begin_pass(turn, inner)
            await walk.block(body, inner)
            frame["results"].append(_as_data(frame["values"]))
            frame["item"], frame["values"], is_new = index + 1, {}, True
        results: list[dict[str, Any]] = frame["results"]
    return results


async def _begin_pass(turn: Turn[AnyStep], scene: Scene) -> None:
    """Passes are alike, so one can start on whatever page the last one's irreversible step comes back to."""
    way, body = turn.walk.way, turn.written.blocks[BODY]
    if scene.purpose == "flow" and way.page != "here" and way.checkpoint.is_at_sent:
        way.bearings = replace(way.bearings, is_exact=way.page == "away" and way.bearings.address is not None)
        way.page = "here" if way.page == "unproven" else way.page
    await way.keep_at_start(scene, body)


async def _call(turn: Turn[AnyStep], step: Run) -> dict[str, Any]:
    assert turn.written.routine
    scene = turn.scene
    inner = replace(scene, callers=(*scene.callers, turn.written.place), subjects=(*scene.subjects, step.inputs))
    return _as_data(await turn.walk.routine(turn.written.routine, inner, step.inputs))


def _as_data(outputs: dict[str, Any]) -> dict[str, Any]:
    return {name: plain(value) for name, value in outputs.items()}
