"""The turns of one task: show the page, take the model's choice, perform it, and tell what came of it."""

import asyncio
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from surefoot.agent.completion import Completion, check_completion
from surefoot.agent.evidence import PagesRead, holds
from surefoot.agent.guarded_executor import GuardedExecutor, ModelScreenshot
from surefoot.agent.history import History, clipped
from surefoot.agent.loop_detection import LoopDetector
from surefoot.agent.offers import Choice, Move, OfferedSteps, verb_of
from surefoot.agent.task import Task, TaskResult
from surefoot.agent.task_prompt import Earlier, task_prompt
from surefoot.agent.tools import ToolCaller
from surefoot.agent.user_time import UserChannel
from surefoot.agent.view_controls import Shown, shown_in
from surefoot.authoring.saving import STATE_THE_RULE
from surefoot.journal.record import RunRecord
from surefoot.models.asking import Asker, Question, refuses_pictures
from surefoot.models.prompting import Data
from surefoot.session.executor import Executor
from surefoot.text.secret_words import mentions_secret
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.pictures import Picture
from surefoot.vocabulary.results import Failure, Status, StepResult, View
from surefoot.vocabulary.steps import Action
from surefoot.vocabulary.targets import quoted

_TRIES, _LONGEST_PLAN, _LONGEST_NOTES, _MOST_CLOSER_LOOKS = 3, 1000, 4000, 3
_WHOLE_PAGE = 30_000


class _Stopped(Exception):
    """A step's outcome that ends the task, whatever the model would do next."""

    def __init__(self, status: Status, failure: Failure) -> None:
        self.status, self.failure = status, failure


