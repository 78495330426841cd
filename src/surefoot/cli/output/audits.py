"""The progress and the result of an audit."""

from collections import Counter
from collections.abc import Iterator

from surefoot.audit.results import Audit, AuditedAction
from surefoot.cli.output.progress import Bar
from surefoot.cli.output.results import note_lines
from surefoot.cli.output.terminal import one_line, say, say_aside, say_json
from surefoot.vocabulary.results import Failure
from surefoot.vocabulary.verdicts import RULES

_MOST_LISTED = 20


class AuditProgress(Bar):
    """A bar on a terminal, and elsewhere a line for each tenth of a long audit."""

    def judged(self, judged: AuditedAction) -> None:
        self._counts["claims" if judged.is_claim else judged.verdict.verdict] += 1
        summary = ", ".join(f"{count} {verdict}" for verdict, count in sorted(self._counts.items(), reverse=True))
        self._advance(summary)
        if not self._is_live and (done := self._counts.total()) % max(self._total // 10, 20) == 0:
            self._show(f"{done}/{self._total} {summary}")


def print_audit(result: Audit, error: Failure | None, *, as_json: bool) -> None:
    for bad in result.bad_lines:
        say_aside(f"line {bad.line}: {one_line(bad.message)}")
    if as_json:
        say_json({"status": "invalid" if error else "ok", **result.written(), "error": error and error.model_dump()})
    else:
        for line in _summary(result):
            say(line)
        for line in (*note_lines(tuple(result.notes)), *([f"invalid: {error.message}"] if error else [])):
            say_aside(line)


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
    if findings := Counter(each.finding for each in result.claims):
        yield f"said not to be found: {', '.join(f'{count} {name}' for name, count in findings.most_common())}".replace(
            "_", " "
        )
    if result.report:
        yield f"report: {result.report}"
