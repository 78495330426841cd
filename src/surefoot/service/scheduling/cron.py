"""The times of a schedule."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import islice
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

from croniter import CroniterError, croniter  # type: ignore[import-untyped]

from surefoot.vocabulary.base import did_you_mean
from surefoot.vocabulary.errors import Invalid


def time_zone(name: str) -> ZoneInfo:
    """Raises `Invalid`."""
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        advice = did_you_mean(name, available_timezones()) or "; write it like Asia/Shanghai"
        raise Invalid(f'there is no time zone "{name}"{advice}') from None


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
            advice = 'write minute, hour, day, month and weekday, like "30 8 * * 1-5"'
            raise Invalid(f'"{expression}" is not a cron expression with a time to come; {advice}') from None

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
