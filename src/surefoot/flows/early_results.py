"""The results of runs that never began."""

from surefoot.flows.language.source import FlowError
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.results import Failure, RunResult


def invalid_result(error: Invalid) -> RunResult:
    file, line = (error.file, error.line) if isinstance(error, FlowError) else (None, None)
    failure = Failure(reason="invalid", message=str(error), file=file, line=line)
    return RunResult(status="invalid", run=None, error=failure)


def interrupted_result() -> RunResult:
    return RunResult(status="failed", run=None, error=Failure(reason="interrupted", message="the run was interrupted"))
