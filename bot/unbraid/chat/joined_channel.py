"""A channel while the bot is in it."""

from collections import deque
from collections.abc import Iterable

from msgspec import Struct

from unbraid.chat.server_features import ServerFeatures
from unbraid.chat.users import User
from unbraid.commands.request import SharedChannel
from unbraid.config import Channel
from unbraid.ingest.masks import Masks
from unbraid.model import Line
from unbraid.text.modes import CLOSING_MODES, ModeChange

HISTORY_MODE = "H"
OP_MODERATED = "z"
_REDACTIONS_KEPT = 1000


class HeldLine(Struct, frozen=True):
    """A line, with what must be known of it if it has to wait for the channel's modes."""

    line: Line
    speaker: User | None
    replayed: bool
    stamped: bool


class JoinedChannel:
    """A channel's members and modes, for as long as the bot stays in it."""

    def __init__(
        self,
        settings: Channel,
        name_on_server: str,
        features: ServerFeatures,
        joined_at: float,
        live_since: float,
    ) -> None:
        self.settings = settings
        self.name = settings.name
        """Its name in the settings and the archive, which stays if the channel is renamed."""
        self.name_on_server = name_on_server
        self.joined_at = joined_at
        self.live_since = live_since
        """A line with a `server-time` before this is history."""
        self.ignores = Masks(settings.ignore).match
        self.is_relay = Masks(settings.relays).match
        self.modes: set[str] = set()
        self.modes_known = False
        self.closed = True
        """What goes into `Line.closed`: until the modes are known, the safe guess."""
        self.last_open = joined_at - 1e-6
        """The last time at which it was open, or may have been as the bot was away."""
        self.held: list[HeldLine] | None = []
        """The first lines, while they wait for the modes."""
        self.closed_while_held = False
        self.redacted: deque[str] = deque(maxlen=_REDACTIONS_KEPT)
        """The msgids last taken back. History that is still on its way may hold those messages."""
        self.in_playback = False
        """Whether a bouncer has said that it is replaying its buffer."""
        self.members: dict[User, str] = {}
        """Each member's mode letters, such as `o`. Even an empty set would take 200 bytes."""
        self._features = features
        self._nicks: frozenset[str] | None = None

    def add(self, user: User, modes: str) -> None:
        self.members[user] = modes
        self.nicks_changed()

    def remove(self, user: User) -> None:
        self.members.pop(user, None)
        self.nicks_changed()

    def nicks_changed(self) -> None:
        self._nicks = None

    def learn_modes(self, letters: Iterable[str]) -> None:
        self.modes = set(letters)
        self.modes_known = True
        self._update_closed()

    def change_mode(self, change: ModeChange, member: User | None) -> None:
        if change.letter not in self._features.member_modes:
            (self.modes.add if change.adding else self.modes.discard)(change.letter)
        elif member in self.members:
            others = self.members[member].replace(change.letter, "")
            self.members[member] = others + change.letter * change.adding
        self.closed_while_held |= self.held is not None and change.letter in CLOSING_MODES
        self._update_closed()

    def has_rank(self, user: User | None) -> bool:
        """Whether they have voice or more, and so cannot be muted."""
        return bool(user and self.members.get(user))

    def gets_muted_lines(self, user: User | None) -> bool:
        is_operator = user is not None and self._is_operator(user)
        return is_operator and OP_MODERATED in self.modes and self._features.may_moderate_by_op

    def shared_with(self, user: User | None) -> SharedChannel:
        """The channel as a member sees it, or with None as someone behind a relay does."""
        if self._nicks is None:
            self._nicks = frozenset(member.nick for member in self.members)
        return SharedChannel(
            is_operator=user is not None and self._is_operator(user),
            # Here the safe guess is the other way: a closed channel's members may see more.
            closed=not CLOSING_MODES.isdisjoint(self.modes),
            members=self._nicks,
            last_open=self.last_open,
        )

    def _is_operator(self, user: User) -> bool:
        return not self._features.operator_modes.isdisjoint(self.members.get(user, ""))

    def _update_closed(self) -> None:
        self.closed = not self.modes_known or not CLOSING_MODES.isdisjoint(self.modes)
