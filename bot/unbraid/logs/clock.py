"""Turning a log's stamps, which leave much unsaid, into UTC."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, timedelta, tzinfo

from unbraid.logs.stamps import (
    DAY,
    HOUR,
    Stamp,
    full_date,
    month_number,
    offset_seconds,
    time_of_day,
)

_EPOCH = datetime(1970, 1, 1)
_HALF_DAY = 12 * HOUR
_SLIP = HOUR
"""A step back of up to this is a clock being set, or summer time ending, and not a new day."""
_JITTER = 120
"""A step back of up to this is not even summer time ending."""
_QUARTER = 900
"""Zones change their offset only on a quarter of an hour."""


class Clock:
    """Follows one log. "Local" seconds count from 1970 on the wall clock of its writer."""

    def __init__(self, zone: tzinfo, day: date, stamps: Iterable[Stamp]) -> None:
        """`stamps` are a look ahead, to tell whether the clock has 12 hours or 24."""
        self.now = 0.0
        """The last time read, in seconds since the epoch."""
        self._zone = zone
        self._quarter: float | None = None
        self._offsets = (0.0, 0.0)
        self.start_day(day)
        hours = _hours_if_never_past_noon(stamps)
        self._turn = _HALF_DAY if hours else DAY
        if hours[:1] == [12] and any(0 < hour < 11 for hour in hours[1:2]):
            # The day of a 12-hour clock starts at 12:00.
            self._midnight -= _HALF_DAY

    def start_day(self, day: date, time: float = 0) -> None:
        self._day = day
        self._day_text = ""
        self._midnight = (day - _EPOCH.date()).days * DAY
        self._local = self._midnight + time

    def read(self, stamp: Stamp) -> float:
        """The time of the next row. Raises ValueError if there is no such date."""
        day, month_and_day, hour, minute, second, half, offset, epoch = stamp.groups()
        if epoch:
            return self._move_to(float(epoch))
        time = time_of_day(hour, minute, second)
        if half:
            time = time % _HALF_DAY + (_HALF_DAY if half in "Pp" else 0)
        if not (day_text := day or month_and_day):
            self._pass_midnight(time)
        elif day_text != self._day_text:
            self.start_day(full_date(day) if day else self._with_year(month_and_day))
            self._day_text = day_text
        local = self._local = self._midnight + time
        return self._move_to(local - offset_seconds(offset) if offset else self._in_utc(local))

    def _pass_midnight(self, time: float) -> None:
        if time >= _HALF_DAY + HOUR:
            self._turn = DAY
        while self._midnight + time < self._local - _SLIP:
            self._midnight += self._turn

    def _with_year(self, month_and_day: str) -> date:
        """The next such day, or a recent one, since bouncers replay the past."""
        month, day = month_and_day.split()
        for year in range(self._day.year - 1, self._day.year + 2):
            with suppress(ValueError):
                if ((found := date(year, month_number(month), int(day))) - self._day).days > -30:
                    return found
        raise ValueError(month_and_day)

    def _in_utc(self, local: float) -> float:
        if local // _QUARTER != self._quarter:
            wall = (_EPOCH + timedelta(seconds=local)).replace(tzinfo=self._zone)
            first, second = (local - wall.replace(fold=fold).timestamp() for fold in (0, 1))
            self._quarter, self._offsets = local // _QUARTER, (round(first), round(second))
        first, second = self._offsets
        # The two differ in the hour that comes twice when summer time ends.
        again = second < first and local - first < self.now - _JITTER
        return local - (second if again else first)

    def _move_to(self, time: float) -> float:
        """A slip keeps the order of lines. A longer step back is real: logs joined out of order."""
        if not self.now - _SLIP <= time < self.now:
            self.now = time
        return self.now


def _hours_if_never_past_noon(stamps: Iterable[Stamp]) -> list[int]:
    """The hours in the order in which they first appear, if they fit a clock with no am or pm."""
    hours: dict[int, None] = {}
    for stamp in stamps:
        if any(stamp.group("epoch", "date", "month_and_day", "half")) or int(stamp["hour"]) > 12:
            return []
        hours[int(stamp["hour"])] = None
    return list(hours)
