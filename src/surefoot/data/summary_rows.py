"""Finds the rows under a header that are not data: totals, notes and closing summaries.

A row is judged by whether it fits the columns of the rows above it and by whether it adds them up; words such as
"Total" are only a second sign. A row is left out only if it is surely not data, and in doubt the file is refused.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain, islice, pairwise
from typing import Literal, NamedTuple

from surefoot.data.cells import Record, fault
from surefoot.data.columns import ColumnProfile, ColumnSums, amounts_in, is_prose
from surefoot.data.header import SAMPLE_ROWS, kind_of, only_labels
from surefoot.data.options import RowSelection, TableOptions
from surefoot.text.normalize import plain, quoted
from surefoot.text.words import any_of, word_pattern
from surefoot.vocabulary.errors import Invalid

_Kind = Literal["data", "total", "subtotal", "wrong total", "note", "summary", "odd", "continuation"]

_TOTAL = re.compile(rf"(.* )?{any_of('total', 'en')}( (for|of) .*)?|.*{any_of('total', 'zh')}\w{{0,3}}")
_TOTAL_ALONE = re.compile(any_of("total"))
_ASIDE = re.compile(r"\(.*\)|:.*|[^\w ]|(?<=[^\0-~]) ")
_NOTE = word_pattern("closing_note")
_RULE_OR_COMMENT = re.compile(r"#?[-=_*]{3}|#[^!-~]")
_CAPTION = re.compile(r"[^\d:/]{1,20}(：|: |:$|(?<=[^\0-~]):)")


class BodyRow(NamedTuple):
    record: Record
    follows_gap: bool


def find_summary_rows(file: str, body: Iterable[BodyRow], options: TableOptions, keep: RowSelection) -> dict[int, str]:
    """What each of them is, by its line. Raises `Invalid` where that is in doubt."""
    rows = iter(body)
    sample = list(islice(rows, SAMPLE_ROWS))
    scan = _RowScan(file, options, [row.record for row in sample])
    for row, following in pairwise(chain(sample, rows, [None])):
        assert row is not None
        scan.add(row, following and following.record, is_kept=row.record in keep)
    return scan.finish()


def _labels(record: Record) -> set[str]:
    return {cell for cell in record.cells if cell.strip("-–—/") and kind_of(cell) == "text" and cell[0] != "="}


def _says(pattern: re.Pattern[str], record: Record) -> bool:
    return any(pattern.fullmatch(_bare(cell)) for cell in record.cells if len(cell) < 60 and not cell.isdigit())


@lru_cache(maxsize=4096)
def _bare(label: str) -> str:
    """Without asides and spacing, so that "合 计（2笔）：" is 合计."""
    return _ASIDE.sub("", plain(label).lower()).strip()


class _RowScan:
    def __init__(self, file: str, options: TableOptions, sample: list[Record]) -> None:
        self._file, self._options, self._sample = file, options, sample
        self._numeric = sorted(
            {column for record in sample for column, cell in enumerate(record.cells) if kind_of(cell) == "number"}
        )
        self._profile = ColumnProfile()
        self._all, self._visible, self._group = ColumnSums(), ColumnSums(), ColumnSums()
        self._gaps = 0
        self._leading: Record | None = None
        self._pending: list[tuple[Record, _Kind]] = []
        """The rows since the last row of data. What they are depends on whether more data follows."""
        self._left_out: dict[int, str] = {}

    def add(self, row: BodyRow, following: Record | None, *, is_kept: bool) -> None:
        record = row.record
        if record is self._sample[0] and not is_kept and self._is_leading_total(record):
            self._leading = record
            return
        # In a file with many empty lines, one more means nothing.
        is_set_apart = row.follows_gap and 2 * self._gaps < self._profile.rows
        kind = "data" if is_kept or not self._profile.rows else self._kind(record, following, is_set_apart)
        if kind in ("data", "odd", "continuation"):
            amounts = amounts_in(record, self._numeric)
            for sums in (self._all, self._group) if record.hidden else (self._all, self._group, self._visible):
                sums.add(amounts)
        elif kind != "note":
            self._group = ColumnSums()
        if kind == "data" or [kind, *(each for _, each in self._pending[-2:])] == ["continuation"] * 3:
            self._settle_between_data()
            self._profile.add(record)
            self._gaps += row.follows_gap
        else:
            self._pending.append((record, kind))

    def finish(self) -> dict[int, str]:
        last_total = max((record.line for record, kind in self._pending if kind == "total"), default=0)
        for record, kind in self._pending:
            if kind in ("odd", "continuation"):
                # A total that counts the row shows that it is data.
                if record.line > last_total:
                    raise self._doubt(record, "does not fit the columns of the rows above it")
            elif kind == "wrong total" and record.line > last_total:
                raise self._doubt(record, "looks like a total, but is not the sum of the rows above it")
            elif kind in ("subtotal", "wrong total"):
                self._settle_subtotal(record)
            else:
                self._left_out[record.line] = kind
        if self._leading:
            if not self._adds_up(self._leading, self._all, every_amount=not _says(_TOTAL, self._leading)):
                raise self._doubt(self._leading, "neither fits the rows under it nor is their sum")
            self._left_out[self._leading.line] = "total"
        return self._left_out

    def _settle_between_data(self) -> None:
        for record, kind in self._pending:
            if kind in ("odd", "continuation"):
                self._profile.add(record)
            elif kind in ("note", "summary"):
                raise self._doubt(record, "looks like a heading or a note among the data")
            else:
                self._settle_subtotal(record)
        self._pending.clear()

    def _settle_subtotal(self, record: Record) -> None:
        if self._options.subtotals is None:
            problem = f"the row {quoted(record.first)} looks like a subtotal; set subtotals to skip or keep"
            raise fault(self._file, record.line, problem)
        if self._options.subtotals == "skip":
            self._left_out[record.line] = "subtotal"

    def _doubt(self, record: Record, problem: str) -> Invalid:
        fix = f"set skip to {record.line} to leave it out, or keep to {record.line} if it is data"
        return fault(self._file, record.line, f"the row {quoted(record.first)} {problem}; {fix}")

    def _is_leading_total(self, record: Record) -> bool:
        """The first row has none above it, so it is compared with the next two."""
        below = ColumnProfile()
        for each in self._sample[1:3]:
            below.add(each)
        labels, missing, misfits = _labels(record), below.missing(record), below.misfits(record)
        if len(labels) > 2 or (len(record.cells) < 2 and not missing):
            return False
        if record.filled == 1 and missing and below.rows > 1 and misfits:
            raise self._doubt(record, "looks like a heading or a note among the data")
        if _says(_TOTAL, record):
            return bool(missing or misfits) or (not record.first.isascii() and _says(_TOTAL_ALONE, record))
        key = below.first_column
        lacks_key = key in missing and (below.holds(key, "date") or (not labels and len(missing) > 1))
        return below.rows > 1 and len(labels) < 2 and (lacks_key or (key in misfits and bool(missing)))

    def _kind(self, record: Record, following: Record | None, is_set_apart: bool) -> _Kind:
        profile, above = self._profile, self._pending[-1][1] if self._pending else "data"
        missing = profile.missing(record)
        if following and self._heads_other_columns(record, following, is_set_apart):
            return self._kind_of_second_header(record, following, is_sparse=True, is_set_apart=True)
        is_ordinary = not (missing or is_set_apart or _says(_TOTAL, record))
        if is_ordinary and above == "data" and following:
            return "data"
        labels, misfits = _labels(record), profile.misfits(record)
        if above == "summary" and not labels and record.filled == self._pending[-1][0].filled:
            return "summary"
        if len(labels) <= 2 and (kind := self._kind_of_total(record, labels, missing, misfits)):
            return kind
        is_sparse, is_closing = record.filled < profile.fewest_cells, above not in ("data", "odd", "continuation")
        is_unusual = bool(missing) and (is_sparse or is_set_apart or is_closing)
        has_caption = bool(_CAPTION.match(record.first))
        if is_unusual and _NOTE.search(record.first) and "number" not in map(kind_of, record.cells):
            return "note"
        if is_unusual and record.filled == 1 and _RULE_OR_COMMENT.match(record.first):
            return "note"
        if not is_closing and profile.has_key(record):
            return "data"
        is_text = has_caption or (record.filled == 1 and is_prose(record.first))
        if is_text and (
            (is_unusual and misfits and (profile.rows > 1 or is_set_apart))
            or (is_closing and (missing or only_labels(record)))
        ):
            return "note"
        if misfits and record.filled > 1 and only_labels(record):
            if following and not only_labels(following):
                return self._kind_of_second_header(record, following, is_sparse, is_set_apart)
            if is_closing or is_set_apart:
                return "odd"
        if profile.first_column in misfits and (len(labels) < 2 or profile.holds(profile.first_column, "date")):
            return "odd"
        if is_sparse and missing and (misfits or has_caption or is_set_apart or is_closing):
            return "odd"
        if is_sparse and profile.first_column in missing and len(labels) < 2 and profile.rows > 1:
            lacks_much = record.filled < profile.fewest_cells - 1 or profile.holds(profile.first_column, "date")
            return "continuation" if lacks_much else "data"
        return "data"

    def _heads_other_columns(self, record: Record, following: Record, is_set_apart: bool) -> bool:
        """Whether it is a row of names over numbers or dates, where the rows above had none."""
        if not (is_set_apart or self._profile.rows == 1) or not only_labels(record):
            return False
        kinds = {column: kind for column, cell in enumerate(following.cells) if (kind := kind_of(cell)) != "text"}
        new = [column for column, kind in kinds.items() if not self._profile.holds(column, kind)]
        return len(new) > (not is_set_apart) and all(record.at(column) for column in kinds)

    def _kind_of_second_header(self, record: Record, following: Record, is_sparse: bool, is_set_apart: bool) -> _Kind:
        """Payment exports end with a small table of counts and sums."""
        if following.filled == record.filled and not _labels(following) and self._all.has_any(following):
            return "summary" if is_sparse or is_set_apart else "odd"
        if is_set_apart or (is_sparse and len(following.cells) == len(record.cells)):
            fix = f"set header_row to {record.line} to read it, or skip to {record.line}- to leave it out"
            raise fault(self._file, record.line, f"another table seems to start at {quoted(record.first)}; {fix}")
        return "odd" if is_sparse else "data"

    def _kind_of_total(self, record: Record, labels: set[str], missing: list[int], misfits: list[int]) -> _Kind | None:
        if only_labels(record) and not any(cell.startswith("=") for cell in record.cells):
            return None
        says_total = _says(_TOTAL, record) or _NOTE.fullmatch(record.first)
        lacks_key = self._profile.first_column in missing
        # A customer may be called Total, but then the row is like any other.
        is_incomplete = bool(missing or misfits) or record.filled < self._profile.fewest_cells
        is_labelled = says_total and (is_incomplete or (len(labels) == 1 and _says(_TOTAL_ALONE, record)))
        candidates: list[tuple[_Kind, ColumnSums]] = [("total", self._all), ("subtotal", self._group)]
        for kind, sums in [*candidates, ("total", self._visible)]:
            if is_labelled and self._adds_up(record, sums, every_amount=False):
                has_id = self._profile.has_key(record) and "".join(record.cells).isascii()
                return "subtotal" if has_id and not _TOTAL.fullmatch(_bare(record.first)) else kind
            is_telling = sums.rows > 1 or (missing and misfits)
            if len(labels) < 2 and is_telling and self._adds_up(record, sums, every_amount=True):
                if misfits or (lacks_key and not labels):
                    return kind
                # Small numbers add up by chance.
                digits = max(len(re.sub(r"\D", "", record.at(column)).strip("0")) for column in self._numeric)
                if missing or digits > 2:
                    return "subtotal" if lacks_key or (missing and digits > 1) else "odd"
        if is_labelled and (is_incomplete or not record.first.isascii()):
            return "wrong total"
        return None

    def _adds_up(self, record: Record, sums: ColumnSums, *, every_amount: bool) -> bool:
        if any(re.match(r"=(SUM|SUBTOTAL)\(", cell, re.IGNORECASE) for cell in record.cells):
            return not every_amount
        amounts = amounts_in(record, self._numeric)
        amounts = {key: amount for key, amount in amounts.items() if amount} or ({} if every_amount else amounts)
        matched = sums.matched_by(amounts)
        return bool(matched) and (not every_amount or matched == {column for column, _ in amounts})
