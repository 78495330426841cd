"""The options that say how a table's file is read. `load`, `--each` and the service take the same ones."""

import re
from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, NonNegativeInt

from surefoot.data.cells import Record, folded
from surefoot.vocabulary.base import Model, Words, WordsList


def _known_encoding(name: str) -> str:
    try:
        "".encode(name)
    except (LookupError, ValueError):
        raise ValueError(f'"{name}" is not an encoding; write it like utf-8, gbk, big5 or cp1252') from None
    return name


class TableOptions(Model):
    sheet: Words | None = None
    """The sheet that has the rows."""
    header_row: NonNegativeInt | None = None
    """The header's line, from 1; or 0 if there is none, which gives `column 1`, `column 2` and so on."""
    skip: WordsList = ()
    """Rows to leave out: a line, a range such as 7-9 or 7-, last, or the text that a row starts with."""
    keep: WordsList = ()
    """Rows that are data although they look like totals or notes: written as for skip, or all."""
    encoding: Annotated[Words, AfterValidator(_known_encoding)] | None = None
    """The encoding of a text file, such as gbk or euc-kr."""
    subtotals: Literal["skip", "keep"] | None = None
    """What to do with subtotal rows."""
    hidden_rows: Literal["skip", "keep"] | None = None
    """What to do with rows that are hidden or filtered out."""
    merged_numbers: Literal["repeat", "once"] | None = None
    """Whether a merged number that may be an id or an amount goes in each of its rows, or in the first."""

    def table_options(self) -> dict[str, Any]:
        """Those that are given, of a model that extends this one."""
        return self.model_dump(include=set(TableOptions.model_fields), exclude_defaults=True)


class RowSelection:
    """The rows that `skip` or `keep` names."""

    def __init__(self, entries: Sequence[str], last_line: int) -> None:
        self._ranges: list[range] = []
        self._starts: list[str] = []
        for entry in entries:
            lines = {"last": str(last_line), "all": "1-"}.get(entry, entry)
            if match := re.fullmatch(r" *(\d{1,9}) *(-)? *(\d{1,9})? *", lines):
                self._ranges.append(range(int(match[1]), int(match[3] or (last_line if match[2] else match[1])) + 1))
            else:
                self._starts.append(folded(entry))

    def __contains__(self, record: Record) -> bool:
        if any(record.line in lines for lines in self._ranges):
            return True
        return bool(self._starts) and folded(record.first).startswith(tuple(self._starts))
