"""Every request that changes something is recorded with who made it."""

from collections.abc import AsyncIterator
from urllib.parse import unquote

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool

from surefoot.journal.database import Database
from surefoot.service.faults import logging_errors
from surefoot.service.storage.actor import acting_as, current_actor, is_unrecorded, note_target, record_action
from surefoot.text.messages import Translatable

ACTIONS = {
    "start_run": Translatable("Started a run"),
    "start_batch": Translatable("Started a batch"),
    "cancel_run": Translatable("Cancelled a run"),
    "resume_run": Translatable("Resumed a run"),
    "resume_batch": Translatable("Resumed a batch with a corrected file"),
    "close_run": Translatable("Closed a run"),
    "settle_run": Translatable("Settled a doubt"),
    "answer_inbox_item": Translatable("Replied in the inbox"),
    "send_files": Translatable("Gave files to a live browser"),
    "free_once_key": Translatable("Freed a once key"),
    "publish_flow": Translatable("Published a flow"),
    "publish_flow_version": Translatable("Published a flow"),
    "change_flow": Translatable("Renamed, retired or brought back a flow"),
    "duplicate_flow": Translatable("Duplicated a flow"),
    "upload_file": Translatable("Uploaded a file"),
    "put_schedule": Translatable("Saved a schedule"),
    "delete_schedule": Translatable("Deleted a schedule"),
    "pause_schedule": Translatable("Paused a schedule"),
    "resume_schedule": Translatable("Resumed a schedule"),
    "run_schedule_now": Translatable("Ran a schedule by hand"),
    "put_chain": Translatable("Saved a chain"),
    "change_chain": Translatable("Renamed, retired or brought back a chain"),
    "delete_chain": Translatable("Deleted a chain"),
    "start_chain": Translatable("Started a chain"),
    "resume_chain_run": Translatable("Resumed a chain"),
    "close_chain_run": Translatable("Closed a chain's run"),
    "put_limit": Translatable("Limited a site"),
    "delete_limit": Translatable("Lifted a site's limit"),
    "add_token": Translatable("Added a token"),
    "revoke_token": Translatable("Revoked a token"),
}
"""By the route's name, which is what is stored."""
NOT_RECORDED = {"preview_batch", "check_flow_edit", "send_gestures"}
"""They change nothing, or are in the run's history once for each person."""


async def record_change(request: Request, response: Response) -> AsyncIterator[None]:
    """A route that is refused raises at the `yield`."""
    action = request.scope["route"].name
    with acting_as(current_actor(), None if request.method == "GET" or action in NOT_RECORDED else action):
        note_target(**{name: unquote(value) for name, value in request.path_params.items()})
        yield
        is_repeat = "idempotency-key" in request.headers and response.status_code == 200
        if is_unrecorded() and not is_repeat:
            await run_in_threadpool(_record, request.app.state.service.database, action)


def _record(database: Database, action: str) -> None:
    """For a request that changed nothing, or a run of the command line. Its answer must not say that it failed."""
    with logging_errors(f"recording {action}"), database.writing(exclusive=False) as connection:
        record_action(database, connection)
