"""The words, numbers and dates that a page prints."""

import re
from datetime import date
from decimal import Decimal
from functools import cached_property

from surefoot.text.amounts import read_digits
from surefoot.text.dates import find_days, without_dates
from surefoot.text.normalize import plain
from surefoot.text.words import any_of

# Chinese and Japanese have no word breaks, so their characters never extend a word.
_LETTER = r"[^\W_\u2e80-\u9fff]"
_WORD_START = rf"(?<!{_LETTER})(?<!{_LETTER}[-_@.])"
_WORD_END = rf"(?!{_LETTER})(?![-_@.]{_LETTER})"
_NEGATION = re.compile(rf"(?:\b{any_of('negation', 'en')}\s|{any_of('negation', 'zh')})$", re.IGNORECASE)
_NUMBER = re.compile(
    rf"(?<!{_LETTER})(?<!{_LETTER}[-_.])(?<!\d[,:/'])"
    r"(?P<sign>[-−(])?(?:[$€£¥₹₩] ?|USD|EUR|GBP|CNY|RMB|JPY)?(?P<late_sign>[-−])?"
    r"(?P<digits>(?>\d{1,3}(?: \d{3})+(?!\d)(?:[.,]\d+)?|\d+(?:[.,']\d+)*|\.\d+))(?![-/:]\d)"
)
_DECIMAL_COMMA = re.compile(r"\d,\d{1,2}(?![\d,.])|\d\.\d{3}\.\d{3}(?![.\d])")
_DECIMAL_POINT = re.compile(r"(?<![\d.])\d+\.\d{1,2}(?![\d.])|\d,\d{3},\d{3}")


class PageText:
    def __init__(self, page: str) -> None:
        self._text = plain(page.replace('\\"', '"'))

    def has_text(self, text: str) -> bool:
        """In whole words, where a code or a number is one word, and not directly negated."""
        if not (text := plain(text)):
            return False
        start = _WORD_START if re.match(_LETTER, text[0]) else ""
        end = _WORD_END if re.match(_LETTER, text[-1]) else ""
        start += r"(?<!\d[,'])(?<![-−])" if text[0].isdigit() else ""
        end += r"(?![,']\d)" if text[-1].isdigit() else ""
        found = re.finditer(start + re.escape(text) + end, self._text, re.IGNORECASE)
        return any(not _NEGATION.search(self._text, max(0, match.start() - 12), match.start()) for match in found)

    def has_number(self, number: float) -> bool:
        return Decimal(str(number)) in self._numbers

    def has_date(self, day: date) -> bool:
        return day in self._dates

    @cached_property
    def _numbers(self) -> set[Decimal]:
        text = without_dates(self._text)
        comma_is_decimal = bool(_DECIMAL_COMMA.search(text)) and not _DECIMAL_POINT.search(text)
        # Only "1,234" and "1.234" can be read in two ways; the rest of the page decides.
        mark = "," if comma_is_decimal else "."
        numbers = set()
        for match in _NUMBER.finditer(text):
            # Brackets are an accountant's minus, or only brackets.
            signs = (-1, 1) if match["sign"] == "(" else (-1,) if match["sign"] or match["late_sign"] else (1,)
            readings = read_digits(match["digits"])
            for number in [readings[mark]] if mark in readings else readings.values():
                numbers |= {sign * number for sign in signs}
        return numbers

    @cached_property
    def _dates(self) -> set[date]:
        return find_days(self._text)
