"""Which of a sheet's first rows is the header."""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from itertools import accumulate, zip_longest

from surefoot.data.cells import Record, folded
from surefoot.text.amounts import looks_like_amount
from surefoot.text.dates import looks_like_date

SAMPLE_ROWS = 100

_HINT = re.compile(
    r"[(（\[]\D{1,20}[)）\]]|[-–—/%$¥￥€£]|[万千]?元|[件个吨米天]|千克|公斤|[必选]填\D*|required|optional"
    r"|usd|eur|cny|rmb|k?g|[ckm]?m|pcs|[ymd]{2,4}[-/.][md]{2}[-/.][yd]{2,4}",
    re.IGNORECASE,
)
_YEAR_OR_ORDINAL = re.compile(r"(19|20)\d\d([.]?\d\d)?|[1-9]\d?")


@lru_cache(maxsize=4096)
def kind_of(cell: str) -> str:
    if not re.search(r"\d", cell[:100]):
        return "text"
    return "number" if looks_like_amount(cell) else "date" if looks_like_date(cell) else "text"


def matches(record: Record, wanted: Collection[str]) -> int:
    return len({folded(cell) for cell in record.cells} & {folded(name) for name in wanted})


def only_labels(record: Record) -> bool:
    return all(kind_of(cell) == "text" for cell in record.cells)


def find_header(sample: Sequence[Record], wanted: Collection[str]) -> int:
    by_shape = _by_shape(sample)
    scores = [matches(record, wanted) for record in sample]
    scores = [
        score if score and _may_overrule(sample, index, by_shape, score) else 0 for index, score in enumerate(scores)
    ]
    return by_shape if scores[by_shape] == max(scores) else scores.index(max(scores))


def _may_overrule(sample: Sequence[Record], index: int, by_shape: int, score: int) -> bool:
    """A wanted name can also be a word in a title, the name of a group of columns, or a mere value."""
    record, likely = sample[index], sample[by_shape]
    if index <= by_shape:
        return index == by_shape or len(record.cells) == 1 or not heads_values(sample, by_shape)
    # A block of account details may come first, as a table of one row.
    if only_labels(record) and index == by_shape + 2 and record.follows_gap(sample[index - 1]):
        return True
    if not only_labels(record) or heads_values(sample[: index + 1], by_shape):
        return False
    stands_out = record.filled > likely.filled or record.follows_gap(sample[index - 1])
    return score > 1 or stands_out or heads_values(sample, index) or (record.filled == 1 and index <= 3)


def with_both_levels(sample: Sequence[Record], index: int) -> tuple[int, list[str]]:
    """The last row of the header at `index` and its names, where one row of it names groups of columns."""
    for lower in (index + 1, index):
        if 0 < lower < len(sample) and _is_lower_level(sample, lower):
            pairs = list(zip_longest(sample[lower - 1].cells, sample[lower].cells, fillvalue=""))
            names = [name or above for above, name in pairs]
            groups: Iterable[str] = accumulate([above for above, _ in pairs], lambda left, group: group or left)
            return lower, [
                f"{group} {name}".strip() if name and name != group and names.count(name) > 1 else name
                for group, name in zip(groups, names, strict=True)
            ]
    return index, sample[index].cells


def _is_lower_level(sample: Sequence[Record], index: int) -> bool:
    upper, lower = sample[index - 1], sample[index]
    if upper.filled < 2 or lower.follows_gap(upper) or not only_labels(lower) or is_hint(lower, sample[-1]):
        return False
    under_groups = [column for column, cell in enumerate(lower.cells) if cell and not upper.at(column)]
    if not under_groups or not lower.at(under_groups[0] - 1 if under_groups[0] else len(lower.cells)):
        return False
    has_own_column = any(cell and lower.at(column) in ("", cell) for column, cell in enumerate(upper.cells))
    has_repeats = _variety(lower) < lower.filled
    return (has_own_column or has_repeats) and heads_values(sample, index)


def heads_values(sample: Sequence[Record], index: int) -> bool:
    """Whether some label in this row has only numbers or dates under it."""
    for column, label in enumerate(sample[index].cells):
        below = [
            cell for record in sample[index + 1 : index + 11] for cell in record.cells[column : column + 1] if cell
        ]
        if label and kind_of(label) == "text" and below and all(kind_of(cell) != "text" for cell in below):
            return True
    return False


def value_in_header(sample: Sequence[Record], index: int) -> str | None:
    """A cell that shows the supposed header to be a row of data."""
    if index + 1 == len(sample) or heads_values(sample, index):
        return None
    for cell, below in zip(sample[index].cells, sample[index + 1].cells, strict=False):
        if kind_of(cell) == kind_of(below) != "text" and not _YEAR_OR_ORDINAL.fullmatch(cell):
            return cell
    return None


def is_hint(record: Record, following: Record) -> bool:
    """Whether a row under the header holds units or "required" marks, where the next one holds values."""
    if len(following.cells) < 2 or not all(_HINT.fullmatch(cell) for cell in record.cells if cell):
        return False
    return any(cell and kind_of(below) != "text" for cell, below in zip(record.cells, following.cells, strict=False))


def distinct_names(cells: Sequence[str]) -> list[str]:
    names: dict[str, None] = {}
    written = set(cells)
    for position, cell in enumerate(cells, 1):
        name = base = str(cell) or f"column {position}"
        copy = 1
        while name in names or (name != cell and name in written):
            copy += 1
            name = f"{base} ({copy})"
        names[name] = None
    return list(names)


def _by_shape(sample: Sequence[Record]) -> int:
    # The second widest, so that one overlong row does not make a title of the header.
    widths = sorted(record.filled for record in sample)
    width = widths[-2] if len(widths) > 2 else widths[-1]
    best = next(index for index, record in enumerate(sample) if 2 * record.filled > width)
    for index in range(best + 1, len(sample)):
        record, variety = sample[index], _variety(sample[index])
        above = max(map(_variety, sample[best:index]))
        is_set_apart = record.follows_gap(sample[index - 1]) and not heads_values(sample[:index], best)
        is_fuller = variety > above or (variety == above and all(map(_holds_value, sample[best:index])))
        if is_fuller and only_labels(record) and (heads_values(sample, index) or (is_set_apart and variety >= width)):
            best = index
    return best


def _holds_value(record: Record) -> bool:
    """Other than a year or a small number, which can be a column's name."""
    return any(kind_of(cell) != "text" and not _YEAR_OR_ORDINAL.fullmatch(cell) for cell in record.cells)


def _variety(record: Record) -> int:
    return len(set(record.cells) - {""})
