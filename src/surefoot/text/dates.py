"""Dates as pages print them. What could be read in two ways is settled by its column, or refused."""

import datetime as dt
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from surefoot.text.normalize import is_blank, plain, quoted
from surefoot.text.words import words
from surefoot.vocabulary.errors import Invalid

_MONTHS = {form: number for number, name in enumerate(words("months", "en"), 1) for form in (name, name[:3])}
_MONTHS["sept"] = 9
_MONTH = rf"(?<![a-z])(?P<m>{'|'.join(_MONTHS)})(?![a-z])\.?"
_DAY = r"(?P<d>\d\d?)(?:st|nd|rd|th|\.)?"
YEAR_AND_MONTH = r"(?P<y>\d{4}) ?[-/.年] ?(?P<m>\d\d?)"
DAY_AFTER_MONTH = r" ?[-/.月] ?(?P<d>\d\d?)(?: ?[日号])?"
_WEEKDAY = re.compile(r"\(?(?:(?:星期|周)[一二三四五六日天]|\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\b\.?,?)\)?")
*_PLAIN_DATES, _DATE_IN_ANY_ORDER, _ = _DATES = [
    re.compile(rf"(?<!\d){pattern}(?:(?<!\d)|(?!\d))", re.ASCII | re.IGNORECASE)
    for pattern in (
        YEAR_AND_MONTH + DAY_AFTER_MONTH,
        rf"{_MONTH} {_DAY},? (?P<y>\d{{4}})",
        rf"{_DAY}(?:[ -]| of ){_MONTH},?[ -](?P<y>\d{{4}})",
        r"(?<![/-])(?P<a>\d\d?)(?P<mark>[-/.]) ?(?P<b>\d\d?)(?P=mark) ?(?P<c>\d{4}|\d\d)",
        r"(?P<y>(?:19|20)\d\d)(?P<m>\d\d)(?P<d>\d\d)",
    )
]
_TIME = re.compile(
    r"(?:t|,? ?(?:at )?)(?P<period>上午|早上|凌晨|中午|下午|晚上)? ?(?P<hour>\d\d?)"
    r"(?:[:时点](?:(?P<minute>\d\d?)(?:[:分](?:(?P<second>\d\d?)(?P<fraction>\.\d+)?秒?)?)?)?|(?= ?[ap]))"
    r" ?(?:(?P<half>[ap])\.?m\.?)? ?(?P<zone>z|utc|gmt)?(?:(?P<sign>[-+])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?",
    re.ASCII,
)
_ORDERS = ("dmy", "mdy", "ymd")


class DateValue(NamedTuple):
    day: dt.date
    time: dt.time | None

    def full(self) -> dt.datetime:
        return dt.datetime.combine(self.day, self.time or dt.time())

    def local(self) -> dt.datetime:
        """A time with no zone is taken to be this computer's."""
        full = self.full()
        return full.astimezone().replace(tzinfo=None) if full.tzinfo else full

    def iso(self) -> str:
        return self.day.isoformat() if self.time is None else self.full().isoformat(" ")


class _DateReadings(NamedTuple):
    readings: dict[str, DateValue]
    """By order; a date that spells its own order out is under all of them."""
    short_year: bool = False


def looks_like_date(value: object) -> bool:
    return isinstance(value, str) and _printed(value) is not None


def possible_days(text: str) -> set[dt.date]:
    return {moment.day for moment in printed.readings.values()} if (printed := _printed(text)) else set()


def find_days(text: str) -> set[dt.date]:
    """The dates anywhere in a text. The others settle the order of day and month in 03/04/2026, or both count."""
    found = [_readings(match, None) for pattern in _PLAIN_DATES for match in pattern.finditer(text)]
    for match in _DATE_IN_ANY_ORDER.finditer(text):
        if len(match["c"]) == 4:
            found.append(_readings(match, None, ("dmy",) if match["mark"] == "." else ("dmy", "mdy")))
    shown = {order for readings in found if len(readings) == 1 for order in readings} or set(_ORDERS)
    return {value.day for readings in found for order, value in readings.items() if order in shown}


def without_dates(text: str) -> str:
    for pattern in _PLAIN_DATES:
        text = pattern.sub("|", text)
    return _DATE_IN_ANY_ORDER.sub(lambda match: "|" if len(match["c"]) == 4 else match[0], text)


def months_named(text: str) -> list[int]:
    return [_MONTHS[name] for name in re.findall(_MONTH, text.lower())]


