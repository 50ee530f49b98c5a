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

from unbraid.archive.schema import channels, erasures, opt_outs
from unbraid.archive.sql import by_name
from unbraid.text.nicks import fold

NameKind = Literal["nick", "account", "author"]
"""An author is the nick that a bridge puts before the words that it passes on."""

_BRACKETS = str.maketrans("[]\\~", "{}|^")


def identity(kind: NameKind, name: str) -> bytes:
    return _digest(kind, fold(name))


@lru_cache(maxsize=4096)
def identities(kind: NameKind, name: str) -> frozenset[bytes]:
    """The digests under which a name may be stored.

    Format 0001 folded a few letters, such as ß, otherwise, and a digest cannot be migrated.
    """
    return frozenset({identity(kind, name), _digest(kind, name.lower().translate(_BRACKETS))})


def _digest(kind: str, folded: str) -> bytes:
    return hashlib.blake2s(f"{kind} {folded}".encode(), digest_size=12).digest()


class OptOut(Struct, frozen=True):
    """A nick or an account whose lines are not to be stored."""

    identity: bytes
    owner: bytes | None
    """The identity of the account that asked for it, which alone may take it back."""


def opt_outs_of(nick: str | None, account: str | None) -> list[OptOut]:
    """Those of the nick and the account. Only the account can take them back."""
    owner = identity("account", account) if account else None
    people = (owner, identity("nick", nick) if nick else None)
    return [OptOut(who, owner) for who in people if who]


class Erasure(Struct, frozen=True):
    """A time for which one person's lines were erased."""

    identity: bytes
    start: float
    until: float
    checksum: int | None = None
    """Narrows it to one line. It has 16 bits: too few to confirm a guess at the text."""


class OptOuts:
    """One network's opt-outs and erasures. A change raises the revision of all its channels."""

    def __init__(self, connection: Connection, network: int) -> None:
        self._run, self._network = connection.execute, network

    def all(self) -> list[OptOut]:
        rows = self._run(select(opt_outs).where(opt_outs.c.network == self._network))
        return [by_name(OptOut, row) for row in rows]

    def covers(self, nick: str | None, account: str | None) -> bool:
        """Whether the nick or the account has opted out."""
        people = [*identities("nick", nick or ""), *identities("account", account or "")]
        those = (opt_outs.c.network == self._network, opt_outs.c.identity.in_(people))
        return self._run(select(opt_outs).where(*those)).first() is not None

    def add_person(self, nick: str | None, account: str | None) -> None:
        self.add(*opt_outs_of(nick, account))

    def lift_person(self, nick: str | None, account: str | None) -> bool:
        people = [*identities("nick", nick or ""), *identities("account", account or "")]
        return sum(map(self._lift, people)) > 0

    def erasures(self) -> list[Erasure]:
        rows = self._run(select(erasures).where(erasures.c.network == self._network))
        return [by_name(Erasure, row) for row in rows]

    def add(self, *people: OptOut) -> None:
        """If two people opt one nick out, it is neither's to take back."""
        for person in people:
            added = insert(opt_outs).values(network=self._network, **asdict(person))
            owner = case((opt_outs.c.owner == person.owner, opt_outs.c.owner))
            self._run(added.on_conflict_do_update(set_={"owner": owner}))
        self._revise()

    def _lift(self, who: bytes) -> int:
        """Lift the opt-out of `who`, and those that they own."""
        theirs = (opt_outs.c.identity == who) | (opt_outs.c.owner == who)
        self._revise()
        return self._run(
            delete(opt_outs).where(opt_outs.c.network == self._network, theirs)
        ).rowcount

    def add_erasures(self, added: Iterable[Erasure]) -> None:
        known = set(self.erasures())
        if rows := [asdict(erasure) for erasure in added if erasure not in known]:
            self._run(insert(erasures).values(network=self._network), rows)
        self._revise()

    def _revise(self) -> None:
        raised = update(channels).values(revision=channels.c.revision + 1)
        self._run(raised.where(channels.c.network == self._network))
