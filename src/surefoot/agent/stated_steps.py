"""The steps in which a model states a rule: their outputs, the items that its loops have done, and their results."""

import contextlib
import functools
from collections import Counter
from collections.abc import Awaitable, Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Protocol, TypeGuard

from surefoot.agent.guarded_interpreter import FLOW_VERBS, GuardedInterpreter, parse_stated
from surefoot.authoring.alike import ALIKE, done_by_hand
from surefoot.authoring.dead_ends import names_given
from surefoot.authoring.records import describe_item, identities_of
from surefoot.flows.language.document import leaves
from surefoot.flows.language.flow_steps import FLOW_STEPS, FlowKeys
from surefoot.flows.language.templates import has_template
from surefoot.flows.language.written_step import WrittenStep
from surefoot.flows.state.signals import FlowStopped
from surefoot.policy.approval import Approvals
from surefoot.policy.bounds import Bounds
from surefoot.policy.repeats import SentAlready
from surefoot.session.executor import Executor
from surefoot.session.trail import StatedStep, TrailEntry
from surefoot.text.page_text import PageText
from surefoot.vocabulary.conditions import Condition
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.page_content import VisibleText
from surefoot.vocabulary.results import Failure, StepResult, plain
from surefoot.vocabulary.targets import quoted

_MOST_LISTED, _MOST_NAMED = 500, 8
_TakeOne = Callable[[dict[str, Any]], Awaitable[TrailEntry]]


class _TakeOnPage(Protocol):
    async def __call__(self, data: object, *, is_inner: bool = False) -> TrailEntry: ...


@dataclass
class _SentItems:
    """The items that one loop has sent something for."""

    body: object
    identities: set[Hashable] = field(default_factory=set)
    is_finished: bool = False
    replaces: frozenset[int] = frozenset()


