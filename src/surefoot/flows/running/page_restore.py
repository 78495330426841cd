"""Resets the browser for a restart, and limits the steps on a page that may not be fully restored."""

from surefoot.flows.running.execution import execute
from surefoot.flows.state.pass_state import PassState
from surefoot.flows.state.scope import Scope
from surefoot.flows.state.signals import FlowStopped
from surefoot.session import between_steps
from surefoot.vocabulary.results import Failure
from surefoot.vocabulary.steps import Back, Click, Expect, Hover, Open, Step

_UNPROVEN = (
    "the page that the last irreversible step led to cannot be brought back; "
    'begin what follows it with "open", or read what is needed in its "verify"'
)


async def reset_browser(state: PassState, scope: Scope, address: str) -> None:
    """Of what the failed try left, before this address is opened."""
    await between_steps.close_other_tabs(state.executor)
    if "#" in address and state.executor.last.seen.url.startswith("http"):
        # Within one document, nothing would be loaded.
        state.log.raise_unless_ok(await execute(state, Open(open="about:blank"), scope))


def permitted(state: PassState, step: Step | None) -> Step | None:
    """The step as it may be taken; None stands for a look at the page. Raises `FlowStopped` if it may not."""
    recovery = state.recovery
    if isinstance(step, Back) and recovery.pages_behind == 0:
        message = 'the page before this one was lost when the flow started again; use "open" instead of "back"'
        raise FlowStopped("failed", Failure(reason="navigation", message=message), is_final=True)
    if recovery.page != "unproven" or isinstance(step, Expect | Hover):
        return step
    if isinstance(step, Click) and not step.irreversible:
        if not recovery.restore_point.has_entries:
            return step
        # A button could send the form without what had been entered. A link leaves that behind in any case.
        if step.click.role in (None, "link"):
            return step.model_copy(update={"click": step.click.model_copy(update={"role": "link"})})
    raise FlowStopped("failed", Failure(reason="unexpected", message=_UNPROVEN), is_final=True)
