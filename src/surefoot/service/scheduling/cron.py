"""The times of a schedule."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from difflib import get_close_matches
from itertools import islice
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

from croniter import CroniterError, croniter  # type: ignore[import-untyped]

from surefoot.text.messages import Translatable
from surefoot.vocabulary.errors import Invalid

_OFFSET = re.compile(r"(?:GMT|UTC)? *([+-]) *(\d\d?)(?::?(\d\d))?", re.IGNORECASE)
_USUAL_ZONES = {"+8:00": "Asia/Shanghai", "+9:00": "Asia/Tokyo", "+5:30": "Asia/Kolkata"}
_OTHER_NAMES = dict.fromkeys(("beijing", "asia/beijing", "北京", "北京时间", "上海"), "Asia/Shanghai") | {"utc": "UTC"}


def time_zone(name: str) -> ZoneInfo:
    """Raises `Invalid`."""
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        if meant := _zone_meant(name):
            message = Translatable('there is no time zone "{name}"; did you mean "{meant}"?', name=name, meant=meant)
        else:
            message = Translatable('there is no time zone "{name}"; write it like Asia/Shanghai', name=name)
        raise Invalid(message) from None


def _zone_meant(name: str) -> str | None:
    """An offset goes by its value. Names such as GMT+0 and EST are never offered, since one letter changes the time."""
    if offset := _OFFSET.fullmatch(name.strip()):
        sign, hours, minutes = offset[1], int(offset[2]), int(offset[3] or 0)
        # The Etc zones have the opposite sign.
        fixed = f"Etc/GMT{'-' if sign == '+' else '+'}{hours}" if hours else "UTC"
        zone = _USUAL_ZONES.get(f"{sign}{hours}:{minutes:02}", "" if minutes else fixed)
        return zone if zone in available_timezones() else None
    places = sorted(zone for zone in available_timezones() if "/" in zone and not zone.startswith("Etc/"))
    known = {part.casefold(): zone for zone in places for part in (zone, zone.rpartition("/")[2])} | _OTHER_NAMES
    close = get_close_matches(name.strip().casefold(), known, n=1, cutoff=0.85)
    return known[close[0]] if close else None


class Cron:
    def __init__(self, expression: str, timezone: str) -> None:
        """Raises `Invalid`."""
        self._expression = expression
        self._zone = time_zone(timezone)
        fields = expression.split()
        try:
            # R stands for a random time, on which the workers would not agree.
            if len(fields) not in (5, 6) or any(field.upper().startswith("R") for field in fields):
                raise ValueError
            next(self.after(datetime.now(UTC)))
        except (CroniterError, ValueError):
            message = Translatable(
                '"{cron}" is not a cron expression with a time to come; '
                'write minute, hour, day, month and weekday, like "30 8 * * 1-5"',
                cron=expression,
            )
            raise Invalid(message) from None

    def after(self, moment: datetime) -> Iterator[datetime]:
        times = self._from(moment)
        while True:
            if not self._is_repeat(time := times.get_next(datetime)):
                yield time

    def next_times(self) -> list[datetime]:
        return list(islice(self.after(datetime.now(UTC)), 3))

    def latest(self, moment: datetime) -> datetime:
        """The last time that is not after this one, in UTC."""
        times = self._from(moment.replace(microsecond=0) + timedelta(seconds=1))
        while self._is_repeat(time := times.get_prev(datetime)):
            pass
        found: datetime = time.astimezone(UTC)
        return found

    def _from(self, moment: datetime) -> croniter:
        return croniter(self._expression, moment.astimezone(self._zone), second_at_beginning=True)

    def _is_repeat(self, time: datetime) -> bool:
        """When the clocks go back, a time of day comes twice and is meant once."""
        is_second = time.astimezone(UTC).astimezone(self._zone).fold == 1
        return is_second and not self._expression.split()[-4].startswith("*")
