"""Turning a log's stamps, which leave much unsaid, into UTC."""

from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta, tzinfo
from itertools import pairwise

from unbraid.logs.stamps import (
    DAY,
    HOUR,
    Stamp,
    full_date,
    offset_seconds,
    slashed_dates,
    time_of_day,
    worded_date,
)

_EPOCH = datetime(1970, 1, 1)
_HALF_DAY = 12 * HOUR
_SLIP = HOUR
"""A step back of up to this is a clock being set, or summer time ending, and not a new day."""
_JITTER = 120
"""A step back of up to this is two clocks disagreeing, and the order of the rows counts."""
_RESUMING = 300
"""A stamp this soon after the last but one shows that the one between them was a stray."""
_QUARTER = 900
"""Zones change their offset only on a quarter of an hour."""


class Clock:
    """Follows one log. "Local" seconds count from 1970 on the wall clock of its writer."""

    def __init__(
        self, zone: tzinfo, day: date, ahead: Iterable[Stamp | None], day_first: bool | None = None
    ) -> None:
        """`ahead` has the log's stamps, and None where a header names a day.

        `day_first` says how to read `01/05/2024`, if that is known.
        """
        self.now = 0.0
        """The last time read, in seconds since the epoch."""
        self._zone = zone
        self._day_first = day_first
        self._quarter: float | None = None
        self._offsets = (0.0, 0.0)
        self.start_day(day)
        hours = _hours_if_never_past_noon(ahead)
        self._turn = _HALF_DAY if hours else DAY
        self._goes_round = any(a == 12 and b and b < 11 for a, b in pairwise(hours))
        """Whether the clock surely has 12 hours, and so starts its day at 12:00."""

    def start_day(self, day: date, time: float = 0) -> None:
        self._day = day
        self._day_text = self._stamp_text = ""
        self._midnight = (day - _EPOCH.date()).days * DAY
        self._local = self._midnight + time
        self._last_but_one: tuple[int, float] | None = None
        """Its midnight and its local time. None until a stamp has followed the day's start."""

    def read(self, stamp: Stamp) -> float:
        """The time of the next row. Raises ValueError if there is no such date."""
        if (stamp_text := stamp[0]) == self._stamp_text:
            return self.now
        day, slashed, worded, hour, minute, second, half, offset, epoch = stamp.groups()
        if epoch:
            return self._move_to(float(epoch))
        time = time_of_day(hour, minute, second, half)
        if not (day_text := day or slashed or worded):
            self._find_day(time)
        elif day_text != self._day_text:
            self.start_day(self._date(day, slashed, worded))
            self._day_text = day_text
        self._stamp_text = stamp_text
        local = self._local = self._midnight + time
        if offset:
            return self._move_to(local - offset_seconds(offset))
        return self._move_to(local if self._zone is UTC else self._in_utc(local))

    def _date(self, day: str | None, slashed: str | None, worded: str) -> date:
        if not slashed:
            return full_date(day) if day else worded_date(worded, self._day)
        if self._day_first not in (days := slashed_dates(slashed)):
            raise ValueError(slashed)
        return days[bool(self._day_first)]

    def _find_day(self, time: float) -> None:
        """Move on to the day, or the half of a day, to which a stamp with no date belongs."""
        before, self._last_but_one = self._last_but_one, (self._midnight, self._local)
        if before is None:
            if self._goes_round and time >= _HALF_DAY and self._local < self._midnight + HOUR:
                self._midnight -= _HALF_DAY
            self._last_but_one = (self._midnight, float("inf"))
        elif self._local - before[1] > _SLIP and 0 <= before[0] + time - before[1] <= _RESUMING:
            self._midnight = before[0]
            return
        if time >= _HALF_DAY + HOUR:
            self._turn = DAY
        while self._midnight + time < self._local - _SLIP:
            self._midnight += self._turn
            self._goes_round = self._turn == _HALF_DAY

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
        if not self.now - _JITTER <= time < self.now:
            self.now = time
        return self.now


def is_day_first(stamps: Iterable[Stamp], near: date | None) -> bool | None:
    """Whether the log's `01/05/2024` is in May: as another of its dates shows, or else `near`."""
    first: dict[bool, date] = {}
    for stamp in stamps:
        days = slashed_dates(stamp["slashed"]) if stamp["slashed"] else {}
        if len(days) == 1:
            return next(iter(days))
        if len(set(first.values())) < 2:
            first = days or first
    if len(set(first.values())) == 1:
        return True  # Either way, it is the same day.
    return min(first, key=lambda order: abs(first[order] - near)) if first and near else None


def runs_backwards(stamps: Iterable[Stamp]) -> bool:
    """Whether the newest row comes first, as on some web pages."""
    forward = backward = 0
    for (day, time), (next_day, next_time) in pairwise(map(_day_and_time, stamps)):
        if day and next_day and day != next_day:
            forward, backward = forward + (next_day > day), backward + (next_day < day)
        elif next_time > time:
            forward += 1
        elif next_time < time and (day or time - next_time <= _SLIP):  # Else it may be midnight.
            backward += 1
    return backward >= 2 and backward > 3 * forward


def _day_and_time(stamp: Stamp) -> tuple[str | None, float]:
    """The day, in a form that sorts, if the stamp has one in figures; and the time of day."""
    if stamp["epoch"]:
        return "1970", float(stamp["epoch"])
    time = time_of_day(*stamp.group("hour", "minute", "second", "half"))
    day = stamp["date"]
    return "".join(reversed(day.split("."))) if day and day[2] == "." else day, time


def _hours_if_never_past_noon(ahead: Iterable[Stamp | None]) -> list[int | None]:
    """The hours in turn, with None between days, if they fit a clock with no am or pm."""
    hours: list[int | None] = []
    for stamp in ahead:
        hour = None
        if stamp:
            if any(stamp.group("epoch", "date", "worded", "slashed", "half")):
                return []
            if (hour := int(stamp["hour"])) > 12:
                return []
        if hours[-1:] != [hour]:
            hours.append(hour)
    return hours
