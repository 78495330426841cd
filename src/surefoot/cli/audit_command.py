"""`surefoot audit`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from surefoot.cli import options
from surefoot.cli.commands import app


@app.command()
@options.browser_flags("viewport", "browser", "proxy", "locale", "insecure", "allow")
def audit(
    source: Annotated[
        str, Argument(metavar="ACTIONS", help='A JSONL file, a folder of captures, or a captured run such as "last".')
    ],
    as_json: options.Json = False,
    report: Annotated[
        Path | None, Option("--report", metavar="FILE", help="Where the HTML report goes.", readable=False)
    ] = None,
    explain: Annotated[bool, Option("--explain", help="Ask the model for a lead on each failure.")] = False,
    *,
    given: options.Given,
    timeout: Annotated[str | None, Option("--timeout", metavar="TIME", help="For each page; 30s unless set.")] = None,
    model: Annotated[str | None, Option("--model", metavar="PROVIDER:NAME", help="For --explain.")] = None,
    max_tokens: Annotated[str | None, Option("--max-tokens", metavar="N", help="For all model calls.")] = None,
    max_cost: Annotated[str | None, Option("--max-cost", metavar="USD", help="For all model calls.")] = None,
) -> int:
    """Judge whether past actions were aimed at things that could be seen and hit."""
    from surefoot.cli.auditing import run_audit
    from surefoot.vocabulary.settings import Settings

    settings = Settings.load(**given, timeout=timeout or "30s", model=model, max_tokens=max_tokens, max_cost=max_cost)
    return run_audit(source, settings, report=report, explain=explain, as_json=as_json)
