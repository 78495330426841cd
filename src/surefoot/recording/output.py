"""Where a recording goes. Neither it nor any file that is already there is ever lost."""

import contextlib
import os
from collections.abc import Mapping
from pathlib import Path

from surefoot.authoring.parameterize import Parameterizer
from surefoot.authoring.saving import DraftFlow, Saved, draft_flow, put_flow
from surefoot.page.widgets.files import free_path
from surefoot.recording.secrets import RecordedSecrets
from surefoot.recording.timeline import Timeline
from surefoot.recording.trail import trail_of
from surefoot.vocabulary.errors import Invalid

_UNFINISHED = "# This recording was not finished, and may lack its last steps.\n"


def place_for(wanted: Path | None, inputs: Mapping[str, str]) -> Path:
    """Raises `Invalid` for whatever would otherwise show only after the person has done their work."""
    Parameterizer(inputs, set())
    path = wanted or free_path(Path(), "recording.yaml")
    if os.path.lexists(path):
        raise Invalid(f"{path} exists already, and is left as it is; choose another name")
    folder = next(above for above in path.absolute().parents if above.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise Invalid(f"{path} cannot be written: {folder} is not a folder that you may write in")
    return path


class Draft:
    """The steps so far, kept at the flow's path, so that they outlast a killed process."""

    def __init__(self, timeline: Timeline, path: Path, inputs: Mapping[str, str]) -> None:
        self._timeline, self._path, self._inputs = timeline, path, inputs
        self._written: bytes | None = None

    def update(self) -> None:
        with contextlib.suppress(Invalid, OSError):
            text = _UNFINISHED + _flow_of(self._timeline, self._path, self._inputs).text
            if (data := text.encode(errors="replace")) != self._written:
                put_flow(text, self._path, replace=self.is_in_place)
                self._written = data

    @property
    def is_in_place(self) -> bool:
        """Whether the file is this draft, and nobody else's."""
        return self._path.is_file() and self._path.read_bytes() == self._written


def _flow_of(timeline: Timeline, path: Path, inputs: Mapping[str, str]) -> DraftFlow:
    secrets = RecordedSecrets(timeline.moves).secrets
    public = {name: value for name, value in inputs.items() if secrets.mask(value) == value}
    return draft_flow(trail_of(timeline), path.stem, inputs=public, shown_in=path.absolute().parent)


def keep(
    timeline: Timeline, path: Path, inputs: Mapping[str, str], spare_folder: Path, *, replace: bool = False
) -> Saved:
    """Raises `Invalid` only if nothing was done, or if `spare_folder` cannot be written either."""
    secrets = RecordedSecrets(timeline.moves).secrets
    draft = _flow_of(timeline, path, inputs)
    text, notes = draft.text, draft.notes
    if os.path.lexists(path) and not replace:
        notes += (f"{path} was made meanwhile, and is left as it is",)
        path = free_path(path.parent, path.name)
    try:
        put_flow(text, path, replace=replace)
    except Invalid as problem:
        notes += (f"the flow is kept in another place, since {secrets.mask(str(problem))}",)
        try:
            spare_folder.mkdir(parents=True, exist_ok=True)
            path = free_path(spare_folder, path.name)
            path.write_bytes(text.encode(errors="replace"))
        except OSError:
            raise problem from None
    return Saved(path, text, notes, draft.required)
