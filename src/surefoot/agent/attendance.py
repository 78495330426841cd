"""A task's time limit, which stands still while the user is asked."""

import time
from collections.abc import Awaitable
from typing import TypeVar

from surefoot.agent.task import Person
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.secrets import Secrets

_T = TypeVar("_T")
_LONGEST_TASK = 15 * 60


class Attendance:
    def __init__(self, person: Person, secrets: Secrets, time_limit: float | None) -> None:
        self.person = person
        self.approve = self._approve if person.approve else None
        self.has_declined = False
        self._secrets, self._limit = secrets, time_limit or _LONGEST_TASK
        self._ends = time.monotonic() + self._limit

    def seconds_left(self) -> float:
        """Raises `Refusal` if there are none."""
        if (left := self._ends - time.monotonic()) <= 0:
            raise self.out_of_time()
        return left

    def out_of_time(self) -> Refusal:
        return Refusal("timeout", f"the task did not finish within its time limit of {self._limit:g} s")

    async def ask(self, question: str) -> str:
        """Raises `Refusal` if nobody answers."""
        question = self._secrets.mask(question)
        reply = await self._waiting(self.person.ask(question)) if self.person.ask else None
        if not (reply and reply.strip()):
            raise Refusal("needs_person", f"the model asks: {question}")
        return reply

    async def _approve(self, question: str) -> bool:
        assert self.person.approve
        is_approved = await self._waiting(self.person.approve(question))
        self.has_declined |= not is_approved
        return is_approved

    async def _waiting(self, asking: Awaitable[_T]) -> _T:
        started = time.monotonic()
        try:
            return await asking
        finally:
            self._ends += time.monotonic() - started
