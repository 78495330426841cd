"""The step that asks a person."""

from surefoot.flows.language.flow_steps import Human
from surefoot.flows.running import handover
from surefoot.flows.running.page_steps import PageSteps
from surefoot.flows.state.pass_state import StepRun
from surefoot.journal.advice import worded
from surefoot.session import between_steps
from surefoot.vocabulary.errors import Refusal


async def human(step_run: StepRun[Human], pages: PageSteps) -> None:
    state, step = step_run.state, step_run.step
    await pages.prepare_to_observe(step_run.scope)
    if step.expect and await between_steps.first_holding(state.executor, [step.expect]) is not None:
        step_run.notes.append("no person was needed, since what it expects already holds")
    elif not handover.is_present(state):
        run = state.record.id.partition(".")[0]
        way = worded(f"`surefoot resume {run}`", "its item in the inbox")
        raise Refusal("needs_person", f"{step.human} ({way} opens a browser for it)")
    elif not await handover.ask(state, step.human, step.expect, step.timeout):
        why = f"it was not done within {step.timeout:g} s" if step.expect else "nobody confirmed it at a terminal"
        why = "it has not been done yet" if state.run_state.watcher.shows_browser else why
        raise Refusal("needs_person", f"{step.human} ({why})")
