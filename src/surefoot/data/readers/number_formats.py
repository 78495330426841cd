"""A spreadsheet's number as text: its format says whether it is a date, a time, a percentage or a padded code."""

import datetime as dt
import re
from collections.abc import Callable
from decimal import Decimal
from functools import partial

from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH

from surefoot.data.cells import EXCEL_DIGITS, LOST_DIGITS, Unreadable, plain_number

# Chinese Excel and WPS use these without defining them, and openpyxl takes them for plain numbers.
_EAST_ASIAN = dict.fromkeys((27, 28, 29, 30, 31, 36, 50, 51, 52, 53, 54, 57, 58), "yyyy-mm-dd") | dict.fromkeys(
    (32, 33, 34, 35, 55, 56), "h:mm:ss"
)
BUILT_IN: dict[int, str] = {**BUILTIN_FORMATS, **_EAST_ASIAN}

_DECORATION = re.compile(r'"[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]|general|g/通用格式|e[-+]', re.IGNORECASE)
_CODE_PART = re.compile(r'"([^"]*)"|\\(.)|([-0 ()/])')
_DAY = 86_400


def formatter(code: str, *, from_1904: bool) -> Callable[[float], str]:
    symbols = _DECORATION.sub("", code).split(";")[0].lower()
    if "[" in symbols:
        return _duration
    if re.search("[ymdhs]", symbols):
        has_date = bool(re.search("[yd]", symbols)) or not re.search("[hs]", symbols)
        return partial(_moment, has_date, bool(re.search("[hs]", symbols)), from_1904)
    if "%" in symbols:
        return lambda number: plain_number(_decimal(number) * 100) + "%"
    pattern = re.sub(r"\[[^\]]*\]|_.", "", code.split(";")[0])
    if symbols.count("0") > 1 and not _CODE_PART.sub("", pattern):
        return partial(_padded, _CODE_PART.findall(pattern))
    return plain


def plain(number: float) -> str:
    text = plain_number(_decimal(number))
    return text if abs(number) < 10**EXCEL_DIGITS else Unreadable.because(text, LOST_DIGITS)


def iso_text(moment: str) -> str:
    """For the formats that store a date as ISO 8601 text."""
    return re.sub(r"\.\d+|Z", "", moment).replace("T", " ").removesuffix(" 00:00:00")


def _decimal(number: float) -> Decimal:
    """At Excel's own precision, so that 0.1 + 0.2 is 0.3."""
    return Decimal(f"{number:.{EXCEL_DIGITS}g}")


def _padded(parts: list[tuple[str, str, str]], number: float) -> str:
    text = plain(number)
    if isinstance(text, Unreadable) or not text.isdigit():
        return text
    places = sum(symbol == "0" for _, _, symbol in parts)
    digits = text.zfill(places)
    surplus = len(digits) - places + 1
    groups = iter([digits[:surplus], *digits[surplus:]])
    return "".join(next(groups) if part[2] == "0" else "".join(part) for part in parts).strip()


def _duration(days: float) -> str:
    minutes, seconds = divmod(round(abs(days) * _DAY), 60)
    return f"{'-' if days < 0 else ''}{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"


def _moment(has_date: bool, has_time: bool, from_1904: bool, days: float) -> str:
    if not has_date and 0 <= days < 1:
        return _duration(days)
    if not (0 if from_1904 else 1) <= days < 2_957_000:
        cause = "formatted as a date but is not one; format the cell as Text or as a number"
        return Unreadable.because(plain(days), cause)
    # Excel counts a 29 February 1900.
    epoch = MAC_EPOCH if from_1904 else WINDOWS_EPOCH + dt.timedelta(days=days < 60)
    moment: dt.datetime = epoch + dt.timedelta(seconds=round(days * _DAY))
    return moment.isoformat(" ") if has_time or moment.time() != dt.time() else moment.date().isoformat()
