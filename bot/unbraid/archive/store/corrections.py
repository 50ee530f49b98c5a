"""The record of people's corrections to a channel's threads."""

from collections.abc import Collection, Mapping

from msgspec.structs import asdict, replace
from sqlalchemy import ColumnElement, delete, insert, select, update

from unbraid.archive.schema import corrections, lines
from unbraid.archive.sql import among, by_name
from unbraid.archive.store.part import StorePart
from unbraid.archive.values import Correction
from unbraid.text.nicks import fold

FORGOTTEN = "(forgotten)"


class Corrections(StorePart):
    """Stores corrections. They come oldest first."""

    def all(self) -> list[Correction]:
        """Undone ones included."""
        return self._find()

    def standing_in(self, threads: Collection[int]) -> list[Correction]:
        theirs = select(lines.c.id).where(among(lines.c.thread, threads))
        return self._find(corrections.c.line.in_(theirs), corrections.c.undone_by.is_(None))

    def add(self, correction: Correction) -> None:
        self._run(insert(corrections), asdict(correction) | {"id": None, "channel": self._channel})

    def update(self, correction: Correction) -> None:
        self._run(update(corrections).where(corrections.c.id == correction.id), asdict(correction))

    def drop(self, ids: Collection[int]) -> None:
        self._run(delete(corrections).where(among(corrections.c.id, ids)))

    def reassign(self, heirs: Mapping[int, int | None]) -> None:
        """Let corrections that name an erased line name its heir. With no heir, they go too."""
        for correction in self._find(among(corrections.c.line, heirs)):
            if heir := heirs[correction.line]:
                self.update(replace(correction, line=heir))
            else:
                self.drop([correction.id])

    def forget_authors(self, names: Collection[str]) -> None:
        forgotten = set(map(fold, names))
        for correction in self.all():
            for role in ("author", "undone_by"):
                if (name := getattr(correction, role)) and fold(name) in forgotten:
                    correction = replace(correction, **{role: FORGOTTEN})
                    self.update(correction)

    def _find(self, *those: ColumnElement[bool]) -> list[Correction]:
        chosen = select(corrections).where(corrections.c.channel == self._channel, *those)
        return [by_name(Correction, row) for row in self._run(chosen.order_by(corrections.c.id))]
