"""What became of each row of a batch, as the journal has it."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from surefoot.data.saved_files import SavedFiles
from surefoot.flows.batch.row_groups import RowGroup
from surefoot.flows.batch.rows import RowsPlan
from surefoot.journal.journal import Journal
from surefoot.vocabulary.results import Failure, RowResult
from surefoot.vocabulary.secrets import MASK

_NOT_RUN = Failure(reason="interrupted", message="the batch ended before this row")
_OWN_HEADERS = ("row", "status", "reason", "message")


def row_results(rows: RowsPlan, numbers: Sequence[int], journal: Journal, batch: str) -> Iterator[RowResult]:
    begun = {entry.row: entry for entry in journal.rows(batch)}
    for number, line in zip(numbers, rows.lines, strict=True):
        entry = begun.pop(number, None)
        if entry is None:
            yield RowResult(row=number, line=line, status="failed", error=_NOT_RUN)
        elif entry.status == "running":  # its ending could not be written
            yield RowResult(row=number, line=line, status="unknown", run=entry.run, error=_NOT_RUN)
        else:
            yield RowResult(line=line, **entry.model_dump())


def secret_headers(rows: RowsPlan, journal: Journal, batch: str) -> set[str]:
    """The columns of secret inputs, and those that turned out to be secrets, say by going into a password field."""
    names = {name for name, spec in rows.plan.flow.inputs.items() if spec.secret}
    names |= {name for entry in journal.rows(batch) for name, value in entry.inputs.items() if value == MASK}
    return {header for name, header in rows.columns.items() if name in names}


def write_results(path: Path, rows: RowsPlan, results: Sequence[RowResult], left_out: set[str]) -> None:
    """The rows as they were given, with each one's ending and outputs. Raises `Invalid`."""
    from surefoot.data.writing import save_rows

    given = [header for header in rows.sheet.headers if header not in left_out]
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
        for row, result in zip(rows.as_read(), results, strict=True):
            secrets = rows.plan_for(row).secrets
            ending = (
                (result.error.reason, result.error.message)
                if result.error
                else (
                    "",
                    "; ".join(result.notes) or ("dry run: nothing was sent" if rows.plan.settings.dry_run else ""),
                )
            )
            for member in row.members if isinstance(row, RowGroup) else (row,):
                cells = secrets.mask([member.cells[header] for header in given])
                values = [result.row, *cells, result.status, *ending, *(result.outputs.get(it, "") for it in outputs)]
                yield dict(zip(headers, values, strict=True))

    save_rows(path, headers, lines(), SavedFiles(rows.plan.settings.home) if path == rows.each.results else None)
