"""The user's part in a task, and the task's time limit."""

import math
import time
from collections.abc import Awaitable
from typing import TypeVar

from surefoot.agent.task import Person
from surefoot.session.options import Deadline
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.secrets import Secrets

_T = TypeVar("_T")
_LONGEST_TASK = 15 * 60


class UserChannel:
    """Where the run or stage has no deadline, the task gets one, which stands still while the user is asked."""

    def __init__(self, person: Person, secrets: Secrets, deadline: Deadline) -> None:
        self.person = person
        self.approve = self._approve if person.approve else None
        self.has_declined = False
        self._secrets, self._is_own_limit = secrets, math.isinf(deadline.ends)
        self._deadline = Deadline.after(_LONGEST_TASK, "the task") if self._is_own_limit else deadline
        self._waited = 0.0

    def seconds_left(self) -> float:
        """Raises `Refusal` if there are none."""
        if (left := self._deadline.ends + self._waited - time.monotonic()) <= 0:
            raise self.out_of_time()
        return left

    def out_of_time(self) -> Refusal:
        return Refusal("timeout", self._deadline.message)

    async def ask(self, question: str) -> str:
        """Raises `Refusal` if nobody answers."""
        question = self._secrets.mask(question)
        reply = await self.waiting(self.person.ask(question)) if self.person.ask else None
        if not (reply and reply.strip()):
            raise Refusal("needs_person", f"the model asks: {question}")
        return reply

    async def _approve(self, question: str) -> bool:
        assert self.person.approve
        is_approved = await self.waiting(self.person.approve(question))
        self.has_declined |= not is_approved
        return is_approved

    async def waiting(self, asking: Awaitable[_T]) -> _T:
        """Also for a loop, whose time depends on its list and not on the model."""
        started, waited = time.monotonic(), self._waited
        try:
            return await asking
        finally:
            self._waited = waited + time.monotonic() - started if self._is_own_limit else 0
