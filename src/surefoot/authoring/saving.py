"""The flow that a trail leaves behind. It needs no model and no browser."""

import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from surefoot.authoring.dead_ends import names_given, needed
from surefoot.authoring.flow_text import flow_text
from surefoot.authoring.flow_writer import FlowWriter
from surefoot.authoring.parameterize import Parameterizer
from surefoot.authoring.records import with_repeats_as_records
from surefoot.authoring.unstated_rules import unchecked_condition, with_choice_as_record
from surefoot.flows.flow import VERSION
from surefoot.flows.language.document import leaves
from surefoot.flows.planning import check_flow
from surefoot.session.trail import TrailEntry
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.targets import quoted

_MOST_NAMED = 8
STATE_THE_RULE = (
    'If a rule chose it, state the rule: read the table with "as", then use for_each with "steps": "alike", '
    "which takes over the items that are done"
)


@dataclass(frozen=True)
class Saved:
    path: Path
    text: str
    notes: tuple[str, ...]
    """What a person should check."""
    required: Mapping[str, str] = field(default_factory=dict)
    """The inputs that have no default, since nothing says where their values came from, each with its value."""


@dataclass(frozen=True)
class DraftFlow:
    text: str
    notes: tuple[str, ...]
    required: Mapping[str, str]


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
    were only clicked or opened. `task` is the user's request, which says which values are theirs. It becomes the
    description, so mask it first.
    """
    draft = draft_flow(trail, name or path.stem, task=task, inputs=inputs)
    put_flow(draft.text, path, replace=replace)
    return Saved(path, draft.text, draft.notes, draft.required)


def draft_flow(
    trail: Sequence[TrailEntry],
    name: str,
    *,
    task: str | None = None,
    inputs: Mapping[str, str] | None = None,
    shown_in: Path | None = None,
) -> DraftFlow:
    """Raises `Invalid`.

    `shown_in` is the flow's folder, for a task that a person recorded. That cannot be tried again, so a step with no
    evidence gets a note instead of a refusal, and the notes stand in the text too.
    """
    was_shown = shown_in is not None
    kept = needed(trail, keeps_reads=was_shown)
    if not kept:
        raise Invalid("no step has been done, so there is nothing to save")
    stated = ((place[-1], text) for each in kept for place, text in leaves(each.stated))
    names = {str(text) for key, text in stated if key in ("as", "item")} | {"item"}
    names |= {str(place[-1]) for each in kept for place, _ in leaves(each.stated) if place[-2:-1] == ("set",)}
    parameters = Parameterizer(inputs or {}, names.union(*map(names_given, kept)), task or "")
    targets = (it for each in kept for one in (each, *each.inner) for it in one.resolved_targets.values())
    parameters.provenance.picked = {it.record_keys[0][1] for it in targets if it.record_keys}
    writer = FlowWriter(with_choice_as_record(with_repeats_as_records(kept), parameters.task), parameters, shown_in)
    flow: dict[str, Any] = {"version": int(VERSION), "name": name, "description": task} | writer.flow(trail)
    required = {name: value for name, value in parameters.required.items() if name in flow["inputs"]}
    notes = [*writer.notes, *([_note_on(required, was_shown=was_shown)] if required else [])]
    if clause := unchecked_condition(kept, parameters.task, asks_for_records=bool(required)):
        guard = parameters.free_name("condition_holds", "")
        flow["inputs"][guard] = {"choices": ["yes"], "description": f"No step checks this: {clause}"}
        notes.append(
            f"each run must be given {guard}=yes, since no step checks {quoted(clause)}. For a flow that decides by "
            'itself, read what that depends on before the write, and give the steps a "when"'
        )
    return DraftFlow(flow_text(flow, writer.remarks if was_shown else ()), tuple(notes), required)


def _note_on(required: Mapping[str, str], *, was_shown: bool) -> str:
    listed = ", ".join(f"{name} (it was {quoted(value[:60])})" for name, value in list(required.items())[:_MOST_NAMED])
    advice = "Name a value with --input to make it the default" if was_shown else STATE_THE_RULE
    return f"each run must be given {listed}, since nothing says where that came from. {advice}"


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
