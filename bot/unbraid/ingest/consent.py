"""Keeping out the lines of people who opted out, and lines that were erased before."""

import zlib
from collections import defaultdict

from unbraid.archive.store.opt_outs import Erasure, OptOuts, identities
from unbraid.model import Kind, Line
from unbraid.text.formatting import strip_formatting
from unbraid.text.nicks import fold
from unbraid.text.relays import author_in


def tidied(text: str) -> str:
    """The text without colours or runs of spaces, which not every client's log keeps."""
    return " ".join(strip_formatting(text).split())


def checksum(line: Line) -> int:
    """Enough to know an erased line again, and too little to confirm a guess at its text."""
    return zlib.crc32(tidied(line.text).encode()) & 0xFFFF


class Consent:
    """Applies a network's opt-outs and erasures to one channel's lines, given in order."""

    def __init__(self) -> None:
        self._opted_out: set[bytes] = set()
        self._erased: dict[bytes, list[Erasure]] = {}
        self._taken: set[str] = set()
        """The nicks that people who opted out have changed to in a log, and still hold there."""

    def load(self, opt_outs: OptOuts) -> None:
        self._opted_out = {opt_out.identity for opt_out in opt_outs.all()}
        self._erased = defaultdict(list)
        for erasure in opt_outs.erasures():
            self._erased[erasure.identity].append(erasure)

    def forbids(self, line: Line, live: bool) -> bool:
        """Whether the line is by or about someone who opted out, or was erased before.

        An erasure's time has a margin for other logs' clocks, so it never judges a `live` line.
        """
        if not (self._opted_out or (self._erased and not live)):
            return False
        people = identities("nick", line.nick)
        if line.account:
            people |= identities("account", line.account)
        names_others = line.kind in (Kind.NICK, Kind.MODE, Kind.KICK)
        named = (line.target or line.text).split() if names_others else []
        names_later_nick = line.kind is not Kind.NICK and self._taken.intersection(map(fold, named))
        has_opted_out = not self._opted_out.isdisjoint(people)
        if not live and (self._follow(line, has_opted_out) or names_later_nick):
            return True
        people = people.union(*(identities("nick", nick) for nick in named))
        if not self._opted_out.isdisjoint(people):
            return True
        if live:
            return False
        if author := author_in(line.text):
            people |= identities("author", author)
        return any(
            erasure.start <= line.at <= erasure.until and erasure.checksum in (None, checksum(line))
            for person in people
            for erasure in self._erased.get(person, ())
        )

    def _follow(self, line: Line, has_opted_out: bool) -> bool:
        """Whether the line is from someone who opted out, under this nick or an earlier one."""
        nick = fold(line.nick)
        if line.kind is Kind.JOIN:
            self._taken.discard(nick)
        is_theirs = has_opted_out or nick in self._taken
        if line.kind in (Kind.NICK, Kind.PART, Kind.QUIT, Kind.KICK):
            self._taken.discard(fold(line.target or nick))
        if line.kind is Kind.NICK:
            (self._taken.add if is_theirs else self._taken.discard)(fold(line.text))
        return is_theirs
