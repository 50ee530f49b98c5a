"""Keeping out the lines of people who opted out, and lines that were erased before."""

import zlib
from collections import defaultdict

from unbraid.archive.store.opt_outs import Erasure, OptOuts, identities
from unbraid.model import Kind, Line
from unbraid.text.formatting import strip_formatting


def plain(text: str) -> str:
    """What all clients' logs have in common: some drop colours, some tidy spaces."""
    return " ".join(strip_formatting(text).split())


def checksum(line: Line) -> int:
    return zlib.crc32(plain(line.text).encode()) & 0xFFFF


class Consent:
    """A network's opt-outs and erasures, as they stood when this was made."""

    def __init__(self, opt_outs: OptOuts) -> None:
        self._opted_out = {opt_out.identity for opt_out in opt_outs.all()}
        self._erased: dict[bytes, list[Erasure]] = defaultdict(list)
        for erasure in opt_outs.erasures():
            self._erased[erasure.identity].append(erasure)

    def __bool__(self) -> bool:
        """Whether there is anything to heed."""
        return bool(self._opted_out or self._erased)

    def forbids(self, line: Line, live: bool) -> bool:
        """Erasures allow for other logs' clocks, so they must not judge what is said now."""
        people = identities("nick", line.nick)
        if line.account:
            people |= identities("account", line.account)
        if line.kind in (Kind.NICK, Kind.MODE, Kind.KICK):
            for other in (line.target or line.text).split():
                people |= identities("nick", other)
        if not self._opted_out.isdisjoint(people):
            return True
        return not live and any(
            erasure.start <= line.at <= erasure.until and erasure.checksum in (None, checksum(line))
            for person in people
            for erasure in self._erased.get(person, ())
        )
