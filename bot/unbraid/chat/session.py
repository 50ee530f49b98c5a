"""One connection's protocol state. It turns events into lines, and does no I/O."""

import re
from collections.abc import Callable, Collection, Mapping

from unbraid.chat import history
from unbraid.chat.clock import ServerClock, stamp_of
from unbraid.chat.joined_channel import JoinedChannel
from unbraid.chat.line_filter import LineFilter
from unbraid.chat.lines import LEAST_PARAMS
from unbraid.chat.membership import Membership
from unbraid.chat.observer import Observer
from unbraid.chat.server_features import ServerFeatures
from unbraid.chat.wire import Event
from unbraid.config import Channel, Network

WHOX_TOKEN = "642"
MODES_TOKEN = "modes"
"""With a channel's name, a PING sent after asking for its modes. Servers answer in order."""
_SURELY_OLD = 60.0
"""A MODE stamped this long before our JOIN is history, and not from a server with a slow clock."""
_ZNC_LOST = ("Disconnected from IRC", "IRC connection timed out")
_SOJU = "BouncerServ!BouncerServ@BouncerServ"
_CHANNEL_NAME = re.compile(r"[#&+!][^\s,]*")


class Session:
    """One connection's state, which turns events into calls to an observer."""

    def __init__(
        self,
        network: Network,
        observer: Observer,
        clock: ServerClock,
        last_closed: Collection[str] = (),
        new_names: Mapping[str, str] = {},
    ) -> None:
        """`last_closed` names the channels that were closed when the bot last lost them.

        `new_names` has the server's name for each configured channel that was renamed.
        """
        self.features = ServerFeatures()
        self.membership = Membership(self.features, network.nick)
        self.is_me = self.membership.is_me
        self.lines = LineFilter(self.membership, observer, clock, last_closed)
        self._users = self.membership.users
        self._network = network
        self._observer = observer
        self._clock = clock
        self._new_names = dict(new_names)
        self._replays = history.ReplayBatches()
        self._doubted: dict[str, list[str]] = {}
        """The channels that we may still be in, each with the names that the server has listed."""

    @property
    def nick(self) -> str:
        return self.membership.nick

    def feed(self, event: Event) -> None:
        handler, least_params = _HANDLERS.get(event.command, (None, 0))
        if handler is None or len(event.params) < least_params:
            return
        target = self._replays.target_of(event) if "batch" in event.tags else None
        if target is None or event.command == "BATCH":
            handler(self, event)
        elif channel := self.membership.channel(target):
            self.lines.replay(channel, event)

    def name_on_server(self, channel: Channel) -> str:
        return self._new_names.get(channel.name, channel.name)

    def configured(self, name: str) -> Channel | None:
        """The settings of the channel that the server calls `name`."""
        fold = self.features.fold
        channels = self._network.channels
        return next((c for c in channels if fold(self.name_on_server(c)) == fold(name)), None)

    def lose_channels(self) -> None:
        """The link to the network has broken, so nobody can be taken for who they were."""
        for channel in self.membership.channels:
            self.lines.release(channel)
            self.membership.close(channel)
            self._observer.lost(channel)

    def _on_message(self, event: Event) -> None:
        # A message to `@#channel` finds no channel, and is not for the bot's nick either.
        if channel := self.membership.channel(event.params[0]):
            self.lines.channel_message(channel, event)
        elif _says_network_is_lost(event):
            self.lose_channels()  # A bouncer sends no PART.
        elif self.is_me(event.params[0]):
            self.lines.private_message(event)

    def _on_redact(self, event: Event) -> None:
        if channel := self.membership.channel(event.params[0]):
            self.lines.redaction(channel, event)

    # Comings and goings

    def _tick(self, event: Event) -> float:
        return self._clock.tick(stamp_of(event))

    def _on_join(self, event: Event) -> None:
        name, is_me = event.params[0], self.is_me(event.nick)
        if is_me and (rejoined := self.membership.channel(name)):  # So a bouncer was away.
            others = [each for each in self.membership.channels if each is not rejoined]
            self.lose_channels()
            for other in others:
                self._doubted[other.name] = []
                self._observer.doubts_presence(other)
        at = self._tick(event)
        if is_me and (settings := self.configured(name)):
            self._enter(settings, at, stamp_of(event))
        if channel := self.membership.channel(name):
            user = self._users.meet(event.nick, at, arriving=True)
            channel.add(user, "")
            if len(event.params) >= 3:
                self.membership.set_account(user, event.params[1])
            self.lines.channel_event(channel, event, at)

    def _enter(self, settings: Channel, at: float, stamp: float | None) -> JoinedChannel:
        name, live_since = self.name_on_server(settings), history.live_since(stamp, at)
        channel = JoinedChannel(settings, name, self.features, at, live_since)
        self.lines.live_since = min(self.lines.live_since, live_since)
        self._doubted.pop(settings.name, None)
        self.membership.open(channel)
        self._observer.joined(channel)
        return channel

    def _on_part(self, event: Event) -> None:
        if channel := self.membership.channel(event.params[0]):
            self._remove(channel, event, event.nick)

    def _on_kick(self, event: Event) -> None:
        if channel := self.membership.channel(event.params[0]):
            self._remove(channel, event, event.params[1])

    def _remove(self, channel: JoinedChannel, event: Event, nick: str) -> None:
        at = self._tick(event)
        self.lines.channel_event(channel, event, at)
        if self.is_me(nick):
            self.lines.release(channel)
            self.membership.close(channel)
            self._observer.left(channel, at)
        elif user := self._users.find(nick):
            self.membership.leave(channel, user)

    def _on_quit(self, event: Event) -> None:
        if user := self._users.find(event.nick):
            at = self._tick(event)
            for channel in self.membership.channels_of(user):
                self.lines.channel_event(channel, event, at)
            self.membership.quit(user)

    def _on_nick(self, event: Event) -> None:
        if user := self._users.find(event.nick):
            at = self._tick(event)
            for channel in self.membership.channels_of(user):
                self.lines.channel_event(channel, event, at)
            self.membership.rename(user, event.params[0], at)
        if self.is_me(event.nick):
            self.membership.nick = event.params[0]

    def _on_names(self, event: Event) -> None:
        name, names = event.params[-2:]
        if channel := self.membership.channel(name):
            self.membership.add_names(channel, names, self._clock.latest)
        elif (settings := self.configured(name)) and settings.name in self._doubted:
            self._doubted[settings.name] += names.split(" ")

    def _on_end_of_names(self, event: Event) -> None:
        """A server that sent our JOIN twice, though we never left, will not send the others."""
        if settings := self.configured(event.params[1]):
            names = self._doubted.pop(settings.name, [])
            if any(self.is_me(self.features.split_ranks(each)[1]) for each in names):
                channel = self._enter(settings, self._tick(event), stamp_of(event))
                self.membership.add_names(channel, " ".join(names), channel.joined_at)

    def _on_whox(self, event: Event) -> None:
        if event.params[1] == WHOX_TOKEN and (user := self._users.find(event.params[2])):
            self.membership.set_account(user, event.params[3])

    def _on_account(self, event: Event) -> None:
        if user := self._users.find(event.nick):
            self.membership.set_account(user, event.params[0])

    # The channel's topic, modes and name

    def _on_topic(self, event: Event) -> None:
        if channel := self.membership.channel(event.params[0]):
            self.lines.channel_event(channel, event, self._tick(event))

    def _on_mode(self, event: Event) -> None:
        if (channel := self.membership.channel(event.params[0])) is None:
            return
        stamp = stamp_of(event)
        if stamp is not None and stamp < channel.live_since - _SURELY_OLD:
            self.lines.replay(channel, event)
            # If it was live after all, the answer puts that right.
            self._observer.doubts_modes(channel)
            return
        if not channel.closed:
            channel.last_open = self._clock.latest
        for change in self.features.mode_changes(event.params[1:]):
            channel.change_mode(change, self._users.find(change.argument or ""))
        self.lines.channel_event(channel, event, self._tick(event))

    def _on_channel_modes(self, event: Event) -> None:
        if channel := self.membership.channel(event.params[1]):
            channel.learn_modes("".join(event.params[2:3]).lstrip("+"))
            self.lines.release(channel)

    def _on_pong(self, event: Event) -> None:
        if channel := self.membership.channel(event.params[-1].removeprefix(MODES_TOKEN)):
            self.lines.release(channel)

    def _on_unknown_command(self, event: Event) -> None:
        if event.params[1].upper() == "MODE":  # A server without modes has no closed channels.
            for channel in self.membership.channels:
                channel.learn_modes("")
                self.lines.release(channel)

    def _on_rename(self, event: Event) -> None:
        self._rename(*event.params[:2])

    def _on_fail(self, event: Event) -> None:
        if event.params[:2] == ["JOIN", "CHANNEL_RENAMED"]:
            self._rename(*event.params[2:4])

    def _rename(self, name: str, new_name: str) -> None:
        if (settings := self.configured(name)) and _CHANNEL_NAME.fullmatch(new_name):
            self._new_names[settings.name] = new_name
            if channel := self.membership.channel(name):
                self.membership.rename_channel(channel, new_name)
            self._observer.renamed(settings.name, new_name)

    # The server

    def _on_welcome(self, event: Event) -> None:
        self.lose_channels()  # A bouncer passes it on each time that it connects.
        self.membership.nick = event.params[0]
        self.features.server_name = event.source

    def _on_server_info(self, event: Event) -> None:
        self.features.software = event.params[2].lower()
        self.features.user_modes = event.params[3]

    def _on_support(self, event: Event) -> None:
        self.features.learn([token for token in event.params[1:] if " " not in token])

    def _on_cap(self, event: Event) -> None:
        names = event.params[-1].split()
        if event.params[1] == "ACK":
            self.features.capabilities.update(names)
        elif event.params[1] == "DEL":
            self.features.capabilities.difference_update(names)

    def _on_batch(self, event: Event) -> None:
        self._replays.follow(event)


