"""`surefoot look`."""

from typing import Annotated

from typer import Argument, Option

from surefoot.cli import options
from surefoot.session.head_start import early_driver


@options.browser_flags()
@early_driver()
def look(
    url: Annotated[str, Argument(metavar="URL", help="An address, or an HTML file.")],
    budget: Annotated[int, Option("--budget", metavar="TOKENS", min=100, help="About how much to print.")] = 2000,
    whole: Annotated[bool, Option("--all", help="Print the whole page, with no budget.")] = False,
    within: Annotated[str | None, Option("--within", metavar="TARGET", help="Only this part of the page.")] = None,
    page: Annotated[int, Option("--page", metavar="N", min=1, help="Go on with what the budget left out.")] = 1,
    query: Annotated[str | None, Option("--query", metavar="WORDS", help="Prefer what is about these words.")] = None,
    as_json: options.Json = False,
    *,
    given: options.Given,
) -> int:
    """Print a page as a model would get it."""
    from surefoot.cli.jobs import run_job
    from surefoot.cli.output.results import report_view, show_view
    from surefoot.flows.look import Look
    from surefoot.vocabulary.settings import Settings

    job = Look(url, Settings.load(**given), budget=None if whole else budget, within=within, page=page, query=query)
    if not as_json:
        job.on_view = show_view
    return report_view(run_job(job), job.view, as_json=as_json)
