"""Whether a field still holds a value: its own formatting is allowed, a cut or a change is not."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

_UNIT = r"[^\w\s.,+-]|[元个件天人次]|[A-Za-z]{2,3}"
_NUMBER = re.compile(
    rf"([-+]?)(?:[A-Z]{{3}} |[^\w\s.,+-]{{0,2}})\s*([-+]?)(\d(?:[\d.,' ]*\d)?\.?|\.\d+)\s*(?:{_UNIT})?"
)
_DAY = r"(\d{4})\s*[-/.年]\s*(\d{1,2})\s*(?:[-/.月]\s*(\d{1,2})\s*日?|月?)"
_TIME = r"(\d{1,2}):(\d\d)(?::(\d\d))?"
_MOMENT = re.compile(rf"(?:{_DAY})?(?:(?:^|[ T]+){_TIME})?")
_CLOCK = re.compile(rf"(上午|下午)?\s*{_TIME}\s*([ap]m)?")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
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
    match = _MOMENT.fullmatch(text.strip())
    if not match or not match[0] or (match[1] and not match[3] and (match[4] or "." in text)):
        return None
    year, month, day, hour, minute, second = (int(part or 0) for part in match.groups())
    try:
        date(year, month, day if match[3] else 1) if match[1] else None
    except ValueError:
        return None
    if hour > 23 or minute > 59 or second > 59:
        return None
    return Moment(year, month, day, (hour, minute, second) if match[4] else None)


def shows_moments(text: str, moments: list[Moment]) -> bool:
    """In any order of day and month, for what was picked from a calendar and so cannot have been misread."""
    parts = _RANGE_MARK.split(text) if len(moments) > 1 else [text]
    return len(parts) == len(moments) and all(map(_shows_moment, parts, moments))


def _shows_moment(text: str, moment: Moment) -> bool:
    text = text.lower()
    clock = _CLOCK.search(text)
    if moment.time and (_time_in(clock) if clock else (0, 0, 0)) != moment.time:
        return False
    text = _CLOCK.sub(" ", text).strip()
    wanted = [part for part in (moment.year, moment.month, moment.day) if part]
    if not wanted or text == "".join(f"{part:02}" for part in wanted):
        return True
    if shown := parse_moment(text):
        return (shown.year, shown.month, shown.day) == (moment.year, moment.month, moment.day)
    numbers = [int(number) for number in re.findall(r"\d+", text)]
    named = [index for index, name in enumerate(_MONTHS, 1) if name in text]
    if named and named != [moment.month]:
        return False
    return sorted(numbers + named) in (sorted(wanted), sorted([moment.year % 100, *wanted[1:]]))


def _time_in(clock: re.Match[str]) -> tuple[int, int, int]:
    hour, half = int(clock[2]), clock[1] or clock[5]
    if half:
        hour = hour % 12 + (12 if half in ("pm", "下午") else 0)
    return hour, int(clock[3]), int(clock[4] or 0)


def _same_moment(wanted: Moment, held: str) -> bool:
    if shown := parse_moment(held):
        midnight = (0, 0, 0)
        days = [(each.year, each.month, each.day, each.time or midnight) for each in (wanted, shown)]
        return days[0] == days[1]
    # 03/04 may be either day, so a typed date counts only with its month in words, or with a day above 12.
    is_plain = wanted.day in (0, wanted.month) or wanted.day > 12
    has_name = any(month in held.lower() for month in _MONTHS)
    return (is_plain or has_name) and not held.isdigit() and _shows_moment(held, wanted)


def _amounts(text: str, *, either_convention: bool) -> set[Decimal]:
    match = _NUMBER.fullmatch(text.strip())
    if not match:
        return set()
    sign, digits = match[1] or match[2], match[3]
    amounts = set()
    for point, groups in ((".", ",' "), (",", ".' "))[: 1 + either_convention]:
        if re.fullmatch(rf"(\d*|[1-9]\d{{0,2}}([{groups}]\d{{2,3}})*[{groups}]\d{{3}})([{point}]\d*)?", digits):
            amounts.add(Decimal(sign + re.sub(f"[{groups}]", "", digits).replace(point, ".")))
    return amounts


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
    wanted, held = (" ".join(unicodedata.normalize("NFKC", text).split()) for text in (wanted, held))
    if wanted == held:
        return True
    if not wanted:
        # An empty mask still shows its frame.
        return not _letters(held)
    if moment := parse_moment(wanted):
        return bool(held) and _same_moment(moment, held)
    if _is_number(wanted) and (amounts := _amounts(held, either_convention=True)):
        return bool(amounts & _amounts(wanted, either_convention=False))
    if re.fullmatch(r"[\d ()/+-]*\d[\d ()/+-]*", wanted) and not wanted.startswith("-"):
        # A mask puts its own separators between digits, and perhaps a country code before them.
        return _letters(wanted) in (_letters(held), _letters(re.sub(r"^\+\d{1,3}\b", "", held)))
    return _only_decorates(wanted.casefold(), held.casefold())


def same_code(wanted: str, drawn: str) -> bool:
    """An editor wraps long lines, and of a long text draws only the lines around the caret, which is at the end."""
    ours, theirs = ([line.rstrip() for line in text.splitlines() if line.strip()] for text in (wanted, drawn))
    if [line.strip() for line in ours] == [line.strip() for line in theirs]:
        return ours == theirs or "\t" in wanted
    whole, seen = "".join(wanted.split()), "".join(drawn.split())
    return whole == seen or (len(theirs) > 5 and whole.endswith(seen))
