"""Runs a model's templates, `when`, `set`, `load` and `for_each` in the flow interpreter, under the policy."""

import json
import re
from collections import ChainMap
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from datetime import datetime
from itertools import pairwise
from typing import Any

from surefoot.flows.flow import Flow, load_flow
from surefoot.flows.language.document import leaves
from surefoot.flows.language.flow_steps import ForEach, Load, Set
from surefoot.flows.language.source import FlowError, Source
from surefoot.flows.language.templates import has_template
from surefoot.flows.language.written_step import Block, WrittenStep
from surefoot.flows.plan import Plan
from surefoot.flows.running.interpreter import Interpreter
from surefoot.flows.state.cursor import Cursor
from surefoot.flows.state.pass_state import StepRun
from surefoot.flows.state.run_state import RunState
from surefoot.flows.state.scope import Scope
from surefoot.flows.state.signals import FlowStopped
from surefoot.models.budget import Budget
from surefoot.policy.bounds import Bounds
from surefoot.session.executor import Executor
from surefoot.session.trail import TrailEntry
from surefoot.vocabulary.base import did_you_mean
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.results import plain
from surefoot.vocabulary.secrets import has_mask
from surefoot.vocabulary.steps import Step
from surefoot.vocabulary.targets import quoted

FLOW_VERBS = {kind.verb: kind for kind in (ForEach, Set, Load)}
"""Those of the flow language that a model may use."""
_FOR_USERS = ("once", "verify", "on_error")
_MOST_STEPS = 20_000
_REF = re.compile(r"@\d+")
_NO_TARGETS = ("value", "type", "answer", "set", "for_each")


def parse_stated(data: Mapping[str, Any], known: Mapping[str, Any], bounds: Bounds) -> Flow:
    """A flow of this one step, checked as far as its text allows. `known` are the earlier outputs. Raises `Refusal`."""
    try:
        flow = load_flow(Source("step", json.dumps({"steps": [data]}, default=str)))
    except FlowError as error:
        raise Refusal("invalid", error.problem) from None
    top, secrets = flow.steps[0], bounds.policy.secrets
    for name in (str(each.reference[0]) for each in flow.unknown):
        if name not in known and name not in secrets:
            names = [*known, *secrets]
            advice = did_you_mean(name, names) or f"; there are {', '.join(names) or 'none'}"
            raise Refusal("invalid", f"there is no secret or output {quoted(name)}{advice}")
    for written in flow.steps:
        _check(written, bounds, is_alone=written is top and not written.when)
        item = (written.outline.item,) if isinstance(written.outline, ForEach) else ()
        own = (*item, *(() if written is top else written.outputs))
        if taken := [name for name in own if name in known] + [
            name for name in (*item, *written.outputs) if name in secrets
        ]:
            raise Refusal("invalid", f"{quoted(taken[0])} already names something else; choose another name")
    return flow


def _check(written: WrittenStep, bounds: Bounds, *, is_alone: bool) -> None:
    data: Any = written.document.data
    for key in written.place:
        data = data[key]
    if not issubclass(written.kind, Step) and written.kind not in FLOW_VERBS.values():
        raise Refusal("blocked", f"{written.kind.verb} is only for a flow that the user writes")
    if isinstance(data, dict) and (keys := [key for key in _FOR_USERS if key in data]):
        raise Refusal("blocked", f"{quoted(keys[0])} is only for a flow that the user writes")
    if isinstance(written.outline, Step):
        bounds.check_verb(written.outline)
    own = written.own.data | (written.when.data if written.when else {})
    is_secret_fill = bounds.secret_in(own) is not None
    parts = filter(None, (written.own, written.when))
    for place, template in (each for part in parts for each in part.templates.items()):
        if bounds.policy.secrets.keys() & set(template.names) and not (is_secret_fill and place[0] == "value"):
            raise Refusal("blocked", "a secret can only be the whole value of a fill")
    bounds.check_selectors(own)
    for place, text in leaves(own):
        is_ref = place[0] not in _NO_TARGETS and _REF.fullmatch(str(text))
        if is_ref and (not is_alone or has_template(own[str(place[0])])):
            raise Refusal("invalid", f"{text} is one element of today's page; name it by its words in this step")


