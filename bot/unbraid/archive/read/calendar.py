"""A reader's queries for the channel as a whole: its days, its totals and its gaps."""

from datetime import date, timedelta
from typing import TYPE_CHECKING

from sqlalchemy import ColumnElement, func, select

from unbraid.archive.encoding import seconds_of
from unbraid.archive.read.visibility import Visibility
from unbraid.archive.schema import channels, days, stays
from unbraid.archive.sql import by_name
from unbraid.archive.values import Day
from unbraid.text.spans import ALL_TIME, Span

if TYPE_CHECKING:
    from unbraid.archive.read.statistics import Statistics


class CalendarQueries:
    """A part of `ChannelReader`."""

    _view: Visibility

    @property
    def revision(self) -> int:
        """Changes whenever anything is corrected, refined, filled in or erased."""
        chosen = select(channels.c.revision).where(channels.c.id == self._view.channel)
        return int(self._view.value(chosen) or 0)

    def days(self, span: Span = ALL_TIME) -> list[Day]:
        """Totals for each UTC day that `span` touches and that has talk, oldest first."""
        totals = [func.sum(days.c[n]).label(n) for n in ("lines", "asked", "answered", "solved")]
        chosen = select(days.c.day, *totals).where(self._view.days(span)).group_by(days.c.day)
        return [by_name(Day, row, day=_date(row.day)) for row in self._view.run(chosen)]

    def statistics(self, span: Span = ALL_TIME) -> "Statistics":
        # It needs the tokeniser, whose patterns are slow to compile.
        from unbraid.archive.read.statistics import statistics

        return statistics(self._view, span)

    def totals(self, span: Span) -> dict[str, int]:
        """The counts among the `statistics`, which cost far less than the rest."""
        from unbraid.archive.read.statistics import totals

        return totals(self._view, span)

    def helpers(self, span: Span, limit: int) -> dict[str, int]:
        """The people who gave the most best answers, and how many."""
        from unbraid.archive.read.statistics import helpers

        return helpers(self._view, span, limit)

    def first_day(self, span: Span = ALL_TIME) -> date | None:
        return self._one_day(func.min(days.c.day), span)

    def last_day(self, span: Span = ALL_TIME) -> date | None:
        return self._one_day(func.max(days.c.day), span)

    def _one_day(self, which: ColumnElement[int], span: Span) -> date | None:
        day = self._view.value(select(which).where(self._view.days(span)))
        return None if day is None else _date(day)

    def gaps(self, span: Span = ALL_TIME) -> list[tuple[float, float]]:
        """From when to when the bot was away, between its first visit and its latest."""
        start, end = map(seconds_of, self._view.bounds(span))
        back = func.lead(stays.c.start, type_=stays.c.start.type).over(order_by=stays.c.start)
        ours = select(stays.c.until, back.label("back"))
        gap = ours.where(stays.c.channel == self._view.channel).subquery().c
        chosen = select(gap.until, gap.back).where(gap.back > gap.until, gap.back > start)
        return [(row.until, row.back) for row in self._view.run(chosen.where(gap.until < end))]


def _date(day: int) -> date:
    return date(1970, 1, 1) + timedelta(day)
