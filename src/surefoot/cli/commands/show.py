"""`surefoot show`."""

from contextlib import closing

from surefoot.cli import options


def show(
    run: options.RunId,
    as_json: options.Json = False,
) -> int:
    """Show a run, step by step."""
    from surefoot.cli.output.history import print_run
    from surefoot.journal.journal import Journal
    from surefoot.vocabulary.settings import Settings

    with closing(Journal(Settings.load().home)) as journal:
        details = journal.details(run)
    print_run(details, as_json=as_json)
    return 0
