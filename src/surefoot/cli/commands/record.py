"""`surefoot record` and `surefoot import`, which make a flow of a recording."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from surefoot.cli import options
from surefoot.cli.output.terminal import say_aside
from surefoot.vocabulary.errors import Invalid


@options.browser_flags(
    "cdp", "profile", "storage_state", "proxy", "locale", "viewport", "browser", "insecure", "client_certificates"
)
def record(
    url: Annotated[str, Argument(metavar="URL", help="Where to start.")],
    save: Annotated[
        Path | None, Option("--save", metavar="FLOW", help="A new file; recording.yaml unless set.", readable=False)
    ] = None,
    inputs: Annotated[
        list[str] | None, Option("--input", metavar="NAME=VALUE", help="Make an input of a value that you will use.")
    ] = None,
    as_json: options.Json = False,
    *,
    given: options.Given,
) -> int:
    """Do a chore once in a browser, and keep it as a flow."""
    import asyncio

    from surefoot.agent.task_sequence import starting_at
    from surefoot.browser.discovery import NoDisplay
    from surefoot.cli.output.results import report, report_saved
    from surefoot.recording import output, session
    from surefoot.vocabulary.errors import Refusal
    from surefoot.vocabulary.results import Failure, RunResult
    from surefoot.vocabulary.settings import Settings

    settings = Settings.load(**given, headed=True)
    start, named = starting_at(url).open, options.named_values(inputs)
    path = output.place_for(save, named)

    def on_ready() -> None:
        say_aside("Recording. Do the chore; then press Finish, close the window, or press Ctrl-C here.")

    try:
        saved = asyncio.run(session.record(start, path, named, settings, on_ready))
    except NoDisplay:
        raise Invalid("there is no display to show a browser on; record on a desktop, or use --cdp") from None
    except Refusal as refusal:
        failure = Failure(reason=refusal.reason, message=refusal.message)
        return report(RunResult(status="failed", run=None, error=failure), as_json=as_json)
    return report_saved(saved, as_json=as_json)


def import_file(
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
