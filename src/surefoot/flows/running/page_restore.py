"""Getting the page back after a pass has gone to a checkpoint, and what may be done while it is not known to be."""

from typing import TYPE_CHECKING

from surefoot.flows.running.scope import Scope
from surefoot.flows.running.signals import Stop
from surefoot.session import between_steps
from surefoot.vocabulary.results import Failure
from surefoot.vocabulary.steps import Back, Click, Expect, Hover, Open, Step

if TYPE_CHECKING:
    from surefoot.flows.running.interpreter import Interpreter

_UNPROVEN = (
    "the page that the last irreversible step led to cannot be brought back; "
    'begin what follows it with "open", or read what is needed in its "verify"'
)


async def clear_the_browser(interpreter: "Interpreter", scope: Scope, address: str) -> None:
    """Of what the failed try left, before this address is opened."""
    await between_steps.close_other_tabs(interpreter.executor)
    if "#" in address and interpreter.executor.last.seen.url.startswith("http"):
        # Within one document, nothing would be loaded.
        interpreter.raise_unless_ok(await interpreter.pages.take(Open(open="about:blank"), scope))


async def bring_back(interpreter: "Interpreter", scope: Scope) -> None:
    """Raises `Stop` or `Refusal`."""
    recovery = interpreter.recovery
    restore_point, is_back = recovery.restore_point, recovery.restore_point.is_exact
    if restore_point.address:
        await interpreter.pages.approach(restore_point.address, scope)
        result = await interpreter.pages.take(Open(open=restore_point.address), scope)
        interpreter.raise_unless_ok(result)
        await interpreter.pages.require_login(scope, result)
        if not (is_back or restore_point.has_entries) and recovery.proof:
            is_back = await between_steps.first_holding(interpreter.executor, [recovery.proof]) is not None
        is_back &= result.url == restore_point.address
    recovery.page = "here" if is_back else "unproven"
    if not (is_back or recovery.checkpoint.is_at_sent):
        message = f"the flow was at {restore_point.address or 'an address that holds a secret'}, and cannot get back"
        raise Stop("failed", Failure(reason="navigation", message=message), is_final=True)


def permitted(interpreter: "Interpreter", step: Step | None) -> Step | None:
    """The step as it may be taken; None stands for a look at the page. Raises `Stop` if it may not."""
    recovery = interpreter.recovery
    if isinstance(step, Back) and recovery.pages_behind == 0:
        message = 'the page before this one was lost when the flow started again; use "open" instead of "back"'
        raise Stop("failed", Failure(reason="navigation", message=message), is_final=True)
    if recovery.page != "unproven" or isinstance(step, Expect | Hover):
        return step
    if isinstance(step, Click) and not step.irreversible:
        if not recovery.restore_point.has_entries:
            return step
        # A button could send the form without what had been entered. A link leaves that behind in any case.
        if step.click.role in (None, "link"):
            return step.model_copy(update={"click": step.click.model_copy(update={"role": "link"})})
    raise Stop("failed", Failure(reason="unexpected", message=_UNPROVEN), is_final=True)
