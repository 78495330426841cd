"""The steps that steer a flow. Each is journalled as it chooses; `enter` then takes the steps that it holds."""

import json
from collections import Counter
from dataclasses import replace
from typing import Any

from surefoot.flows.document import Place
from surefoot.flows.flow_steps import AnyStep, Assert, Branch, Decide, Fail, ForEach, Goto, Run, Set
from surefoot.flows.running import interruptions
from surefoot.flows.running.scene import Turn
from surefoot.flows.running.signals import Jump
from surefoot.flows.written_step import BODY, OTHERWISE
from surefoot.journal.claims import digest
from surefoot.session import between
from surefoot.vocabulary.conditions import Condition
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.results import plain
from surefoot.vocabulary.targets import quoted

_MOST_INTERRUPTIONS = 5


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
        signs, wait = interruptions.conditions(walk, scene), turn.timeout * (true_arm is None)
        lapse = walk.logins.sign_of_lapse() if scene.purpose in ("flow", "verify") else None
        for _ in range(_MOST_INTERRUPTIONS):
            conditions = [*signs, *awaited.values(), *([lapse] if lapse else [])]
            found = await between.first_holding(walk.executor, conditions, wait=wait, with_past=True)
            if found is None:
                break
            if found == len(signs) + len(awaited):
                lapse = None
                await walk.logins.refuse_if_lapsed(scene)
            elif found >= len(signs):
                return list(awaited)[found - len(signs)]
            elif not await interruptions.clear(walk, scene):
                signs = []
        else:
            raise Refusal("unexpected", "interruptions kept coming while the branch waited")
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
    walk, scene, body, way = turn.walk, turn.scene, turn.written.blocks[BODY], turn.walk.way
    seen: Counter[str] = Counter()
    is_new, so_far = not scene.cursor.is_seeking, ""
    home = way.bearings.address if way.page != "unproven" and way.bearings.is_exact else None
    with scene.cursor.frame(item=0, items="", home=home, comes_round=False, values={}, results=[]) as frame:
        for index, item in enumerate(step.for_each):
            seen[content := digest(json.dumps(walk.record.secrets.mask(item)))] += 1
            so_far = digest(so_far, content)
            if index < frame["item"]:
                continue
            if not is_new and so_far != frame["items"]:
                break
            frame["items"], values = so_far, scene.values.new_child({step.item: item}).new_child(frame["values"])
            inner = replace(scene, values=values, subjects=(*scene.subjects, content, seen[content]))
            if is_new and index and scene.purpose == "flow":
                await way.begin_pass(inner, frame, body)
            await walk.block(body, inner)
            frame["results"].append(_as_data(frame["values"]))
            frame["item"], frame["values"], is_new = index + 1, {}, True
        if not is_new:
            raise Refusal("invalid", f"the first {frame['item'] + 1} items of this list are not those that the run had")
        results: list[dict[str, Any]] = frame["results"]
    return results


async def _call(turn: Turn[AnyStep], step: Run) -> dict[str, Any]:
    assert turn.written.routine
    scene = turn.scene
    inner = replace(scene, callers=(*scene.callers, turn.written.place), subjects=(*scene.subjects, step.inputs))
    return _as_data(await turn.walk.routine(turn.written.routine, inner, step.inputs))


def _as_data(outputs: dict[str, Any]) -> dict[str, Any]:
    return {name: plain(value) for name, value in outputs.items()}
