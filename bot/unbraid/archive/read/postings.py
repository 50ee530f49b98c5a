"""Which lines hold a term: whole lists of ids from the full-text index, as arrays.

The index gives an id twenty times as fast as the table gives a line. So lists are read whole,
filtered and combined here, and only then are any lines looked up.
"""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, Select, Text, func, select, union_all

from unbraid.archive.encoding import DAY
from unbraid.archive.fulltext import ID_MASK, line_index, row_of
from unbraid.archive.read.visibility import Visibility
from unbraid.archive.rows import passed_on_for, said_by
from unbraid.archive.schema import days, lines, threads
from unbraid.archive.sql import among
from unbraid.text.spans import Span

Ids = NDArray[np.int64]
_AT_ONCE = 100_000
"""On their way out of SQLite, ids take four times the room that they do in an array."""


class Postings:
    """Lists of the lines that a reader may see during one span. Each list is in order of id."""

    def __init__(self, view: Visibility, span: Span) -> None:
        self._view, self._span = view, span
        extent = select(func.min(days.c.first_id), func.max(days.c.last_id), func.sum(days.c.lines))
        first, last, size = view.run(extent.where(view.days(span))).one()
        self._first, self._last = first or 0, last or 0
        self.size: int = size or 0
        """About how many lines there are."""

    def holding(self, expression: str) -> Ids:
        """The lines that match an FTS5 expression."""
        return _without(self.candidates(expression), self._unwanted)

    def candidates(self, expression: str) -> Ids:
        """The same, and some that are hidden or from another time, for a caller that tests each."""
        row, channel = line_index.c.rowid, self._view.channel
        matching = select(row.op("&")(ID_MASK).label("id")).order_by(row).limit(_AT_ONCE)
        matching = matching.where(line_index.c.line_index.match(expression))
        parts: list[Ids] = []
        while not parts or len(parts[-1]) == _AT_ONCE:
            first = int(parts[-1][-1]) + 1 if parts else self._first
            rest = matching.where(row.between(row_of(channel, first), row_of(channel, self._last)))
            parts += columns(self._view, select(rest.subquery()))
            parts[-1].sort(kind="stable")
        return np.concatenate(parts)

    def said_by(self, nick: str) -> Ids:
        return _without(distinct(lines_from(self._view, nick, self._span)[0]), self._unwanted)

    @cached_property
    def _unwanted(self) -> Ids:
        """The lines between the first and last id that are hidden, or from another time."""
        view = self._view
        overlap = (days.c.first_id <= self._last, days.c.last_id >= self._first)
        mixed_in = select(func.min(days.c.day), func.max(days.c.day))
        first, last = view.run(mixed_in.where(days.c.channel == view.channel, *overlap)).one()
        start, end = view.bounds(self._span)
        outside = (((first or 0) * DAY, start), (end, ((last or 0) + 1) * DAY))
        parts = [view.between(lines, one, other) for one, other in outside if one < other]
        parts.append(view.hidden_between(start, end))
        return np.concatenate([self._ids(part) for part in parts])

    def _ids(self, those: ColumnElement[bool]) -> Ids:
        return np.sort(columns(self._view, select(lines.c.id).where(those))[0], kind="stable")


def lines_from(view: Visibility, nick: str, span: Span) -> list[Ids]:
    """The ids and positions of what somebody said, over a bridge too. They may be hidden."""
    during = select(lines.c.id, lines.c.at).where(view.during(lines, span))
    theirs = union_all(during.where(said_by(nick)), during.where(passed_on_for(nick)))
    return columns(view, select(theirs.subquery()))


def threads_of(view: Visibility, ids: Ids) -> list[Ids]:
    """Those of the lines that are in a thread, and the thread of each."""
    placed = select(lines.c.id, lines.c.thread).with_hint(lines, "INDEXED BY lines_for_search")
    return columns(view, placed.where(among(lines.c.id, ids.tolist()), lines.c.thread > 0))


def shown_threads(view: Visibility, ids: Ids) -> Select[int]:
    """Selects those that may be seen. It stays quick with any column of its index added."""
    chosen = select(threads.c.id).with_hint(threads, "INDEXED BY threads_for_search")
    return chosen.where(among(threads.c.id, distinct(ids).tolist()), view.shown(threads))


def columns(view: Visibility, chosen: Select[*tuple[Any, ...]]) -> list[Ids]:
    """The result's columns, which must hold whole numbers. One string is far quicker than rows."""
    return [numbers_in(text) for text in view.run(concatenated(chosen)).one()]


def concatenated(chosen: Select[*tuple[Any, ...]]) -> Select[*tuple[Any, ...]]:
    joined = (func.group_concat(column, type_=Text) for column in chosen.selected_columns)
    return chosen.with_only_columns(*joined, maintain_column_froms=True)


def numbers_in(text: str | None) -> Ids:
    return np.fromstring(text or "", np.int64, sep=",")


def is_among(ids: Ids, ordered: Ids) -> NDArray[np.bool_]:
    """For each of `ids`, whether the sorted list holds it."""
    if not len(ordered):
        return np.zeros(len(ids), bool)
    found: NDArray[np.bool_] = ordered.take(np.searchsorted(ordered, ids), mode="clip") == ids
    return found


def common(one: Ids, other: Ids) -> Ids:
    """The ids that both sorted lists hold."""
    shorter, longer = sorted((one, other), key=len)
    return shorter[is_among(shorter, longer)]


def distinct(ids: Ids) -> Ids:
    """Sorted, each once. It is many times as quick as `np.unique` on runs that are in order."""
    merged = np.sort(ids, axis=None, kind="stable")
    return np.delete(merged, np.flatnonzero(merged[1:] == merged[:-1]))


def _without(ids: Ids, unwanted: Ids) -> Ids:
    return ids[~np.isin(ids, unwanted)] if len(unwanted) else ids
