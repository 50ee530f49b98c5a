"""A channel's threads: one row for each, which holds its digest."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from msgspec.structs import asdict
from sqlalchemy import ColumnElement, bindparam, case, delete, func, select, update
from sqlalchemy.dialects.sqlite import insert

from unbraid.archive.prepared import Parameters, Prepared
from unbraid.archive.schema import lines, threads, vectors
from unbraid.archive.sql import among, by_name, joinable, unindexed
from unbraid.archive.store.part import StorePart
from unbraid.archive.values import Entry
from unbraid.model import Digest, Line, Status
from unbraid.text.feed_reports import reports_in

_FROM_FIRST_LINE = {
    name: select(lines.c[name]).where(lines.c.id == bindparam("thread")).scalar_subquery()
    for name in ("id", "channel", "at", "closed")
}
# `OR IGNORE` passes over a thread whose first line is gone.
_new = insert(threads).prefix_with("OR IGNORE").values(_FROM_FIRST_LINE)
_KEPT = {
    "status": threads.c.settled,
    "title": threads.c.retitled | threads.c.refined,
    "answer": threads.c.settled
    & ((threads.c.status < Status.ANSWERED) | threads.c.answer.is_not(None)),
}
"""When each of these columns is not for a live digest to change."""
_SIGNS = b"0" + b"1" * 127 + b"0" * 128
"""For each signed byte, whether it is above zero."""


def _updated(name: str) -> ColumnElement[object]:
    new = _new.excluded[name]
    return case((_KEPT[name], threads.c[name]), else_=new) if name in _KEPT else new


_SAVE = Prepared(
    _new.on_conflict_do_update(
        set_={n: _updated(n) for n in ("last_at", *Digest.__struct_fields__) if n != "thread"}
    )
)
_NOTE_ANNOUNCEMENT = Prepared(update(threads).where(threads.c.id == bindparam("thread")))
_weight = (func.count() * (1 + threads.c.worth)).label("weight")
_BY_WEIGHT = (
    select(threads.c.id, threads.c.at, threads.c.title, _weight)
    .join_from(lines, threads, threads.c.id == unindexed(lines.c.thread))
    .where(lines.c.channel == bindparam("channel"), threads.c.refined)
    .where(lines.c.at >= bindparam("start"), lines.c.at < bindparam("until"))
    .group_by(threads.c.id)
    .order_by(_weight.desc(), threads.c.at)
)


class Threads(StorePart):
    """Stores digests, and what people decided over them."""

    def save(self, digests: Sequence[Digest], entries: Sequence[Entry]) -> None:
        """`entries`, in order, include the lines that each digest's thread has gained, or all."""
        last_at = {entry.tag.thread: entry.position for entry in entries if entry.tag}
        rows = [asdict(digest) | {"last_at": last_at[digest.thread]} for digest in digests]
        _SAVE.run(self._connection, rows)
        if feeds := [digest for digest in digests if digest.feed]:
            _NOTE_ANNOUNCEMENT.run(self._connection, [*_announcements(feeds, entries)])

    def mark_refined(self, ids: Collection[int]) -> None:
        """All their lines must have vectors."""
        asking = vectors.c.id == func.coalesce(threads.c.question, threads.c.id)
        rows = self._run(
            select(threads.c.id, vectors.c.vector).where(among(threads.c.id, ids), asking)
        )
        marked = update(threads).where(threads.c.id == bindparam("thread")).values(refined=True)
        self._run_for_each(marked, [{"thread": x.id, "sketch": _sketch(x.vector)} for x in rows])

    def mark_unrefined(self, ids: Collection[int]) -> None:
        self._run(update(threads).where(among(threads.c.id, ids)).values(refined=False))

    def whole_digests(self, ids: Collection[int]) -> dict[int, Digest]:
        """By id, the digests of those that are refined, and of which people decided nothing."""
        decided = threads.c.settled | threads.c.retitled
        those = (among(threads.c.id, ids), threads.c.refined, ~decided)
        rows = self._run(select(threads).where(*those))
        return {row.id: by_name(Digest, row, thread=row.id) for row in rows}

    def main_titles(self, start: int, until: int) -> dict[int, str]:
        """By id, those of the refined threads that make up most of this range, the main one first.

        One that began earlier is left out, as its title may quote what a reader may not see.
        """
        inside = {"channel": self._channel, "start": start, "until": until}
        rows = self._run(_BY_WEIGHT, inside).all()
        main = (row for row in rows if row.weight >= rows[0].weight / 2)
        return {row.id: row.title for row in main if row.at >= start}

    def question_of(self, thread: int) -> int | None:
        return self._run(select(threads.c.question).where(threads.c.id == thread)).scalar()

    def closed_across(self, first: int, last: int) -> list[int]:
        """The closed threads that go on at some time between these positions."""
        ours = (
            threads.c.channel == self._channel,
            threads.c.status.in_([*Status]),
            threads.c.closed,
        )
        chosen = select(threads.c.id).where(*ours, threads.c.last_at >= first, threads.c.at <= last)
        return list(self._run(chosen).scalars())

    def going_on_after(self, ids: Collection[int], position: int) -> list[int]:
        """Those of the threads that have a later line."""
        those = (among(threads.c.id, ids), threads.c.last_at > position)
        return list(self._run(select(threads.c.id).where(*those)).scalars())

    def retitle(self, thread: int, title: str) -> None:
        """Set a title that no later digest overrides."""
        self._run(update(threads).where(threads.c.id == thread).values(title=title, retitled=True))

    def settle(self, thread: int, status: Status) -> None:
        """Set a status that no later digest overrides. An open thread has no best answer."""
        settled = update(threads).where(threads.c.id == thread).values(status=status, settled=True)
        self._run(settled.values(answer=None) if status in (Status.CHAT, Status.OPEN) else settled)

    def name_answer(self, thread: int, line: int) -> None:
        """Make a line the best answer of a settled thread, unless it has left that thread."""
        holder = select(lines.c.thread).where(lines.c.id == line).scalar_subquery()
        named = update(threads).where(threads.c.id == thread, threads.c.id == holder)
        first = func.coalesce(threads.c.first_answer, line)
        # The gist may end with another answer.
        self._run(named.values(answer=line, first_answer=first, gist=None))

    def drop(self, ids: Collection[int]) -> None:
        self._run(delete(threads).where(among(threads.c.id, ids)))


def _announcements(feeds: Sequence[Digest], entries: Iterable[Entry]) -> Iterator[Parameters]:
    """The changes to what these threads announce. News, or a mixture, has to be read."""
    said: dict[int, list[Line]] = {digest.thread: [] for digest in feeds}
    for entry in entries:
        if entry.tag and entry.tag.thread in said:
            said[entry.tag.thread].append(entry.line)
    for digest in feeds:
        reports = reports_in(said[digest.thread])
        kinds = {(report.line.nick, report.kind.value) for report in reports}
        is_from_start = bool(reports) and reports[0].line.id == digest.thread
        is_countable = is_from_start and len(kinds) == 1 and not any(x.is_news for x in reports)
        if is_countable or any(report.is_separate for report in reports):
            nick, kind = kinds.pop() if is_countable else (None, None)
            counted = {"announcer": nick, "announces": kind, "announcements": len(reports)}
            yield {"thread": digest.thread, **counted}


def _sketch(vector: bytes) -> bytes:
    return joinable(int(vector.translate(_SIGNS), 2).to_bytes(len(vector) // 8))
