"""The record beside the lines: the bot's stays, and people's corrections."""

from collections.abc import Collection, Mapping

import msgspec
from sqlalchemy import ColumnElement, Connection, bindparam, delete, func, insert, select, update

from unbraid.archive.encoding import position_of, seconds_of
from unbraid.archive.prepared import Prepared
from unbraid.archive.schema import corrections, lines, stays, tombstones
from unbraid.archive.sql import among
from unbraid.archive.values import Correction, Stay

FORGOTTEN = "(forgotten)"
_PROLONG = Prepared(
    update(stays)
    .values(until=func.max(stays.c.until, bindparam("at")))
    .where(stays.c.id == bindparam("stay"))
)


class Ledger:
    def __init__(self, connection: Connection, channel: int) -> None:
        self._connection = connection
        self._channel = channel
        self._run = connection.execute

    def add_stay(self, stay: Stay) -> int:
        times = {"start": position_of(stay.start), "until": position_of(stay.until)}
        return self._run(
            insert(stays).values(channel=self._channel, nick=stay.nick, **times)
        ).lastrowid

    def prolong_stay(self, stay: int, until: float) -> None:
        _PROLONG.run(self._connection, position_of(until), stay)

    def stays(self) -> list[Stay]:
        rows = self._run(select(stays).where(stays.c.channel == self._channel).order_by(stays.c.id))
        return [Stay(row.nick, seconds_of(row.start), seconds_of(row.until)) for row in rows]

    def tombstones(self) -> dict[int, int | None]:
        chosen = select(tombstones.c.id, tombstones.c.heir)
        return dict(self._run(chosen.where(tombstones.c.channel == self._channel)).all())

    def add_correction(self, correction: Correction) -> int:
        values = msgspec.structs.asdict(correction) | {
            "id": None,
            "channel": self._channel,
            "at": position_of(correction.at),
            "before": msgspec.json.encode(correction.before).decode(),
        }
        return self._run(insert(corrections).values(values)).lastrowid

    def corrections(self) -> list[Correction]:
        """Oldest first, undone ones included."""
        return self._corrections()

    def corrections_in(self, threads: Collection[int]) -> list[Correction]:
        theirs = select(lines.c.id).where(among(lines.c.thread, threads))
        return self._corrections(corrections.c.line.in_(theirs), corrections.c.undone_by.is_(None))

    def mark_undone(self, correction: int, author: str) -> None:
        self._run(
            update(corrections).where(corrections.c.id == correction).values(undone_by=author)
        )

    def drop_corrections(self, ids: Collection[int]) -> None:
        self._run(delete(corrections).where(among(corrections.c.id, ids)))

    def bequeath_corrections(self, heirs: Mapping[int, int | None]) -> None:
        """Let corrections that name an erased line name its heir."""
        for correction in self._corrections(among(corrections.c.line, heirs)):
            chosen = corrections.c.id == correction.id
            heir = heirs[correction.line]
            change = update(corrections).values(line=heir) if heir else delete(corrections)
            self._run(change.where(chosen))

    def forget_authors(self, names: Collection[str]) -> None:
        for column in (corrections.c.author, corrections.c.undone_by):
            chosen = (corrections.c.channel == self._channel, among(column, names))
            self._run(update(corrections).where(*chosen).values({column: FORGOTTEN}))

    def _corrections(self, *conditions: ColumnElement[bool]) -> list[Correction]:
        chosen = select(corrections).where(corrections.c.channel == self._channel, *conditions)
        return [
            Correction(
                row.id,
                seconds_of(row.at),
                row.author,
                row.action,
                row.line,
                row.value,
                msgspec.json.decode(row.before, type=list[tuple[int, int | None, bool]]),
                row.undone_by,
            )
            for row in self._run(chosen.order_by(corrections.c.id))
        ]
