"""A reader's queries for lines and their speakers."""

import heapq
from collections.abc import Iterator

from sqlalchemy import func, select

from unbraid.archive.encoding import storable
from unbraid.archive.read.visibility import Visibility
from unbraid.archive.rows import said_by
from unbraid.archive.schema import lines
from unbraid.archive.sql import among
from unbraid.archive.values import Entry
from unbraid.model import Kind, Line
from unbraid.text.nicks import fold, same_nick
from unbraid.text.spans import ALL_TIME, Span

_LONGEST_RENAMING = 10
_STREAMED = 5000


class LineQueries:
    """A part of `ChannelReader`."""

    _view: Visibility

    def entry(self, line: int) -> Entry | None:
        return next(iter(self._view.entries(lines.c.id == storable(line))), None)

    def entries(
        self, span: Span = ALL_TIME, *, limit: int | None = None, skip: int = 0
    ) -> list[Entry]:
        """Lines of every kind, oldest first."""
        return self._view.entries(self._view.during(lines, span), limit=limit, skip=skip)

    def stream(self, span: Span = ALL_TIME) -> Iterator[Entry]:
        """As `entries`, in flat memory however long the span."""
        # By pages, as a statement left half read would hold its snapshot for later readers.
        start, end = self._view.bounds(span)
        while page := self._view.entries(self._view.between(lines, start, end), limit=_STREAMED):
            yield from page
            start = page[-1].position + 1

    def count(self, span: Span = ALL_TIME, *, before: Entry | None = None) -> int:
        """How many lines of every kind `span` holds, or holds ahead of `before`."""
        view = self._view
        start, end = view.bounds(span)
        those = view.between(lines, start, min(end, before.position) if before else end)
        return int(view.value(select(func.count()).where(those, view.shown(lines))))

    def latest(
        self,
        span: Span = ALL_TIME,
        *,
        nick: str | None = None,
        account: str | None = None,
        limit: int = 1,
    ) -> list[Entry]:
        """The newest lines of every kind, or one nick's or account's, newest first."""
        those = self._view.during(lines, span)
        if account is not None:
            those &= lines.c.account == account
        elif nick is not None:
            those &= said_by(nick)
        return self._view.entries(those, limit=limit, newest_first=True)

    def lines_of(self, thread: int, *, limit: int | None = None, skip: int = 0) -> list[Entry]:
        """A thread's lines, oldest first."""
        return self._view.entries(lines.c.thread == storable(thread), limit=limit, skip=skip)

    def addressed_to(self, nick: str, span: Span, limit: int = 50) -> list[Entry]:
        """Others' lines that reply to `nick` or name them, newest first."""
        from unbraid.archive.read.references import mentions

        own = [e.tag for e in self.latest(Span(end=span.end), nick=nick, limit=200) if e.tag]
        replies = self._view.entries(
            among(lines.c.thread, {tag.thread for tag in own}),
            among(lines.c.parent, (tag.line for tag in own)),
            self._view.within(lines, span),
        )
        found = replies + mentions(self._view, nick, span, limit)
        others = {e.position: e for e in found if not same_nick(e.line.nick, nick)}
        return [others[position] for position in heapq.nlargest(limit, others)]

    def current_nick(self, line: Line) -> str:
        """What the line's author is called now, following their account and nick changes."""
        nick, seen = line.nick, {fold(line.nick)}
        if line.account and (last := self.latest(account=line.account)):
            nick = last[0].line.nick
        for _ in range(_LONGEST_RENAMING):
            last = self.latest(Span(line.at), nick=nick)
            if not last or last[0].line.kind is not Kind.NICK or fold(last[0].line.text) in seen:
                break
            line, nick = last[0].line, last[0].line.text
            seen.add(fold(nick))
        return nick

    def is_program(self, nick: str) -> bool:
        """Whether the nick is a bot's, by its name or by what it says."""
        from unbraid.archive.read.programs import is_program

        return is_program(self._view, nick)