class GuardedInterpreter(Interpreter):
    """For one step of a model's, with all that it holds. It keeps no checkpoint, and never restores a page."""

    def __init__(
        self, flow: Flow, executor: Executor, bounds: Bounds, take: Callable[[dict[str, Any]], Awaitable[TrailEntry]]
    ) -> None:
        self.entries: list[TrailEntry] = []
        """Those of the steps on the page, each with its place in the model's step."""
        self.notes: list[str] = []
        self.loaded: dict[str, str] = {}
        """The whole path of each file that was loaded, by the name that it was given."""
        self.passes: list[tuple[Any, int]] = []
        """Each item of the outermost loop that was begun, and where its entries begin."""
        plan, adviser = Plan(flow, {}, executor.settings, {}, datetime.now()), executor.vision.model
        super().__init__(plan, executor, executor.record, RunState(Budget(plan.settings), frozenset()), self.notes)
        executor.vision.model = adviser
        self.top, self._bounds, self._take_on_page = flow.steps[0], bounds, take
        self._items: list[Any] | None = None
        self._count = 0

    @property
    def has_run(self) -> bool:
        """Not if the step's `when` did not hold."""
        return self._count > 0

    def entries_by_pass(self) -> list[list[TrailEntry]]:
        starts = [start for _, start in self.passes]
        return [self.entries[start:end] for start, end in pairwise([*starts, len(self.entries)])]

    def items(self, values: dict[str, Any]) -> list[Any]:
        """Those of the step, which is a loop. Raises `Refusal`."""
        try:
            step = self.top.resolve(self._values(values), self.state.record.secrets)
        except FlowError as error:
            raise Refusal("invalid", error.problem) from None
        if not (isinstance(step, ForEach) and isinstance(step.for_each, list)):
            raise Refusal("invalid", '"for_each" needs a list, such as "{{ rows }}"')
        return step.for_each

    async def run_step(self, values: dict[str, Any], items: list[Any] | None = None) -> FlowStopped | None:
        """Adds its outputs to `values`. A loop goes through `items` in place of its own."""
        state, self._items = self.state, items
        scope = Scope(state.plan.flow.routine, self._values(values), Cursor(), state.deadline, "agent")
        try:
            await state.run_block((self.top,), scope)
        except FlowStopped as stop:
            return stop
        finally:
            values |= state.record.secrets.mask_values(scope.values.maps[0])
        return None

    def _values(self, values: dict[str, Any]) -> ChainMap[str, Any]:
        """A template never has a secret's value: its name stays, for the policy to fill in."""
        names = {name: f"{{{{ {name} }}}}" for name in self._bounds.policy.secrets}
        return ChainMap({}, values, names, self.state.plan.given_values())

    async def _take(self, step_run: StepRun[Any]) -> None:
        step, written, self._count = step_run.step, step_run.written, self._count + 1
        if self._count > _MOST_STEPS:
            raise Refusal("blocked", f"a loop may take at most {_MOST_STEPS:,} steps")
        if isinstance(step, Step):
            return await self._take_page_step(step_run)
        if isinstance(step, Load):
            path = self.loaded[step.load] = str(self._bounds.file(step.load))
            step_run.step = step.model_copy(update={"load": path})
        elif written is self.top and self._items is not None:
            step_run.step = step.model_copy(update={"for_each": self._items})
        await super()._take(step_run)
        if isinstance(step, Load):
            step_run.keep_output(self.state.record.secrets.mask(step_run.scope.values.get(written.output or "")))

    async def _block(self, block: Block, scope: Scope) -> None:
        if isinstance(self.top.outline, ForEach) and block in self.top.blocks.values():
            self.passes.append((scope.item, len(self.entries)))
        await super()._block(block, scope)

    async def _take_page_step(self, step_run: StepRun[Step]) -> None:
        written = step_run.written
        data = written.own.filled(step_run.scope.values, self.state.record.secrets)
        if self._bounds.secret_in(data) != self._bounds.secret_in(written.own.data):
            raise Refusal("blocked", "a secret can only be named by the step itself, and not by its data")
        typed = [key for key in ("value", "type", "answer") if data.get(key) != written.own.data.get(key)]
        if self.state.record.secrets.values and any(has_mask(str(data[key])) for key in typed):
            raise Refusal("blocked", "that output held a secret, which is masked in it; fill in the secret by its name")
        entry = await self._take_on_page(data)
        self.entries.append(replace(entry, place=written.place[2:]))
        if entry.result.error:
            raise FlowStopped("unknown" if entry.result.status == "unknown" else "failed", entry.result.error)
        step_run.keep_output(plain(entry.result.output))
