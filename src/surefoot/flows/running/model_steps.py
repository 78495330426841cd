"""The steps that ask a model."""

from typing import Any

from surefoot.flows.language.flow_steps import Decide, Do, Extract
from surefoot.flows.language.written_step import OTHERWISE
from surefoot.flows.running.page_steps import PageSteps
from surefoot.flows.state.pass_state import StepRun
from surefoot.models.checks import require_model
from surefoot.models.shapes import parse_shape
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.targets import quoted


async def decide(step_run: StepRun[Decide], pages: PageSteps) -> str | None:
    state, step, tests = step_run.state, step_run.step, step_run.written.tests
    offered = {
        name: option
        for name, option in step.options.items()
        if ("options", name) not in tests or await pages.holds(tests["options", name], step_run.scope)
    }
    required = [name for name, option in offered.items() if option.required]
    choice = required[0] if required else next(iter(offered), None)
    if len(offered) > 1 and not required:
        require_model(state.plan.settings, '"decide"')
        meanings = {name: option.means for name, option in offered.items()}
        page, _ = await _page(step_run, pages, query=" ".join([step.decide, *meanings, *meanings.values()]))
        choice = await state.adviser.decide(step.decide, meanings, page)
    if choice is None and OTHERWISE not in step_run.written.blocks:
        why = f"the model chose none of {', '.join(map(quoted, offered))}" if offered else "no option is on offer"
        raise Refusal("not_found", f"{step.decide}: {why}")
    return choice


async def extract(step_run: StepRun[Extract], pages: PageSteps) -> Any:
    step = step_run.step
    page, is_cut = await _page(step_run, pages, query=None)
    if is_cut:
        advice = 'narrow it with "within", raise "budget", or use "table"'
        raise Refusal("blocked", f"the page has more than {step.budget:,} tokens, so some data would be lost; {advice}")
    return await step_run.state.adviser.extract(step.extract, parse_shape(step.shape), page)


async def _page(step_run: StepRun[Decide | Extract], pages: PageSteps, *, query: str | None) -> tuple[str, bool]:
    """Its text, and whether the budget left some out."""
    state = step_run.state
    await pages.prepare_to_observe(step_run.scope)
    if not state.recovery.restore_point.address and not state.executor.last.seen.url:
        return "", False
    view = await state.executor.look(budget=step_run.step.budget, within=step_run.step.within, query=query)
    # Refs mean nothing to a model that cannot act, and their numbers would pass for numbers on the page.
    return view.data.without_refs(), view.more


async def do(step_run: StepRun[Do], pages: PageSteps) -> Any:
    state, step, record = step_run.state, step_run.step, step_run.state.record
    if state.run_state.delegate is None:
        raise Refusal("invalid", '"do" cannot be used in a flow that the agent itself runs')
    await pages.prepare_to_observe(step_run.scope)
    secrets = {}
    for name in step.secrets:
        site, _, own_name = name.rpartition(".")
        value = step_run.scope.values[site][own_name] if site else step_run.scope.values[name]
        secrets[name.replace(".", "_")] = (value, record.secrets.hosts_for([value]))
    # One intent stands for the whole task, since a second try would not take the same steps.
    if step_run.claim:
        step_run.intent = record.record_intent(step_run.number, str(step), step_run.claim)
    sent_before = record.count_sent()
    try:
        answer = await state.run_state.delegate(
            step.do,
            executor=state.executor,
            record=record,
            settings=state.plan.settings,
            adviser=state.adviser,
            secrets=secrets,
            shape=None if step.shape is None else parse_shape(step.shape),
            until=step.expect,
            may_send=step.irreversible,
        )
    except Refusal:
        if step_run.intent is not None and record.count_sent() == sent_before:
            record.settle_intent(step_run.intent, "not_sent")
        raise
    finally:
        state.recovery.hand_over()
    if step_run.intent is not None:
        record.settle_intent(step_run.intent, "confirmed")
    return answer
