"""The steps that ask a model."""

from typing import Any

from surefoot.flows.flow_steps import Decide, Do, Extract
from surefoot.flows.running.scene import Turn
from surefoot.flows.written_step import OTHERWISE
from surefoot.models.checks import require_model
from surefoot.models.shapes import parse_shape
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.refs import without_refs
from surefoot.vocabulary.targets import quoted


async def decide(turn: Turn[Decide]) -> str | None:
    walk, step, tests = turn.walk, turn.step, turn.written.tests
    offered = {
        name: option
        for name, option in step.options.items()
        if ("options", name) not in tests or await walk.pages.holds(tests["options", name], turn.scene)
    }
    required = [name for name, option in offered.items() if option.required]
    choice = required[0] if required else next(iter(offered), None)
    if len(offered) > 1 and not required:
        require_model(walk.plan.settings, '"decide"')
        meanings = {name: option.means for name, option in offered.items()}
        page, _ = await _page(turn, query=" ".join([step.decide, *meanings, *meanings.values()]))
        choice = await walk.adviser.decide(step.decide, meanings, page)
    if choice is None and OTHERWISE not in turn.written.blocks:
        why = f"the model chose none of {', '.join(map(quoted, offered))}" if offered else "no option is on offer"
        raise Refusal("not_found", f"{step.decide}: {why}")
    return choice


async def extract(turn: Turn[Extract]) -> Any:
    step = turn.step
    page, is_cut = await _page(turn, query=None)
    if is_cut:
        advice = 'narrow it with "within", raise "budget", or use "table"'
        raise Refusal("blocked", f"the page has more than {step.budget:,} tokens, so some data would be lost; {advice}")
    return await turn.walk.adviser.extract(step.extract, parse_shape(step.shape), page)


async def _page(turn: Turn[Decide | Extract], *, query: str | None) -> tuple[str, bool]:
    """Its text, and whether the budget left some out."""
    walk = turn.walk
    await walk.pages.look_ahead(turn.scene)
    if not walk.way.bearings.address and not walk.executor.footing.url:
        return "", False
    view = await walk.executor.look(budget=turn.step.budget, within=turn.step.within, query=query)
    # Refs mean nothing to a model that cannot act, and their numbers would pass for numbers on the page.
    return without_refs(view.text), view.more


async def do(turn: Turn[Do]) -> Any:
    walk, step, record = turn.walk, turn.step, turn.walk.record
    if walk.shared.delegate is None:
        raise Refusal("invalid", '"do" cannot be used in a flow that the agent itself runs')
    await walk.pages.look_ahead(turn.scene)
    secrets = {}
    for name in step.secrets:
        site, _, own_name = name.rpartition(".")
        value = turn.scene.values[site][own_name] if site else turn.scene.values[name]
        secrets[name.replace(".", "_")] = (value, record.secrets.hosts_for([value]))
    # One intent stands for the whole task, since a second try would not take the same steps.
    if turn.claim:
        turn.intent = record.record_intent(turn.number, str(step), turn.claim)
    sent_before = record.count_sent()
    try:
        answer = await walk.shared.delegate(
            step.do,
            executor=walk.executor,
            record=record,
            settings=walk.plan.settings,
            adviser=walk.adviser,
            secrets=secrets,
            shape=None if step.shape is None else parse_shape(step.shape),
            until=step.expect,
            may_send=step.irreversible,
        )
    except Refusal:
        if turn.intent is not None and record.count_sent() == sent_before:
            record.settle_intent(turn.intent, "not_sent")
        raise
    finally:
        walk.way.hand_over()
    if turn.intent is not None:
        record.settle_intent(turn.intent, "confirmed")
    return answer
