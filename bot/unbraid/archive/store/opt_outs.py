"""Who has opted out on a network, and what was erased there and must not come back.

People are kept as digests of their names, so that being forgotten leaves no name in the file.
"""

import hashlib
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal

from msgspec import Struct
from msgspec.structs import asdict
from sqlalchemy import Connection, case, delete, select, update
from sqlalchemy.dialects.sqlite import insert

from unbraid.archive.encoding import position_of, seconds_of
from unbraid.archive.schema import channels, erasures, opt_outs

_RFC1459 = str.maketrans("[]\\~", "{}|^")


@lru_cache(maxsize=4096)
def identity(kind: Literal["nick", "account"], name: str) -> bytes:
    folded = name.lower().translate(_RFC1459)
    return hashlib.blake2s(f"{kind} {folded}".encode(), digest_size=12).digest()


class OptOut(Struct, frozen=True):
    identity: bytes
    owner: bytes | None
    """The identity of the account that asked for it, which alone may take it back."""


class Erasure(Struct, frozen=True):
    identity: bytes
    start: float
    until: float
    checksum: int | None = None
    """Narrows it to one line. It has 16 bits: too few to confirm a guess at the text."""


class Wishes:
    def __init__(self, connection: Connection, channel: int) -> None:
        self._run = connection.execute
        self._network = self._run(
            select(channels.c.network).where(channels.c.id == channel)
        ).scalar_one()

    def opt_outs(self) -> list[OptOut]:
        chosen = select(opt_outs.c.identity, opt_outs.c.owner)
        return [
            OptOut(*row) for row in self._run(chosen.where(opt_outs.c.network == self._network))
        ]

    def erasures(self) -> list[Erasure]:
        rows = self._run(select(erasures).where(erasures.c.network == self._network))
        return [
            Erasure(row.identity, seconds_of(row.start), seconds_of(row.until), row.checksum)
            for row in rows
        ]

    def opt_out(self, wish: OptOut) -> None:
        """A wish that two people made for one nick is neither's to take back."""
        row = {"network": self._network, "identity": wish.identity, "owner": wish.owner}
        owner = case((opt_outs.c.owner == wish.owner, opt_outs.c.owner))
        self._run(insert(opt_outs).values(row).on_conflict_do_update(set_={"owner": owner}))
        self._revise()

    def opt_in(self, who: bytes) -> int:
        """Lift the opt-out of `who`, and those that they own."""
        theirs = (opt_outs.c.identity == who) | (opt_outs.c.owner == who)
        self._revise()
        return self._run(
            delete(opt_outs).where(opt_outs.c.network == self._network, theirs)
        ).rowcount

    def add_erasures(self, added: Iterable[Erasure]) -> None:
        known = set(self.erasures())
        rows = [
            asdict(erasure)
            | {"start": position_of(erasure.start), "until": position_of(erasure.until)}
            for erasure in added
            if erasure not in known
        ]
        if rows:
            self._run(insert(erasures).values(network=self._network), rows)
        self._revise()

    def _revise(self) -> None:
        raised = update(channels).values(revision=channels.c.revision + 1)
        self._run(raised.where(channels.c.network == self._network))
