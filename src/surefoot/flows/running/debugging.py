"""A pass that pauses where it would fail, lets the author try steps, and goes on from the corrected file."""

from collections import ChainMap
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from surefoot.flows.language.source import FlowError
from surefoot.flows.language.written_step import WrittenStep
from surefoot.flows.plan import Plan
from surefoot.flows.planning import known_flow, make_plan, ready
from surefoot.flows.running.execution import execute
from surefoot.flows.running.interpreter import Interpreter
from surefoot.flows.running.loops import failure_of
from surefoot.flows.running.page_steps import PageSteps
from surefoot.flows.running.stages import Stages
from surefoot.flows.running.tried_steps import NoWrites, read_tried
from surefoot.flows.state.cursor import WHOLE, Cursor, Frame
from surefoot.flows.state.pass_state import StepRun
from surefoot.flows.state.scope import Scope
from surefoot.flows.state.signals import FlowStopped
from surefoot.journal.advice import to_settle
from surefoot.session import between_steps
from surefoot.session.options import Deadline
from surefoot.vocabulary.errors import Invalid, Refusal
from surefoot.vocabulary.secrets import Secrets
from surefoot.vocabulary.steps import Action, Open, Step

_HELP = """\
Paused, with the browser as it is. Type one of:
  a step, such as `click: Save` or `{fill: Name, value: "{{ name }}"}`, to try it
  look [WORDS]  the page, preferring what is about these words
  continue      read the flow again, and go on
  here          the same, but at the failed step even if the page may have changed
  quit          end the run, which can then be resumed"""


@dataclass
class _BegunStep:
    written: WrittenStep
    frames: list[Frame]
    number: int
    sent: int
    """How many writes the run had sent before it."""
    has_changed_page: bool = False


