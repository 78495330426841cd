"""One episode: the agent of `surefoot do` on a task's page, until the page or the agent ends it."""

import time
from pathlib import Path
from typing import TypeVar

from benchmarks.miniwob.results import Claim, Episode
from benchmarks.miniwob.serving import EpisodeServer
from surefoot.agent.task import Person, Task
from surefoot.agent.task_sequence import TaskRequest, TaskSequence, starting_at
from surefoot.browser.chromium import Chromium
from surefoot.flows.job import Ending, Job
from surefoot.journal.journal import Journal
from surefoot.journal.record import RunRecord
from surefoot.models.adviser import Adviser, Budget
from surefoot.models.asking import NoUsableAnswer, Question, refuses_pictures
from surefoot.policy.policy import Policy
from surefoot.session.executor import Executor
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.model_calls import ModelCall
from surefoot.vocabulary.results import Failure, StepResult, View
from surefoot.vocabulary.secrets import Secrets
from surefoot.vocabulary.settings import Settings
from surefoot.vocabulary.steps import STEPS

_T = TypeVar("_T")
# MiniWoB++ has no way to leave a page or to start it again.
_POLICY = Policy(verbs=frozenset(STEPS) - {"open", "back", "reload", "close_tab"}, waive_approval=True)


class Halted(Exception):
    """The run cannot go on, for a reason that says nothing about the agent."""


class _Over(Exception):
    """The agent is stopped before it has made a claim."""


class _WatchedAdviser(Adviser):
    fault: str | None = None
    """Why the model could not be asked: its provider, its key or a cap. A bad answer is the model's own failure."""

    async def ask(self, question: Question[_T]) -> _T:
        try:
            return await super().ask(question)
        except Refusal as refusal:
            if not (isinstance(refusal, NoUsableAnswer) or refuses_pictures(refusal)):
                self.fault = refusal.message
            raise


class Visit(Job):
    """Opens the task in a fresh context, as a run in the journal, and looks at it."""

    def __init__(self, server: EpisodeServer, settings: Settings, browser: Chromium) -> None:
        super().__init__(settings, Path(), browser)
        self.view = View(url="", title="", text="")
        self._server = server

    def _begin(self, journal: Journal) -> RunRecord:
        name = f"miniwob: {Path(self._server.task_path).stem}"
        return journal.begin(name=name, inputs={"seed": str(self._server.seed)}, secrets=Secrets(()), again=True)

    async def _work(self, executor: Executor, record: RunRecord) -> Ending:
        opened = await executor.perform(starting_at(self._server.url))
        if opened.error or not self._server.utterance:
            why = "; ".join(opened.console_errors) or "it gave no utterance"
            return "failed", opened.error or Failure(reason="navigation", message=f"the task did not start: {why}")
        return await self._go_on(executor, record)

    async def _go_on(self, executor: Executor, record: RunRecord) -> Ending:
        try:
            self.view = await executor.look()
        except Refusal as refusal:
            return "failed", Failure(reason=refusal.reason, message=refusal.message)
        return "ok", None


class Play(Visit):
    """Once the page has ended the episode, the reward is fixed, and the agent has one more answer for its claim."""

    def __init__(
        self, server: EpisodeServer, settings: Settings, browser: Chromium, budget: Budget, max_steps: int
    ) -> None:
        super().__init__(server, settings, browser)
        self.fault: str | None = None
        """Why no later episode could be played either."""
        self._budget, self._max_steps = budget, max_steps
        self._calls: list[ModelCall] = []
        self._steps = 0
        self._calls_at_end: int | None = None
        self._claim: Claim = "none"
        self._started = self._stopped = 0.0

    async def episode(self) -> Episode:
        """Raises `Halted` if there is no fair score."""
        result, server = await self.run(), self._server
        if result.error and (not self._started or result.error.reason == "crashed"):
            self.fault = self.fault or f"{server.task_path}: {result.error.message}"
        if self.fault and server.ended_at is None:
            raise Halted(self.fault)
        costs = [call.cost for call in self._calls if call.cost is not None]
        return Episode(
            task=Path(server.task_path).stem,
            seed=server.seed,
            utterance=server.utterance,
            reward=server.reward,
            ended=server.ended_at is not None,
            claim="none" if self.fault else self._claim,
            error=result.error.message if result.error else None,
            steps=self._steps,
            model_calls=len(self._calls),
            input_tokens=sum(call.input_tokens for call in self._calls),
            output_tokens=sum(call.output_tokens for call in self._calls),
            cost=sum(costs) if costs else None,
            seconds=round(max(0, (server.ended_at or self._stopped) - self._started), 2),
            run=result.run,
        )

    async def _go_on(self, executor: Executor, record: RunRecord) -> Ending:
        def on_call(call: ModelCall) -> None:
            self._calls.append(call)
            record.add_model_call(call)

        self._adviser = _WatchedAdviser(self._settings, self._budget, record.secrets, on_call)
        errands = TaskSequence(executor, record, self._settings, self._adviser)
        errand = TaskRequest(Task(self._server.utterance, max_steps=self._max_steps), _POLICY)
        self._started = time.monotonic()
        try:
            result = await errands.do(errand, Person(on_step=self._after_step))
        except _Over:
            return "failed", Failure(reason="interrupted", message="the episode was over before the agent made a claim")
        finally:
            self._stopped, self.fault = time.monotonic(), self._adviser.fault
            await errands.close()
        self._claim = result.status
        return result.status, result.error

    def _after_step(self, step: StepResult) -> None:
        if self._calls_at_end is None:
            self._steps += 1
            self._calls_at_end = None if self._server.ended_at is None else len(self._calls)
        has_had_last_word = self._calls_at_end is not None and len(self._calls) > self._calls_at_end
        is_claim = step.status == "unknown" or (step.step == "done" and step.status == "ok")
        if self._adviser.fault or (has_had_last_word and not is_claim):
            raise _Over
