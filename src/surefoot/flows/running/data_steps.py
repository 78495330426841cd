"""The steps that work with files, messages and the user's own functions."""

import asyncio
import itertools
import os
import threading
from functools import partial
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

from pydantic_core import PydanticSerializationError, to_jsonable_python

from surefoot.data.saved_files import SavedFiles
from surefoot.flows.functions import in_thread, result_of
from surefoot.flows.language.flow_steps import CallFunction, Load, MailCode, Notify, Save
from surefoot.flows.state.pass_state import StepRun
from surefoot.journal.claims import Claim
from surefoot.text.digest import digest
from surefoot.vocabulary.base import did_you_mean
from surefoot.vocabulary.errors import Invalid, Refusal
from surefoot.vocabulary.hosts import refuse_other_host
from surefoot.vocabulary.targets import quoted

_MAIL_CLOCK_SECONDS = 5
"""How far a mail server's clock may be behind."""


def _path(step_run: StepRun[Any], name: str) -> Path:
    return (step_run.scope.routine.folder / os.path.expanduser(name)).absolute()


async def load(step_run: StepRun[Load]) -> list[dict[str, str]] | str:
    from surefoot.data.formats import text_of
    from surefoot.data.reading import Sheet

    step, path = step_run.step, _path(step_run, step_run.step.load)

    step_run.state.recovery.note_file(step_run.scope, step_run.written, path)

    def read() -> list[dict[str, str]] | str:
        if step.text:
            return text_of(path)
        sheet = Sheet(path, step, wanted=list(step.columns or ()))
        step_run.notes += sheet.notes()
        names = {header: header for header in sheet.headers} if step.columns is None else {}
        for wanted, name in (step.columns or {}).items():
            if (header := sheet.column(wanted)) is None:
                advice = did_you_mean(wanted, sheet.headers) or f"; it has {', '.join(sheet.headers)}"
                raise Invalid(f"{path.name} has no column {quoted(wanted)}{advice}")
            names[header] = name
        most = step.limit and max(step.limit, step.min_rows)
        rows = [{name: row.cells[header] for header, name in names.items()} for row in itertools.islice(sheet, most)]
        if len(rows) < step.min_rows:
            raise Invalid(f"{path.name} has {len(rows)} rows, and at least {step.min_rows} are expected")
        return rows[: step.limit]

    try:
        return await in_thread(read)
    except Invalid as error:
        raise Refusal("unexpected", str(error)) from None


async def save(step_run: StepRun[Save]) -> Path:
    from surefoot.data import writing

    _refuse_escape(step_run)
    path, data = _path(step_run, step_run.step.save), step_run.state.record.secrets.mask(step_run.step.data)
    if data != step_run.step.data:
        step_run.notes.append(f"a secret is masked in {path.name}")
    saved = SavedFiles(step_run.state.plan.settings.home, step_run.step.overwrite)
    await in_thread(lambda: writing.save(path, data, saved))
    return path


def _refuse_escape(step_run: StepRun[Save]) -> None:
    """The author and the run's own inputs choose the folder. Text from a page or a row cannot."""
    own, chosen = step_run.written.own, step_run.state.run_state.given_by_user
    template = own.templates.get(("save",))
    if template is None:
        return
    values = {name: value for name, value in step_run.scope.values.items() if name in template.names}
    trusted = {name: value for name, value in values.items() if isinstance(value, str) and value in chosen}
    if len(trusted) == len(values):
        return
    fixed = own.data["save"] + "".join(trusted.values())
    name = step_run.step.save
    starts_as_written = any(name.startswith(start) for start in (own.data["save"][0], *filter(None, trusted.values())))
    is_rooted = name.startswith("~") or PurePosixPath(name).is_absolute() or PureWindowsPath(name).anchor
    if PureWindowsPath(name).parts.count("..") > fixed.count("..") or (is_rooted and not starts_as_written):
        raise Refusal("blocked", f"{quoted(name)} leads out of the folder that the flow names")


