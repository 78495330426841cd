"""Dependable browser automation: every step is seen, checked and read back."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from surefoot.agent.sessions import AsyncSession, Session
    from surefoot.agent.task import TaskResult
    from surefoot.api import close, resume, resume_async, run, run_async
    from surefoot.session.capture.playwright_api import capture, capture_async, verdict, verdict_async
    from surefoot.vocabulary.errors import Invalid, OutcomeUnknown, StepFailed, SurefootError
    from surefoot.vocabulary.results import RunResult, StepResult, View
    from surefoot.vocabulary.verdicts import Verdict

__all__ = [
    "AsyncSession",
    "Invalid",
    "OutcomeUnknown",
    "RunResult",
    "Session",
    "StepFailed",
    "StepResult",
    "SurefootError",
    "TaskResult",
    "Verdict",
    "View",
    "capture",
    "capture_async",
    "close",
    "resume",
    "resume_async",
    "run",
    "run_async",
    "verdict",
    "verdict_async",
]

# Loaded on first use, so that `surefoot --help` does not pay for Playwright.
_HOMES = {
    "agent.sessions": ("AsyncSession", "Session"),
    "agent.task": ("TaskResult",),
    "api": ("close", "resume", "resume_async", "run", "run_async"),
    "session.capture.playwright_api": ("capture", "capture_async", "verdict", "verdict_async"),
    "vocabulary.verdicts": ("Verdict",),
    "vocabulary.errors": ("Invalid", "OutcomeUnknown", "StepFailed", "SurefootError"),
    "vocabulary.results": ("RunResult", "StepResult", "View"),
}


def __getattr__(name: str) -> object:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"surefoot.{module}"), name)
    raise AttributeError(f"module 'surefoot' has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)
