"""The flow that a trail leaves behind. It needs no model and no browser."""

import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from surefoot.authoring.dead_ends import needed
from surefoot.authoring.flow_text import flow_text
from surefoot.authoring.flow_writer import FlowWriter
from surefoot.flows.flow import VERSION
from surefoot.flows.planning import check_flow
from surefoot.session.trail import TrailEntry
from surefoot.vocabulary.errors import Invalid


@dataclass(frozen=True)
class Saved:
    path: Path
    text: str
    notes: tuple[str, ...]
    """What a person should check."""


def save_flow(
    trail: Sequence[TrailEntry],
    path: Path,
    *,
    name: str | None = None,
    task: str | None = None,
    inputs: Mapping[str, str] | None = None,
    replace: bool = False,
) -> Saved:
    """Raises `Invalid` if no sound flow can be written, or if the file exists and `replace` is not set.

    Whatever was typed or chosen becomes an input anyway. `inputs` gives values their names, and also takes those that
    were only clicked or opened. `task` becomes the description, so mask it first; a code in it is an input too.
    """
    text, notes = draft_flow(trail, name or path.stem, task=task, inputs=inputs)
    put_flow(text, path, replace=replace)
    return Saved(path, text, notes)


def draft_flow(
    trail: Sequence[TrailEntry],
    name: str,
    *,
    task: str | None = None,
    inputs: Mapping[str, str] | None = None,
    shown_in: Path | None = None,
) -> tuple[str, tuple[str, ...]]:
    """The flow's text, and its notes.

    `shown_in` is the flow's folder, for a task that a person recorded. That cannot be tried again, so a step with no
    evidence gets a note instead of a refusal, and the notes stand in the text too.
    """
    was_shown = shown_in is not None
    kept = needed(trail, keeps_reads=was_shown)
    if not kept:
        raise Invalid("no step has been done, so there is nothing to save")
    writer = FlowWriter(kept, inputs or {}, task or "", shown_in)
    flow = {"version": int(VERSION), "name": name, "description": task} | writer.flow()
    return flow_text(flow, writer.remarks if was_shown else ()), tuple(writer.notes)


def put_flow(text: str, path: Path, *, replace: bool = False) -> None:
    """Raises `Invalid` if the flow is not sound, or if the file exists and `replace` is not set."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        # Beside the flow, since its paths are relative to that.
        draft = path.with_name(f".{uuid.uuid4().hex}{path.suffix}")
        try:
            draft.write_bytes(text.encode(errors="replace"))
            check_flow(draft, {}, {})
            if not replace:
                path.touch(exist_ok=False)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except FileExistsError:
        raise Invalid(f"{path} exists already, and is left as it is; choose another name") from None
    except OSError as error:
        raise Invalid(f"{path} cannot be written: {error.strerror}") from None
