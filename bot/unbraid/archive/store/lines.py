"""A channel's lines, and what follows them: the search index, daily totals and tombstones."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import groupby

from msgspec.structs import replace
from sqlalchemy import (
    ColumnElement,
    Select,
    TextClause,
    bindparam,
    delete,
    exists,
    func,
    select,
    text,
    union_all,
    update,
)
from sqlalchemy.dialects.sqlite import insert

from unbraid.archive import fulltext
from unbraid.archive.encoding import DAY, LATEST, Spans
from unbraid.archive.prepared import Prepared
from unbraid.archive.rows import entry_of, line_columns, passed_on_for, said_by, tag_columns
from unbraid.archive.schema import channels, days, lines, sequences, tombstones
from unbraid.archive.sql import among, each_of, unindexed
from unbraid.archive.store.part import StorePart
from unbraid.archive.store.refining import Refining
from unbraid.archive.values import Entry
from unbraid.model import SPOKEN, Kind, Line, Source, Tag
from unbraid.text.nicks import fold

Condition = ColumnElement[bool] | TextClause

# Spelled as the partial indexes spell them, or SQLite would not use those.
UNTAGGED = text("thread IS NULL AND kind < 3 AND command = 0")

_ADD = Prepared(insert(lines))
_SET_TAG = Prepared(update(lines).where(lines.c.id == bindparam("line")))
_day = insert(days)
_COUNT_DAY = Prepared(
    _day.on_conflict_do_update(
        set_={
            "lines": days.c.lines + _day.excluded.lines,
            "first_id": func.min(days.c.first_id, _day.excluded.first_id),
            "last_id": func.max(days.c.last_id, _day.excluded.last_id),
            "last_at": func.max(days.c.last_at, _day.excluded.last_at),
        }
    )
)


class Lines(StorePart):
    """Looks lines up, oldest first unless it says otherwise, and adds and removes them."""

    # Looking up

    def after(self, position: int, limit: int | None, until: int = LATEST) -> list[Entry]:
        return self._ours(lines.c.at > position, lines.c.at < until, limit=limit)

    def before(self, position: int, limit: int) -> list[Entry]:
        """Newest first."""
        return self._ours(lines.c.at < position, limit=limit, newest_first=True)

    def within(self, spans: Spans) -> list[Entry]:
        return self._entries(lines.c.id.in_(self._in_spans(lines.c.id, spans)))

    def by_id(self, ids: Iterable[int | None]) -> list[Entry]:
        return self._entries(among(lines.c.id, ids), unindexed(lines.c.channel) == self._channel)

    def by_msgid(self, msgids: Collection[str]) -> list[Entry]:
        those = (lines.c.channel == self._channel, among(lines.c.msgid, msgids))
        return self._entries(lines.c.id.in_(select(lines.c.id).where(*those)))

    def by_nick(self, nick: str, first: int = -LATEST, last: int = LATEST) -> list[Entry]:
        return self._ours(said_by(nick), lines.c.at.between(first, last))

    def passed_on_for(self, nick: str) -> list[Entry]:
        return self._ours(passed_on_for(nick))

    def by_account(self, account: str) -> list[Entry]:
        return self._ours(lines.c.account == account)

    def in_threads(self, ids: Collection[int], before: int = LATEST) -> list[Entry]:
        return self._entries(among(lines.c.thread, ids), unindexed(lines.c.at) < before)

    def saying(self, line: Line, first: int, last: int) -> list[Entry]:
        """The lines with this one's nick and text."""
        same = (said_by(line.nick), lines.c.text == line.text)
        return self._ours(*same, lines.c.at.between(first, last), limit=100)

    def naming(self, nick: str) -> list[Entry]:
        """The events done to this nick: kicks, modes, and the changes by which it was taken."""
        events = select(lines.c.id, func.coalesce(lines.c.target, lines.c.text).label("named"))
        kinds = lines.c.kind.in_([Kind.NICK, Kind.MODE, Kind.KICK])
        rows, wanted = self._run(events.where(lines.c.channel == self._channel, kinds)), fold(nick)
        return self.by_id([row.id for row in rows if wanted in fold(row.named).split()])

    def blanked(self, limit: int) -> list[Entry]:
        """The lines that have lost their nick and text, and have yet to be removed."""
        return self._ours(said_by(""), lines.c.text == "", limit=limit)

    def accounts(self) -> list[str]:
        those = (lines.c.channel == self._channel, lines.c.account.is_not(None))
        return list(self._run(select(lines.c.account).where(*those).distinct()).scalars())

    def inferred_as(self, closed: bool, start: int, end: int, limit: int) -> list[Entry]:
        those = (lines.c.at >= start, lines.c.at < end, lines.c.inferred, lines.c.closed == closed)
        return self._ours(*those, limit=limit)

    def last_known(self, start: int, end: int) -> Entry | None:
        """The last line from `start` up to `end` that was seen or stated to be open or closed."""
        those = (lines.c.at >= start, lines.c.at < end, ~lines.c.inferred)
        return next(iter(self._ours(*those, limit=1, newest_first=True)), None)

    def count_closed(self, after_id: int) -> int:
        those = (lines.c.id > after_id, unindexed(lines.c.channel) == self._channel, lines.c.closed)
        return self._run(select(func.count()).where(*those)).scalar_one()

    def first_untagged(self, after: int = -LATEST) -> Entry | None:
        return next(iter(self._ours(lines.c.at > after, UNTAGGED, limit=1)), None)

    def threads_of(self, ids: Iterable[int]) -> set[int]:
        those = (among(lines.c.id, ids), unindexed(lines.c.thread).is_not(None))
        ours = unindexed(lines.c.channel) == self._channel
        return set(self._run(select(lines.c.thread).where(*those, ours)).scalars().all())

    def threads_before(self, position: int, limit: int) -> dict[int, int]:
        """By id and in order, the threads of the last tagged lines before this position."""
        those = (lines.c.channel == self._channel, lines.c.at < position)
        chosen = select(lines.c.id, lines.c.thread).where(*those, unindexed(lines.c.thread) > 0)
        rows = self._run(chosen.order_by(lines.c.at.desc()).limit(limit)).all()
        return {row.id: row.thread for row in reversed(rows)}

    def positions(self, spans: Spans) -> set[int]:
        found = self._run(self._in_spans(lines.c.at, spans)).scalars().all()
        return {position for position in found if position is not None}

    def any_closed(self) -> bool:
        chosen = select(exists().where(days.c.channel == self._channel, days.c.closed))
        return bool(self._run(chosen).scalar())

    def any_open(self, first: int, last: int) -> bool:
        those = (lines.c.channel == self._channel, lines.c.at.between(first, last), ~lines.c.closed)
        return bool(self._run(select(exists().where(*those))).scalar())

    def may_exist(self, first: int, last: int, up_to_id: int) -> bool:
        """Whether any of those days has a line with so low an id."""
        those = (days.c.channel == self._channel, days.c.day.between(first // DAY, last // DAY))
        chosen = select(exists().where(*those, days.c.first_id <= up_to_id))
        return bool(self._run(chosen).scalar())

    def used_ids(self, ids: Collection[int]) -> set[int]:
        """Those of the ids that a line of any channel has or had."""
        used = (select(table.c.id).where(among(table.c.id, ids)) for table in (lines, tombstones))
        return set(self._run(union_all(*used)).scalars())

    def tombstones(self) -> dict[int, int | None]:
        """For each erased line's id, a line of the thread that it was in, if one is left."""
        rows = self._run(select(tombstones).where(tombstones.c.channel == self._channel))
        return {row.id: row.heir for row in rows}

    # Changing

    def reserve_ids(self, last_id: int) -> None:
        self._run(update(sequences).values(seq=func.max(sequences.c.seq, last_id)))

    def add(self, entries: Sequence[Entry]) -> None:
        """Store, index and count lines, given in order."""
        _ADD.run(self._connection, [line_columns(self._channel, entry) for entry in entries])
        fulltext.add(self._connection, self._channel, (e.line for e in entries if e.threadable))
        runs = groupby(entries, lambda entry: (entry.position // DAY, entry.line.closed))
        _COUNT_DAY.run(self._connection, [self._totals(list(run)) for _, run in runs])

    def set_tags(self, tags: Iterable[Tag]) -> None:
        """For `rethread` alone, which keeps the threads in step."""
        _SET_TAG.run(self._connection, [tag_columns(tag) | {"line": tag.line} for tag in tags])

    def set_known(self, entries: Sequence[Entry]) -> None:
        """From now on, no mode mark opens or closes these lines."""
        those = among(lines.c.id, (entry.line.id for entry in entries))
        self._run(update(lines).where(those).values(inferred=False))

    def release_refined(self) -> None:
        """Let the live tagger overrule the refiner's tags."""
        refined = (lines.c.channel == self._channel, lines.c.source == Source.REFINED)
        self._run(update(lines).where(*refined).values(source=Source.LIVE))

    def rewrite(self, entries: Sequence[Entry], new: Sequence[Line]) -> None:
        """Store these lines in place of those. Their threads must then be rethreaded."""
        self._delete(entries)
        self.add([replace(entry, line=line) for entry, line in zip(entries, new, strict=True)])
        self._trim_days(entries)
        refining = Refining(self._connection, self._channel)
        refining.request(entries[0].position, entries[-1].position + 1)

    def remove(self, entries: Sequence[Entry]) -> None:
        """Delete lines. Their threads must then be rethreaded, and the file scrubbed."""
        self._delete(entries)
        self._trim_days(entries)
        self._run(update(channels).where(channels.c.id == self._channel).values(unscrubbed=True))
        # If they were the last, then lines may yet be appended where they stood.
        last = self.before(LATEST, 1)
        Refining(self._connection, self._channel).request(last[0].position + 1 if last else -LATEST)

    def add_tombstones(self, heirs: Mapping[int, int | None]) -> None:
        rows = [{"id": id_, "channel": self._channel, "heir": heir} for id_, heir in heirs.items()]
        self._run_for_each(insert(tombstones).on_conflict_do_nothing(), rows)

    def _delete(self, entries: Sequence[Entry]) -> None:
        ids = [entry.line.id for entry in entries]
        said = [entry.line for entry in entries if entry.threadable]
        fulltext.remove(self._connection, self._channel, said)
        self._run(delete(lines).where(among(lines.c.id, ids)))

    def _trim_days(self, removed: Sequence[Entry]) -> None:
        """Leave no trace of these lines in the totals of their days."""
        touched = {entry.position // DAY for entry in removed}
        those = (days.c.channel == self._channel, among(days.c.day, touched))
        left = select(lines.c.at).where(
            lines.c.channel == self._channel,
            lines.c.at.between(days.c.day * DAY, days.c.last_at),
            lines.c.closed == days.c.closed,
        )
        self._run(delete(days).where(*those, ~left.exists()))
        last = left.order_by(lines.c.at.desc()).limit(1).scalar_subquery()
        self._run(update(days).where(*those).values(last_at=last))

    def _totals(self, run: Sequence[Entry]) -> dict[str, object]:
        ids = [entry.line.id for entry in run]
        return {
            "channel": self._channel,
            "day": run[0].position // DAY,
            "closed": run[0].line.closed,
            "lines": sum(entry.line.kind in SPOKEN for entry in run),
            "first_id": min(ids),
            "last_id": max(ids),
            "last_at": run[-1].position,
        }

    def _in_spans(self, column: ColumnElement[int], spans: Spans) -> Select[int]:
        """The column of the lines in the spans, and NULL for a span that has none."""
        each = each_of(spans).table_valued("value")
        first, last = (func.json_extract(each.c.value, f"$[{n}]") for n in (0, 1))
        inside = (lines.c.channel == self._channel) & lines.c.at.between(first, last)
        # An outer join makes SQLite look each span up, and not try every line against them all.
        return select(column).outerjoin_from(each, lines, inside).correlate(None)

    def _ours(
        self, *those: Condition, limit: int | None = None, newest_first: bool = False
    ) -> list[Entry]:
        ours = lines.c.channel == self._channel
        return self._entries(ours, *those, limit=limit, newest_first=newest_first)

    def _entries(
        self, *those: Condition, limit: int | None = None, newest_first: bool = False
    ) -> list[Entry]:
        order = lines.c.at.desc() if newest_first else lines.c.at
        chosen = select(lines).where(*those).order_by(order).limit(limit)
        return [entry_of(row) for row in self._run(chosen).all()]
