"""A channel's daily totals, as a calendar and as a chart of its questions."""

import calendar
from bisect import bisect_right
from collections.abc import Sequence
from datetime import date, timedelta
from math import ceil

from msgspec import Struct

from unbraid.archive import Day

_SHADES = 4
_FEWEST_BARS = 14
_MOST_DAILY_BARS = 62


class Cell(Struct, frozen=True):
    day: date
    lines: int
    """How many lines were spoken. Notices count; events, such as joins, do not."""
    shade: int
    """From 1 for the quietest quarter of the days with messages to 4 for the busiest."""


class Month(Struct, frozen=True):
    first: date
    weeks: list[list[Cell | None]]


class Chart(Struct, frozen=True):
    unit: str
    bars: list[Day]
    """The totals of each day or week, oldest first."""
    top: int
    """A round number, which no bar exceeds."""
    total: Day


def months(days: Sequence[Day]) -> list[Month]:
    """The months that have lines, in weeks from Monday."""
    lines = {day.day: day.lines for day in days}
    counts = sorted(lines.values())

    def cell(day: date) -> Cell:
        count = lines.get(day, 0)
        shade = ceil(_SHADES * bisect_right(counts, count) / len(counts)) if count else 0
        return Cell(day, count, shade)

    return [
        Month(
            first,
            [
                [cell(first.replace(day=number)) if number else None for number in week]
                for week in calendar.Calendar().monthdayscalendar(first.year, first.month)
            ],
        )
        for first in sorted({day.replace(day=1) for day in lines})
    ]


def chart(days: Sequence[Day]) -> Chart:
    """By day if that leaves the bars wide enough, else by week. `days` must not be empty."""
    last = days[-1].day
    first = min(days[0].day, last - timedelta(_FEWEST_BARS - 1))
    width = 1 if (last - first).days < _MOST_DAILY_BARS else 7
    first -= timedelta(first.weekday() % width)
    groups: list[list[Day]] = [[] for _ in range((last - first).days // width + 1)]
    for day in days:
        groups[(day.day - first).days // width].append(day)
    bars = [_total(first + timedelta(width * index), group) for index, group in enumerate(groups)]
    top = _round_up(max(bar.asked for bar in bars))
    return Chart("day" if width == 1 else "week", bars, top, _total(first, days))


def _total(first: date, days: Sequence[Day]) -> Day:
    return Day(
        first,
        sum(day.lines for day in days),
        sum(day.asked for day in days),
        sum(day.answered for day in days),
        sum(day.solved for day in days),
    )


def _round_up(count: int) -> int:
    """Even, so that the line at half height has a whole number too."""
    step = 2 * 10 ** max(0, len(str(count)) - 2)
    return int(step * max(1, ceil(count / step)))
