"""The words, numbers and dates that a page prints."""

import contextlib
import re
import unicodedata
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from functools import cached_property

_REF = re.compile(r"(?<!\S)@\d+\b")
# Chinese and Japanese have no word breaks, so their characters never extend a word.
_LETTER = r"[^\W_\u2e80-\u9fff]"
_WORD_START = rf"(?<!{_LETTER})(?<!{_LETTER}[-_@.])"
_WORD_END = rf"(?!{_LETTER})(?![-_@.]{_LETTER})"
_NEGATION = re.compile(r"(?:\b(?:not|no|never)\s|n't\s|[不未非无没]|没有)$", re.IGNORECASE)
_NUMBER = re.compile(
    rf"(?<!{_LETTER})(?<!{_LETTER}[-_.])(?<!\d[,:/'])"
    r"(?P<sign>[-−(])?(?:[$€£¥₹₩] ?|USD|EUR|GBP|CNY|RMB|JPY)?(?P<late_sign>[-−])?"
    r"(?P<digits>(?>\d{1,3}(?: \d{3})+(?!\d)(?:[.,]\d+)?|\d+(?:[.,']\d+)*|\.\d+))(?![-/:]\d)"
)
_DECIMAL_COMMA = re.compile(r"\d,\d{1,2}(?![\d,.])|\d\.\d{3}\.\d{3}(?![.\d])")
_DECIMAL_POINT = re.compile(r"(?<![\d.])\d+\.\d{1,2}(?![\d.])|\d,\d{3},\d{3}")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"\b(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_DAY, _YEAR = r"(?<!\d)(?P<day>\d{1,2})(?!\d)(?:st|nd|rd|th)?", r"(?<!\d)(?P<year>\d{4})(?!\d)"
_PLAIN_DATES = (
    rf"{_YEAR} ?[-/.年] ?(?P<month>\d{{1,2}}) ?[-/.月] ?{_DAY}",
    rf"{_DAY}\. ?(?P<month>\d{{1,2}})\. ?{_YEAR}",
    rf"{_MONTH} {_DAY},? {_YEAR}",
    rf"{_DAY}(?:\.? |-| of ){_MONTH},?[ -]{_YEAR}",
)
_DATE_IN_EITHER_ORDER = re.compile(r"(?<![\d/-])(\d{1,2})[-/](\d{1,2})[-/](\d{4})(?!\d)")


class Printed:
    def __init__(self, page: str) -> None:
        self._text = _plain(_REF.sub("", page).replace('\\"', '"'))

    def has_text(self, text: str) -> bool:
        """In whole words, where a code or a number is one word, and not directly negated."""
        if not (text := _plain(text)):
            return False
        start = _WORD_START if re.match(_LETTER, text[0]) else ""
        end = _WORD_END if re.match(_LETTER, text[-1]) else ""
        start += r"(?<!\d[,'])(?<![-−])" if text[0].isdigit() else ""
        end += r"(?![,']\d)" if text[-1].isdigit() else ""
        found = re.finditer(start + re.escape(text) + end, self._text, re.IGNORECASE)
        return any(not _NEGATION.search(self._text, max(0, match.start() - 8), match.start()) for match in found)

    def has_number(self, number: float) -> bool:
        return Decimal(str(number)) in self._numbers

    def has_date(self, day: date) -> bool:
        return day in self._dates

    @cached_property
    def _numbers(self) -> set[Decimal]:
        text = self._text
        for pattern in _PLAIN_DATES:
            text = re.sub(pattern, "|", text, flags=re.IGNORECASE)
        comma_is_decimal = bool(_DECIMAL_COMMA.search(text)) and not _DECIMAL_POINT.search(text)
        numbers = set()
        for match in _NUMBER.finditer(text):
            # Brackets are an accountant's minus, or only brackets.
            signs = (-1, 1) if match["sign"] == "(" else (-1,) if match["sign"] or match["late_sign"] else (1,)
            if (number := _read_number(match["digits"], comma_is_decimal)) is not None:
                numbers |= {sign * number for sign in signs}
        return numbers

    @cached_property
    def _dates(self) -> set[date]:
        dates = set()
        for year, month, day in self._date_parts():
            with contextlib.suppress(ValueError):
                number = int(month) if month.isdigit() else _MONTHS.index(month.lower()) + 1
                dates.add(date(int(year), number, int(day)))
        return dates

    def _date_parts(self) -> Iterator[tuple[str, str, str]]:
        for pattern in _PLAIN_DATES:
            for match in re.finditer(pattern, self._text, re.IGNORECASE):
                yield match["year"], match["month"], match["day"]
        either = _DATE_IN_EITHER_ORDER.findall(self._text)
        day_first, month_first = (any(int(parts[place]) > 12 for parts in either) for place in (0, 1))
        for first, second, year in either:
            if day_first or not month_first:
                yield year, second, first
            if month_first or not day_first:
                yield year, first, second


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).split())


def _read_number(digits: str, comma_is_decimal: bool) -> Decimal | None:
    """Only "1,234" and "1.234" can be read in two ways; the rest of the page decides."""
    for point in ",." if comma_is_decimal else ".,":
        group = "[. ']" if point == "," else "[, ']"
        whole = rf"[1-9]\d{{0,2}}(?:{group}\d{{2,3}})*{group}\d{{3}}|\d*"
        if match := re.fullmatch(rf"({whole})(?:[{point}](\d+))?", digits):
            return Decimal(f"{re.sub(group, '', match[1]) or 0}.{match[2] or 0}")
    return None
