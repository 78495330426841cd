"""What became of each row of a batch, as the journal has it."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from surefoot.flows.rows import RowsPlan
from surefoot.journal.journal import Journal
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.results import Failure, RowResult

_NOT_RUN = Failure(reason="interrupted", message="the batch ended before this row")
_OWN_HEADERS = ("row", "status", "reason", "message")


def row_results(rows: RowsPlan, journal: Journal, batch: str) -> Iterator[RowResult]:
    lines: list[int] = []
    with contextlib.suppress(Invalid):  # the file has changed under the batch
        lines += (row.line for _, row in rows)
    begun = {entry.row: entry for entry in journal.rows(batch)}
    for number in range(1, rows.count + 1):
        line, entry = lines[number - 1] if number <= len(lines) else 0, begun.pop(number, None)
        if entry is None:
            yield RowResult(row=number, line=line, status="failed", error=_NOT_RUN)
        elif entry.status == "running":  # its ending could not be written
            yield RowResult(row=number, line=line, status="unknown", run=entry.run, error=_NOT_RUN)
        else:
            yield RowResult(line=line, **entry.model_dump())


def write_results(path: Path, rows: RowsPlan, results: Sequence[RowResult]) -> None:
    """The rows as they were given, with each one's ending and outputs. Raises `Invalid`."""
    from surefoot.data.writing import save_rows

    given = rows.public_headers
    outputs = list(dict.fromkeys(name for result in results for name in result.outputs))
    # The file's own headers stay as they are, so that the results can be corrected and run again.
    taken = {header.casefold() for header in given}
    own = [f"surefoot {name}" if name in taken else name for name in _OWN_HEADERS]
    taken |= set(_OWN_HEADERS)
    headers = [
        *own[:1],
        *given,
        *own[1:],
        *(f"{name} (output)" if name.casefold() in taken else name for name in outputs),
    ]

    def lines() -> Iterator[dict[str, object]]:
        for (_, row), result in zip(rows, results, strict=True):
            cells = rows.plan_for(row).secrets.mask([row.cells[header] for header in given])
            ending = (result.error.reason, result.error.message) if result.error else ("", "")
            values = [result.row, *cells, result.status, *ending, *(result.outputs.get(name, "") for name in outputs)]
            yield dict(zip(headers, values, strict=True))

    save_rows(path, headers, lines())