async def notify(step_run: StepRun[Notify]) -> None:
    """Recorded as an intent, so that a retry or a resume does not send it again. It holds no other run back."""
    from surefoot.data import notifying

    state, step, record = step_run.state, step_run.step, step_run.state.record
    title, body = record.secrets.mask((step.title, step.body))
    files = [_path(step_run, name) for name in step.attach]
    own = (state.plan.flow.document.source.text, str(step_run.written.own.data), *state.run_state.given_by_user)
    trusted = " ".join((*own, *(f"://{host}" for host in state.plan.named_hosts())))
    send = partial(notifying.notify, title=title, body=body, attachments=files, trusted=trusted)
    # After a resume, `finally` has another ending to report.
    about = [*record.secrets.mask(step_run.scope.subjects), *([title, body] if state.recovery.is_finishing else ())]
    for index, address in enumerate(step.notify):
        place = digest(step_run.scope.callers, state.recovery.progress.ids.place(step_run.written), about, index)
        mark = digest(place, step_run.scope.cursor.position(("visits",)))
        # A cycle means to send again, and a fallback does not.
        if record.count_sent(mark if state.recovery.fell_back_at is None else place):
            step_run.notes.append("it was sent earlier, and is not sent again")
            continue
        await state.executor.leave_field()
        intent = record.record_intent(step_run.number, str(step), Claim(place, mark, guards_reruns=False))
        await state.run_state.wait_for_lease()
        try:
            await in_thread(partial(send, [address]))
        except (Refusal, Invalid) as error:
            if not isinstance(error, notifying.MaybeDelivered):
                record.settle_intent(intent, "refused")
            raise
        record.settle_intent(intent, "confirmed")


async def mail_code(step_run: StepRun[MailCode]) -> str:
    from surefoot.data.mailbox import CodeRequest, wait_for_code

    state, step, secrets = step_run.state, step_run.step, step_run.state.record.secrets
    if (hosts := secrets.hosts_for((step.user, step.password))) is not None:
        refuse_other_host(step.mail_code, hosts)
    await state.executor.leave_field()
    since, stop = state.began - _MAIL_CLOCK_SECONDS, threading.Event()
    request = CodeRequest(step.mail_code, step.user, step.password, step.sender, step.pattern, since)
    try:
        async with asyncio.timeout(step.timeout):
            code = await in_thread(lambda: wait_for_code(request, stop))
    except TimeoutError:
        problem = f"no new, unread mail with a code came from {step.sender} within {step.timeout:g} s"
        raise Refusal("timeout", f"{problem}; check from, pattern and the spam folder") from None
    finally:
        stop.set()
    assert code
    secrets.add(code)
    return code


async def call(step_run: StepRun[CallFunction]) -> Any:
    state, step, record = step_run.state, step_run.step, step_run.state.record
    await state.executor.leave_field()
    try:
        arguments = to_jsonable_python(step.arguments)
        function = await state.run_state.functions.bound(step.call, step_run.scope.routine.folder, arguments)
    except (Exception, SystemExit) as error:  # noqa: BLE001 - the user's code may raise anything
        raise Refusal("invalid", f"{step.call} cannot be called: {type(error).__name__}: {error}") from None
    if step_run.claim:
        step_run.intent = record.record_intent(step_run.number, str(step), step_run.claim)
    await state.run_state.wait_for_lease()
    try:
        async with asyncio.timeout(step_run.timeout) as limit:
            returned = await result_of(function)
    except Exception as error:  # noqa: BLE001
        if limit.expired():
            raise Refusal("timeout", f"{step.call} did not return within {step_run.timeout:g} s") from None
        raise Refusal("unexpected", f"{step.call} raised {type(error).__name__}: {error}") from None
    if step_run.intent is not None:
        record.settle_intent(step_run.intent, "confirmed")
    try:
        return to_jsonable_python(returned, inf_nan_mode="null") if step.output else None
    except (PydanticSerializationError, ValueError):
        raise Refusal("invalid", f"{step.call} returned a {type(returned).__name__}, which is not JSON data") from None
