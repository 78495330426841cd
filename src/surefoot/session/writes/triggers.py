"""What a step and its control say of the requests that will follow."""

from dataclasses import replace
from typing import Any

from surefoot.page.core.frame_context import SOLE_MATCH, ElementHandle, Query
from surefoot.page.core.step_context import StepContext
from surefoot.page.locate.search import TargetListener
from surefoot.text.destructive import is_assent
from surefoot.vocabulary.steps import Action, Press, Select, Step
from surefoot.vocabulary.targets import Target, Verb
from surefoot.vocabulary.writes import Trigger


class TriggerFinder(TargetListener):
    def __init__(self, step: Step, *, follows_entries: bool) -> None:
        self.control: ElementHandle | None = None
        self.messages: list[str] = []
        """What the page's messages said beforehand."""
        self.had_password_field = False
        self._step = step
        is_action = isinstance(step, Action) and not step.only_moves
        sets = step.sets_state or step.text_key != "answer"
        target = getattr(step, step.verb, None)
        self.trigger = Trigger(
            "looks"
            if not is_action
            else "sets"
            if sets
            else "loads"
            if target is None or step.leaves_page
            else "presses",
            is_declared=isinstance(step, Action) and step.irreversible,
            accepts_dialog=isinstance(step, Action) and (step.dialog == "accept" or step.answer is not None),
            # All that is known of a control that is drawn.
            words=(target.name,) if isinstance(target, Target) and target.name and step.activates else (),
            kind="button",
            follows_entries=follows_entries,
        )

    def queries(self, verb: Verb) -> list[Query]:
        return [] if self.trigger.mode == "looks" else [("triggerOf", SOLE_MATCH, verb == "click")]

    async def on_target(self, ctx: StepContext, target: Target, verb: Verb, element: ElementHandle) -> None:
        if self.trigger.mode != "looks":
            self.control = element
            self._take(await element.call("triggerOf", verb == "click"))

    async def before_input(self, ctx: StepContext, *_: object) -> None:
        if isinstance(self._step, Press) and self.trigger.kind == "button" and not self.trigger.words:
            frame = await ctx.tab.top()
            is_pressed = self._step.press.endswith(("Enter", "Space"))
            while (answer := await frame.call("triggerOfFocus", is_pressed)) and "frame" in answer:
                frame = await ctx.tab.inside(frame.element(answer["frame"]))
            if answer:
                self._take(answer)

    def _take(self, facts: dict[str, Any]) -> None:
        step, words = self._step, facts["words"]
        if self.trigger.mode == "sets":
            # A field's caption is no order, but an option may be one.
            words = step.value if isinstance(step, Select) else ()
        elif facts["question"] and any(map(is_assent, words)):
            words = [*words, facts["question"]]
        self.messages, self.had_password_field = facts["messages"], facts["has_password_field"]
        known = {key: facts[key] for key in ("kind", "use", "submits", "has_save_button", "in_record")}
        self.trigger = replace(self.trigger, words=tuple(words), **known)
