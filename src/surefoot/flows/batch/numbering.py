"""Gives each row of a resumed batch the number that it ran under, whatever its place in the file is now."""

import itertools
from collections.abc import Sequence

from surefoot.data.reading import Row
from surefoot.flows.batch.row_index import RowIdentities, RowIndex
from surefoot.flows.state.corrections import EarlierInputs
from surefoot.journal.advice import worded
from surefoot.journal.entries import RowEntry
from surefoot.journal.journal import Journal
from surefoot.vocabulary.errors import Invalid

DONE = ("ok", "skipped")


def number_rows(identities: RowIdentities, journal: Journal, entries: Sequence[RowEntry]) -> list[int]:
    """In the file's order. Raises `Invalid` if a row that has sent something could be sent again as another."""
    fixed = [entry for entry in entries if entry.has_sent or entry.status in DONE]
    index = RowIndex(identities, sorted(fixed, key=lambda entry: not entry.has_sent))
    numbers: dict[int, int] = {}
    unmatched: dict[int, Row] = {}
    for position, row in enumerate(identities.rows.as_read(), 1):
        if entry := index.take(row):
            numbers[position] = entry.row
        else:
            unmatched[position] = row
    found = set(numbers.values())
    for entry in (each for each in fixed if each.has_sent and each.row not in found):
        if entry.status in DONE and not entry.has_sent_without_key:
            continue
        position = _corrected(identities, journal, entry, unmatched)
        numbers[position] = entry.row
        del unmatched[position]
    taken = {entry.row for entry in fixed}
    # The others take the numbers of the rows that sent nothing, and then new ones.
    free = (number for number in itertools.count(1) if number not in taken)
    return [numbers.get(position) or next(free) for position in range(1, identities.rows.count + 1)]


def _corrected(identities: RowIdentities, journal: Journal, entry: RowEntry, unmatched: dict[int, Row]) -> int:
    """The place of the row that differs from this unfinished one only in cells that it has not used."""
    rows, earlier = identities.rows, EarlierInputs(journal, entry.run)
    fitting = [
        position
        for position, row in (unmatched.items() if entry.status not in DONE else ())
        if entry.secret_cells in (None, identities.secret_cells(row)) and earlier.are_corrected_by(rows.plan_for(row))
    ]
    if entry.row in fitting or len(fitting) == 1:
        return entry.row if entry.row in fitting else fitting[0]
    skipping = worded("with --skip-sent", "that skips what was sent")
    raise Invalid(
        f"row {entry.row} of {rows.each.file} has sent something, and what it used has changed or is gone; put it "
        f"back, or run the file as a new batch {skipping}, in which a changed row counts as new"
    )