def _says_network_is_lost(message: Event) -> bool:
    """Whether it is a bouncer's word. Anybody may take soju's nick, but not its host."""
    if message.source == _SOJU:
        return message.params[1].startswith("disconnected from ")
    return message.nick == "*status" and message.params[1].startswith(_ZNC_LOST)


_HANDLERS: dict[str, tuple[Callable[[Session, Event], None], int]] = {
    # Each command's handler, and the fewest parameters that it makes sense with.
    "PRIVMSG": (Session._on_message, LEAST_PARAMS["PRIVMSG"]),
    "NOTICE": (Session._on_message, LEAST_PARAMS["NOTICE"]),
    "JOIN": (Session._on_join, LEAST_PARAMS["JOIN"]),
    "PART": (Session._on_part, LEAST_PARAMS["PART"]),
    "KICK": (Session._on_kick, LEAST_PARAMS["KICK"]),
    "QUIT": (Session._on_quit, LEAST_PARAMS["QUIT"]),
    "NICK": (Session._on_nick, LEAST_PARAMS["NICK"]),
    "TOPIC": (Session._on_topic, LEAST_PARAMS["TOPIC"]),
    "MODE": (Session._on_mode, LEAST_PARAMS["MODE"]),
    "REDACT": (Session._on_redact, LEAST_PARAMS["REDACT"]),
    "RENAME": (Session._on_rename, 2),
    "FAIL": (Session._on_fail, 4),
    "ACCOUNT": (Session._on_account, 1),
    "BATCH": (Session._on_batch, 1),
    "PONG": (Session._on_pong, 1),
    "CAP": (Session._on_cap, 3),
    "001": (Session._on_welcome, 1),
    "004": (Session._on_server_info, 4),
    "005": (Session._on_support, 2),
    "324": (Session._on_channel_modes, 2),
    "353": (Session._on_names, 3),
    "354": (Session._on_whox, 4),
    "366": (Session._on_end_of_names, 2),
    "421": (Session._on_unknown_command, 2),
}
