"""Keeps a queue of runs with a wrong password from locking its account."""

import time
from dataclasses import dataclass

from surefoot.flows.state.run_state import Login
from surefoot.flows.state.signals import FlowStopped
from surefoot.vocabulary.results import Failure

_MOST_REFUSALS = 3
_PAUSE_SECONDS = 600


@dataclass(frozen=True)
class _Refused:
    times: int
    at: float


class _Logins(dict[object, Login]):
    def __init__(self, refused: dict[object, _Refused]) -> None:
        super().__init__()
        self._refused = refused

    def __setitem__(self, account: object, login: Login) -> None:
        refused = self._refused.get(account)
        if refused and refused.times >= _MOST_REFUSALS and time.monotonic() - refused.at < _PAUSE_SECONDS:
            login.failure = _pause(refused.times)
        super().__setitem__(account, login)


class Lockouts:
    """One worker's memory. An account is its site and that site's inputs, so a corrected password is tried at once."""

    def __init__(self) -> None:
        self._refused: dict[object, _Refused] = {}

    def logins(self) -> dict[object, Login]:
        """For one run, and empty: a batch stops at any failed login that is there, also another flow's."""
        return _Logins(self._refused)

    def note(self, logins: dict[object, Login]) -> None:
        """Call with those of a run that has ended."""
        for account, login in logins.items():
            if login.failure is None and login.is_proven:
                self._refused.pop(account, None)
            elif login.failure and login.failure.failure.reason == "rejected":
                times = self._refused[account].times if account in self._refused else 0
                self._refused[account] = _Refused(times + 1, time.monotonic())


def _pause(times: int) -> FlowStopped:
    message = (
        f"its login was refused {times} times in a row, so this worker leaves it for {_PAUSE_SECONDS // 60} minutes "
        "to keep the account from being locked; a run with another password is tried at once"
    )
    return FlowStopped("failed", Failure(reason="blocked", message=message), is_final=True)
