"""How a result is printed: outputs on standard output, and all else on standard error."""

import json
import sys
import traceback
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from surefoot.cli.output.terminal import say, say_aside, say_json
from surefoot.flows.early_results import interrupted_result, invalid_result
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.results import EXIT_CODES, Failure, Heal, RunResult, View

if TYPE_CHECKING:
    from surefoot.authoring.saving import Saved

_MOST_ROWS, _LONGEST_LINE = 50, 2000


def report(result: RunResult, *, as_json: bool) -> int:
    if as_json:
        say_json(result.model_dump())
    else:
        for line in (*output_lines(result.outputs, whole_in=result.run), *rehearsal_lines(result)):
            say(line)
        for line in (*heal_lines(result.heals), *note_lines(result.notes), *ending_lines(result.status, result.error)):
            say_aside(line)
        if result.rows:
            counts = Counter(row.status for row in result.rows)
            say_aside(f"rows: {', '.join(f'{count} {status}' for status, count in counts.items())}")
        if result.heals:
            say_aside("to see the heals as a diff: surefoot heal")
        if result.run:
            say_aside(f"details: surefoot show {result.run}")
    return EXIT_CODES[result.status]


def report_saved(saved: "Saved", *, as_json: bool) -> int:
    if as_json:
        say_json({"status": "ok", "flow": saved.path, "notes": saved.notes, "error": None})
        return 0
    say(saved.text.rstrip("\n"))
    for line in (*note_lines(saved.notes), f"saved: {saved.path}"):
        say_aside(line)
    return 0


def show_view(view: View) -> None:
    # A reader that has had enough, as `head` does, is no fault of the run's.
    with suppress(BrokenPipeError):
        say(view.text)
        sys.stdout.flush()


def report_view(result: RunResult, view: View | None, *, as_json: bool) -> int:
    """As text, the view itself has been shown already."""
    if view is None or result.status != "ok":
        return report(result, as_json=as_json)
    if as_json:
        say_json(result.model_dump(exclude={"outputs", "model_calls"}) | view.model_dump())
    else:
        for line in note_lines(result.notes):
            say_aside(line)
    return EXIT_CODES[result.status]


def report_error(error: BaseException, *, as_json: bool) -> int:
    if isinstance(error, Invalid):
        return report(invalid_result(error), as_json=as_json)
    if isinstance(error, KeyboardInterrupt):
        return report(interrupted_result(), as_json=as_json)
    return report(RunResult(status="failed", run=None, error=crash_failure(error)), as_json=as_json)


def crash_failure(error: BaseException) -> Failure:
    """Without the exception's own text, which nothing has masked."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    cause = f"{type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}"
    return Failure(reason="crashed", message=f"a fault in Surefoot ({cause}); SUREFOOT_DEBUG=1 shows the details")


def output_lines(outputs: Mapping[str, Any], *, whole_in: str | None = None) -> Iterator[str]:
    """Large ones are cut short if `whole_in` names the run that has them."""
    rest = f"for all of it, use --json or: surefoot show {whole_in}"
    for name, value in outputs.items():
        rows = value if isinstance(value, list) else []
        shown = rows[:_MOST_ROWS] if whole_in else rows
        text = "" if rows else f" {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for line in (f"{name}:{text}", *(f"  {json.dumps(row, ensure_ascii=False)}" for row in shown)):
            more = len(line) - _LONGEST_LINE if whole_in else 0
            yield f"{line[:_LONGEST_LINE]} ... ({more:,} more characters; {rest})" if more > 0 else line
        if len(shown) < len(rows):
            yield f"  ... ({len(rows) - len(shown):,} more of {len(rows):,} rows; {rest})"


def rehearsal_lines(result: RunResult) -> Iterator[str]:
    parts = [("", result.would_send), *((f"row {row.row} ", row.would_send) for row in result.rows or ())]
    for whose, requests in parts:
        for request in requests:
            yield f"{whose}would send {request.method} {request.url}"
            yield from (f"  {name}: {value}" for name, value in request.fields)


def heal_lines(heals: Iterable[Heal]) -> Iterator[str]:
    for heal in heals:
        state = "healed" if heal.state == "kept" else f"heal {heal.state}"
        yield f"{state}: step {heal.step}: {heal.was} is now {heal.now} (by {heal.by}; {heal.evidence})"


def note_lines(notes: tuple[str, ...]) -> Iterator[str]:
    return (f"note: {note}" for note in notes)


def ending_lines(status: str, failure: Failure | None) -> Iterator[str]:
    if failure is None or status == "invalid":
        yield f"{status}: {failure.message}" if failure else status
        return
    yield f"{status} ({failure.reason}): {failure.message}"
    places = [failure.step and f"step {failure.step}", failure.file and f"{failure.file}:{failure.line}"]
    if any(places):
        yield f"  at {', '.join(map(str, filter(None, places)))}"
    if failure.candidates:
        yield "  candidates:"
        yield from (f"    {candidate}" for candidate in failure.candidates)
    if failure.screenshot:
        yield f"  screenshot: {failure.screenshot}"
