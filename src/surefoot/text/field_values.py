"""Whether a field still holds a value: its own formatting is allowed, a cut or a change is not."""

import re
from dataclasses import dataclass
from datetime import date, time
from decimal import Decimal

from surefoot.text.amounts import read_digits
from surefoot.text.dates import DAY_AFTER_MONTH, YEAR_AND_MONTH, months_named, parse_time
from surefoot.text.normalize import plain

_UNIT = r"[^\w\s.,+-]|[元个件天人次]|[A-Za-z]{2,3}"
_NUMBER = re.compile(
    rf"([-+]?)(?:[A-Z]{{3}} |[^\w\s.,+-]{{0,2}})\s*([-+]?)(\d(?:[\d.,' ]*\d)?\.?|\.\d+)\s*(?:{_UNIT})?"
)
_TIME = r"\d\d?:\d\d(?::\d\d)?"
_MOMENT = re.compile(rf"(?:{YEAR_AND_MONTH}(?:{DAY_AFTER_MONTH}| ?月?))?(?:(?:^|[ T])(?P<time>{_TIME}))?")
_CLOCK = re.compile(rf"(?:[上下]午 ?)?{_TIME}(?: ?[ap]m)?")
_DIALLING_CODE = re.compile(r"\+(\d{1,3})\b")
# A national number of up to this many digits may begin with its own country's code, as in +91 91234 56789.
_NATIONAL = 10
_RANGE_MARK = re.compile(r"\s+(?:-|to)\s+|\s*[~至到→–—]\s*")


@dataclass(frozen=True)
class Moment:
    """A month, a day, a time of day, or a day with a time. A part that is not given is 0."""

    year: int
    month: int
    day: int
    time: tuple[int, int, int] | None

    def native(self, *, with_time: bool = False, with_seconds: bool = False) -> str:
        """As the browser's own pickers write it."""
        day = "-".join(f"{part:02}" for part in (self.year, self.month, self.day) if part)
        time = self.time or ((0, 0, 0) if with_time else ())
        return "T".join(
            filter(None, [day, ":".join(f"{part:02}" for part in time[: 3 if with_seconds or any(time[2:]) else 2])])
        )

    def __str__(self) -> str:
        return self.native().replace("T", " ")


def parse_moment(text: str) -> Moment | None:
    """Dates are written year first, which is the one order that cannot be misread."""
    match = _MOMENT.fullmatch(plain(text))
    if not match or not match[0] or (match["y"] and not match["d"] and (match["time"] or "." in text)):
        return None
    year, month, day = (int(part or 0) for part in match.group("y", "m", "d"))
    try:
        if match["y"]:
            date(year, month, day if match["d"] else 1)
        return Moment(year, month, day, _time_in(match["time"]) if match["time"] else None)
    except ValueError:
        return None


def shows_moments(text: str, moments: list[Moment]) -> bool:
    """In any order of day and month, for what was picked from a calendar and so cannot have been misread."""
    parts = _RANGE_MARK.split(text) if len(moments) > 1 else [text]
    return len(parts) == len(moments) and all(map(_shows_moment, parts, moments))


def _shows_moment(text: str, moment: Moment) -> bool:
    text = plain(text).lower()
    clock = _CLOCK.search(text)
    try:
        if moment.time and _time_in(clock[0] if clock else "") != moment.time:
            return False
    except ValueError:
        return False
    text = _CLOCK.sub(" ", text).strip()
    wanted = [part for part in (moment.year, moment.month, moment.day) if part]
    if not wanted or text == "".join(f"{part:02}" for part in wanted):
        return True
    if shown := parse_moment(text):
        return (shown.year, shown.month, shown.day) == (moment.year, moment.month, moment.day)
    numbers = [int(number) for number in re.findall(r"\d+", text)]
    named = months_named(text)
    if named and named != [moment.month]:
        return False
    return sorted(numbers + named) in (sorted(wanted), sorted([moment.year % 100, *wanted[1:]]))


def _time_in(text: str) -> tuple[int, int, int]:
    parsed = parse_time(text) or time()
    return parsed.hour, parsed.minute, parsed.second


def _same_moment(wanted: Moment, held: str) -> bool:
    if shown := parse_moment(held):
        midnight = (0, 0, 0)
        days = [(each.year, each.month, each.day, each.time or midnight) for each in (wanted, shown)]
        return days[0] == days[1]
    # 03/04 may be either day, so a typed date counts only with its month in words, or with a day above 12.
    is_plain = wanted.day in (0, wanted.month) or wanted.day > 12
    has_name = bool(months_named(held))
    return (is_plain or has_name) and not held.isdigit() and _shows_moment(held, wanted)


def _amounts(text: str, *, either_convention: bool) -> set[Decimal]:
    match = _NUMBER.fullmatch(text.strip())
    if not match:
        return set()
    readings = read_digits(match[3].removesuffix("."), match[1] or match[2])
    return {number for mark, number in readings.items() if either_convention or mark == "."}


def _is_number(text: str) -> bool:
    """Leading zeros make it a code, in which every digit counts; letters are part of the value."""
    is_code = re.match(r"0\d", text) or any(map(str.isalpha, text))
    return not is_code and bool(_amounts(text, either_convention=False))


def _only_decorates(wanted: str, held: str) -> bool:
    """Whether `held` is `wanted` with nothing but punctuation and spaces put in. A code may be spaced anew."""
    rest = iter(held)
    kept = wanted.replace(" ", "") if any(map(str.isdigit, wanted)) else wanted
    return _letters(wanted) == _letters(held) and all(character in rest for character in kept)


def _letters(text: str) -> str:
    return "".join(character for character in text if character.isalnum())


def same_value(wanted: str, held: str) -> bool:
    wanted, held = plain(wanted), plain(held)
    if wanted == held:
        return True
    if not wanted:
        # An empty mask still shows its separators.
        return not _letters(held)
    if moment := parse_moment(wanted):
        return bool(held) and _same_moment(moment, held)
    if _is_number(wanted) and (amounts := _amounts(held, either_convention=True)):
        return bool(amounts & _amounts(wanted, either_convention=False))
    if re.fullmatch(r"[\d ()/+-]*\d[\d ()/+-]*", wanted) and not wanted.startswith("-"):
        # A mask puts its own separators between digits, and perhaps a country code before them.
        digits, code = _letters(wanted), _DIALLING_CODE.match(held)
        if digits == _letters(held) or not code:
            return digits == _letters(held)
        has_code = "+" in wanted or digits.startswith("00") or (digits.startswith(code[1]) and len(digits) > _NATIONAL)
        return not has_code and digits == _letters(held[code.end() :])
    return _only_decorates(wanted.casefold(), held.casefold())


def with_dialling_code(held: str, beside: list[str]) -> str:
    """A number that repeats the code which its box draws beside it reads as having it twice."""
    codes = [piece for piece in beside if _DIALLING_CODE.fullmatch(piece) and held.startswith(piece)]
    return " ".join([*codes[:1], held])


def same_code(wanted: str, drawn: str) -> bool:
    """An editor wraps long lines, and of a long text draws only the lines around the caret, which is at the end."""
    ours, theirs = ([line.rstrip() for line in text.splitlines() if line.strip()] for text in (wanted, drawn))
    if [line.strip() for line in ours] == [line.strip() for line in theirs]:
        return ours == theirs or "\t" in wanted
    whole, seen = "".join(wanted.split()), "".join(drawn.split())
    return whole == seen or (len(theirs) > 5 and whole.endswith(seen))
