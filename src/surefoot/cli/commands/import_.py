"""`surefoot import`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from surefoot.cli import options


def import_(
    recording: Annotated[Path, Argument(metavar="FILE", help="The JSON that DevTools exported.", readable=False)],
    save: Annotated[
        Path | None, Option("--save", metavar="FLOW", help="A new file; FILE with .yaml unless set.", readable=False)
    ] = None,
    as_json: options.Json = False,
) -> int:
    """Make a flow of a Chrome DevTools recording."""
    from surefoot.authoring.devtools_import import import_recording
    from surefoot.cli.output.results import report_saved

    saved = import_recording(recording, save or recording.parent / f"{recording.stem}.yaml")
    return report_saved(saved, as_json=as_json)
