"""Whether a field still holds a value: its own formatting is allowed, a cut or a change is not."""

import contextlib
import re
import unicodedata
from datetime import date
from decimal import Decimal

_NUMBER = re.compile(r"([-+]?)[^\w\s.,+-]{0,2}\s*([-+]?)(\d(?:[\d.,' ]*\d)?\.?|\.\d+)\s*(?:[^\w\s.,+-]|元|[A-Z]{3})?")
_DATE = re.compile(r"(\d{4})\s*[-/.年]\s*(\d{1,2})\s*[-/.月]\s*(\d{1,2})\s*日?(?:[ T]+(\d{1,2}:\d\d(?::\d\d)?))?")
_TIME = re.compile(r"\d{1,2}:\d\d(:\d\d)?")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


def parse_date(text: str) -> tuple[date, str | None] | None:
    """A date written year first, which is the one order that cannot be misread, and its time of day."""
    match = _DATE.fullmatch(text.strip())
    with contextlib.suppress(ValueError):
        return (date(*map(int, match.groups()[:3])), match[4]) if match else None
    return None


def parse_time(text: str) -> tuple[int, ...] | None:
    return (*map(int, text.strip().split(":")), 0)[:3] if _TIME.fullmatch(text.strip()) else None


def shows_date(text: str, day: date) -> bool:
    """In any order, for a date that was picked from a calendar and so cannot have been misread."""
    numbers = [int(number) for number in re.findall(r"\d+", text)]
    numbers += [index for index, name in enumerate(_MONTHS, 1) if name in text.lower()]
    for part in (day.day, day.month):
        if part not in numbers:
            return f"{day:%Y%m%d}" in text
        numbers.remove(part)
    return day.year in numbers or day.year % 100 in numbers


def _amounts(text: str, *, either_convention: bool) -> set[Decimal]:
    match = _NUMBER.fullmatch(text.strip())
    if not match:
        return set()
    sign, digits = match[1] or match[2], match[3]
    amounts = set()
    for point, groups in ((".", ",' "), (",", ".' "))[: 1 + either_convention]:
        if re.fullmatch(rf"(\d*|\d{{1,3}}([{groups}]\d{{2,3}})*[{groups}]\d{{3}})([{point}]\d*)?", digits):
            amounts.add(Decimal(sign + re.sub(f"[{groups}]", "", digits).replace(point, ".")))
    return amounts


def _is_number(text: str) -> bool:
    """Leading zeros make it a code, in which every digit counts."""
    return bool(_amounts(text, either_convention=False)) and not re.match(r"\s*0\d", text)


def _only_decorates(wanted: str, held: str) -> bool:
    """Whether `held` is `wanted` with nothing but punctuation and spaces put in."""
    rest = iter(held)
    return _letters(wanted) == _letters(held) and all(character in rest for character in wanted if character != " ")


def _letters(text: str) -> str:
    return "".join(character for character in text if character.isalnum())


def same_value(wanted: str, held: str) -> bool:
    wanted, held = (" ".join(unicodedata.normalize("NFKC", text).split()) for text in (wanted, held))
    if wanted == held:
        return True
    if not wanted:
        # An empty mask still shows its frame.
        return not _letters(held)
    if (asked := parse_date(wanted)) and (shown := parse_date(held)):
        return asked[0] == shown[0] and parse_time(asked[1] or "0:00") == parse_time(shown[1] or "0:00")
    if asked and not asked[1] and any(month in held.lower() for month in _MONTHS):
        return shows_date(held, asked[0])
    if parse_time(wanted):
        return parse_time(wanted) == parse_time(held)
    if _is_number(wanted) and (amounts := _amounts(held, either_convention=True)):
        return bool(amounts & _amounts(wanted, either_convention=False))
    if re.fullmatch(r"[\d ()/+-]+", wanted) and not wanted.startswith("-"):
        # A mask puts its own separators between digits, and perhaps a country code before them.
        return _letters(wanted) in (_letters(held), _letters(re.sub(r"^\+\d{1,3}\b", "", held)))
    return _only_decorates(wanted.casefold(), held.casefold())
