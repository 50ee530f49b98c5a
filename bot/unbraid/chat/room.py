"""A channel while the bot is in it."""

from collections.abc import Iterable
from typing import NamedTuple

from unbraid.chat.dialect import Dialect, ModeChange
from unbraid.chat.roster import Person
from unbraid.commands.request import Seat
from unbraid.config import Channel
from unbraid.ingest.masks import Masks
from unbraid.model import Line

CLOSING_MODES = frozenset("ik")
HISTORY_MODE = "H"


class HeldLine(NamedTuple):
    line: Line
    speaker: Person | None
    replayed: bool
    stamped: bool


class Room:
    def __init__(
        self, settings: Channel, dialect: Dialect, joined_at: float, live_since: float
    ) -> None:
        self.settings = settings
        self.name = settings.name
        self.joined_at = joined_at
        self.live_since = live_since
        """A line with a `server-time` before this is history."""
        self.ignores = Masks(settings.ignore, dialect.fold).match
        self.is_relay = Masks(settings.relays, dialect.fold).match
        self.modes: set[str] = set()
        self.modes_known = False
        self.closed = True
        """What goes into `Line.closed`: until the modes are known, the safe guess."""
        self.last_open: float | None = None
        self.held: list[HeldLine] | None = []
        """The first lines, while they wait for the modes."""
        self.closed_while_held = False
        self.in_playback = False
        """Whether a bouncer has said that it is replaying its buffer."""
        self.members: dict[Person, str] = {}
        """Each member's mode letters, such as `o`. Even an empty set would take 200 bytes."""
        self._dialect = dialect
        self._nicks: frozenset[str] | None = None

    def add(self, person: Person, modes: str) -> None:
        self.members[person] = modes
        self.nicks_changed()

    def remove(self, person: Person) -> None:
        self.members.pop(person, None)
        self.nicks_changed()

    def nicks_changed(self) -> None:
        self._nicks = None

    def learn_modes(self, letters: Iterable[str]) -> None:
        self.modes = set(letters)
        self.modes_known = True
        self._update_closed()

    def change_mode(self, change: ModeChange, member: Person | None) -> None:
        if change.letter not in self._dialect.member_modes:
            (self.modes.add if change.adding else self.modes.discard)(change.letter)
        elif member in self.members:
            others = self.members[member].replace(change.letter, "")
            self.members[member] = others + change.letter * change.adding
        self.closed_while_held |= self.held is not None and change.letter in CLOSING_MODES
        self._update_closed()

    def seat(self, person: Person | None) -> Seat:
        """A member's seat, or with None the seat of someone behind a relay."""
        modes = self.members[person] if person else ""
        if self._nicks is None:
            self._nicks = frozenset(member.nick for member in self.members)
        return Seat(
            is_operator=not self._dialect.operator_modes.isdisjoint(modes),
            # Here the safe guess is the other way: a closed channel's members may see more.
            closed=not CLOSING_MODES.isdisjoint(self.modes),
            members=self._nicks,
            last_open=self.last_open,
        )

    def _update_closed(self) -> None:
        self.closed = not self.modes_known or not CLOSING_MODES.isdisjoint(self.modes)
