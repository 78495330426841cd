"""The steps that work with files, messages and the user's own functions."""

import asyncio
import itertools
import os
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

from pydantic_core import PydanticSerializationError, to_jsonable_python

from surefoot.flows.flow_steps import Call, Load, Notify, Save
from surefoot.flows.functions import in_thread, result_of
from surefoot.flows.running.scene import Turn
from surefoot.journal.claims import Claim, digest
from surefoot.vocabulary.base import did_you_mean
from surefoot.vocabulary.errors import Invalid, Refusal
from surefoot.vocabulary.targets import quoted


def _path(turn: Turn[Any], name: str) -> Path:
    return (turn.scene.routine.folder / os.path.expanduser(name)).absolute()


async def load(turn: Turn[Load]) -> list[dict[str, str]]:
    from surefoot.data.reading import Sheet

    step, path = turn.step, _path(turn, turn.step.load)

    def read() -> list[dict[str, str]]:
        sheet = Sheet(path, sheet=step.sheet, wanted=list(step.columns or ()))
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


async def save(turn: Turn[Save]) -> Path:
    from surefoot.data import writing

    _refuse_escape(turn)
    path, data = _path(turn, turn.step.save), turn.walk.record.secrets.mask(turn.step.data)
    if data != turn.step.data:
        turn.notes.append(f"a secret is masked in {path.name}")
    await in_thread(lambda: writing.save(path, data))
    return path


def _refuse_escape(turn: Turn[Save]) -> None:
    """The author and the run's own inputs choose the folder. Text from a page or a row cannot."""
    own, chosen = turn.written.own, turn.walk.shared.given_by_user
    template = own.templates.get(("save",))
    if template is None:
        return
    values = {name: value for name, value in turn.scene.values.items() if name in template.names}
    trusted = {name: value for name, value in values.items() if isinstance(value, str) and value in chosen}
    if len(trusted) == len(values):
        return
    fixed = own.data["save"] + "".join(trusted.values())
    name = turn.step.save
    starts_as_written = any(name.startswith(start) for start in (own.data["save"][0], *filter(None, trusted.values())))
    is_rooted = name.startswith("~") or PurePosixPath(name).is_absolute() or PureWindowsPath(name).anchor
    if PureWindowsPath(name).parts.count("..") > fixed.count("..") or (is_rooted and not starts_as_written):
        raise Refusal("blocked", f"{quoted(name)} leads out of the folder that the flow names")


async def notify(turn: Turn[Notify]) -> None:
    """Recorded as an intent, so that a retry or a resume does not send it again. It holds no other run back."""
    from surefoot.data import notifying

    walk, step, record = turn.walk, turn.step, turn.walk.record
    title, body = record.secrets.mask((step.title, step.body))
    files = [_path(turn, name) for name in step.attach]
    for index, address in enumerate(step.notify):
        place = digest(turn.scene.callers, turn.written.place, record.secrets.mask(turn.scene.subjects), index)
        mark = digest(place, turn.scene.cursor.position(("visits",)))
        # A cycle means to send again, and a fallback does not.
        if record.count_sent(mark if walk.way.fell_back_at is None else place):
            turn.notes.append("it was sent earlier, and is not sent again")
            continue
        await walk.executor.leave_field()
        intent = record.record_intent(turn.number, str(step), Claim(place, mark, guards_reruns=False))
        try:
            await in_thread(lambda: notifying.notify([address], title=title, body=body, attachments=files))  # noqa: B023
        except (Refusal, Invalid) as error:
            if not isinstance(error, notifying.MaybeDelivered):
                record.settle_intent(intent, "refused")
            raise
        record.settle_intent(intent, "confirmed")


async def call(turn: Turn[Call]) -> Any:
    walk, step, record = turn.walk, turn.step, turn.walk.record
    await walk.executor.leave_field()
    try:
        arguments = to_jsonable_python(step.arguments)
        function = await walk.shared.functions.bound(step.call, turn.scene.routine.folder, arguments)
    except (Exception, SystemExit) as error:  # noqa: BLE001 - the user's code may raise anything
        raise Refusal("invalid", f"{step.call} cannot be called: {type(error).__name__}: {error}") from None
    if turn.claim:
        turn.intent = record.record_intent(turn.number, str(step), turn.claim)
    try:
        async with asyncio.timeout(turn.timeout) as limit:
            returned = await result_of(function)
    except Exception as error:  # noqa: BLE001
        if limit.expired():
            raise Refusal("timeout", f"{step.call} did not return within {turn.timeout:g} s") from None
        raise Refusal("unexpected", f"{step.call} raised {type(error).__name__}: {error}") from None
    if turn.intent is not None:
        record.settle_intent(turn.intent, "confirmed")
    try:
        return to_jsonable_python(returned, inf_nan_mode="null") if step.output else None
    except (PydanticSerializationError, ValueError):
        raise Refusal("invalid", f"{step.call} returned a {type(returned).__name__}, which is not JSON data") from None
