"""One connection's protocol state. It turns events into lines, and does no I/O."""

from collections.abc import Callable, Collection
from typing import Protocol

from msgspec.structs import replace

from unbraid.chat import history
from unbraid.chat.clock import ServerClock, stamp_of
from unbraid.chat.joined_channel import HISTORY_MODE, HeldLine, JoinedChannel
from unbraid.chat.membership import Membership
from unbraid.chat.server_features import ServerFeatures
from unbraid.chat.users import User
from unbraid.chat.wire import Event
from unbraid.config import Channel, Network
from unbraid.ingest.relays import credit_speaker
from unbraid.model import SPOKEN, Kind, Line

MAX_HELD = 10_000
"""How many of a channel's first lines may wait for its modes."""
WHOX_TOKEN = "642"
MODES_TOKEN = "modes"
"""With a channel's name, a PING sent after asking for its modes. Servers answer in order."""
_ACTION = "\x01ACTION "


class Observer(Protocol):
    def joined(self, channel: JoinedChannel) -> None:
        """The bot is in. The channel's lines are held until its modes are known."""

    def listening(self, channel: JoinedChannel) -> None:
        """The channel's lines are about to flow."""

    def left(self, channel: JoinedChannel, at: float) -> None:
        """The bot was kicked or made to part."""

    def heard(
        self, channel: JoinedChannel, line: Line, speaker: User | None, replayed: bool
    ) -> None: ...

    def whispered(self, speaker: User, text: str, at: float) -> None:
        """Someone sent the bot a private message."""


