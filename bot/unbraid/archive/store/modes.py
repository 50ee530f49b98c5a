"""What is known of when a channel was closed. It outlasts the lines that showed it."""

from collections.abc import Iterable

from msgspec.structs import asdict
from sqlalchemy import bindparam, delete, func, select, update
from sqlalchemy.dialects.sqlite import insert

from unbraid.archive.encoding import LATEST
from unbraid.archive.schema import channels, mode_marks
from unbraid.archive.sql import by_name
from unbraid.archive.store.part import StorePart
from unbraid.archive.values import ModeMark, Period

_PERIOD = select(
    func.coalesce(channels.c.period_start, -LATEST).label("start"),
    func.coalesce(channels.c.period_after_id, 0).label("after_id"),
).where(channels.c.id == bindparam("channel"))


class Modes(StorePart):
    """Stores the mode marks, the current closed period, and which lines await review."""

    def marks(self) -> list[ModeMark]:
        chosen = select(mode_marks).where(mode_marks.c.channel == self._channel)
        return [by_name(ModeMark, row) for row in self._run(chosen)]

    def add(self, marks: Iterable[ModeMark]) -> None:
        rows = [asdict(mark) | {"channel": self._channel} for mark in marks]
        self._run_for_each(insert(mode_marks).on_conflict_do_nothing(), rows)

    def drop(self, mark: ModeMark) -> None:
        same = (mode_marks.c.position == mark.position, mode_marks.c.sign == mark.sign)
        self._run(delete(mode_marks).where(mode_marks.c.channel == self._channel, *same))

    def period(self) -> Period:
        return by_name(Period, self._run(_PERIOD, {"channel": self._channel}).one())

    def begin_period(self, period: Period) -> None:
        self._set(period_start=period.start, period_after_id=period.after_id)

    def under_review(self) -> tuple[int, int] | None:
        """The position from which lines may disagree with the marks, and that up to which."""
        row = self._run(select(channels).where(channels.c.id == self._channel)).one()
        return None if row.review_from is None else (row.review_from, row.review_to)

    def set_review(self, start: int | None, end: int | None) -> None:
        self._set(review_from=start, review_to=end)

    def hide_up_to(self, position: int | None) -> None:
        self._set(hidden_to=position)

    def _set(self, **values: int | None) -> None:
        self._run(update(channels).where(channels.c.id == self._channel).values(values))
