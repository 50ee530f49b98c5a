"""Changing one channel's lines and what is derived from them, inside a transaction."""

from collections.abc import Collection, Iterable, Sequence
from itertools import groupby

from msgspec.structs import replace
from sqlalchemy import (
    ColumnElement,
    Connection,
    bindparam,
    case,
    delete,
    exists,
    func,
    or_,
    select,
    update,
)
from sqlalchemy.dialects.sqlite import insert

from unbraid.archive import index
from unbraid.archive.encoding import DAY, KIND_CODES, STATUS_CODES
from unbraid.archive.prepared import Prepared
from unbraid.archive.schema import (
    channels,
    days,
    lines,
    sequences,
    solutions,
    threads,
    tombstones,
    topics,
)
from unbraid.archive.sql import among
from unbraid.archive.values import Entry
from unbraid.model import SPOKEN, Digest, Line, Status, Topic

_STATE = Prepared(
    select(
        channels.c.revision,
        select(func.max(lines.c.at)).where(lines.c.channel == channels.c.id).scalar_subquery(),
        select(sequences.c.seq).scalar_subquery(),
    ).where(channels.c.id == bindparam("channel"))
)
_ADD_LINE = Prepared(insert(lines))
_SET_TAG = Prepared(
    update(lines).where(lines.c.id == bindparam("line")),
    ["parent", "thread", "confidence", "pinned"],
)

_day = insert(days)
_COUNT_DAY = Prepared(
    _day.on_conflict_do_update(
        set_={
            "lines": days.c.lines + _day.excluded.lines,
            "first_id": func.min(days.c.first_id, _day.excluded.first_id),
            "last_id": func.max(days.c.last_id, _day.excluded.last_id),
            "last_at": func.max(days.c.last_at, _day.excluded.last_at),
        }
    ),
    ["channel", "day", "closed", "lines", "first_id", "last_id", "last_at"],
)

_DIGEST_COLUMNS = ["last_at", "size", "status", "title", "question", "answer", "first_answer"]
_PLACE_COLUMNS = ["channel", "at", "closed"]
# With triggers on the table, `INSERT ... SELECT` would make a temporary one for each row.
# `OR IGNORE` passes over a thread whose first line is gone, as that would.
_thread = (
    insert(threads)
    .prefix_with("OR IGNORE")
    .values(
        {
            name: select(lines.c[name]).where(lines.c.id == bindparam("id")).scalar_subquery()
            for name in _PLACE_COLUMNS
        }
        | {name: bindparam(name) for name in ("id", *_DIGEST_COLUMNS)}
    )
)


def _unless_decided(column: str, decided: str) -> ColumnElement[object]:
    return case((threads.c[decided], threads.c[column]), else_=_thread.excluded[column])


_SAVE_THREAD = Prepared(
    _thread.on_conflict_do_update(
        set_={column: _thread.excluded[column] for column in _DIGEST_COLUMNS}
        | {"status": _unless_decided("status", "settled")}
        | {"title": _unless_decided("title", "retitled")}
    ),
    by_name=True,
)

_topic = insert(topics).from_select(
    ["id", *_PLACE_COLUMNS, "title"],
    select(lines.c.id, lines.c.channel, lines.c.at, lines.c.closed, bindparam("title")).where(
        lines.c.id == bindparam("topic")
    ),
)
_SAVE_TOPIC = Prepared(_topic.on_conflict_do_update(set_={"title": _topic.excluded.title}))

_QUOTED = (func.coalesce(threads.c.question, threads.c.id), threads.c.answer)
_MISSING_SOLUTIONS = Prepared(
    select(lines).where(
        threads.c.id == bindparam("thread"),
        or_(*(lines.c.id == quoted for quoted in _QUOTED)),
        ~exists().where(solutions.c.id == lines.c.id),
    )
)
_ADD_SOLUTION = Prepared(insert(solutions))


