"""Every exception that Surefoot raises.

SurefootError
├── Invalid             a flow, an input, an argument or a setting is wrong; nothing ran
├── StepFailed          a step was refused, or its expectation did not hold
└── OutcomeUnknown      an irreversible step was sent, and nothing confirms or denies it

`Refusal` is internal: the executor turns it into a step's result.
"""

from typing import TYPE_CHECKING

from surefoot.vocabulary.reasons import Reason

if TYPE_CHECKING:
    from surefoot.vocabulary.results import StepResult


class SurefootError(Exception):
    """The base of every public exception."""


class Invalid(SurefootError):
    """A flow, an input, an argument or a setting is wrong; nothing ran."""


class _StepError(SurefootError):
    def __init__(self, result: "StepResult") -> None:
        assert result.error is not None
        super().__init__(result)
        self.result = result
        self.reason: Reason = result.error.reason
        self.message: str = result.error.message

    def __str__(self) -> str:
        return self.message


class StepFailed(_StepError):
    """A step was refused, or its expectation did not hold."""


class OutcomeUnknown(_StepError):
    """An irreversible step may have taken effect. Not a `StepFailed`, so that a retry loop does not catch it."""


class Refusal(Exception):
    """Why a step cannot go on. Candidates are targets, written so that they can be pasted into a flow."""

    def __init__(self, reason: Reason, message: str, candidates: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.reason: Reason = reason
        self.message = message
        self.candidates = candidates
        self.step: int | None = None
        """The number of the step that is at fault, if that is an earlier one."""


class Unmet(Refusal):
    """Nothing is wrong but that the step's expectation does not hold."""


class StillInDoubt(Refusal):
    """A step is not sent, since it may already have been."""


class Rehearsed(Refusal):
    """A dry run has come to a write, which is where it was meant to stop."""

    def __init__(self) -> None:
        super().__init__("blocked", "this is a dry run, so the write was stopped")
