"""A flow's `do` step: the one part of a job that is left to a model."""

from collections.abc import Mapping, Sequence
from typing import Any

from surefoot.agent.evidence import holds
from surefoot.agent.guarded_executor import GuardedExecutor
from surefoot.agent.loop import Loop
from surefoot.agent.task import Person, Task
from surefoot.agent.user_time import UserChannel
from surefoot.authoring.dead_ends import needed
from surefoot.authoring.flow_text import shortened
from surefoot.journal.record import RunRecord
from surefoot.models.adviser import Adviser
from surefoot.models.shapes import Shape
from surefoot.policy.policy import Policy, Secret
from surefoot.session.executor import Executor
from surefoot.session.trail import TrailEntry
from surefoot.vocabulary.conditions import Condition
from surefoot.vocabulary.errors import Invalid, Refusal
from surefoot.vocabulary.settings import Settings
from surefoot.vocabulary.steps import Action
from surefoot.vocabulary.targets import Target

_OF_ONE_RUN = ("expect", "refused", "timeout", "capture", "as")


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
    taken: list[dict[str, Any]] | None = None,
) -> Any:
    """The answer, as plain data that was on a page, or `None` if there is no `shape`. Raises `Refusal`.

    After a refusal, `record.in_doubt` tells whether a step was sent with no known outcome. If `until` holds from the
    start and there is no `shape`, no model is asked; but with `may_send` that is refused, as for an irreversible step.
    The hosts and the time limit are those of the executor, which has them from `settings`.
    `taken` gets the steps that did it, as a flow would have them, if words can name all their targets.
    """
    if until and not shape and not may_send and await holds(executor, until):
        return None
    try:
        named = {
            name: Secret(value, tuple(filter(None, hosts or ())))
            for name, (value, hosts) in secrets.items()
            if value.strip()
        }
        policy = Policy(secrets=named, waive_approval=may_send)
        # A flow's later steps could not tell a summary from data.
        asked = Task(task, shape, until, may_summarise=False, is_action=may_send or shape is None)
    except Invalid as error:
        raise Refusal("invalid", str(error)) from None
    person = person or Person(approve=_never)
    user = UserChannel(Person(person.ask, None if may_send else person.approve), record.secrets, executor.deadline)
    async with GuardedExecutor(executor, record, policy, approve=user.approve) as guarded:
        if person.approve is _never:
            guarded.approvals.denial = "the flow does not let this step send"
        result = await Loop(asked, guarded, executor, record, adviser, user).run()
    if failure := result.error:
        raise Refusal(failure.reason, failure.message, failure.candidates)
    if taken is not None:
        taken += _in_words(guarded.trail)
    return result.answer if shape else None


def _in_words(trail: Sequence[TrailEntry]) -> list[dict[str, Any]]:
    if any(each.stated for each in trail):
        return []
    steps = []
    for each in needed(trail):
        named = {key: each.resolved_targets.get(target) for key, target in each.step if isinstance(target, Target)}
        if not all(resolved and resolved.wordings for resolved in named.values()) or getattr(
            each.step, "irreversible", False
        ):
            return []
        if isinstance(each.step, Action):
            written = {each.step.verb: True} | each.step.written()
            written |= {key: resolved.wordings[0].written() for key, resolved in named.items() if resolved}
            # What the model expected may be this run's data; the stage's exit stands in for it.
            steps.append(shortened({key: value for key, value in written.items() if key not in _OF_ONE_RUN}))
    return steps


async def _never(_question: str) -> bool:
    return False
