"""`surefoot settle`."""

from contextlib import closing
from typing import Annotated

from typer import Option

from surefoot.cli import options
from surefoot.cli.output.terminal import say, say_json
from surefoot.vocabulary.errors import Invalid


def settle(
    run: options.RunId,
    sent: Annotated[bool, Option("--sent", help="The step went through.")] = False,
    not_sent: Annotated[bool, Option("--not-sent", help="The step did not, and can no longer arrive.")] = False,
    row: Annotated[int | None, Option("--row", metavar="N", min=1, max=2**31, help="The row of a batch.")] = None,
    step: Annotated[
        int | None, Option("--step", metavar="N", min=1, max=2**31, help="The step's number, if several are in doubt.")
    ] = None,
    as_json: options.Json = False,
) -> int:
    """Say what became of a step that is in doubt."""

    from surefoot.journal.journal import Journal
    from surefoot.vocabulary.settings import Settings

    if sent == not_sent:
        raise Invalid("look at the site, then give either --sent or --not-sent")
    with closing(Journal(Settings.load().home)) as journal:
        whole, intent = journal.settle(run, row, "confirmed" if sent else "not_sent", step)
    if as_json:
        say_json({"status": "ok", "run": whole, "step": intent.step, "outcome": intent.outcome, "error": None})
    else:
        say(f"{intent.step} counts as {'sent' if sent else 'not sent'}; to go on, use `surefoot resume {whole}`")
    return 0
