"""Acting on one connection's events: recording what is heard, and answering what is asked."""

import asyncio
import logging
from collections.abc import Callable
from typing import Protocol

from unbraid.archive import ChannelName
from unbraid.chat.backend import Backend
from unbraid.chat.clock import ServerClock
from unbraid.chat.gap_filler import GapFiller
from unbraid.chat.identify import ZNC, server_of
from unbraid.chat.joined_channel import JoinedChannel
from unbraid.chat.outbox import Outbox
from unbraid.chat.pace import Pace
from unbraid.chat.responder import Responder
from unbraid.chat.session import MODES_TOKEN, WHOX_TOKEN, Session
from unbraid.chat.users import User
from unbraid.chat.watch_notifier import WatchNotifier
from unbraid.chat.wire import Event
from unbraid.config import Channel, Network
from unbraid.ingest.masks import Masks
from unbraid.model import SPOKEN, Kind, Line

MODES_DUE = 2.0
"""Seconds after which we ask whether the server is slow to tell the modes, or never will."""
MODES_TIMEOUT = 30.0
"""Seconds that a channel's first lines wait for its modes. Then they count as closed."""
_BOUNCER_PATIENCE = 300.0
"""A bouncer answers a PING itself, and may take this long to notice that its own link is dead."""
_TOO_MANY_TARGETS = frozenset({"439", "707"})
_REFUSALS = _TOO_MANY_TARGETS | {"401", "477", "486", "531", "716"}
"""The numerics that say that a message was not delivered."""

log = logging.getLogger(__name__)


class JoinListener(Protocol):
    """Is told when the bot gets into a channel, or is put out of one."""

    def joined(self, channel: str) -> None: ...

    def kicked(self, channel: str) -> None: ...

    def lost(self, channel: str) -> None: ...