class DebuggingInterpreter(Interpreter):
    _unfinished: _BegunStep | None = None
    _scope: Scope | None = None
    _at_checkpoint: tuple[object, int] = (None, 0)
    """The checkpoint, and how many writes the run had sent by then."""

    @cached_property
    def _no_writes(self) -> NoWrites:
        return NoWrites()

    async def _run_steps(self) -> None:
        self._note_checkpoint()
        while True:
            try:
                return await super()._run_steps()
            except FlowStopped as stop:
                if stop.is_rehearsal or stop.is_skip or not await self._pause(stop):
                    raise

    async def _step(self, written: WrittenStep, scope: Scope, following: WrittenStep | None) -> None:
        state, last = self.state, self.state.executor.last
        if scope.cursor.is_seeking or not state.recovery.tracks(scope):
            return await super()._step(written, scope, following)
        state.recovery.paused_at, self._scope = None, scope
        self._note_checkpoint()
        begun = _BegunStep(written, scope.cursor.snapshot(), state.record.last_step + 1, state.record.count_sent())
        self._unfinished = begun
        try:
            await super()._step(written, scope, following)
        finally:
            is_harmless = issubclass(written.kind, Step) and (written.kind.sets_state or written.kind is Open)
            has_acted = state.executor.last is not last and state.executor.last.seen.has_acted
            begun.has_changed_page = has_acted and not is_harmless
        self._unfinished = None
        self._note_checkpoint()

    def _note_checkpoint(self) -> None:
        if (checkpoint := self.state.recovery.checkpoint) is not self._at_checkpoint[0]:
            self._at_checkpoint = checkpoint, self.state.record.count_sent()

    async def _pause(self, stop: FlowStopped) -> bool:
        """Whether the run goes on."""
        state, mask = self.state, self.state.record.secrets.mask
        author, routine = state.run_state.watcher, state.plan.flow.routine
        scope = self._scope or self._scope_in(
            routine, Scope(routine, ChainMap(), Cursor(), Deadline()), state.plan.own_values, {}
        )
        trials = _Trials(replace(scope, values=scope.values.new_child(), deadline=Deadline()))
        author.paused(stop.status, mask(stop.failure))
        author.tell(_HELP)
        self._no_writes.is_paused = True
        while (line := await self._next_command(trials)) is not None and line != "quit":
            command, _, words = line.partition(" ")
            try:
                if line in ("continue", "here"):
                    author.tell(await self._go_on(stop, trials, is_forced=line == "here"))
                    return True
                if command == "look":
                    author.tell((await state.executor.look(query=words or None)).text)
                elif line:
                    author.tell(_HELP if line in ("help", "?") else mask(await self._try(line, trials)))
            except FlowError as error:
                author.tell(mask(str(error) if line in ("continue", "here") else error.problem))
            except (Invalid, Refusal, FlowStopped) as error:
                author.tell(mask(str(error)))
        await self._end_trials(trials)
        return False

    async def _next_command(self, trials: "_Trials") -> str | None:
        """Meanwhile the author may work in the browser by hand, or the page may move on by itself."""
        executor = self.state.executor
        executor.deadline = Deadline()
        await between_steps.was_touched(executor)
        line = await self.state.run_state.watcher.next_command()
        if await between_steps.was_touched(executor):
            trials.actions.append(None)
        return line

    async def _end_trials(self, trials: "_Trials") -> None:
        no_writes = self._no_writes
        no_writes.is_paused = False
        if no_writes.has_stopped_request:
            await execute(self.state, Open(open="about:blank"), replace(trials.scope, stage="tried"))
            self.state.executor.window.context.gate.stops_all_writes = self.state.plan.settings.dry_run
            no_writes.has_stopped_request = False

    async def _try(self, line: str, trials: "_Trials") -> str:
        state, written = self.state, read_tried(line, self.state.plan)
        step = written.resolve(trials.scope.values, state.record.secrets)
        assert isinstance(step, Step)
        step_run = StepRun(state, replace(trials.scope, stage="tried"), written, step)
        step_run.listeners = () if isinstance(step, Action) and step.repeatable else (self._no_writes,)
        await self._pages.prepare(step_run)
        result = await self._pages.perform(step_run)
        if (
            isinstance(step, Action)
            and not step.only_moves
            and (state.executor.last.seen.has_acted or not result.error)
        ):
            trials.actions.append(None if result.error else step)
        if result.error:
            return "\n  ".join([result.error.message, *result.error.candidates])
        step_run.keep_output(result.output)
        return result.view if result.output is None else str(result.output)

    async def _go_on(self, stop: FlowStopped, trials: "_Trials", *, is_forced: bool) -> str:
        """Says from where. Raises `Invalid`, and then the run is still paused."""
        state, recovery, record = self.state, self.state.recovery, self.state.record
        plan, begun = _read_again(state.plan), self._unfinished
        try:
            # Leaving a field may save it.
            await state.executor.leave_field()
        except Refusal:
            trials.actions.append(None)
        if record.in_doubt:
            raise Invalid(
                f'a write is in doubt; type "quit", look at the site, {to_settle(record.id, None)} and resume'
            )
        if begun is None and failure_of(recovery.progress.loops_in(WHOLE)):
            raise Invalid('only a resume takes the failed passes again; type "quit", then use `surefoot resume last`')
        frames, sent = None, record.count_sent()
        if begun and sent == begun.sent and not self._no_writes.has_stopped_request:
            is_as_before = not begun.has_changed_page and (stop.failure.step or begun.number) >= begun.number
            frames = self._place_in(plan, begun, trials, is_forced=is_forced) if is_as_before or is_forced else None
        if frames is None and is_forced:
            raise Invalid("it cannot go on here, since an earlier step has changed, or a write was sent or stopped")
        if frames is None and sent != self._at_checkpoint[1]:
            raise Invalid('going back would send a write again; type "quit", then use `surefoot resume last`')
        recovery.correct(plan)
        self._use(plan)
        await self._end_trials(trials)
        self._at_checkpoint, self._unfinished = (recovery.checkpoint, self._at_checkpoint[1]), None
        if frames is None:
            recovery.go_back()
            return "going on from the last checkpoint"
        recovery.paused_at, recovery.must_pass_sent = frames, False
        return "going on from this page"

    def _place_in(self, plan: Plan, begun: _BegunStep, trials: "_Trials", *, is_forced: bool) -> list[Frame] | None:
        """Where the corrected flow stands, if the page is as its steps would have left it."""
        state, failed = self.state, begun.written
        old, new, ids = state.plan.flow.steps, plan.flow.steps, state.recovery.progress.ids
        count = old.index(failed)
        around = [ids.by_id[frame["step"]][0] for frame in begun.frames if "step" in frame]
        if max(map(old.index, around)) > count or list(map(_wording, old[:count])) != list(map(_wording, new[:count])):
            return None
        ahead = [step for step in new[count:] if _block_of(step) == _block_of(failed)]
        if not (ahead or begun.frames[-1]["index"]):
            return None
        done = 0
        for tried, written in zip(trials.actions, ahead, strict=False):
            is_plain = not (written.when or written.outputs or written.is_irreversible)
            if not (tried and is_plain and _is_same(tried, written, trials.scope, state.record.secrets)):
                break
            done += 1
        if done < len(trials.actions) and not is_forced:
            return None
        return [*begun.frames[:-1], begun.frames[-1] | {"index": begun.frames[-1]["index"] + done}]

    def _use(self, plan: Plan) -> None:
        state = self.state
        state.plan, state.executor.settings = plan, plan.settings
        state.deadline = Deadline.after(plan.settings.time_limit, "the run")
        for secret in plan.secrets.values:
            state.record.secrets.add(secret)
            state.record.secrets.bind(secret, plan.secrets.hosts_for([secret]))
        for login in state.run_state.logins.values():
            login.failure = None
        state.run_state.target_keys.clear()
        self._pages = PageSteps(state, self.memory, self._pages.logins)
        self._stages = Stages(state, self._pages, self.memory)


class _Trials:
    """What the author has tried during one pause."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.actions: list[Step | None] = []
        """Those that changed the page; None for one that then failed, and for what no step did."""


def _read_again(plan: Plan) -> Plan:
    """Raises `Invalid`."""
    flow = known_flow(Path(plan.flow.document.source.file))
    inputs = {name: value for name, value in plan.inputs.items() if name in flow.inputs}
    new = ready(make_plan(flow, inputs, plan.given_settings, started=plan.started))
    if _fixed_part(new) != _fixed_part(plan):
        raise Invalid('the name, the inputs or how the browser starts has changed; put that back, or type "quit"')
    return new


def _fixed_part(plan: Plan) -> object:
    """What the journal, or the open browser, has taken over already."""
    settings = plan.settings.model_dump(exclude={"timeout", "time_limit"})
    return plan.flow.name, plan.inputs, plan.http_credentials, plan.client_certificates, settings


def _block_of(step: WrittenStep) -> object:
    return step.document.source.file, step.place[:-1]


def _wording(step: WrittenStep) -> object:
    parts = filter(None, (step.when, step.own, step.once, *step.tests.values()))
    return _block_of(step), [part.data for part in parts]


def _is_same(tried: Step, written: WrittenStep, scope: Scope, secrets: Secrets) -> bool:
    try:
        step = written.resolve(scope.values, secrets)
    except FlowError:
        return False
    return step.model_dump(exclude={"timeout"}) == tried.model_dump(exclude={"timeout"})
