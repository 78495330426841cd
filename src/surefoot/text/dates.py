"""Dates as pages print them. What could be read in two ways is settled by its column, or refused."""

import datetime as dt
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from surefoot.text.normalize import is_blank, quoted
from surefoot.vocabulary.errors import Invalid

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {spelling: number for number, name in enumerate(_MONTH_NAMES.split(), 1) for spelling in (name, name[:3])} | {
    "sept": 9
}
_MONTH = rf"(?P<m>{'|'.join(_MONTHS)})\.?"
_DAY = r"(?P<d>\d\d?)(?:st|nd|rd|th|\.)?"
_WEEKDAY = re.compile(r"\(?(?:(?:星期|周)[一二三四五六日天]|\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\b\.?,?)\)?")
_DATES = [
    re.compile(pattern + r"(?:(?<!\d)|(?!\d))", re.ASCII)
    for pattern in (
        r"(?P<y>\d{4}) ?[-/.年] ?(?P<m>\d\d?) ?[-/.月] ?(?P<d>\d\d?)(?: ?[日号])?",
        r"(?P<y>(?:19|20)\d\d)(?P<m>\d\d)(?P<d>\d\d)",
        rf"{_MONTH} {_DAY},? (?P<y>\d{{4}})",
        rf"{_DAY}[ -]{_MONTH},?[ -](?P<y>\d{{4}})",
        r"(?P<a>\d\d?)(?P<mark>[-/.])(?P<b>\d\d?)(?P=mark)(?P<c>\d{4}|\d\d)",
    )
]
_TIME = re.compile(
    r"(?:t|,? ?(?:at )?)(?P<period>上午|早上|凌晨|中午|下午|晚上)? ?(?P<hour>\d\d?)"
    r"(?:[:时点](?:(?P<minute>\d\d?)(?:[:分](?:(?P<second>\d\d?)(?P<fraction>\.\d+)?秒?)?)?)?|(?= ?[ap]))"
    r" ?(?:(?P<half>[ap])\.?m\.?)? ?(?P<zone>z|utc|gmt)?(?:(?P<sign>[-+])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?",
    re.ASCII,
)
_ORDERS = ("dmy", "mdy", "ymd")


class Moment(NamedTuple):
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


class _Printed(NamedTuple):
    readings: dict[str, Moment]
    """By order; a date that spells its own order out is under all of them."""
    short_year: bool = False


def looks_like_date(value: object) -> bool:
    return isinstance(value, str) and _printed(value) is not None


def possible_days(text: str) -> set[dt.date]:
    return {moment.day for moment in printed.readings.values()} if (printed := _printed(text)) else set()


def read_dates(values: Sequence[object], order: str | None = None) -> list[Moment | None]:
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


def formatted(moment: Moment, pattern: str) -> str:
    """Field by field, since `strftime` on Windows knows neither `%-d` nor Chinese text."""
    if "%" not in pattern:
        raise Invalid(f"{quoted(pattern)} is not a date format; write it like '%Y-%m-%d'")

    def field(match: re.Match[str]) -> str:
        if not match[2] or match[2] not in "YymdHIMSpbBaAjuVGz%":
            raise Invalid(f"{quoted(match[0])} is not part of a date format; write it like '%Y-%m-%d %H:%M:%S'")
        text = moment.full().strftime(f"%{match[2]}")
        return (text.lstrip("0") or "0") if match[1] else text

    return re.sub("%(-?)(.?)", field, pattern)


def _required(value: object) -> _Printed:
    if printed := _printed(str(value)):
        return printed
    raise Invalid(f"{quoted(str(value))} is not a date with a year, month and day, such as 2026-01-02")


def _settled(value: object, printed: _Printed, orders: set[str]) -> Moment:
    readings = {order: moment for order, moment in printed.readings.items() if order in orders}
    if len(set(readings.values())) > 1:
        options = " or ".join(f"order='{order}' for {moment.day}" for order, moment in readings.items())
        raise Invalid(f"{quoted(str(value))} can be read in two ways; give the filter {options}")
    return next(iter(readings.values()))


def _printed(value: str) -> _Printed | None:
    if len(value) > 100:
        return None
    text = " ".join(_WEEKDAY.sub(" ", unicodedata.normalize("NFKC", value).lower()).split())
    match = next((match for pattern in _DATES if (match := pattern.match(text))), None)
    if not match:
        return None
    try:
        time = _time(text[match.end() :])
        if "y" in match.re.groupindex:
            day = dt.date(int(match["y"]), _MONTHS.get(match["m"]) or int(match["m"]), int(match["d"]))
            return _Printed(dict.fromkeys(_ORDERS, Moment(day, time)))
    except ValueError:
        return None
    readings = {}
    for order in _ORDERS:
        fields = dict(zip(order, map(int, match.group("a", "b", "c")), strict=True))
        # As POSIX reads a short year.
        century = 0 if len(match["c"]) == 4 else 2000 if fields["y"] < 69 else 1900
        with suppress(ValueError):
            readings[order] = Moment(dt.date(century + fields["y"], fields["m"], fields["d"]), time)
    return _Printed(readings, len(match["c"]) == 2) if readings else None


def _time(text: str) -> dt.time | None:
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