def read_dates(values: Sequence[object], order: str | None = None) -> list[DateValue | None]:
    """Blank cells give None."""
    if order is not None and order not in _ORDERS:
        raise Invalid("order is 'dmy', 'mdy' or 'ymd'")
    printed = [None if is_blank(value) else _required(value) for value in values]
    orders = {order} if order else set(_ORDERS)
    for value, each in zip(values, printed, strict=True):
        if each and not order and each.short_year:
            raise Invalid(f"{quoted(str(value))} has a short year; give the filter order='dmy', 'mdy' or 'ymd'")
        if each and not (orders := orders & each.readings.keys()):
            expected = f"order='{order}'" if order else "the order of day and month in the dates before it"
            raise Invalid(f"{quoted(str(value))} does not fit {expected}")
    return [each and _settled(value, each, orders) for value, each in zip(values, printed, strict=True)]


def formatted(moment: DateValue, pattern: str) -> str:
    """Field by field, since `strftime` on Windows knows neither `%-d` nor Chinese text."""
    if "%" not in pattern:
        raise Invalid(f"{quoted(pattern)} is not a date format; write it like '%Y-%m-%d'")

    def field(match: re.Match[str]) -> str:
        if not match[2] or match[2] not in "YymdHIMSpbBaAjuVGz%":
            raise Invalid(f"{quoted(match[0])} is not part of a date format; write it like '%Y-%m-%d %H:%M:%S'")
        text = moment.full().strftime(f"%{match[2]}")
        return (text.lstrip("0") or "0") if match[1] else text

    return re.sub("%(-?)(.?)", field, pattern)


def _required(value: object) -> _DateReadings:
    if printed := _printed(str(value)):
        return printed
    raise Invalid(f"{quoted(str(value))} is not a date with a year, month and day, such as 2026-01-02")


def _settled(value: object, printed: _DateReadings, orders: set[str]) -> DateValue:
    readings = {order: moment for order, moment in printed.readings.items() if order in orders}
    if len(set(readings.values())) > 1:
        options = " or ".join(f"order='{order}' for {moment.day}" for order, moment in readings.items())
        raise Invalid(f"{quoted(str(value))} can be read in two ways; give the filter {options}")
    return next(iter(readings.values()))


def _printed(value: str) -> _DateReadings | None:
    if len(value) > 100:
        return None
    text = " ".join(_WEEKDAY.sub(" ", plain(value).lower()).split())
    match = next((match for pattern in _DATES if (match := pattern.match(text))), None)
    if not match:
        return None
    try:
        readings = _readings(match, parse_time(text[match.end() :]))
    except ValueError:
        return None
    return _DateReadings(readings, len(match.groupdict().get("c", "")) == 2) if readings else None


def _readings(match: re.Match[str], time: dt.time | None, orders: Sequence[str] = _ORDERS) -> dict[str, DateValue]:
    readings = {}
    for order in orders:
        parts = match.groupdict()
        parts |= dict(zip(order, match.group("a", "b", "c"), strict=True)) if "a" in parts else {}
        year, month = int(parts["y"]), _MONTHS.get(parts["m"].lower()) or int(parts["m"])
        # As POSIX reads a short year.
        century = (2000 if year < 69 else 1900) if len(parts.get("c", "")) == 2 else 0
        with suppress(ValueError):
            readings[order] = DateValue(dt.date(century + year, month, int(parts["d"])), time)
    return readings


def parse_time(text: str) -> dt.time | None:
    """Takes lower case. None for no text, and `ValueError` for text that is no time of day."""
    if not text:
        return None
    match = _TIME.fullmatch(text.replace("noon", "12:00").replace("midnight", "0:00"))
    if not match:
        raise ValueError(text)
    hour, half = int(match["hour"]), match["half"] or match["period"]
    if half in ("p", "下午") or (half == "中午" and hour < 3) or (half == "晚上" and hour != 12):
        hour += 12 if hour < 12 else 0
    elif half and half != "中午":
        if hour > 12 or half == "晚上":
            raise ValueError(text)
        hour %= 12
    offset = dt.timedelta(hours=int(match["hours"] or 0), minutes=int(match["minutes"] or 0))
    zone = dt.timezone(-offset if match["sign"] == "-" else offset) if match["zone"] or match["sign"] else None
    microsecond = int((match["fraction"] or ".")[1:7].ljust(6, "0"))
    return dt.time(hour, int(match["minute"] or 0), int(match["second"] or 0), microsecond, zone)
