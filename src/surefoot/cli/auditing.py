"""Runs an audit with a progress bar, and prints its result."""

import asyncio
import signal
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from surefoot.audit.lines import Batch
from surefoot.audit.report import place_for_report, write_report
from surefoot.audit.results import Audit, Judged
from surefoot.audit.runner import audit
from surefoot.audit.sources import batch_of
from surefoot.cli.progress import Bar
from surefoot.cli.reports import note_lines
from surefoot.cli.terminal import one_line, say, say_aside, say_json
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.results import EXIT_CODES, Failure
from surefoot.vocabulary.settings import Settings
from surefoot.vocabulary.verdicts import RULES

_MOST_LISTED = 20


class _AuditProgress(Bar):
    """A bar on a terminal, and elsewhere a line for each tenth of a long audit."""

    def judged(self, judged: Judged) -> None:
        self._counts["claims" if judged.is_claim else judged.verdict.verdict] += 1
        summary = ", ".join(f"{count} {verdict}" for verdict, count in sorted(self._counts.items(), reverse=True))
        self._advance(summary)
        if not self._is_live and (done := self._counts.total()) % max(self._total // 10, 20) == 0:
            self._tell(f"{done}/{self._total} {summary}")


def run_audit(source: str, settings: Settings, *, report: Path | None, explain: bool, as_json: bool) -> int:
    if explain:
        from surefoot.models.checks import require_model

        require_model(settings, "--explain")
    batch = batch_of(source, settings.home)
    place = place_for_report(report, settings.home)
    result = asyncio.run(_watched(batch, settings, explain))
    error = None
    if not batch.lines:
        error = Failure(
            reason="invalid", message=f"{batch.name} has no {'usable line' if batch.bad_lines else 'actions'}"
        )
    else:
        try:
            result.report = write_report(result, place)
        except Invalid as trouble:
            result.notes.append(str(trouble))
    for bad in result.bad_lines:
        say_aside(f"line {bad.line}: {one_line(bad.message)}")
    if as_json:
        say_json({"status": "invalid" if error else "ok", **result.written(), "error": error and error.model_dump()})
    else:
        for line in _summary(result):
            say(line)
        for line in (*note_lines(tuple(result.notes)), *([f"invalid: {error.message}"] if error else [])):
            say_aside(line)
    return EXIT_CODES["invalid" if error else "ok"]


async def _watched(batch: Batch, settings: Settings, explain: bool) -> Audit:
    with suppress(NotImplementedError, RuntimeError, ValueError):
        # As for Ctrl-C, so that the browser is closed.
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, signal.raise_signal, signal.SIGINT)
    with _AuditProgress(len(batch.lines)) as shown:
        return await audit(batch, settings, explain=explain, on_judged=shown.judged)


def _summary(result: Audit) -> Iterator[str]:
    listed = [each for each in result.judged if each.is_claim or each.verdict.verdict != "visible"]
    for each in listed[:_MOST_LISTED]:
        outcome = "not found" if each.is_claim else each.verdict.verdict
        yield f"{outcome:10}{one_line(str(each.id))}: {one_line(each.reason)}"
        if each.lead:
            yield f"{'':10}a model's lead: {one_line(each.lead)}"
    if len(listed) > _MOST_LISTED:
        yield f"and {len(listed) - _MOST_LISTED} more, in the report"
    if listed:
        yield ""
    if result.actions:
        yield f"actions: {', '.join(f'{count} {verdict}' for verdict, count in result.counts.items())}"
        yield from (f"{count:>7}  {RULES[rule][1]}" for rule, count in result.rules.items() if rule != "hit")
        rate = result.invisible_rate
        yield f"invisible rate: {'none, since no action was decided' if rate is None else f'{rate:.1%}'}"
    if findings := Counter(each.whereabouts for each in result.claims):
        yield f"said not to be found: {', '.join(f'{count} {name}' for name, count in findings.most_common())}".replace(
            "_", " "
        )
    if result.report:
        yield f"report: {result.report}"
