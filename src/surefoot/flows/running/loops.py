"""`for_each`: a pass for each item. Each is a unit that can fail, be skipped and be resumed by itself."""

import contextlib
import functools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, cast

from surefoot.flows.checks.routes import opens_page
from surefoot.flows.language.flow_steps import Assert, Fail, ForEach, Set
from surefoot.flows.language.written_step import BODY, steps_in
from surefoot.flows.preview import until_goto
from surefoot.flows.running.logins import Logins
from surefoot.flows.running.pass_matching import match_passes, subjects_of
from surefoot.flows.running.reloading import reload_files
from surefoot.flows.state import once_keys
from surefoot.flows.state.cursor import Frame, new_unit
from surefoot.flows.state.loop_records import LoopRecord, PassRecord
from surefoot.flows.state.pass_state import StepRun
from surefoot.flows.state.restore_point import RestorePoint
from surefoot.flows.state.scope import Scope
from surefoot.flows.state.signals import MOST_DOUBTS_IN_A_ROW, Ended, FlowStopped, GotoStage, RestartFromCheckpoint
from surefoot.flows.state.used_values import changed_name, value_digest
from surefoot.journal.advice import to_close
from surefoot.text.digest import digest
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.results import plain, worst_status

_MOST_OUTDATED = 50
NOT_RUN = {"status": "failed", "error": {"reason": "interrupted", "message": "the run ended before this pass"}}


def failure_of(loops: Sequence[LoopRecord]) -> FlowStopped | None:
    """The worst ending among their passes."""
    failed = [each for loop in loops for each in loop.failed]
    status = worst_status({str(each.status) for each in failed})
    first = next((each for each in failed if each.status == status), None)
    if first is None or first.error is None:
        return None
    total = sum(each.status != "dropped" for loop in loops if loop.failed for each in loop.passes)
    message = f"{len(failed)} of {total} passes did not end ok; {first.error.message}"
    return FlowStopped(cast(Ended, status), first.error.model_copy(update={"message": message}), is_final=True)


