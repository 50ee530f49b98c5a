"""Who is around in a channel, and under which nicks."""

from collections import OrderedDict, deque
from collections.abc import Iterator
from itertools import islice

from msgspec import Struct

from unbraid.model import Line
from unbraid.text.nicks import fold

MEMORY = 500
"""For how many spoken lines a nick or a change of nick is remembered."""
_MOST_NICKS = 400
_MOST_RENAMES = 64


class _Rename(Struct, frozen=True, gc=False):
    when: int
    old: str
    new: str
    line: int


class _Authors(Struct, frozen=True, gc=False):
    """The last two people whose lines a nick seemed to pass on."""

    latest: str
    when: int
    when_another: int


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
        self._relayed: dict[str, _Authors] = {}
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

    def note_relayed(self, relay: str, author: str) -> bool:
        """Note that a nick seemed to pass on a line. True if it has done so for another, too."""
        before = self._relayed.get(relay, _Authors(author, self.now, -MEMORY))
        when_another = before.when_another if before.latest == author else before.when
        self._relayed[relay] = _Authors(author, self.now, when_another)
        return self.now - when_another <= MEMORY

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
        nick, _ = self.nicks.popitem(last=False)
        self._spoke.pop(nick, None)
        self._relayed.pop(nick, None)

    def _trace_renames(self) -> None:
        self._holders.clear()
        self._given_up.clear()
        for rename in self._renames:
            speaker = self._holders[rename.new] = self.speaker(rename.old)
            self._given_up.pop(rename.new, None)
            self._given_up[rename.old] = speaker, rename.when
            # The next to take the nick is somebody else. No nick has a space in it.
            self._holders[rename.old] = f"{rename.old} {rename.line}"
