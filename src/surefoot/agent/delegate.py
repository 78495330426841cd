"""A flow's `do` step: the one part of a job that is left to a model."""

from collections.abc import Mapping
from typing import Any

from surefoot.agent.attendance import Attendance
from surefoot.agent.evidence import holds
from surefoot.agent.loop import Loop
from surefoot.agent.policy import Policy, Secret
from surefoot.agent.task import Person, Task
from surefoot.agent.workbench import Workbench
from surefoot.journal.record import RunRecord
from surefoot.models.adviser import Adviser
from surefoot.models.shapes import Shape
from surefoot.session.executor import Executor
from surefoot.vocabulary.conditions import Condition
from surefoot.vocabulary.errors import Invalid, Refusal
from surefoot.vocabulary.settings import Settings


async def do_step(
    task: str,
    *,
    executor: Executor,
    record: RunRecord,
    settings: Settings,
    adviser: Adviser,
    secrets: Mapping[str, tuple[str, tuple[str, ...] | None]],
    shape: Shape | None,
    until: Condition | None,
    may_send: bool,
    person: Person | None = None,
) -> Any:
    """The answer, as plain data that was on a page, or `None` if there is no `shape`. Raises `Refusal`.

    After a refusal, `record.in_doubt` tells whether a step was sent with no known outcome. If `until` holds from the
    start and there is no `shape`, no model is asked; but with `may_send` that is refused, as for an irreversible step.
    The hosts and the time limit are those of the executor, which has them from `settings`.
    """
    if until and not shape and not may_send and await holds(executor, until):
        return None
    try:
        named = {name: Secret(value, hosts or ()) for name, (value, hosts) in secrets.items() if value.strip()}
        policy = Policy(secrets=named, waive_approval=may_send)
        # A flow's later steps could not tell a summary from data.
        asked = Task(task, shape, until, may_summarise=False, is_deed=may_send or shape is None)
    except Invalid as error:
        raise Refusal("invalid", str(error)) from None
    person = person or Person(approve=_never)
    user = Attendance(Person(person.ask, None if may_send else person.approve), record.secrets, executor.deadline)
    async with Workbench(executor, record, policy, approve=user.approve) as bench:
        result = await Loop(asked, bench, executor, record, adviser, user).run()
    if failure := result.error:
        message = failure.message
        if person.approve is _never:
            message = message.replace("the user did not approve it", "the flow does not let this step send")
        raise Refusal(failure.reason, message, failure.candidates)
    return result.answer if shape else None


async def _never(_question: str) -> bool:
    return False
