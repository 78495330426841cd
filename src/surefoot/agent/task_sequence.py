"""Tasks one after another in one browser, and the flow that is saved from them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from pydantic import TypeAdapter, ValidationError

from surefoot.agent import saved_tasks
from surefoot.agent.guarded_executor import GuardedExecutor
from surefoot.agent.loop import Loop
from surefoot.agent.task import Person, Task, TaskResult
from surefoot.agent.user_time import UserChannel
from surefoot.authoring.saving import draft_flow, save_flow
from surefoot.journal.record import RunRecord
from surefoot.models.adviser import Adviser, Budget
from surefoot.models.shapes import Shape, parse_shape
from surefoot.policy.policy import ANY_HOST, Policy, site_of
from surefoot.session.executor import Executor
from surefoot.session.trail import TrailEntry
from surefoot.vocabulary.base import first_problem
from surefoot.vocabulary.conditions import Condition, ConditionLike
from surefoot.vocabulary.errors import Invalid, Refusal
from surefoot.vocabulary.results import Failure, StepResult
from surefoot.vocabulary.settings import Settings
from surefoot.vocabulary.steps import Open


@dataclass(frozen=True)
class TaskRequest:
    """Raises `Invalid` for what can be known to be wrong before the browser does anything."""

    task: Task
    policy: Policy
    start: Open | None = None
    save: Path | None = None

    def __post_init__(self) -> None:
        if self.save and self.save.exists():
            raise Invalid(f"{self.save} exists already, and is left as it is; choose another name")


def starting_at(address: str) -> Open:
    """An address, or the path of a file. Raises `Invalid`."""
    try:
        if "://" not in address:
            address = Path(address).resolve(strict=True).as_uri()
        return Open.model_validate({"open": address})
    except (OSError, ValueError):
        raise Invalid("the start is neither a file nor an address that begins with http:// or https://") from None


def shape_of(written: object) -> Shape | None:
    try:
        return None if written is None else parse_shape(written)
    except ValueError as error:
        raise Invalid(f"schema: {error}") from None


def condition_of(written: str | Mapping[str, Any] | None) -> Condition | None:
    try:
        return None if written is None else TypeAdapter(ConditionLike).validate_python(written)
    except ValidationError as error:
        raise Invalid(f"until: {first_problem(error)[1]}") from None


class TaskSequence:
    """The executor and its record stay the caller's. The caps on tokens and cost are for all tasks together."""

    def __init__(
        self, executor: Executor, record: RunRecord, settings: Settings, adviser: Adviser | None = None
    ) -> None:
        self.gaps: list[str] = []
        """What was done in this browser that a flow would lack."""
        self._executor, self._record, self._settings = executor, record, settings
        self._adviser = adviser or Adviser(settings, Budget(settings), record.secrets, record.add_model_call)
        executor.vision.model = self._adviser
        self._earlier: list[tuple[str, TaskResult]] = []
        self._trail: list[TrailEntry] = []
        self._words: list[str] = []
        """The tasks that ended ok, and the user's replies in them."""
        self._tool_did_a_part = False

    async def do(self, request: TaskRequest, person: Person) -> TaskResult:
        """Every ending is a result, in which secrets are masked."""
        task, policy, trail = request.task, self._policy_for(request), []
        if policy.read_only:
            task = replace(task, tools={name: tool for name, tool in task.tools.items() if tool.only_reads})
        user = UserChannel(person, self._record.secrets, self._executor.deadline)
        guarded = GuardedExecutor(self._executor, self._record, policy, approve=user.approve)
        if request.start:
            # Not through the policy: the address is the user's, whatever it looks like.
            with guarded.enforcing_read_only():
                opened = await self._executor.perform(request.start)
            person.on_step(opened)
            if opened.error:
                return TaskResult(status="failed", run=self._record.id, error=opened.error)
            trail.append(TrailEntry(self._record.secrets.mask(request.start), opened))

        def unexplained() -> Mapping[str, str]:
            words = self._record.secrets.mask("\n".join([*self._words, task.text, *loop.replies]))
            try:
                return draft_flow([*self._trail, *trail, *guarded.trail], "draft", task=words).required
            except Invalid:
                return {}

        loop: Loop = Loop(
            task, guarded, self._executor, self._record, self._adviser, user, unexplained if request.save else dict
        )
        try:
            async with guarded:
                result = await loop.run(self._earlier)
        except Refusal as refusal:
            failure = self._record.secrets.mask(Failure(reason=refusal.reason, message=refusal.message))
            return TaskResult(status="failed", run=self._record.id, error=failure)
        self._earlier.append((self._record.secrets.mask(task.text), result))
        if result.status != "ok":
            self.gaps.append("the steps of a task that did not end ok")
            return result
        self._words += self._record.secrets.mask([task.text, *loop.replies])
        self._extend_trail(trail + guarded.trail)
        self._tool_did_a_part |= loop.used_tool
        return self._saved(request.save, result) if request.save else result

    async def close(self) -> None:
        await self._adviser.close()

    def _policy_for(self, request: TaskRequest) -> Policy:
        policy, url = request.policy, request.start.open if request.start else ""
        if url.startswith("file:"):
            policy = replace(policy, files=(*policy.files, Path(url2pathname(urlsplit(url).path))))
        if url and self._settings.allow is None:
            policy = replace(policy, hosts=(*site_of(url), *policy.hosts))
        if url and ANY_HOST in policy.hosts:
            # Any site may be shown, but secrets stay with the one that the user named.
            bound = {name: replace(each, hosts=each.hosts or site_of(url)) for name, each in policy.secrets.items()}
            policy = replace(policy, secrets=bound)
        return policy

    def _extend_trail(self, trail: Sequence[TrailEntry]) -> None:
        first = trail[0] if trail else None
        if self._trail and first and first.url and first.url != self._trail[-1].result.url:
            arrival = StepResult(status="ok", number=first.result.number, step="open", url=first.url)
            self._trail.append(TrailEntry(Open.model_construct(open=first.url), arrival))
        self._trail += trail

    def _saved(self, path: Path, result: TaskResult) -> TaskResult:
        """The task is done even if no flow can be written, so that is only a note."""
        tasks = [text for text, each in self._earlier if each.status == "ok"]
        try:
            if self._tool_did_a_part:
                raise Invalid("a tool did a part of the task, which the flow would leave undone")
            saved = save_flow(self._trail, path, task="\n".join(self._words))
        except Invalid as error:
            return result.model_copy(update={"notes": (self._record.secrets.mask(f"no flow was saved: {error}"),)})
        notes = [f"in the saved flow, {note}" for note in saved.notes]
        notes += [f"the saved flow lacks {gap}" for gap in dict.fromkeys(self.gaps)]
        is_answered = "answer" not in result.outputs or (not result.by_model and len(result.outputs) > 1)
        if not is_answered:
            notes.append("the saved flow gives only what its steps read, and not the model's answer")
        if len(self._words) == 1 and is_answered and not self.gaps:
            saved_tasks.remember(self._settings.home, tasks[0], self._trail[0].url or _opened(self._trail[0]), path)
        return result.model_copy(update={"flow": path, "notes": tuple(self._record.secrets.mask(notes))})


def _opened(entry: TrailEntry) -> str:
    return entry.step.open if isinstance(entry.step, Open) else entry.result.url
