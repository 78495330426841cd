"""A step that an author types while a run is paused. It sends no write: only the flow does, under its own checks."""

from surefoot.flows.language.document import parse_document
from surefoot.flows.language.site_names import NameResolver
from surefoot.flows.language.source import Source
from surefoot.flows.language.written_step import WrittenStep
from surefoot.flows.plan import Plan
from surefoot.network.classifier import why_it_writes
from surefoot.network.gate import Write
from surefoot.page.core.step_context import StepContext
from surefoot.session.listeners import WriteListener
from surefoot.session.writes.triggers import TriggerFinder
from surefoot.vocabulary.errors import Invalid, Refusal
from surefoot.vocabulary.steps import Step

_ADVICE = 'a tried step sends no write, so put it in the flow and type "continue"'


def read_tried(line: str, plan: Plan) -> WrittenStep:
    """Written as in a flow, with or without the dash. Raises `Invalid`."""
    document = parse_document(Source(plan.flow.document.source.file, line.removeprefix("- ")))
    names = {name: site.names for name, site in plan.flow.sites.items()}
    written = WrittenStep(NameResolver(document, names), (), document.data)
    if not issubclass(written.kind, Step) or written.when:
        raise Invalid('only a step on the page can be tried, with no "when"')
    return written


class NoWrites(WriteListener):
    """One serves the whole run, since a tried step's timer may send after its pause."""

    def __init__(self) -> None:
        self.has_stopped_request = False
        self.is_paused = False

    async def before_input(self, ctx: StepContext, *_: object) -> None:
        """What is sure to write is not even pressed, which leaves the page as it is."""
        trigger = ctx.listeners(TriggerFinder)[0].trigger
        is_likely = trigger.is_declared or trigger.submits or trigger.follows_entries or ctx.tab.may_have_socket
        if is_likely and (trigger.is_declared or trigger.mode == "presses") and (why := why_it_writes(trigger)):
            raise Refusal("blocked", f"it was found and not pressed, since {why}; {_ADVICE}")

    async def before_write(self, ctx: StepContext, write: Write) -> None:
        self.has_stopped_request = True
        # The page may keep the request, and send it again later. The flow's own writes must never be stopped so.
        ctx.window.context.gate.stops_all_writes |= self.is_paused
        raise Refusal("blocked", f"{write.request.method} {write.request.address} was stopped; {_ADVICE}")
