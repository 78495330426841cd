"""The values that steps have entered in a page. They are read again before a write, since a page can overwrite them."""

import contextlib
import itertools
from dataclasses import dataclass
from typing import Any

from surefoot.outcome.messages import confirmations
from surefoot.page.core.frame_context import SOLE_MATCH, ElementHandle, Gone, Query
from surefoot.page.core.step_context import StepContext
from surefoot.page.locate.search import search
from surefoot.page.wait.retry import NotYet
from surefoot.text.field_values import same_value
from surefoot.text.words import word_pattern
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.observation import Observation
from surefoot.vocabulary.steps import Step
from surefoot.vocabulary.targets import Target, Verb, quoted
from surefoot.vocabulary.traits import page_of

_MOST_KEPT = 100
_RESETS = word_pattern("resetting_names")


@dataclass(eq=False)
class _Entered:
    target: Target
    verb: Verb
    element: ElementHandle
    typed: tuple[str, ...]
    number: int
    at: float
    value: str | None = None
    """What it held after its own read-back. None until the next step has looked."""
    is_in_form: bool = True
    sort: str | None = None
    """Its role, and whether it is in a dialog. A namesake of another sort is not this field drawn anew."""


class EnteredValues:
    def __init__(self) -> None:
        self._entered: list[_Entered] = []
        self._page = ""

    def __bool__(self) -> bool:
        return bool(self._entered)

    @property
    def texts(self) -> tuple[str, ...]:
        return tuple(text for each in self._entered for text in each.typed)

    def queries(self) -> list[Query]:
        """For `read`, when the control is in the top frame."""
        handles = [each.element.handle for each in self._entered if each.element.frame.owner is None]
        return [("valuesBefore", SOLE_MATCH, handles)] if handles else []

    async def read(self, ctx: StepContext, control: ElementHandle | None) -> Refusal | None:
        """Just before an input. Gives the reason not to send the control's form, if there is one."""
        readings: list[tuple[_Entered, dict[str, Any] | None]] = []
        for frame in dict.fromkeys(each.element.frame for each in self._entered):
            own = [each for each in self._entered if each.element.frame is frame]
            answers = [None] * len(own)
            with contextlib.suppress(Gone):
                pressed = control if control and control.frame is frame else None
                answers = await frame.call("valuesBefore", pressed, [each.element.handle for each in own])
            readings += zip(own, answers, strict=True)
        losses = [await self._loss_of(ctx, each, now, control) for each, now in readings]
        return next(filter(None, losses), None)

    async def _loss_of(
        self, ctx: StepContext, entered: _Entered, now: dict[str, Any] | None, control: ElementHandle | None
    ) -> Refusal | None:
        if (now := now or await _redrawn(ctx, entered, control)) is None or entered.sort not in (None, now["sort"]):
            self._entered.remove(entered)
            return None
        before, entered.is_in_form, entered.sort = entered.value, now["is_in_form"], now["sort"]
        if before is None or same_value(before, now["value"]):
            # A button beside a field, such as a plus, is there to change it.
            entered.value = None if now["is_its_part"] and control != entered.element else now["value"]
            return None
        # A button such as "Add" takes the value out of its field and into a list.
        if not now["value"] and await entered.element.call("isShownElsewhere", before, entered.at):
            self._entered.remove(entered)
            return None
        if not now["is_in_form"]:
            return None
        holds = quoted(now["value"][:200]) if now["value"] else "nothing"
        message = f"{entered.element.what} holds {holds} now, not the {quoted(before[:200])} of step {entered.number}"
        return Refusal("rejected", f"{message}, so nothing was sent")

    def follow(self, step: Step, seen: Observation, element: ElementHandle | None, number: int, at: float) -> None:
        """Call after each action."""
        page, self._page = self._page, page_of(seen.url)
        is_reset = step.activates and any(map(_RESETS.search, seen.trigger.words))
        if page != self._page or is_reset or (seen.has_loaded and seen.trigger.mode != "sets" and seen.came_by_get):
            self._entered = []
        elif seen.trigger.mode == "presses" and seen.has_acted and _has_sent_form(seen):
            self._entered = [each for each in self._entered if not each.is_in_form]
        for each in self._entered:
            # One box to tick can change another, as radio buttons do, and keys go on editing the latest field.
            is_edited = each is self._entered[-1] and step.enters_data and not step.sets_state
            each.value = None if is_edited or each.verb == step.sought_as == "check" else each.value
        target = getattr(step, step.verb)
        if step.sets_state and step.sought_as and element and not seen.refusal and seen.trigger.use != "search":
            entered = _Entered(target, step.sought_as, element, getattr(step, "value", ()), number, at)
            kept = [each for each in self._entered if each.element != element and each.target != target]
            self._entered = [*kept[-_MOST_KEPT:], entered]

    async def worked_on(self) -> list[int]:
        """The steps whose fields any input has edited, or may have sent, since the last call."""
        found: list[_Entered] = []
        for frame in dict.fromkeys(each.element.frame for each in self._entered):
            own = [each for each in self._entered if each.element.frame is frame]
            with contextlib.suppress(Gone):
                found += itertools.compress(own, await frame.call("workedOn", [each.element.handle for each in own]))
        return [each.number for each in found]

    def forget(self, numbers: list[int]) -> None:
        self._entered = [each for each in self._entered if each.number not in numbers]

    def read_anew(self) -> None:
        """The latest field is still being worked in, as when a suggestion is picked."""
        for each in self._entered[-1:]:
            each.value = None


def _has_sent_form(seen: Observation) -> bool:
    """Some applications post at every click, as to add a line, and the form is still to be saved."""
    is_sure = seen.trigger.submits or any(each.classification.kind == "write" for each in seen.writes)
    return bool(seen.means_to_write or seen.trigger.use or (seen.writes and (is_sure or confirmations(seen))))


async def _redrawn(ctx: StepContext, entered: _Entered, control: ElementHandle | None) -> dict[str, Any] | None:
    """The field that the page has drawn in its place. A ref or a row's number may mean another one by now."""
    if entered.target.ref or getattr(entered.target, "row", None):
        return None
    with contextlib.suppress(NotYet, Gone):
        element = entered.element = (await search(ctx, entered.target, entered.verb)).one()
        pressed = control if control and control.frame is element.frame else None
        reading: dict[str, Any] | None = (await element.frame.call("valuesBefore", pressed, [element.handle]))[0]
        return reading
    return None
