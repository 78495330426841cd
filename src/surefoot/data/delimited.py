"""The rows of a CSV or TSV file, whatever its encoding and separator."""

import csv
import re
from collections.abc import Collection, Generator, Iterator
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from typing import TextIO

from surefoot.data.cells import Record, fault, from_csv, without_trailing_blanks
from surefoot.data.encoding import Undecodable, encoding_of
from surefoot.data.header import SAMPLE_ROWS, filled, find_header, heads_values, matches, only_labels
from surefoot.text.normalize import quoted
from surefoot.vocabulary.errors import Invalid

MAX_LINE = 10_000_000

_SEPARATORS = ",\t;|，"
# A lone surrogate is in no decoded text, so each line is one cell.
_NO_SEPARATOR = "\ud800"
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,; ]*[\r\n]*', re.IGNORECASE)
_OTHER_FORMATS = (
    (r"<(!doctype|html|head|body|meta|table|div|style|script|\?xml|!--)", "a web page or XML, whatever its name"),
    (r'\{\s*"|\[\s*[{\[]', "JSON"),
    (r"MIME-Version:", "a web archive"),
)


class Delimited:
    def __init__(self, path: Path, wanted: Collection[str]) -> None:
        self.name = str(path)
        self._path = path
        try:
            with path.open("rb") as stream:
                self._encoding = encoding_of(stream)
        except Undecodable as error:
            raise fault(path, error.line, str(error)) from None
        with self._open() as text:
            start = text.read(1000).lstrip("\ufeff")
        self._refuse_other_formats(start.lstrip())
        declared = _SEPARATOR_LINE.fullmatch(re.split("[\r\n]", start)[0])
        self._declares_separator = declared is not None
        self._separator = declared[1] if declared else self._find_separator(wanted)

    def records(self) -> Generator[Record, None, None]:
        return self._records(self._separator)

    def _open(self) -> TextIO:
        return self._path.open(encoding=self._encoding, newline="")

    def _refuse_other_formats(self, start: str) -> None:
        if start.startswith("```"):
            raise fault(self.name, 1, "it is a Markdown fence; remove the lines with ```")
        for pattern, kind in _OTHER_FORMATS:
            if re.match(pattern, start, re.IGNORECASE):
                fix = "if Excel shows it as a table, save it from there as .xlsx; else the download may have failed"
                raise fault(self.name, 1, f"this is {kind}, not CSV or xlsx: it starts {quoted(start)}; {fix}")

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
                    if cells := without_trailing_blanks([from_csv(field) for field in fields]):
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
            sample.extend(islice(records, SAMPLE_ROWS))
        return sample

    def _find_separator(self, wanted: Collection[str]) -> str:
        samples = {separator: sample for separator in _SEPARATORS if (sample := self._sample(separator))}
        if not samples:
            return ","
        start = "\n".join(self._raw_lines(1))
        separator = max(samples, key=lambda each: _fitness(samples[each], wanted, _stray_quotes(start, each)))
        sample = samples[separator]
        index = find_header(sample, wanted)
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
            f"{quoted(separator)}; put an empty line under a title, or put the values in quotes",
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
        is_table = len(sample) > index + 1 and 2 * sum(len(row.cells) > 1 for row in sample[index:]) > len(
            sample[index:]
        )
        is_set_apart = header.line > above[-1].line + 1
        return not (is_table and (is_set_apart or heads_values(sample, index) or separator == "\t"))


def _stray_quotes(text: str, separator: str) -> int:
    """Those that do not enclose a whole value, as happens under the wrong separator."""
    edge = f"[^\\n{re.escape(separator)}]"
    return re.sub(f'(?<!{edge}) *=?"(?:[^"]++|"")*+"(?!{edge})', "", text).count('"')


def _fitness(sample: list[Record], wanted: Collection[str], stray_quotes: int) -> tuple[int, ...]:
    index = find_header(sample, wanted)
    header, body = sample[index], sample[index + 1 :]
    splits = len(header.cells) > 1
    fitting = sum(1 < len(record.cells) <= len(header.cells) for record in body)
    # Under the wrong separator the true header is one cell, and so passes for a title.
    return matches(header, wanted), -stray_quotes, splits, 2 * fitting >= len(body), fitting - index, filled(header)
