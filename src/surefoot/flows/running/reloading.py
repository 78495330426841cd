"""Loads a file again if it has changed since the checkpoint that a unit goes on from."""

from pathlib import Path

from surefoot.flows.language.flow_steps import Load
from surefoot.flows.running import data_steps
from surefoot.flows.state.pass_state import PassState, StepRun
from surefoot.flows.state.scope import Scope
from surefoot.flows.state.used_values import changed_name
from surefoot.journal.advice import to_close
from surefoot.vocabulary.errors import Refusal


async def reload_files(state: PassState, scope: Scope) -> None:
    """For the innermost unit. Raises `Refusal` if what its steps have used of a file is no longer so."""
    progress, frame = state.recovery.progress, scope.cursor.units[-1]
    for path in progress.changed_among(frame["files"]):
        written, _ = progress.ids.by_id.get(frame["files"].pop(path)[1], (None, 0))
        if written and isinstance(step := written.resolve(scope.values, state.record.secrets), Load):
            step_run = StepRun(state, scope, written, step)
            step_run.keep_output(rows := await data_steps.load(step_run))
            if not (written.output and changed_name(frame["used"], {written.output: rows})):
                continue
        problem = f"{Path(path).name} has changed, and the run had used it before a write that it sent"
        raise Refusal("invalid", f"{problem}; put those cells back, or {to_close()}")
