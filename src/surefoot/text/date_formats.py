"""A date in the format that a field asks for, as in a placeholder of "dd/mm/yyyy"."""

import re

from surefoot.text.field_values import parse_moment
from surefoot.text.words import words

# With the letters of German (TT.MM.JJJJ), French (jj/mm/aaaa), Spanish and Italian (gg/mm/aaaa).
_PART = r"yyyy|jjjj|aaaa|yy|mmm|mon|mm|dd|tt|jj|gg|m|d"
_FORMAT = re.compile(
    rf"(?<![a-z])(?P<day>(?:(?:{_PART})(?: ?[-/.年月] ?|,? )?){{1,2}}(?:{_PART})[日月]?)"
    r"(?P<time> hh?:(?:mm|ii)(?::ss)?)?(?![a-z])",
    re.IGNORECASE,
)
_CHINESE = re.compile(r"[年月日](?:[-/.][年月日]){1,2}")
_LETTERS = str.maketrans({"年": "yyyy", "月": "mm", "日": "dd"})


def date_as_asked(value: str, hints: list[str]) -> str | None:
    """None unless the value is a date, and a hint spells a format with just its parts."""
    moment = parse_moment(value)
    if not moment or not moment.year:
        return None
    year, month, day = moment.year, moment.month, moment.day
    name = words("months", "en")[month - 1][:3].title()
    spellings = {
        "year": {**dict.fromkeys(("yyyy", "jjjj", "aaaa"), f"{year}"), "yy": f"{year % 100:02}"},
        "month": {"mmm": name, "mon": name, "mm": f"{month:02}", "m": f"{month}"},
        "day": {**dict.fromkeys(("dd", "tt", "jj", "gg"), f"{day:02}"), "d": f"{day}"},
    }
    kinds = {part: kind for kind, parts in spellings.items() for part in parts}
    for hint in hints:
        for found in _FORMAT.finditer(_CHINESE.sub(lambda match: match[0].translate(_LETTERS), hint)):
            form, clock = found["day"].lower(), (found["time"] or "").lower()
            asked = sorted(kinds[part] for part in re.findall(_PART, form))
            if asked != ["day", "month", "year"][0 if day else 1 :] or (moment.time and not clock):
                continue
            # A clock of twelve hours has parts that are not spelt here.
            if clock and re.match(r" ?(?:a|tt|am|pm)\b", found.string[found.end() :], re.IGNORECASE):
                continue
            time = ":".join(f"{part:02}" for part in (moment.time or (0, 0, 0))[: clock.count(":") + 1])
            if moment.time and moment.time[2] and clock.count(":") < 2:
                continue
            written = re.sub(_PART, lambda part: spellings[kinds[part[0]]][part[0]], form)
            return f"{written} {time}" if clock else written
    return None


def same_date_text(typed: str, held: str) -> bool:
    """But for its separators and leading zeros."""
    ours, theirs = ([part.lstrip("0") for part in re.findall(r"\d+|[a-z]+", text.lower())] for text in (typed, held))
    return ours == theirs
