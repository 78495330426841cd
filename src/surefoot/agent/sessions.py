"""The public sessions: those of the layer below, which can also be given a task in words."""

import functools
import os
from collections.abc import Awaitable, Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from surefoot.agent import callbacks
from surefoot.agent.task import MOST_STEPS, Person, Task, TaskResult
from surefoot.session.api import asynchronous, synchronous
from surefoot.session.api.verbs import ConditionArgument
from surefoot.vocabulary.base import UnknownKey
from surefoot.vocabulary.errors import Invalid, OutcomeUnknown, StepFailed
from surefoot.vocabulary.results import Failure, StepResult
from surefoot.vocabulary.steps import Action, Open, parse_step

if TYPE_CHECKING:
    from surefoot.agent.task_sequence import TaskRequest, TaskSequence
    from surefoot.models.adviser import Adviser

_Path = str | os.PathLike[str]


class TaskOptions(TypedDict, total=False):
    url: str
    schema: object
    until: ConditionArgument
    secrets: Mapping[str, str]
    tools: Iterable[Callable[..., Any]]
    read_tools: Iterable[Callable[..., Any]]
    ask: Callable[[str], str | Awaitable[str | None] | None]
    approve: bool | Callable[[str], bool | Awaitable[bool]]
    sites: Iterable[str]
    files: Iterable[_Path]
    read_only: bool
    max_steps: int
    save: _Path


class AsyncSession(asynchronous.StepSession):
    """One browser and one journalled run, open for the length of an `async with` block.

    With a `name`, the session is guarded as a flow of that name is: once one has sent an irreversible step and not
    ended well, the next is refused unless `again` is set. `secrets` are masked in views, results and the journal.
    """

    _tasks: "TaskSequence | None" = None
    _adviser: "Adviser | None" = None
    _has_own_steps = False

    async def _start(self) -> None:
        from surefoot.models.adviser import Adviser, Budget

        await super()._start()
        record = self.executor.record
        self._adviser = Adviser(self._settings, Budget(self._settings), record.secrets, record.add_model_call)
        self.executor.vision.model = self._adviser

    async def do(self, task: str, **options: Unpack[TaskOptions]) -> TaskResult:
        """Has a model do a task that is given in words. Raises `StepFailed` or `OutcomeUnknown` unless it ends `ok`."""
        # Late, so that a program that asks no model does not load the flow language.
        from surefoot.agent.task_sequence import TaskSequence
        from surefoot.models.checks import require_model

        request, executor = _request_of(task, options), self.executor
        require_model(self._settings, "a task")
        record = self.executor.record
        async with self._taking_turn():
            if record.in_doubt and not request.policy.read_only:
                failure = Failure(reason="blocked", message="a step is in doubt, so only a read-only task may follow")
                raise OutcomeUnknown(StepResult(status="unknown", number=0, step="do", error=failure))
            self._tasks = self._tasks or TaskSequence(executor, record, self._settings, self._adviser)
            self._tasks.gaps += ["the steps that the program took itself"] * self._has_own_steps
            result = await self._tasks.do(request, _person(options))
        if result.status == "unknown":
            self._doubt = self._doubt or result.error
            raise OutcomeUnknown(StepResult(status="unknown", number=0, step="do", error=result.error))
        if result.status != "ok":
            raise StepFailed(StepResult(status="failed", number=0, step="do", error=result.error))
        if request.task.shape:
            return result.model_copy(
                update={"outputs": result.outputs | {"answer": request.task.shape.build(result.answer)}}
            )
        return result

    async def step(self, step: Mapping[str, Any]) -> StepResult:
        """Performs a step written as in a flow. Raises `StepFailed` or `OutcomeUnknown` unless it ends `ok`."""
        result = await super().step(step)
        taken = parse_step(step)
        self._has_own_steps |= isinstance(taken, Action) and not isinstance(taken, Open)
        return result

    async def _close(self, error: BaseException | None) -> None:
        try:
            await super()._close(error)
        finally:
            if self._adviser:
                await self._adviser.close()


class Session(synchronous.BlockingSession):
    """`AsyncSession` without `await`, open for the length of a `with` block.

    Its event loop has a thread of its own, so the page's requests and dialogs are served between steps too.
    """

    _kind = AsyncSession
    _session: AsyncSession

    def do(self, task: str, **options: Unpack[TaskOptions]) -> TaskResult:
        """Has a model do a task that is given in words. Raises `StepFailed` or `OutcomeUnknown` unless it ends `ok`."""
        return self.run_in_loop(self._session.do(task, **options))


def _request_of(text: str, options: TaskOptions) -> "TaskRequest":
    from surefoot.agent.task_sequence import TaskRequest, condition_of, shape_of, starting_at
    from surefoot.agent.tools import tools_from
    from surefoot.policy.policy import Policy, Secret

    if unknown := options.keys() - TaskOptions.__annotations__.keys():
        raise Invalid(str(UnknownKey(min(unknown), TaskOptions.__annotations__, "keyword")))
    shape, until = shape_of(options.get("schema")), condition_of(options.get("until"))
    tools = tools_from(options.get("tools", ()), options.get("read_tools", ()))
    task = Task(text, shape, until, tools, options.get("max_steps", MOST_STEPS))
    secrets = options.get("secrets", {})
    if not (isinstance(secrets, Mapping) and all(isinstance(value, str) for value in secrets.values())):
        raise Invalid('a task\'s secrets are named, as in {"password": value}')
    policy = Policy(
        hosts=tuple(_several(options.get("sites", ()))),
        read_only=options.get("read_only", False),
        files=tuple(map(Path, _several(options.get("files", ())))),
        secrets={name: Secret(value) for name, value in secrets.items()},
        waive_approval=options.get("approve") is True,
    )
    url, save = options.get("url"), options.get("save")
    return TaskRequest(task, policy, starting_at(url) if url else None, Path(save) if save else None)


def _several(values: Any) -> Iterable[Any]:
    return [values] if isinstance(values, str | os.PathLike) else list(values)


def _person(options: TaskOptions) -> Person:
    ask, approve = options.get("ask"), options.get("approve")

    async def approves(question: str) -> bool:
        assert callable(approve)
        # Not just anything true, such as the "no" that `input` would give.
        return await callbacks.call(approve, question) is True

    return Person(functools.partial(callbacks.call, ask) if ask else None, approves if callable(approve) else None)
