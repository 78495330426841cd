"""Getting the page back after a pass has gone to a checkpoint, and what may be done while it is not known to be."""

from typing import TYPE_CHECKING

from surefoot.flows.running.scene import Scene
from surefoot.flows.running.signals import Stop
from surefoot.session import between
from surefoot.vocabulary.results import Failure
from surefoot.vocabulary.steps import Back, Click, Expect, Hover, Open, Step

if TYPE_CHECKING:
    from surefoot.flows.running.walk import Walk

_UNPROVEN = (
    "the page that the last irreversible step led to cannot be brought back; "
    'begin what follows it with "open", or read what is needed in its "verify"'
)


async def clear_the_browser(walk: "Walk", scene: Scene, address: str) -> None:
    """Of what the failed try left, before this address is opened."""
    await between.close_other_tabs(walk.executor)
    if "#" in address and walk.executor.footing.url.startswith("http"):
        # Within one document, nothing would be loaded.
        walk.raise_unless_ok(await walk.pages.take(Open(open="about:blank"), scene))


async def bring_back(walk: "Walk", scene: Scene) -> None:
    """Raises `Stop` or `Refusal`."""
    way = walk.way
    bearings, is_back = way.bearings, way.bearings.is_exact
    if bearings.address:
        await walk.pages.approach(bearings.address, scene)
        result = await walk.pages.take(Open(open=bearings.address), scene)
        walk.raise_unless_ok(result)
        await walk.pages.require_login(scene, result)
        if not (is_back or bearings.has_entries) and way.proof:
            is_back = await between.first_holding(walk.executor, [way.proof]) is not None
        is_back &= result.url == bearings.address
    way.page = "here" if is_back else "unproven"
    if not (is_back or way.checkpoint.is_at_sent):
        message = f"the flow was at {bearings.address or 'an address that holds a secret'}, and cannot get back"
        raise Stop("failed", Failure(reason="navigation", message=message), is_final=True)


def permitted(walk: "Walk", step: Step | None) -> Step | None:
    """The step as it may be taken; None stands for a look at the page. Raises `Stop` if it may not."""
    way = walk.way
    if isinstance(step, Back) and way.pages_behind == 0:
        message = 'the page before this one was lost when the flow started again; use "open" instead of "back"'
        raise Stop("failed", Failure(reason="navigation", message=message), is_final=True)
    if way.page != "unproven" or isinstance(step, Expect | Hover):
        return step
    if isinstance(step, Click) and not step.irreversible:
        if not way.bearings.has_entries:
            return step
        # A button could send the form without what had been entered. A link leaves that behind in any case.
        if step.click.role in (None, "link"):
            return step.model_copy(update={"click": step.click.model_copy(update={"role": "link"})})
    raise Stop("failed", Failure(reason="unexpected", message=_UNPROVEN), is_final=True)
