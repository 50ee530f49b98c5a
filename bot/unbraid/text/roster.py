"""Who is around in a channel, and under which nicks."""

import re
from collections import OrderedDict, deque
from collections.abc import Iterator
from itertools import islice

from msgspec import Struct

from unbraid.model import Line

MEMORY = 500
"""For how many spoken lines a nick or a change of nick is remembered."""
_MOST_NICKS = 400
_MOST_RENAMES = 64

_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060-\u2064\ufeff]")


def fold(text: str) -> str:
    """The form in which nicks are compared. Bridges hide zero-width characters in them."""
    return text.lower() if text.isascii() else _INVISIBLE.sub("", text).lower()


class _Rename(Struct, frozen=True, gc=False):
    when: int
    old: str
    new: str
    line: int


class Roster:
    """Knows folded nicks, and the speaker behind each.

    A speaker is named after the earliest nick that is remembered. So all of this follows from
    the last `MEMORY` spoken lines and the events among them, and a replay rebuilds it.
    """

    def __init__(self) -> None:
        self.now = 0
        """How many lines have been spoken."""
        self.nicks: OrderedDict[str, int] = OrderedDict()
        """When each nick was last seen, oldest first."""
        self._spoke: dict[str, int] = {}
        self._renames: deque[_Rename] = deque(maxlen=_MOST_RENAMES)
        self._holders: dict[str, str] = {}
        self._given_up: dict[str, tuple[str, int]] = {}

    def see(self, nick: str) -> None:
        self.nicks[nick] = self.now
        self.nicks.move_to_end(nick)
        if len(self.nicks) > _MOST_NICKS:
            self._forget_oldest()

    def hear(self, nick: str) -> None:
        """Note that the nick spoke in its own name."""
        self.see(nick)
        self._spoke[nick] = self.now

    def spoke_within(self, nick: str, lines: int) -> bool:
        return nick in self._spoke and self.now - self._spoke[nick] <= lines

    def rename(self, line: Line) -> None:
        old, new = fold(line.nick), fold(line.text)
        if new and new != old:
            self._renames.append(_Rename(self.now, old, new, line.id))
            self._trace_renames()
            self.see(old)
            self.see(new)

    def advance(self) -> None:
        """Count one spoken line, and forget what is now too old."""
        self.now += 1
        oldest = self.now - MEMORY
        while self.nicks and self.nicks[next(iter(self.nicks))] < oldest:
            self._forget_oldest()
        while self._renames and self._renames[0].when < oldest:
            self._renames.popleft()
            self._trace_renames()

    def speaker(self, nick: str) -> str:
        """Who holds the nick now."""
        return self._holders.get(nick, nick)

    def meant_by(self, nicks: list[str], speaker: str) -> tuple[str, ...]:
        """The other people whom a speaker means by these nicks, each once."""
        meant: tuple[str, ...] = ()
        for nick in nicks:
            person, when = self._given_up.get(nick, ("", 0))
            # A nick that was given up means its last holder, until somebody else uses it.
            if not person or self.nicks.get(nick, when) > when:
                person = self.speaker(nick)
            if person != speaker and person not in meant:
                meant += (person,)
        return meant

    def latest(self, count: int) -> Iterator[str]:
        return islice(reversed(self.nicks), count)

    def _forget_oldest(self) -> None:
        self._spoke.pop(self.nicks.popitem(last=False)[0], None)

    def _trace_renames(self) -> None:
        self._holders.clear()
        self._given_up.clear()
        for rename in self._renames:
            speaker = self._holders[rename.new] = self.speaker(rename.old)
            self._given_up.pop(rename.new, None)
            self._given_up[rename.old] = speaker, rename.when
            # The next to take the nick is somebody else. No nick has a space in it.
            self._holders[rename.old] = f"{rename.old} {rename.line}"
