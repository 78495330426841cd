"""A cell's text: what is tidied on reading, and how CSV keeps text from being taken for something else."""

import re
import unicodedata
from decimal import Decimal
from typing import NamedTuple

from surefoot.text.normalize import quoted
from surefoot.text.secret_words import mentions_secret
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.secrets import MASK

EXCEL_DIGITS = 15
LOST_DIGITS = "a long number whose last digits the spreadsheet has lost; format the column as Text and enter it again"
ERROR_VALUE = "a spreadsheet error; correct the formula or clear the cell"

_EDGES = " \t\r\n\v\f\0\x1a\u3000\u200b\u200e\u200f\u202a\u202c\u202d\ufeff"
_ACCENTED = re.compile(".[\u0300-\u036f\u3099\u309a]+")
_ERROR = re.compile(r"#(N/A|(DIV/0|VALUE|REF|NUM|NULL|SPILL|CALC)!|NAME\?)")
_EXPONENT = re.compile(r"-?\d(?:[.,](\d+))?[eE]([-+]\d\d)", re.ASCII)
_WHOLE_FLOAT = re.compile(r"\d{7,}\.0")
_QUOTED_FORMULA = re.compile(r'="([^"]*)"')
_MARKED_DIGITS = re.compile(r"['`]+\d+")
_FORMULA = re.compile(r"[\s\0-\x1f]*[-+=@＝＋－＠]")
_SIGNED_NUMBER = re.compile(r"-+|\+|[-+][$¥￥€£]?\d[\d .,]*[%€元万亿]?")


class Unreadable(str):
    """What a cell shows, when that is not the value that was meant."""

    cause: str

    @classmethod
    def because(cls, shown: str, cause: str) -> "Unreadable":
        cell = cls(shown)
        cell.cause = cause
        return cell


class MergedNumber(str):
    """A number in a later row of the cells that it is merged over. An id belongs there, and an amount does not."""


class Record(NamedTuple):
    """A row that is not empty, without its trailing empty cells."""

    line: int
    cells: list[str]
    hidden: bool = False

    @property
    def first(self) -> str:
        return next(filter(None, self.cells), "")

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")

    def at(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    def follows_gap(self, above: "Record") -> bool:
        return self.line > above.line + 1 + "".join(above.cells).count("\n")


def fault(file: object, line: int | None, problem: str) -> Invalid:
    return Invalid(f"{file}:{line}: {problem}" if line else f"{file}: {problem}")


class CellFault(Invalid):
    """It quotes a cell, unless the column is named like a password. `column` is the header, where that is certain."""

    def __init__(self, file: object, line: int, cell: str, problem: str, column: str | None = None) -> None:
        self.column = column
        self.masked = fault(file, line, f"{quoted(MASK)} {problem}")
        is_secret = column is not None and mentions_secret(column)
        super().__init__(str(self.masked if is_secret else fault(file, line, f"{quoted(cell)} {problem}")))


def folded(name: str) -> str:
    """A column's name without what differs between two people's spellings of it."""
    plain = re.sub(r"[\s_-]", "", unicodedata.normalize("NFKC", name).casefold())
    return plain.rstrip("*:").lstrip("*") or name


def tidy(text: str) -> str:
    if not text.isascii():
        text = text.replace("\u00a0", " ").replace("\u202f", " ")
        text = _ACCENTED.sub(lambda letter: unicodedata.normalize("NFC", letter[0]), text)
    return text.replace("\r\n", "\n").strip(_EDGES)


def without_trailing_blanks(cells: list[str]) -> list[str]:
    while cells and not cells[-1]:
        cells.pop()
    return cells


def plain_number(number: Decimal) -> str:
    return f"{number.normalize():f}" if number else "0"


def from_csv(field: str) -> str:
    text = tidy(field)
    if text.startswith(("'", "`")):
        is_mark = _MARKED_DIGITS.fullmatch(text) or (text[0] == "'" and _needs_apostrophe(text))
        return text[1:] if is_mark else text
    if text.startswith("=") and (match := _QUOTED_FORMULA.fullmatch(text)):
        return tidy(match[1])
    if text.startswith("#") and _ERROR.fullmatch(text):
        return Unreadable.because(text, ERROR_VALUE)
    if text.endswith(".0") and _WHOLE_FLOAT.fullmatch(text):
        return text[:-2]
    if match := _EXPONENT.fullmatch(text):
        decimals, exponent = len(match[1] or ""), int(match[2])
        if exponent >= EXCEL_DIGITS or (exponent >= 7 and decimals < exponent):
            return Unreadable.because(text, LOST_DIGITS)
        # 5E-01 may be a room or a shelf.
        if (decimals or exponent >= 0) and "," not in text and not text.endswith("-00"):
            return plain_number(Decimal(text))
    return text


def to_csv(text: str) -> str:
    """An apostrophe marks text that a spreadsheet would compute or convert, and `from_csv` takes it off again."""
    return f"'{text}" if _needs_apostrophe(tidy(text)) else text


def _needs_apostrophe(text: str) -> bool:
    if _MARKED_DIGITS.fullmatch(text):
        return True
    text = text.lstrip("'" + _EDGES)
    if _FORMULA.match(text):
        return not _SIGNED_NUMBER.fullmatch(text)
    return text.startswith("`") or any(pattern.fullmatch(text) for pattern in (_ERROR, _EXPONENT, _WHOLE_FLOAT))
