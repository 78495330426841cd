"""The rows of a CSV or TSV file, whatever its encoding and separator."""

import csv
import io
import re
from collections.abc import Collection, Generator, Iterator
from contextlib import closing, suppress
from itertools import islice
from typing import TextIO

from surefoot.data.cells import Record, fault, from_csv, without_trailing_blanks
from surefoot.data.header import SAMPLE_ROWS, find_header, heads_values, matches, only_labels
from surefoot.text.normalize import quoted
from surefoot.vocabulary.errors import Invalid

MAX_LINE = 10_000_000

_SEPARATORS = ",\t;|，"
# A lone surrogate is in no decoded text, so each line is one cell.
_NO_SEPARATOR = "\ud800"
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,; ]*[\r\n]*', re.IGNORECASE)


class Delimited:
    def __init__(self, name: str, data: bytes, encoding: str, wanted: Collection[str], header_row: int | None) -> None:
        self.name, self._data, self.encoding = name, data, encoding
        with self._open() as text:
            declared = _SEPARATOR_LINE.fullmatch(text.readline(1000).lstrip("\ufeff"))
        self._declares_separator = declared is not None
        self._header_row = header_row
        self._separator = declared[1] if declared else self._find_separator(wanted)

    def records(self) -> Generator[Record, None, None]:
        return self._records(self._separator)

    def _open(self) -> TextIO:
        return io.TextIOWrapper(io.BytesIO(self._data), self.encoding, newline="")

    def _lines(self, text: TextIO) -> Iterator[str]:
        for number, line in enumerate(iter(lambda: text.readline(MAX_LINE), ""), 1):
            if len(line) == MAX_LINE:
                raise fault(self.name, number, f"a line may have at most {MAX_LINE:,} characters")
            yield "\n" if number == 1 and self._declares_separator else line.lstrip("\ufeff")

    def _records(self, separator: str, *, strict: bool = True) -> Generator[Record, None, None]:
        with self._open() as text:
            reader = csv.reader(self._lines(text), delimiter=separator, skipinitialspace=True, strict=strict)
            line = 1
            try:
                for fields in reader:
                    if cells := without_trailing_blanks(list(map(from_csv, _unmarked(fields)))):
                        yield Record(line, cells)
                    line = reader.line_num + 1
            except csv.Error as error:
                if "field limit" in str(error):
                    problem = f"a value has over {csv.field_size_limit():,} characters, or its quote is never closed"
                else:
                    problem = 'a quote (") is not closed where its value ends, or the file is cut short'
                raise fault(self.name, line, f'{problem}; inside quotes, write a quote as ""') from None

    def _sample(self, separator: str) -> list[Record]:
        sample: list[Record] = []
        # The wrong separator breaks quoting. With the right one, the full reading reports the fault.
        with closing(self._records(separator, strict=False)) as records, suppress(Invalid):
            sample.extend(islice((each for each in records if each.line >= (self._header_row or 0)), SAMPLE_ROWS))
        return sample

    def _find_separator(self, wanted: Collection[str]) -> str:
        samples = {separator: sample for separator in _SEPARATORS if (sample := self._sample(separator))}
        if not samples:
            return ","
        start = "\n".join(self._raw_lines(1))
        separator = max(samples, key=lambda each: _fitness(samples[each], wanted, _stray_quotes(start, each)))
        sample = samples[separator]
        index = find_header(sample, wanted) if self._header_row is None else 0
        header = sample[index]
        if len(header.cells) == 1:
            return self._for_one_column(separator, header)
        if matches(header, wanted) or index == 0 or not self._may_be_one_column(separator, sample, index):
            return separator
        is_prose = all(line.count(separator) == line.count(separator + " ") for line in self._raw_lines(header.line))
        is_prose = is_prose or separator == "，"
        if is_prose or not only_labels(header) or any(len(row.cells) == 1 for row in sample[index:]) or index > 1:
            return _NO_SEPARATOR
        raise fault(
            self.name,
            sample[0].line,
            f"{quoted(sample[0].cells[0])} may be a title, or the header of one column whose values hold "
            f"{quoted(separator)}; set header_row to {header.line} or to {sample[0].line}",
        )

    def _raw_lines(self, first: int) -> list[str]:
        with self._open() as text:
            return [line.rstrip("\r\n") for line in islice(self._lines(text), first - 1, first - 1 + SAMPLE_ROWS)]

    def _for_one_column(self, separator: str, header: Record) -> str:
        """Only the header's line shows whether separators pad the rows or belong to the values."""
        line = self._raw_lines(header.line)[0].rstrip(" ")
        return line[-1] if line[-1] in ",\t;" else _NO_SEPARATOR

    def _may_be_one_column(self, separator: str, sample: list[Record], index: int) -> bool:
        """Whether the lines that pass for a title could as well be a header and its first values."""
        above, header = sample[:index], sample[index]
        if any(len(record.cells) > 1 for record in above) or self._raw_lines(above[0].line)[0].endswith(separator):
            return False
        first_rows = sample[index : index + 2]
        if header.filled > 2 and len(first_rows[-1].cells) > 2 and only_labels(header) and heads_values(first_rows, 0):
            return False
        is_table = len(sample) > index + 1 and 2 * sum(len(row.cells) > 1 for row in sample[index:]) > len(
            sample[index:]
        )
        is_set_apart = header.line > above[-1].line + 1
        return not (is_table and (is_set_apart or heads_values(sample, index) or separator == "\t"))


def _unmarked(fields: list[str]) -> list[str]:
    """Payment exports start each value with a backtick, so that Excel keeps it as text. Code has a second one."""
    if "`" not in "".join(fields):
        return fields
    marked = [field.startswith("`") and field.count("`") == 1 for field in fields]
    return [field[mark:] for field, mark in zip(fields, marked, strict=True)] if sum(marked) > 1 else fields


def _stray_quotes(text: str, separator: str) -> int:
    """Those that do not enclose a whole value, as happens under the wrong separator."""
    edge = f"[^\\n{re.escape(separator)}]"
    return re.sub(f'(?<!{edge}) *=?"(?:[^"]++|"")*+"(?!{edge})', "", text).count('"')


def _fitness(sample: list[Record], wanted: Collection[str], stray_quotes: int) -> tuple[int, ...]:
    index = find_header(sample, wanted)
    header, body = sample[index], sample[index + 1 :]
    splits = len(header.cells) > 1
    fitting = sum(1 < len(record.cells) <= len(header.cells) for record in body)
    is_table = 2 * fitting >= len(body) or (fitting > 0 and header.filled > 2)
    # Under the wrong separator the true header is one cell, and so passes for a title.
    return matches(header, wanted), -stray_quotes, splits, is_table, fitting - index, header.filled
