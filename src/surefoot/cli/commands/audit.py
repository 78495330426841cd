"""`surefoot audit`."""

import contextlib
import signal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from surefoot.cli import options
from surefoot.vocabulary.errors import Invalid

if TYPE_CHECKING:
    from surefoot.audit.lines import AuditInput
    from surefoot.audit.results import Audit
    from surefoot.vocabulary.settings import Settings


@options.browser_flags("viewport", "browser", "proxy", "locale", "insecure", "allow")
def audit(
    source: Annotated[
        str, Argument(metavar="ACTIONS", help='A JSONL file, a folder of captures, or a captured run such as "last".')
    ],
    as_json: options.Json = False,
    report: Annotated[
        Path | None, Option("--report", metavar="FILE", help="Where the HTML report goes.", readable=False)
    ] = None,
    explain: Annotated[bool, Option("--explain", help="Ask the model to guess each failure's cause.")] = False,
    *,
    given: options.Given,
    timeout: Annotated[str | None, Option("--timeout", metavar="TIME", help="For each page; 30s unless set.")] = None,
    model: Annotated[str | None, Option("--model", metavar="PROVIDER:NAME", help="The model for --explain.")] = None,
    max_tokens: Annotated[str | None, Option("--max-tokens", metavar="N", help="For all model calls.")] = None,
    max_cost: Annotated[str | None, Option("--max-cost", metavar="USD", help="For all model calls.")] = None,
) -> int:
    """Judge whether past actions were aimed at things that could be seen and hit."""
    import asyncio

    from surefoot.audit.report import place_for_report, write_report
    from surefoot.audit.sources import read_input
    from surefoot.cli.output.audits import print_audit
    from surefoot.vocabulary.results import EXIT_CODES, Failure
    from surefoot.vocabulary.settings import Settings

    settings = Settings.load(**given, timeout=timeout or "30s", model=model, max_tokens=max_tokens, max_cost=max_cost)
    if explain:
        from surefoot.models.checks import require_model

        require_model(settings, "--explain")
    audit_input = read_input(source, settings.home)
    place = place_for_report(report, settings.home)
    result = asyncio.run(_run(audit_input, settings, explain))
    error = None
    if not audit_input.lines:
        error = Failure(
            reason="invalid",
            message=f"{audit_input.name} has no {'usable line' if audit_input.bad_lines else 'actions'}",
        )
    else:
        try:
            result.report = write_report(result, place)
        except Invalid as trouble:
            result.notes.append(str(trouble))
    print_audit(result, error, as_json=as_json)
    return EXIT_CODES["invalid" if error else "ok"]


async def _run(audit_input: "AuditInput", settings: "Settings", explain: bool) -> "Audit":
    import asyncio

    from surefoot.audit import runner
    from surefoot.cli.output.audits import AuditProgress

    with contextlib.suppress(NotImplementedError, RuntimeError, ValueError):
        # As for Ctrl-C, so that the browser is closed.
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, signal.raise_signal, signal.SIGINT)
    with AuditProgress(len(audit_input.lines)) as shown:
        return await runner.audit(audit_input, settings, explain=explain, on_judged=shown.judged)