class ChannelWriter:
    def __init__(self, connection: Connection, channel: int) -> None:
        self.connection = connection
        self.channel = channel

    def state(self) -> tuple[int, int | None, int]:
        """The channel's revision, its last line's position, and the last id given to any line."""
        [(revision, last_position, last_id)] = _STATE.run(self.connection, self.channel)
        return revision, last_position, last_id

    def reserve_ids(self, last_id: int) -> None:
        self.connection.execute(update(sequences).values(seq=func.max(sequences.c.seq, last_id)))

    def revise(self) -> None:
        """Tell other writers that what they remember of this channel is out of date."""
        raised = update(channels).values(revision=channels.c.revision + 1)
        self.connection.execute(raised.where(channels.c.id == self.channel))

    def add(self, entries: Sequence[Entry]) -> None:
        """Store and index lines, given in order."""
        channel = self.channel
        rows = [
            (
                line.id,
                channel,
                entry.position,
                line.nick,
                line.text,
                KIND_CODES[line.kind],
                line.target,
                line.account,
                line.relay,
                line.msgid,
                line.reply_to,
                int(line.closed),
                int(entry.command),
                *_tag_columns(entry),
            )
            for entry in entries
            if (line := entry.line)
        ]
        _ADD_LINE.run_many(self.connection, rows)
        index.LINES.add(self.connection, channel, [e.line for e in entries if e.threadable])
        totals = []
        for (day, closed), group in groupby(entries, lambda e: (e.position // DAY, e.line.closed)):
            run = list(group)
            ids = [entry.line.id for entry in run]
            spoken = sum(entry.line.kind in SPOKEN for entry in run)
            totals.append((channel, day, closed, spoken, min(ids), max(ids), run[-1].position))
        _COUNT_DAY.run_many(self.connection, totals)

    def set_tags(self, entries: Iterable[Entry]) -> None:
        _SET_TAG.run_many(self.connection, [(*_tag_columns(e), e.line.id) for e in entries])

    def save_digests(self, digests: Sequence[Digest], entries: Iterable[Entry]) -> None:
        """`entries`, in order, include the latest line of each digest's thread."""
        last_at = {entry.tag.thread: entry.position for entry in entries if entry.tag}
        rows = [
            {
                "id": digest.thread,
                "last_at": last_at[digest.thread],
                "size": digest.size,
                "status": STATUS_CODES[digest.status],
                "title": digest.title,
                "question": digest.question,
                "answer": digest.answer,
                "first_answer": digest.first_answer,
            }
            for digest in digests
        ]
        _SAVE_THREAD.run_many(self.connection, rows)
        if solved := [digest.thread for digest in digests if digest.status is Status.SOLVED]:
            self._index_solutions(solved)

    def decide(self, thread: int, *, status: Status | None, title: str | None) -> None:
        """Set what people decided about a thread. No later digest overrides it."""
        chosen = update(threads).where(threads.c.id == thread)
        if title is not None:
            self.connection.execute(chosen.values(title=title, retitled=1))
        if status is not None:
            self.connection.execute(chosen.values(status=STATUS_CODES[status], settled=1))
        if status is Status.SOLVED:
            self._index_solutions([thread])

    def drop_threads(self, ids: Collection[int]) -> None:
        self.connection.execute(delete(threads).where(among(threads.c.id, ids)))

    def rehome(self, old: int, new: int) -> None:
        """Move what is left of a thread whose first line has joined another."""
        self.connection.execute(update(lines).where(lines.c.thread == old).values(thread=new))

    def save_topics(self, found: Iterable[Topic]) -> None:
        _SAVE_TOPIC.run_many(self.connection, [(topic.title, topic.first_line) for topic in found])

    def drop_topics(self, first: int, last: int) -> None:
        """Those that start at these positions or between them."""
        chosen = (topics.c.channel == self.channel, topics.c.at.between(first, last))
        self.connection.execute(delete(topics).where(*chosen))

    def rewrite(self, entries: Sequence[Entry], new: Sequence[Line]) -> None:
        """Store these lines in place of those. Their threads must then be digested again."""
        self._delete(entries)
        self.add([replace(entry, line=line) for entry, line in zip(entries, new, strict=True)])

    def remove(self, entries: Sequence[Entry], heirs: dict[int, int | None]) -> None:
        """Delete lines, leaving a tombstone for each that `heirs` lists."""
        self._delete(entries)
        self.bury(heirs)
        flagged = update(channels).values(unscrubbed=True)
        self.connection.execute(flagged.where(channels.c.id == self.channel))

    def bury(self, heirs: dict[int, int | None]) -> None:
        if heirs:
            rows = [{"id": id_, "channel": self.channel, "heir": to} for id_, to in heirs.items()]
            self.connection.execute(insert(tombstones).on_conflict_do_nothing(), rows)

    def _delete(self, entries: Sequence[Entry]) -> None:
        ids = [entry.line.id for entry in entries]
        unlisted = delete(solutions).where(among(solutions.c.id, ids)).returning(solutions.c.id)
        featured = set(self.connection.scalars(unlisted))
        indexed = sorted((e.line for e in entries if e.threadable), key=lambda line: line.id)
        index.LINES.remove(self.connection, self.channel, indexed)
        index.SOLUTIONS.remove(
            self.connection, self.channel, [line for line in indexed if line.id in featured]
        )
        self.connection.execute(delete(lines).where(among(lines.c.id, ids)))

    def _index_solutions(self, solved: Collection[int]) -> None:
        rows = (row for thread in solved for row in _MISSING_SOLUTIONS.run(self.connection, thread))
        found = sorted((Entry.from_row(row).line for row in rows), key=lambda line: line.id)
        _ADD_SOLUTION.run_many(self.connection, [(line.id,) for line in found])
        index.SOLUTIONS.add(self.connection, self.channel, found)


def _tag_columns(entry: Entry) -> tuple[int | None, int | None, int | None, int]:
    if tag := entry.tag:
        return tag.parent, tag.thread, round(tag.confidence * 100), int(entry.pinned)
    return None, None, None, 0
