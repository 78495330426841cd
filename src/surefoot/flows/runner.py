"""A run of a flow: one pass, new or resumed, alone or as a row of a batch."""

from typing import TYPE_CHECKING

from surefoot.flows.early_results import invalid_result
from surefoot.flows.job import Ending, Job
from surefoot.flows.plan import Plan
from surefoot.flows.preview import known_values, leading_steps
from surefoot.flows.recipes import Recipe
from surefoot.flows.state.run_state import Delegate, RunState, Watcher
from surefoot.flows.state.signals import FlowStopped, doubt_about
from surefoot.models.budget import Budget
from surefoot.vocabulary.errors import Invalid, Refusal
from surefoot.vocabulary.results import Failure, RunResult

if TYPE_CHECKING:
    from surefoot.browser.chromium import Chromium
    from surefoot.flows.running.interpreter import Interpreter
    from surefoot.journal.journal import Journal, RowOf
    from surefoot.journal.record import RunRecord
    from surefoot.session.executor import Executor


def new_run_state(plan: Plan, watcher: Watcher | None = None, delegate: Delegate | None = None) -> RunState:
    return RunState(Budget(plan.settings), frozenset(plan.inputs.values()), watcher or Watcher(), delegate)


def refuse_dry_resume(plan: Plan) -> None:
    """Its rows and passes ended ok and sent nothing, so a later resume would leave them out."""
    if plan.settings.dry_run:
        raise Invalid("a dry run cannot be resumed, nor a resume be a dry run; start a new run")


class FlowRun(Job):
    def __init__(
        self,
        plan: Plan,
        run_state: RunState | None = None,
        *,
        again: bool = False,
        resumes: str | None = None,
        row_of: "RowOf | None" = None,
        browser: "Chromium | None" = None,
    ) -> None:
        super().__init__(plan.settings, plan.flow.folder, browser)
        self.left_doubt = False
        """Whether this pass itself sent a step that stays in doubt."""
        self._plan, self._run_state = plan, run_state or new_run_state(plan)
        self._again, self._resumes, self._row_of = again, resumes, row_of
        self.may_skip = row_of is not None
        self._interpreter: Interpreter | None = None

    async def run_in(self, journal: "Journal") -> RunResult:
        if self._resumes and (origin := journal.origin(self._resumes)).status == "ok":
            self.result = RunResult(
                status="ok", run=origin.run, outputs=origin.outputs, notes=("it had ended already",)
            )
            return self.result
        return await super().run_in(journal)

    def _begin(self, journal: "Journal") -> "RunRecord":
        from surefoot.flows.state.corrections import EarlierInputs

        plan = self._plan
        if self._resumes:
            refuse_dry_resume(plan)
            return journal.reopen(
                self._resumes,
                name=plan.flow.name,
                inputs=plan.public_inputs,
                secrets=plan.secrets,
                row_of=self._row_of,
                is_correction=EarlierInputs(journal, self._resumes).are_corrected_by(plan),
            )
        return journal.begin(
            name=plan.flow.name,
            inputs=plan.public_inputs,
            secrets=plan.secrets,
            source=plan.flow.document.source.file,
            again=self._again,
            recipe=None if self._row_of else Recipe.of(plan).model_dump(mode="json"),
            row_of=self._row_of,
        )

    def _refusal(self, record: "RunRecord") -> Ending | None:
        from surefoot.flows.state.once_keys import check_ahead

        plan = self._plan
        can_go_on = any(step.verify or getattr(step.outline, "on_error", "") == "continue" for step in plan.flow.steps)
        if record.in_doubt and not can_go_on:
            return "unknown", doubt_about(next(iter(record.in_doubt.values())), record.id).failure
        try:
            # Outside a batch, a used key is an ending that `finally` must report.
            if not record.in_doubt and (self._row_of or not plan.flow.routine.final_steps):
                check_ahead(plan, record, leading_steps(plan), known_values(plan))
        except FlowStopped as stop:
            return self._ending_for(stop)
        record.check_not_sent()
        return None

    def _ending_for(self, stop: FlowStopped) -> Ending:
        if stop.is_rehearsal:
            self._notes.append(stop.failure.message)
            return "ok", None
        if not (stop.is_skip and self.may_skip):
            return stop.status, stop.failure
        self.is_skipped, self._notes[:] = True, [stop.failure.message]
        return "ok", None

    async def _work(self, executor: "Executor", record: "RunRecord") -> Ending:
        from surefoot.flows.running.debugging import DebuggingInterpreter
        from surefoot.flows.running.interpreter import Interpreter

        executor.window.context.present_certificates(self._plan.client_certificates)
        await executor.window.context.answer_http_auth(self._plan.http_credentials)
        kind = DebuggingInterpreter if self._run_state.watcher.is_debugging else Interpreter
        interpreter = self._interpreter = kind(self._plan, executor, record, self._run_state, self._notes)
        doubts_before, is_ok = set(record.in_doubt), False
        try:
            if self._resumes and (ending := await self._resume(interpreter)):
                return ending
            await interpreter.run()
            is_ok = not record.in_doubt
        except FlowStopped as stop:
            return self._ending_for(stop)
        except Refusal as refusal:
            return "failed", Failure(reason=refusal.reason, message=refusal.message)
        finally:
            self.left_doubt = bool(set(record.in_doubt) - doubts_before)
            interpreter.memory.store(is_ok=is_ok and not self._plan.settings.dry_run)
            await interpreter.state.adviser.close()
        return "ok", None

    async def _resume(self, interpreter: "Interpreter") -> Ending | None:
        try:
            await interpreter.state.recovery.resume()
        except Invalid as error:
            return "failed" if self._row_of else "invalid", invalid_result(error).error
        return None

    def _placed(self, failure: Failure) -> Failure:
        return self._interpreter.state.log.placed(failure) if self._interpreter else failure

    def _result(self, journal: "Journal", record: "RunRecord") -> RunResult:
        self._outputs = self._interpreter.outputs if self._interpreter else {}
        heals = tuple(self._interpreter.state.log.heals.values()) if self._interpreter else ()
        would_send = tuple(self._interpreter.state.executor.would_send) if self._interpreter else ()
        return super()._result(journal, record).model_copy(update={"heals": heals, "would_send": would_send})