class LoopRunner:
    def __init__(self, step_run: StepRun[ForEach], logins: Logins) -> None:
        self._step_run, self._logins = step_run, logins
        self._state, self._scope, self._step = step_run.state, step_run.scope, step_run.step
        self._recovery, self._progress = self._state.recovery, self._state.recovery.progress
        self._body, self._is_tracked = step_run.written.blocks[BODY], self._recovery.tracks(self._scope)
        self._continues, self._opens_page = self._step.on_error == "continue", opens_page(self._body)
        steps = list(steps_in(self._body, with_called=True))
        self._has_keys = any(step.once for step in steps)
        self._only_computes = all(step.kind in (Set, Assert, Fail) for step in steps)
        self._items: list[Any] = self._progress.secret_inputs.mask(self._step.for_each)
        self._passes: list[PassRecord | None] = [None] * len(self._items)
        self._page_passed: RestorePoint | None = None
        """Where the page would be, had the latest passes run and not been taken from their records."""
        self._doubts_in_a_row = 0
        self._rehearsal: FlowStopped | None = None

    async def run(self) -> None:
        scope, recovery = self._scope, self._recovery
        is_resumed, outer = scope.cursor.is_seeking, next(reversed(scope.cursor.units), new_unit("finally"))
        loop = self._record(outer, is_resumed=is_resumed)
        home = loop.page.address if loop.page.is_exact else None
        with scope.cursor.frame(item=0, home=home, comes_round=False) as frame:
            if "results" in frame:
                self._upgrade(loop, frame)
            scope.cursor.seek(())
            recovery.must_pass_sent, self._page_passed = False, loop.page if is_resumed else None
            try:
                await self._run_passes(loop, frame, is_resumed=is_resumed)
            except (RestartFromCheckpoint, GotoStage):
                raise
            except BaseException:
                if self._gives_status:
                    self._step_run.keep_output(self._results())
                raise
        self._restore_page(loop)
        self._end(loop, outer)
        if self._rehearsal:
            # What follows the loop would rest on writes that were not made.
            raise failure_of([loop]) or self._rehearsal

    @property
    def _gives_status(self) -> bool:
        """Only where it can be another than ok."""
        return self._continues or self._has_keys or bool(self._state.plan.flow.routine.final_steps)

    def _record(self, outer: Frame, *, is_resumed: bool) -> LoopRecord:
        recovery, number = self._recovery, self._state.record.last_step
        loop_id = digest(self._scope.cursor.path_in_unit(), None if self._is_tracked else number)
        page = recovery.restore_point if recovery.page != "unproven" else recovery.restore_point.worked_on()
        page = page.worked_on() if is_resumed else page
        fresh = LoopRecord(loop_id, outer["unit"], number, outer["wrote"], recovery.checkpoint, page)
        if self._scope.purpose != "flow":
            return fresh
        loop = self._progress.loops[outer["unit"]].setdefault(loop_id, fresh)
        if loop is fresh or not is_resumed:
            loop.wrote, loop.entry, loop.page = fresh.wrote, fresh.entry, fresh.page
            self._save(loop)
        return loop

    def _save(self, record: LoopRecord | PassRecord) -> None:
        if self._is_tracked:
            self._progress.save_loop(record) if isinstance(record, LoopRecord) else self._progress.save_pass(record)

    async def _run_passes(self, loop: LoopRecord, frame: Frame, *, is_resumed: bool) -> None:
        progress, subjects = self._progress, subjects_of(self._items)
        self._drop_outdated(loop, is_resumed=is_resumed)
        places = set(progress.ids.inside(self._step_run.written)) if loop.passes else set()
        has_keys = all(progress.sent_places.get(place, True) for place in places)
        self._passes = match_passes(progress, loop, self._step.item, self._items, has_keys=has_keys)
        for index, record in enumerate(self._passes):
            if record and (record.is_done or (record.error and record.unit in progress.started)):
                self._pass_over(record)
                continue
            if record is None:
                record = self._passes[index] = PassRecord(loop.id, len(loop.passes), "", subjects[index])
                loop.passes.append(record)
            await self._run_pass(loop, frame, index, record)

    def _drop_outdated(self, loop: LoopRecord, *, is_resumed: bool) -> None:
        """Passes that sent nothing, and must run again."""
        progress = self._progress
        for record in (each for each in loop.passes if each.status != "dropped" and not progress.has_sent(each)):
            # Unless it stands alone, what it did was on a page that is gone.
            is_kept = (
                is_resumed
                or (self._opens_page and record.is_done)
                or (record.error and record.unit in progress.started)
            )
            if not is_kept or progress.changed_among(record.files) or (record.is_done and record.outputs is None):
                progress.drop(record)

    def _pass_over(self, record: PassRecord) -> None:
        self._page_passed = record.page or self._page_passed
        is_lost = record.outputs is None or self._progress.changed_among(record.files)
        if self._step.output and record.is_done and is_lost:
            why = "held a secret" if record.outputs is None else "came from a file that has changed"
            problem = f"pass {record.number + 1} has sent something, and its outputs {why}"
            raise Refusal("invalid", f"{problem}; {to_close()}")

    async def _run_pass(self, loop: LoopRecord, frame: Frame, index: int, record: PassRecord) -> None:
        state, recovery, scope = self._state, self._recovery, self._scope
        key, steps_before, doubts_before = (
            value_digest(self._items[index]),
            state.log.page_steps,
            len(state.record.in_doubt),
        )
        is_corrected, record.key, record.status, record.error = record.key != key, key, None, None
        frame.update(new_unit(record.unit), item=record.number, depth=len(scope.callers))
        self._save(record)
        given = scope.values.new_child({self._step.item: self._step.for_each[index]})
        inner = replace(scope, values=given.new_child(frame["values"]), subjects=(*scope.subjects, *record.subject))
        inner = replace(inner, item=self._items[index])
        can_start_afresh = True
        try:
            async with state.log.placing(self._step_run.written.document, self._step_run.written.place):
                if self._is_tracked and self._resume(frame, record, replace(inner, values=given), is_corrected):
                    inner = replace(inner, values=given.new_child(frame["values"]))
                    await reload_files(state, inner)
                else:
                    can_start_afresh = await self._begin(loop, frame, index, inner)
                await state.run_block(self._body, inner)
                if self._continues and self._opens_page:
                    # Or a field that has lost its value would fail the next pass, and not this one.
                    await state.executor.leave_field()
            ending = failure_of(self._progress.loops_in(record.unit))
        except FlowStopped as stop:
            stop = await self._considered(stop, inner)
            if not (stop.is_skip or stop.is_rehearsal or self._goes_on_after(stop)):
                self._passes[index] = replace(record, status=stop.status, error=stop.failure, outputs=_outputs(frame))
                raise stop from None
            ending, self._rehearsal = (None, stop) if stop.is_rehearsal else (stop, self._rehearsal)
            scope.cursor.seek(())
            recovery.must_pass_sent = False
            if state.log.page_steps != steps_before:
                await self._reset_page(loop, can_start_afresh=can_start_afresh)
        self._end_pass(frame, index, record, ending)
        state.executor.begin_next_item()
        self._doubts_in_a_row = self._doubts_in_a_row + 1 if len(state.record.in_doubt) > doubts_before else 0
        if ending and self._doubts_in_a_row >= MOST_DOUBTS_IN_A_ROW:
            message = f"{MOST_DOUBTS_IN_A_ROW} passes in a row were sent with nothing to confirm them"
            raise FlowStopped("unknown", ending.failure.model_copy(update={"message": message}))

    def _resume(self, frame: Frame, record: PassRecord, scope: Scope, is_corrected: bool) -> bool:
        """Whether the pass has a checkpoint, at which the cursor and the page are then."""
        progress = self._progress
        earlier = None if record.unit in progress.started else progress.latest_frame(record.unit)
        changed = earlier and changed_name(earlier["used"], scope.values)
        if changed and progress.has_sent(record):
            progress.started.add(record.unit)
            problem = f'this pass has sent something, and "{changed}" has changed since it used it'
            raise Refusal("invalid", f"{problem}; put it back, or {to_close()}")
        if not self._recovery.begin_unit(record.unit, scope, is_stale=is_corrected or bool(changed)):
            return False
        self._page_passed = None
        return True

    async def _begin(self, loop: LoopRecord, frame: Frame, index: int, scope: Scope) -> bool:
        """Whether the pass could as well have begun on a fresh copy of the loop's first page."""
        state, recovery = self._state, self._recovery
        self._restore_page(loop)
        if self._has_keys:
            place_of = functools.partial(self._progress.ids.of, routine=scope.routine)
            url = recovery.restore_point.url
            once_keys.check_ahead(state.plan, state.record, until_goto(self._body), scope.values, url, place_of)
        if self._is_tracked and not (self._only_computes or self._opens_page):
            await self._compare_with_first_page(loop)
        if self._is_tracked and not self._only_computes and (index or self._continues):
            before = recovery.checkpoint
            await recovery.begin_pass(scope, frame, self._body, loop.page.outdated)
            comes_round = loop.comes_round or bool(index and frame["comes_round"])
            if (is_entry := not index and recovery.checkpoint is not before) or comes_round != loop.comes_round:
                loop.entry, loop.comes_round = recovery.checkpoint if is_entry else loop.entry, comes_round
                self._save(loop)
            if recovery.checkpoint is not before:
                return True
        return self._opens_page or not recovery.restore_point.has_unsaved_work

    async def _compare_with_first_page(self, loop: LoopRecord) -> None:
        """A button such as "Save and next" moves on to another record, which the page's address may not bring back."""
        recovery, address = self._recovery, loop.page.address
        now = recovery.restore_point
        if recovery.page != "here" or not (address and loop.page.is_exact) or now.address != address or now.has_left:
            return
        if now.is_exact and address not in recovery.loaded_text:
            recovery.loaded_text[address] = await recovery.shown_text()
        elif not loop.comes_round and (first := recovery.loaded_text.get(address)):
            loop.page = replace(loop.page, outdated=sorted(first - await recovery.shown_text())[:_MOST_OUTDATED])

    async def _considered(self, stop: FlowStopped, scope: Scope) -> FlowStopped:
        """A login that has run out is no fault of the pass."""
        try:
            if self._continues and self._is_tracked and await self._logins.logged_in_again(stop, scope):
                raise RestartFromCheckpoint
        except FlowStopped as failure:
            return failure
        return stop

    def _goes_on_after(self, stop: FlowStopped) -> bool:
        """Not after what would spoil every pass."""
        has_no_login = any(login.failure is stop for login in self._state.run_state.logins.values())
        is_fatal = stop.failure.reason == "crashed" or self._scope.deadline.has_passed or has_no_login
        return self._continues and not is_fatal

    async def _reset_page(self, loop: LoopRecord, *, can_start_afresh: bool) -> None:
        """So that nothing which this pass entered can be sent by a later step."""
        with contextlib.suppress(Refusal):
            await self._state.executor.leave_field()
        is_known = can_start_afresh and loop.page.is_exact and loop.page.address
        self._recovery.leave(loop.page if is_known else self._recovery.restore_point.worked_on())

    def _restore_page(self, loop: LoopRecord) -> None:
        if passed := self._page_passed:
            is_free = self._continues or loop.comes_round or not (passed.is_exact or passed.has_unsaved_work)
            self._recovery.leave(loop.page if is_free and loop.page.is_exact and loop.page.address else passed)
        self._page_passed = None

    def _end_pass(self, frame: Frame, index: int, record: PassRecord, ending: FlowStopped | None) -> None:
        record.status = "ok" if ending is None else "skipped" if ending.is_skip else ending.status
        record.outputs, record.files = _outputs(frame), frame["files"]
        record.page = self._page_passed or self._recovery.restore_point
        # A write in doubt may yet be settled as not sent, and then only its checkpoint tells.
        record.has_sent = record.is_done and self._progress.has_sent(record)
        record.used = frame["used"] | frame["looped"] if record.has_sent else {}
        if ending and ending.is_skip:
            self._state.log.note(f"{self._name(index)} is skipped: {ending}")
        elif ending:
            record.error = ending.failure.model_copy(update={"message": f"{self._name(index)}: {ending}"})
        self._save(record)
        if record.error and self._is_tracked:
            self._state.record.keep_checkpoint(None)

    def _name(self, index: int) -> str:
        """A group's number is no line of its file, so its key is given too."""
        item = self._items[index]
        key = item.get("key") if isinstance(item, dict) and item.keys() & {"rows", "row"} else None
        return f"pass {index + 1}" + (f" ({', '.join(map(str, key)) if isinstance(key, list) else key})" if key else "")

    def _end(self, loop: LoopRecord, outer: Frame) -> None:
        recovery, scope, output = self._recovery, self._scope, self._step.output
        self._step_run.keep_output(self._results())
        if scope.purpose != "flow" and (stop := failure_of([loop])):
            raise stop
        if not self._is_tracked:
            return
        recovery.note_used(scope, self._step_run.written.references, by_loop=True)
        if output:
            outer["files"] |= {path: [it[0], None] for each in self._passes if each for path, it in each.files.items()}
            outer["loop_outputs"] += [output] if scope.values.maps[0] is outer["values"] else []
        if loop.failed:
            self._state.record.keep_checkpoint(None)
        later = (each for each in self._progress.loops_in(loop.unit) if each.began > loop.began)
        if recovery.is_behind and not any(each.wrote == outer["wrote"] for each in later):
            recovery.catch_up()

    def _results(self) -> list[dict[str, Any]]:
        if not self._gives_status:
            return [each.outputs or {} for each in self._passes if each]
        return [_result(each) if each and each.status else NOT_RUN for each in self._passes]

    def _upgrade(self, loop: LoopRecord, frame: Frame) -> None:
        """A frame of version 1 has the outputs of the earlier passes, and one digest of their items."""
        count, results, cursor = frame["item"] + 1, frame.pop("results"), self._scope.cursor
        items = self._state.record.secrets.mask(self._step.for_each[:count])
        subjects = subjects_of(items)
        if functools.reduce(lambda so_far, each: digest(so_far, each[0]), subjects, "") != frame.pop("items"):
            raise Refusal("invalid", f"the first {count} items of this list are not those that the run had")
        wrote = cursor.units[-1]["wrote"]
        for number in range(len(loop.passes), count):
            record = PassRecord(
                loop.id, number, value_digest(self._items[number]), subjects[number], has_sent=wrote > 0
            )
            if number < count - 1:
                record.status, record.outputs = "ok", results[number]
            loop.passes.append(record)
            self._save(record)
        frame.update(new_unit(loop.passes[count - 1].unit) | frame, wrote=wrote, depth=len(self._scope.callers))
        frame["is_outdated"] = False
        self._progress.register(replace(self._recovery.checkpoint, frames=[*cursor.snapshot(), *cursor.seek(())]))


def _outputs(frame: Frame) -> dict[str, Any]:
    return {name: plain(value) for name, value in frame["values"].items()}


def _result(record: PassRecord) -> dict[str, Any]:
    error = {"error": record.error.model_dump(include={"reason", "message", "step"})} if record.error else {}
    return {"status": record.status, **error, **(record.outputs or {})}
