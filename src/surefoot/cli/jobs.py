"""Running the one job of a command."""

import gc
import os

from surefoot.cli.output.results import crash_failure
from surefoot.flows.blocking import run_blocking
from surefoot.flows.job import JournaledJob
from surefoot.vocabulary.results import RunResult


def run_job(job: JournaledJob, *, calls_users_code: bool = False) -> RunResult:
    try:
        result = run_blocking(job)[0]
    except Exception as error:
        if job.result is None or os.environ.get("SUREFOOT_DEBUG"):
            raise
        # Even a fault of our own must not hide the run's id, or that a step is in doubt.
        return job.result.model_copy(update={"error": job.result.error and crash_failure(error)})
    if not calls_users_code:
        # The browser and the journal are closed, so Python need not take all that it has loaded apart as it exits.
        # A user's script may count on that to flush a file.
        gc.freeze()
    return result