class Session:
    """One connection's state, which turns events into calls to an observer."""

    def __init__(
        self,
        network: Network,
        observer: Observer,
        clock: ServerClock,
        last_closed: Collection[str] = (),
    ) -> None:
        """`last_closed` names the channels that were closed when an earlier session ended."""
        self.nick = network.nick
        self.features = ServerFeatures()
        self.membership = Membership(self.features)
        self._users = self.membership.users
        self._network = network
        self._observer = observer
        self._clock = clock
        self._last_closed = last_closed
        self._me = self.features.fold(self.nick)
        self._replays = history.ReplayBatches()
        self._live_since = history.live_since(None)

    def feed(self, event: Event) -> None:
        handler, least_params = _HANDLERS.get(event.command, (None, 0))
        if handler and len(event.params) >= least_params:
            # A replayed join or mode says nothing of how things stand now.
            in_replay = event.tags and event in self._replays
            if not in_replay or event.command in ("PRIVMSG", "NOTICE", "BATCH"):
                handler(self, event)

    def is_me(self, nick: str) -> bool:
        return self.features.fold(nick) == self._me

    def configured(self, name: str) -> Channel | None:
        fold = self.features.fold
        wanted = fold(name)
        return next((each for each in self._network.channels if fold(each.name) == wanted), None)

    def release(self, channel: JoinedChannel) -> None:
        """Stop waiting for the channel's modes, and pass on the lines that were held."""
        if channel.held is None:
            return
        held, channel.held = channel.held, None
        closed = channel.closed or channel.closed_while_held
        self._observer.listening(channel)
        for line, speaker, replayed, stamped in held:
            # History comes before the modes do. Without stamps it cannot be placed in time.
            if (
                stamped
                or HISTORY_MODE not in channel.modes
                or line.kind not in SPOKEN | {Kind.NOTICE}
            ):
                line = replace(
                    line, closed=closed or (replayed and channel.name in self._last_closed)
                )
                self._observer.heard(channel, line, speaker, replayed)

    def _on_message(self, event: Event) -> None:
        target, text = event.params[0], event.params[1]
        nick = event.nick
        # A server's notices tell of knocks and invitations, with hosts. Our own lines quote people.
        if not nick or (nick == event.source and "." in nick) or self.is_me(nick):
            return
        kind = Kind.MESSAGE if event.command == "PRIVMSG" else Kind.NOTICE
        if text.startswith("\x01"):
            if kind is Kind.NOTICE or not text.startswith(_ACTION):
                return
            kind, text = Kind.ACTION, text.removeprefix(_ACTION).removesuffix("\x01")
        # A message to `@#channel` finds no channel, and is not for the bot's nick either.
        if channel := self.membership.channel(target):
            self._on_speech(channel, event, nick, text, kind)
        elif kind is Kind.MESSAGE and self.is_me(target):
            stamp = stamp_of(event)
            if not self._is_history(event, stamp, self._live_since):
                speaker = self.membership.identify(event, nick)
                self._observer.whispered(speaker, text, self._clock.tick(stamp))

    def _on_speech(
        self, channel: JoinedChannel, event: Event, nick: str, text: str, kind: Kind
    ) -> None:
        if nick == history.PLAYBACK_NICK:
            channel.in_playback = text == history.PLAYBACK_START
            return
        tags = event.tags
        stamp = stamp_of(event)
        speaker = None
        if channel.in_playback or self._is_history(event, stamp, channel.live_since):
            if stamp is None or self._was_my_nick(nick):
                return
            at, account = min(stamp, self._clock.now()), tags.get("account")
            closed = channel.closed or channel.name in self._last_closed
        else:
            speaker = self.membership.identify(event, nick)
            at, account, closed = self._clock.tick(stamp), speaker.account, channel.closed
        line = Line(0, at, nick, text, kind, None, account, None, None, None, closed)
        if tags:
            reply_to = tags.get("+reply") or tags.get("+draft/reply")
            line = replace(line, msgid=tags.get("msgid") or None, reply_to=reply_to or None)
        if channel.is_relay(event.source):
            line = credit_speaker(line)
            if channel.ignores(line.nick):
                return
        self._pass_on(channel, event, line, speaker, replayed=speaker is None)

    def _is_history(self, event: Event, stamp: float | None, live_since: float) -> bool:
        return (stamp is not None and stamp < live_since) or event in self._replays

    def _was_my_nick(self, nick: str) -> bool:
        own = self.features.fold(self._network.nick)
        return self.features.fold(nick) in (own, f"{own}_")

    def _pass_on(
        self,
        channel: JoinedChannel,
        event: Event,
        line: Line,
        speaker: User | None,
        replayed: bool = False,
    ) -> None:
        if channel.ignores(event.source):
            return
        if channel.held is None:
            self._observer.heard(channel, line, speaker, replayed)
        else:
            channel.held.append(HeldLine(line, speaker, replayed, "time" in event.tags))
            if len(channel.held) >= MAX_HELD:
                self.release(channel)

    def _record(
        self,
        channel: JoinedChannel,
        event: Event,
        at: float,
        kind: Kind,
        text: str,
        target: str | None = None,
    ) -> None:
        user = self._users.find(event.nick)
        line = Line(
            id=0,
            at=at,
            nick=event.nick,
            text=text,
            kind=kind,
            target=target,
            account=self.membership.identify(event, event.nick).account if user else None,
            msgid=event.tags.get("msgid") or None,
            closed=channel.closed,
        )
        self._pass_on(channel, event, line, user)

    def _tick(self, event: Event) -> float:
        return self._clock.tick(stamp_of(event))

    def _on_join(self, event: Event) -> None:
        channel = self.membership.channel(event.params[0])
        at = self._tick(event)
        if channel is None:
            settings = self.configured(event.params[0])
            if settings is None or not self.is_me(event.nick):
                return
            channel = JoinedChannel(
                settings, self.features, at, history.live_since(stamp_of(event))
            )
            self._live_since = min(self._live_since, channel.live_since)
            self.membership.open(channel)
            self._observer.joined(channel)
        user = self._users.meet(event.nick, at)
        channel.add(user, "")
        if len(event.params) >= 3:
            self.membership.set_account(user, event.params[1])
        self._record(channel, event, at, Kind.JOIN, "")

    def _on_part(self, event: Event) -> None:
        if channel := self.membership.channel(event.params[0]):
            at = self._tick(event)
            self._record(channel, event, at, Kind.PART, " ".join(event.params[1:]))
            self._remove(channel, event.nick, at)

    def _on_kick(self, event: Event) -> None:
        if channel := self.membership.channel(event.params[0]):
            at, nick = self._tick(event), event.params[1]
            self._record(channel, event, at, Kind.KICK, " ".join(event.params[2:]), nick)
            self._remove(channel, nick, at)

    def _remove(self, channel: JoinedChannel, nick: str, at: float) -> None:
        if self.is_me(nick):
            self.release(channel)
            self.membership.close(channel)
            self._observer.left(channel, at)
        elif user := self._users.find(nick):
            self.membership.leave(channel, user)

    def _on_quit(self, event: Event) -> None:
        if user := self._users.find(event.nick):
            at = self._tick(event)
            for channel in self.membership.channels_of(user):
                self._record(channel, event, at, Kind.QUIT, " ".join(event.params))
            self.membership.quit(user)

    def _on_nick(self, event: Event) -> None:
        if user := self._users.find(event.nick):
            at = self._tick(event)
            for channel in self.membership.channels_of(user):
                self._record(channel, event, at, Kind.NICK, event.params[0])
            self.membership.rename(user, event.params[0], at)
        if self.is_me(event.nick):
            self._on_welcome(event)

    def _on_topic(self, event: Event) -> None:
        if channel := self.membership.channel(event.params[0]):
            self._record(channel, event, self._tick(event), Kind.TOPIC, event.params[1])

    def _on_mode(self, event: Event) -> None:
        if channel := self.membership.channel(event.params[0]):
            if not channel.closed:
                channel.last_open = self._clock.latest
            for change in self.features.mode_changes(event.params[1], event.params[2:]):
                channel.change_mode(change, self._users.find(change.argument or ""))
            self._record(channel, event, self._tick(event), Kind.MODE, " ".join(event.params[1:]))

    def _on_channel_modes(self, event: Event) -> None:
        if channel := self.membership.channel(event.params[1]):
            channel.learn_modes("".join(event.params[2:3]).lstrip("+"))
            self.release(channel)

    def _on_pong(self, event: Event) -> None:
        if channel := self.membership.channel(event.params[-1].removeprefix(MODES_TOKEN)):
            self.release(channel)

    def _on_unknown_command(self, event: Event) -> None:
        if event.params[1].upper() == "MODE":  # A server without modes has no closed channels.
            for channel in self.membership.channels:
                channel.learn_modes("")
                self.release(channel)

    def _on_names(self, event: Event) -> None:
        if channel := self.membership.channel(event.params[-2]):
            self.membership.add_names(channel, event.params[-1], self._clock.latest)

    def _on_whox(self, event: Event) -> None:
        if event.params[1] == WHOX_TOKEN and (user := self._users.find(event.params[2])):
            self.membership.set_account(user, event.params[3])

    def _on_account(self, event: Event) -> None:
        if user := self._users.find(event.nick):
            self.membership.set_account(user, event.params[0])

    def _on_welcome(self, event: Event) -> None:
        self.nick = event.params[0]
        self._me = self.features.fold(self.nick)

    def _on_support(self, event: Event) -> None:
        self.features.learn([token for token in event.params[1:] if " " not in token])
        self._me = self.features.fold(self.nick)

    def _on_cap(self, event: Event) -> None:
        names = event.params[-1].split()
        if event.params[1] == "ACK":
            self.features.capabilities.update(names)
        elif event.params[1] == "DEL":
            self.features.capabilities.difference_update(names)

    def _on_batch(self, event: Event) -> None:
        self._replays.follow(event)


_HANDLERS: dict[str, tuple[Callable[[Session, Event], None], int]] = {
    # Each command's handler, and the fewest parameters that it makes sense with.
    "PRIVMSG": (Session._on_message, 2),
    "NOTICE": (Session._on_message, 2),
    "JOIN": (Session._on_join, 1),
    "PART": (Session._on_part, 1),
    "KICK": (Session._on_kick, 2),
    "QUIT": (Session._on_quit, 0),
    "NICK": (Session._on_nick, 1),
    "TOPIC": (Session._on_topic, 2),
    "MODE": (Session._on_mode, 2),
    "ACCOUNT": (Session._on_account, 1),
    "BATCH": (Session._on_batch, 1),
    "PONG": (Session._on_pong, 1),
    "CAP": (Session._on_cap, 3),
    "001": (Session._on_welcome, 1),
    "005": (Session._on_support, 2),
    "324": (Session._on_channel_modes, 2),
    "353": (Session._on_names, 3),
    "354": (Session._on_whox, 4),
    "421": (Session._on_unknown_command, 2),
}