class SessionHandler:
    """Passes a session's lines to the archive and its commands to the host.

    Give every event to `feed`. It runs in an event loop, and writes through `send`.
    """

    def __init__(
        self,
        network: Network,
        backend: Backend,
        send: Callable[[str], None],
        *,
        previous: "SessionHandler | None" = None,
        join_listener: JoinListener | None = None,
        modes_timeout: float = MODES_TIMEOUT,
    ) -> None:
        """`previous` handled the connection before this one."""
        self.clock: ServerClock = previous.clock if previous else ServerClock()
        self._last_closed: set[str] = previous._last_closed if previous else set()
        self.pace: Pace = previous.pace if previous else Pace(network.send_interval)
        self.outbox = Outbox(send, self.pace)
        new_names = backend.notes.new_names(network.name)
        self.session = Session(network, self, self.clock, self._last_closed, new_names)
        self._network = network
        self._writer = backend.writer
        self._host = backend.host
        self._notes = backend.notes
        self._join_listener = join_listener
        self._modes_timeout = modes_timeout
        self._responder = Responder(network.name, self.session, self.outbox, backend)
        self._notifier = WatchNotifier(
            network.name, self.session, self._responder, self.outbox, backend
        )
        self._gap_filler = GapFiller(network.name, self.session, self.outbox, backend)
        self._proven_until = 0.0
        self._warned_of_op: set[str] = set()

    def feed(self, event: Event) -> None:
        if not self._gap_filler.takes(event):
            self.session.feed(event)
        if event.command == "PING":
            self.pace.count()  # For its PONG, which has gone already.
        elif event.command in _REFUSALS and len(event.params) >= 2:
            self.outbox.refused(event.params[1], retry=event.command in _TOO_MANY_TARGETS)

    def join(self, channel: Channel) -> None:
        self._writer.joining(self._network.name, channel.name, self.clock.now())
        key = f" {channel.key.reveal()}" if channel.key else ""
        self.outbox.send_now(f"JOIN {self.session.name_on_server(channel)}{key}")

    def confirm(self, at: float, witness: str = "") -> None:
        """The server named `witness` has shown that we have all that was said up to `at`."""
        if witness == ZNC or (witness and self.session.features.is_soju):
            at -= _BOUNCER_PATIENCE
        self._proven_until = at = max(at, self._proven_until)
        for channel in self.session.membership.channels:
            if channel.held is None and channel.joined_at <= at:
                self._writer.present(self._network.name, channel.name, self.session.nick, at)

    def close(self) -> None:
        """The connection has ended. The gap starts at the last moment that we can vouch for."""
        self.session.lose_channels()
        self._gap_filler.close()
        self._notifier.close()
        self._responder.close()
        self.outbox.close()

    def joined(self, channel: JoinedChannel) -> None:
        self._writer.joining(self._network.name, channel.name, channel.joined_at)
        self.outbox.send_now(f"MODE {channel.name_on_server}")
        loop = asyncio.get_running_loop()
        loop.call_later(MODES_DUE, self._ask_after_modes, channel)
        loop.call_later(self._modes_timeout, self.session.lines.release, channel)
        features = self.session.features
        # With account-tag, each line brings its own account, but a watcher may never speak.
        is_watched = self._host.watchlist.is_watched(self._network.name, channel.name)
        must_ask = is_watched or "account-tag" not in features.capabilities
        if must_ask and "account-notify" in features.capabilities and "WHOX" in features.tokens:
            self._ask_about(channel, "WHO", f"%tna,{WHOX_TOKEN}")
        if self._join_listener:
            self._join_listener.joined(channel.name)

    def listening(self, channel: JoinedChannel) -> None:
        name, server = self._network.name, server_of(self._network, self.session.features)
        self._writer.change(name, channel.name, lambda s: s.catalog.note_server(name, server))
        self._writer.present(self._network.name, channel.name, self.session.nick, channel.joined_at)
        self._gap_filler.start(channel)

    def left(self, channel: JoinedChannel, at: float) -> None:
        self._absent(channel, at)
        if self._join_listener:
            self._join_listener.kicked(channel.name)

    def lost(self, channel: JoinedChannel) -> None:
        self._absent(channel, max(self._proven_until, self.clock.latest))
        if self._join_listener:
            self._join_listener.lost(channel.name)

    def doubts_presence(self, channel: JoinedChannel) -> None:
        self._ask_about(channel, "NAMES")

    def doubts_modes(self, channel: JoinedChannel) -> None:
        self._ask_about(channel, "MODE")

    def renamed(self, channel: str, new_name: str) -> None:
        network = self._network.name
        log.warning(
            "%s: %s is now %s, and keeps its name in the archive", network, channel, new_name
        )
        self._notes.rename(network, channel, new_name)

    def heard(
        self, channel: JoinedChannel, line: Line, speaker: User | None, replayed: bool
    ) -> None:
        network = self._network.name
        is_command = self._is_command(channel, line)
        self._writer.hear(network, channel.name, line, command=is_command, replayed=replayed)
        if replayed and (is_command or line.kind is Kind.NICK):
            self._host.note_replayed(ChannelName(network, channel.name), line, self.session.nick)
        if line.kind in SPOKEN and not (replayed or is_command):
            self._notifier.heard(channel, line.at)
        if replayed or speaker is None:
            return
        if is_command:
            self._responder.answer(speaker, channel, line)
        elif line.kind is Kind.NICK:
            self._responder.follow(speaker, channel, line)
        elif channel.settings.greet or channel.settings.hint_similar:
            self._volunteer(channel, line, speaker)

    def overheard(self, channel: JoinedChannel, line: Line, speaker: User | None) -> None:
        if channel.name not in self._warned_of_op:
            self._warned_of_op.add(channel.name)
            log.warning(
                "%s: %s is +z, so as an operator the bot cannot tell who is muted, and keeps only "
                "the lines of those with voice; give it voice in place of op",
                *(self._network.name, channel.name),
            )
        if speaker and self._is_command(channel, line):
            self._responder.answer(speaker, None, line)  # Nothing of it may reach the channel.

    def redacted(self, channel: JoinedChannel, msgid: str) -> None:
        self._writer.redact(self._network.name, channel.name, msgid)

    def whispered(self, speaker: User, text: str, at: float) -> None:
        if not self._ignores(speaker) and self._host.is_command(
            self._network.name, None, text, self.session.nick
        ):
            self._responder.answer(speaker, None, Line(0, at, speaker.nick, text))

    def _is_command(self, channel: JoinedChannel, line: Line) -> bool:
        return line.kind is Kind.MESSAGE and self._host.is_command(
            self._network.name, channel.name, line.text, self.session.nick
        )

    def _ask_about(self, channel: JoinedChannel, command: str, *params: str) -> None:
        self.outbox.put(
            (command, channel.name), [lambda: " ".join([command, channel.name_on_server, *params])]
        )

    def _ask_after_modes(self, channel: JoinedChannel) -> None:
        if channel.held is not None:
            self.outbox.send_now(f"PING :{MODES_TOKEN}{channel.name_on_server}")

    def _ignores(self, user: User) -> bool:
        """Whether every channel that they could ask about ignores them."""
        if channels := self.session.membership.channels_of(user):
            return all(channel.ignores(user.mask) for channel in channels)
        patterns = {pattern for channel in self._network.channels for pattern in channel.ignore}
        return Masks(patterns).match(user.mask)

    def _volunteer(self, channel: JoinedChannel, line: Line, speaker: User) -> None:
        if line.relay or self.session.is_me(line.nick):
            return
        if line.kind is Kind.JOIN and channel.settings.greet:
            self._responder.greet(speaker, channel, line)
        elif line.kind is Kind.MESSAGE and channel.settings.hint_similar:
            self._responder.hint(speaker, channel, line)

    def _absent(self, channel: JoinedChannel, at: float) -> None:
        (self._last_closed.add if channel.closed else self._last_closed.discard)(channel.name)
        self._writer.absent(self._network.name, channel.name, at)