class Loop:
    def __init__(
        self,
        task: Task,
        guarded: GuardedExecutor,
        executor: Executor,
        record: RunRecord,
        asker: Asker,
        user: UserChannel,
        unexplained: Callable[[], Mapping[str, str]] = dict,
    ) -> None:
        """`unexplained` gives the values that a saved flow would have to ask for, if one is to be saved."""
        self.replies: list[str] = []
        """The user's, whose words count as the task's."""
        self._unexplained, self._is_put_back = unexplained, False
        self._warned_of: set[str] = set()
        guarded.stated.on_inner_step = user.person.on_step
        self.used_tool = False
        """Whether a tool that may write has been called."""
        self._has_tool_acted = False
        self._task, self._guarded, self._executor, self._record = task, guarded, executor, record
        self._asker, self._user = asker, user
        self._caller = ToolCaller(record, guarded.approvals)
        guarded.refuses_repeats = guarded.policy.waive_approval
        self._history, self._loops = History(), LoopDetector()
        self._goal = self._plan = self._notes = ""
        self._replies: list[str | Data] = []
        self._closer_looks: list[View] = []
        self._screenshot: ModelScreenshot | None = None
        """A picture that the model asked for, which it gets once."""
        self._shown: dict[str, Shown] = {}
        self._moves = 0
        self._outputs: dict[str, Any] = {}
        self._completion: Completion | None = None

    async def run(self, earlier: Earlier = ()) -> TaskResult:
        """Every ending is a result, in which secrets are masked."""
        calls = self._record.model_calls
        ending: dict[str, Any]
        try:
            completion = await self._take_turns(earlier)
            ending = {"status": "ok", "evidence": completion.evidence.written()}
            if answer := completion.answer:
                self._outputs["answer"] = answer.value
                ending |= {"by_model": answer.by_model, "sources": answer.sources}
        except _Stopped as stopped:
            ending = {"status": stopped.status, "error": stopped.failure}
        except Refusal as refusal:
            failure = Failure(reason=refusal.reason, message=refusal.message, candidates=refusal.candidates)
            ending = {"status": "waiting" if refusal.reason == "needs_person" else "failed", "error": failure}
        calls = self._record.model_calls - calls
        result = TaskResult(run=self._record.id, outputs=self._outputs, model_calls=calls, **ending)
        return self._record.secrets.mask(result)

    async def _take_turns(self, earlier: Earlier) -> Completion:
        task, guarded = self._task, self._guarded
        only_reads = task.shape is not None and not task.is_action
        if task.until and not only_reads and await holds(self._executor, task.until):
            raise Refusal("unexpected", 'nothing was done: "until" already holds, so nothing could confirm the task')
        self._pages_read = PagesRead(await guarded.look(budget=_WHOLE_PAGE), len(guarded.trail))
        opening = task_prompt(task, guarded.policy, guarded.hosts, earlier)
        while self._completion is None:
            self._require_steps_left()
            self._view = await guarded.look()
            choice = await self._choose(opening)
            self._goal, self._closer_looks = self._goal or choice.goal or "act", []
            self._notes = clipped(choice.notes or self._notes, _LONGEST_NOTES)
            if choice.plan and (plan := clipped(choice.plan, _LONGEST_PLAN)) != self._plan:
                self._plan = plan
                self._user.person.on_plan(self._record.secrets.mask(plan))
            for position, move in enumerate(choice.moves, 1):
                if not await self._make(move, left=len(choice.moves) - position):
                    break
        if failure := await self._executor.finish():
            status: Status = "waiting" if failure.reason == "needs_person" else "failed"
            raise _Stopped("unknown" if self._record.in_doubt else status, failure)
        return self._completion

    async def _choose(self, opening: list[str | Data]) -> Choice:
        view, policy = self._view, self._guarded.policy
        looks = self._closer_looks[-_MOST_CLOSER_LOOKS:]
        self._shown = shown_in(*looks, view)
        self._pages_read.add(view.url, view.data)
        self._loops.at(view, self._shown)
        has_files = bool(policy.files) or any(each.result.downloads for each in self._guarded.trail)
        has_tabs = view.data.has_tabs
        offer = OfferedSteps(
            self._task, policy, self._shown, is_first=not self._goal, has_tabs=has_tabs, has_files=has_files
        )
        lasting = [*opening, *self._replies, *self._history.parts()]
        parts: list[str | Data | Picture] = list(lasting)
        if self._goal:
            # As data, since a page may have put words in them.
            parts += ["Your plan and notes:", Data(f"{self._plan}\n{self._notes}".strip())]
        parts += ["The page now:", Data(view.text)]
        parts += [part for look in looks for part in ("Your closer look:", Data(look.text))]
        closing = f"{offer.text}\nSteps left: {self._task.max_steps - self._moves}"

        async def ask(*extra: str | Data | Picture) -> Choice:
            schemas = offer.schema, offer.accept, _TRIES, offer.steady_schema
            return await self._asker.ask(Question("task", [*parts, *extra, closing], *schemas, len(lasting)))

        screenshot, self._screenshot = self._screenshot, None
        try:
            async with asyncio.timeout(self._user.seconds_left()):
                if screenshot is None:
                    return await ask()
                try:
                    return await ask(
                        screenshot.picture, screenshot.caption, "Its marks are on:", Data(screenshot.picture.legend)
                    )
                except Refusal as refusal:
                    if not refuses_pictures(refusal):
                        raise
                    return await ask("You cannot be sent pictures. Go on with the text.")
        except TimeoutError:
            raise self._user.out_of_time() from None

    async def _make(self, move: Move, *, left: int) -> bool:
        """Whether the rest of the turn's steps may follow."""
        self._require_steps_left()
        self._user.seconds_left()
        self._loops.refuse_loop(move)
        self._moves += 1
        verb, known = verb_of(move), len(self._guarded.trail)
        result = await self._result_of(verb, move)
        entry = self._guarded.trail[-1] if len(self._guarded.trail) > known else None
        if entry and entry.inner:
            was_sent = entry.has_written
        elif verb == "call":
            was_sent = result.status == "ok" and not self._task.tools[move["call"]].only_reads
        else:
            was_sent = entry is not None and entry.step.activates and entry.has_written
            was_sent |= result.status == "ok" and bool(entry and getattr(entry.step, "irreversible", False))
        subject = self._shown.get(move[verb]) if isinstance(move[verb], str) else None
        label = subject.name if subject else ""
        self._user.person.on_step(result.model_copy(update={"step": f"{verb} {label}"}) if label else result)
        self._stop_if_final(result)
        self._keep(verb, move, result)
        is_unseen = entry is not None and isinstance(entry.step, Action) and not (result.error or result.changed)
        has_redrawn = is_unseen and await self._guarded.has_redrawn()
        advice = self._loops.note(move, result, was_sent=was_sent, has_redrawn=has_redrawn)
        if entry and any(each.record_keys for each in entry.resolved_targets.values()) and not self._warned_of:
            self._warned_of = set(self._unexplained().values())
            advice += f"\n{_question_about(self._warned_of)}" if self._warned_of else ""
        has_moved = bool(entry and (entry.seen.pages or result.url != entry.url or result.tabs))
        goes_on = not (result.error or was_sent or has_moved or result.dialogs)
        if left and not goes_on:
            advice += f"\nThe {left} step(s) after this one were not taken."
        self._history.add(move, label, result, was_sent=was_sent, advice=advice.strip())
        return goes_on

    async def _result_of(self, verb: str, move: Move) -> StepResult:
        if verb == "give_up":
            raise Refusal("model", f"the model gave up: {clipped(move[verb], _LONGEST_PLAN)}")
        if verb == "ask":
            await self._ask(clipped(move[verb], _LONGEST_PLAN))
            return StepResult(status="ok", number=0, step=verb)
        try:
            # With approvals, the user is the judge of a second one.
            if self._guarded.policy.waive_approval and self._loops.is_sent_already(move):
                raise Refusal("blocked", "this went through already, and is not sent twice")
            if verb == "call":
                tool, number = self._task.tools[move[verb]], self._executor.next_number()
                return await self._caller.call(tool, move["with"], number, self._user.seconds_left())
            if verb == "look" and move[verb].get("picture"):
                self._screenshot = await self._guarded.screenshot(within=move[verb].get("within"), marks=True)
            elif verb == "look":
                asked = {key: value for key, value in move[verb].items() if key != "picture"}
                self._closer_looks.append(look := await self._guarded.look(**asked))
                self._pages_read.add(look.url, look.data)
            elif verb == "done":
                self._put_back_unexplained()
                facts = {"is_action": self._goal == "act" or self._task.is_action, "used_tool": self._has_tool_acted}
                self._completion = await check_completion(
                    move[verb], self._task, self._guarded, self._pages_read, self._view, **facts
                )
            elif verb == "for_each":
                return await self._user.waiting(self._guarded.take(move))
            else:
                return await self._guarded.take(move)
        except Refusal as refusal:
            failure = Failure(reason=refusal.reason, message=refusal.message)
            return StepResult(status="failed", number=0, step=verb, error=self._record.secrets.mask(failure))
        return StepResult(status="ok", number=0, step=verb)

    def _put_back_unexplained(self) -> None:
        """Once. After that, the flow gets required inputs."""
        if not self._is_put_back and (values := self._unexplained().values()):
            self._is_put_back = True
            otherwise = 'Otherwise say "done" again, and the saved flow will ask for it at each run'
            raise Refusal("unexpected", f'"done" was not accepted yet. {_question_about(values)} {otherwise}')

    async def _ask(self, question: str) -> None:
        if mentions_secret(question):
            # The reply would go to the model's provider.
            raise Refusal("needs_person", f"the model asks: {question} (give a password as a secret, by name)")
        reply = await self._user.ask(question)
        self.replies.append(reply)
        self._replies += ["You asked the user:", Data(question), f"The user replied: {reply}"]

    def _stop_if_final(self, result: StepResult) -> None:
        if result.error is None:
            return
        if result.status == "unknown":
            raise _Stopped("unknown", result.error)
        if result.error.reason == "needs_person":
            raise _Stopped("waiting", result.error)
        # After a no, a model would look for another way to do the same.
        if self._user.has_declined or result.error.reason == "crashed":
            raise _Stopped("failed", result.error)

    def _keep(self, verb: str, move: Move, result: StepResult) -> None:
        if verb == "call" and result.status == "ok" and not (tool := self._task.tools[move[verb]]).only_reads:
            self.used_tool, self._has_tool_acted = True, self._has_tool_acted or tool.says_it_acts
        if verb in ("for_each", "set"):
            # What a template gives is not something that the page says.
            for each in self._guarded.trail[-1].inner if result.number else ():
                self._pages_read.add(each.result.url, "" if each.step.verb == "examine" else each.result.output or "")
            named = result.output if verb == "set" else {move["as"]: result.output} if "as" in move else {}
            self._outputs |= named if result.output is not None else {}
        elif result.output is not None:
            # What a model says of a picture is not something that the page says.
            self._pages_read.add(
                None if verb in ("call", "load") else result.url, "" if verb == "examine" else result.output
            )
            if name := move.get("as"):
                self._outputs[name] = result.output
        if result.view:
            self._pages_read.add(result.url, result.view_data)

    def _require_steps_left(self) -> None:
        if self._moves >= self._task.max_steps:
            raise Refusal("blocked", f"the task was not done within max_steps, which is {self._task.max_steps}")


def _question_about(values: Iterable[str]) -> str:
    return f"The task does not give {clipped(', '.join(map(quoted, sorted(values))), 300)}. {STATE_THE_RULE}."