class StatedSteps:
    def __init__(self, executor: Executor, bounds: Bounds, trail: list[TrailEntry]) -> None:
        self.values: dict[str, Any] = {}
        """The outputs so far, masked."""
        self.request_hashes: set[int] = set()
        """Of the writes that loops have sent for one item alone, which no step sends again however it is worded."""
        self.on_inner_step: Callable[[StepResult], None] = lambda _: None
        self._executor, self._bounds, self.trail = executor, bounds, trail
        self._loops: list[_SentItems] = []
        self._is_in_loop = False

    def takes(self, data: object) -> TypeGuard[Mapping[str, Any]]:
        """Whether it needs the interpreter."""
        if not isinstance(data, Mapping):
            return False
        rest = {key: value for key, value in data.items() if key != "value" or not self._bounds.secret_in(data)}
        try:
            return bool(data.keys() & {*FLOW_STEPS, *FlowKeys.model_fields}) or has_template(rest)
        except RecursionError:
            return False

    def keep_output(self, entry: TrailEntry) -> None:
        name = getattr(entry.step, "output", None)
        if name and not entry.result.error and name not in self._bounds.policy.secrets:
            self.values[name] = plain(entry.result.output)

    def forget_sent(self) -> None:
        """So that a loop may send for the same items once more."""
        self._loops.clear()
        self.request_hashes.clear()

    def was_left_by_last_pass(self, expect: Condition, before: VisibleText) -> bool:
        """Such a message shows nothing, so the step is left to be judged by its requests."""
        return self._is_in_loop and bool(expect.text) and all(map(PageText(before.text).has_text, expect.text))

    async def take(
        self, data: Mapping[str, Any], take: _TakeOnPage, approvals: Approvals, url: Callable[[], str]
    ) -> TrailEntry:
        """Adds it to the trail. Raises `Refusal` for a step of which nothing was done."""
        stated, began_at = dict(data), url()
        is_block = "when" in stated or bool(stated.keys() & FLOW_VERBS.keys())
        take_one = functools.partial(self._take_inner, take) if is_block else take
        is_alike = "for_each" in stated and stated.get("steps") in (ALIKE, [ALIKE])

        run = self._interpreter(stated | {"steps": ["reload"]} if "for_each" in stated else stated, take_one)
        items, sent, notes = None, None, list[str]()
        if "for_each" in stated:
            listed = run.items(self.values)
            by_hand = done_by_hand(self.trail, stated, listed, is_alike=is_alike)
            if is_alike:
                stated["steps"] = by_hand.body
                notes.append(f"its steps are {quoted(by_hand.body)}")
                notes += ["its list is empty now, so check that it would have picked what was done"] * (not listed)
            for each in self.trail:
                if each.result.number in by_hand.numbers:
                    self.values = {name: it for name, it in self.values.items() if name not in names_given(each)}
            run = self._interpreter(stated, take_one)
            sent = _SentItems(stated["steps"], replaces=by_hand.numbers)
            items = self._still_to_do(listed, by_hand.items, sent, notes)
        try:
            self._is_in_loop = items is not None
            with (
                contextlib.nullcontext()
                if items is None
                else approvals.for_loop(self._question(stated, items, take_one))
            ):
                stop = await run.run_step(self.values, items)
        finally:
            self._is_in_loop = False
            self.trail += run.entries if is_block else ()
            if sent:
                self._note_sent(sent, run, items or [])
        if is_block:
            entry = self._entry_of(stated, run, stop, items, notes)
            entry = replace(
                entry, url=self._executor.record.secrets.mask(began_at), replaces=sent.replaces if sent else frozenset()
            )
            entry = replace(
                entry, result=entry.result.model_copy(update={"url": self._executor.record.secrets.mask(url())})
            )
        elif run.entries:
            entry = replace(run.entries[0], place=None, stated=self._executor.record.secrets.mask_values(stated))
        else:
            assert stop
            raise Refusal(stop.failure.reason, stop.failure.message)
        for loop in self._loops if sent and not stop else ():
            loop.is_finished = True
        self.trail.append(entry)
        return entry

    async def _take_inner(self, take: _TakeOnPage, data: object) -> TrailEntry:
        entry = await take(data, is_inner=True)
        if self._is_in_loop and not entry.result.error:
            self.on_inner_step(entry.result)
        return entry

    def _still_to_do(self, listed: list[Any], by_hand: set[int], sent: _SentItems, notes: list[str]) -> list[Any]:
        """A loop that follows one that stopped is taken to go on with it, however its steps are worded."""
        earlier = [each for each in self._loops if each.body == sent.body or not each.is_finished]
        before = {identity for each in earlier for identity in each.identities}
        identities = identities_of(listed)
        done = by_hand | {at for at, own in enumerate(identities) if own & before}
        if listed and len(done) == len(listed) and not by_hand and all(each.is_finished for each in earlier):
            raise SentAlready("blocked", "this loop went through already for each of its items, and is not sent twice")
        sent.identities = {identity for at in done for identity in identities[at]}
        sent.replaces = sent.replaces.union(*(each.replaces for each in earlier if not each.is_finished))
        if done:
            named = [describe_item(listed[at], in_full=False) for at in sorted(done)]
            more = ", …" * (len(named) > _MOST_NAMED)
            notes.append(f"{len(done)} done earlier, and not again: {', '.join(named[:_MOST_NAMED])}{more}")
        return [item for at, item in enumerate(listed) if at not in done]

    def _note_sent(self, sent: _SentItems, run: GuardedInterpreter, items: list[Any]) -> None:
        """Also when the call is cancelled."""
        for identities, entries in zip(identities_of(items), run.entries_by_pass(), strict=False):
            if any(each.has_written or each.result.status == "unknown" for each in entries):
                sent.identities |= identities
        # Until a step has sent twice, nothing tells an item's own request from one that is the same for all.
        times = Counter(each.place for each in run.entries if each.has_written)
        counts = Counter(one for each in run.entries if times[each.place] > 1 for one in each.request_hashes)
        self.request_hashes |= {one for one, count in counts.items() if count == 1}
        if sent.identities:
            self._loops.append(sent)

    def _question(self, stated: Mapping[str, Any], items: list[Any], take: _TakeOne) -> str:
        lines = [f"Allow this loop? One yes covers every write of these steps, for each {stated.get('item', 'item')}:"]
        lines += [f"  {quoted(step)}" for step in stated["steps"]]
        lines += _listed(f"Its list is {quoted(stated['for_each'])[:300]}", items)
        for place, written in leaves(stated["steps"]):
            # Unless it depends on the pass, and so is not known yet.
            with contextlib.suppress(Refusal):
                if place[-1] == "for_each":
                    inner = self._interpreter({"for_each": written, "steps": ["reload"]}, take).items(self.values)
                    lines += _listed(f"In each pass it loops over {quoted(written)[:300]}", inner)
        return self._executor.record.secrets.mask("\n".join(lines))

    def _interpreter(self, step: Mapping[str, Any], take: _TakeOne) -> GuardedInterpreter:
        return GuardedInterpreter(parse_stated(step, self.values, self._bounds), self._executor, self._bounds, take)

    def _entry_of(
        self,
        stated: dict[str, Any],
        run: GuardedInterpreter,
        stop: FlowStopped | None,
        items: list[Any] | None,
        notes: list[str],
    ) -> TrailEntry:
        top, inner, secrets = run.top, run.entries, self._executor.record.secrets
        caption = str(top.outline) if "load" not in stated else f"load {stated['load']}"
        result = StepResult(status="ok", number=self._executor.record.last_step, step=caption)
        if not run.has_run and not stop:
            notes.append('it was skipped, since its "when" does not hold')
        elif items is not None:
            passes = run.entries_by_pass()
            wrote = sum(any(each.has_written for each in entries) for entries in passes)
            notes.insert(0, f"{len(passes) - bool(stop and passes)} of {len(items)} passes done; {wrote} sent a write")
        elif inner:
            result = inner[0].result
        failure = stop and (self._failure_in_loop(stop.failure, run) if items else stop.failure)
        result = result.model_copy(
            update={
                "status": "ok" if not stop else "unknown" if stop.status == "unknown" else "failed",
                "output": self._output_of(top) if run.has_run and not stop else None,
                "notes": (*notes, *result.notes, *run.notes),
                "error": failure and failure.model_copy(update={"file": None, "line": None}),
            }
        )
        if "load" in stated:
            stated["load"] = (
                stated["load"] if has_template(stated["load"]) else run.loaded.get(stated["load"], stated["load"])
            )
        return TrailEntry(
            StatedStep(stated=caption),
            secrets.mask(result),
            after=next((each.after for each in reversed(inner) if each.after.text), VisibleText()),
            refused_as=inner[-1].refused_as if inner else None,
            has_written=any(each.has_written for each in inner),
            stated=secrets.mask_values(stated),
            inner=tuple(inner),
        )

    def _output_of(self, step: WrittenStep) -> Any:
        outputs = {name: self.values.get(name) for name in step.outputs}
        return outputs.get(step.output) if step.output else outputs or None

    def _failure_in_loop(self, failure: Failure, run: GuardedInterpreter) -> Failure:
        if not run.passes:
            return failure
        item, entries = describe_item(run.passes[-1][0], in_full=False), run.entries_by_pass()[-1]
        at = f", at {entries[-1].result.step}" if entries and entries[-1].result.error else ""
        message = f"pass {len(run.passes)} ({item}){at}: {failure.message}"
        if any(each.has_written for each in entries):
            message += ". This pass has sent something, so the next for_each leaves it out, like those before it"
        elif any(each.has_written for each in run.entries):
            message += ". The next for_each leaves out the items that are done"
        return failure.model_copy(update={"message": message})


def _listed(heading: str, items: list[Any]) -> list[str]:
    lines = [f"  {describe_item(item, in_full=True)}" for item in items[:_MOST_LISTED]]
    more = [f"  and {len(items) - _MOST_LISTED} more"] * (len(items) > _MOST_LISTED)
    return [f"{heading}, with {len(items)} to do:", *lines, *more]
