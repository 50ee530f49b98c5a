"""Acting on one connection's events: recording what is heard, and answering what is asked."""

import asyncio
from collections.abc import Callable
from typing import Protocol

from unbraid.chat.backend import Backend
from unbraid.chat.clock import ServerClock
from unbraid.chat.joined_channel import JoinedChannel
from unbraid.chat.outbox import Outbox
from unbraid.chat.responder import Responder
from unbraid.chat.session import MODES_TOKEN, WHOX_TOKEN, Session
from unbraid.chat.users import User
from unbraid.config import Network
from unbraid.ingest.masks import Masks
from unbraid.model import Kind, Line

MODES_DUE = 2.0
"""Seconds after which we ask whether the server is slow to tell the modes, or never will."""
MODES_TIMEOUT = 30.0
"""Seconds that a channel's first lines wait for its modes. Then they count as closed."""


class JoinListener(Protocol):
    """Is told when the bot gets into a channel, or is put out of one."""

    def joined(self, channel: str) -> None: ...

    def kicked(self, channel: str) -> None: ...


class SessionHandler:
    """Passes a session's lines to the archive and its commands to the host.

    Give every event to `session.feed`. It runs in an event loop, and writes through `send`.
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
        self.session = Session(network, self, self.clock, self._last_closed)
        self._network = network
        self._writer = backend.writer
        self._host = backend.host
        self._send = send
        self._join_listener = join_listener
        self._modes_timeout = modes_timeout
        self._outbox = Outbox(send, network.send_interval)
        self._responder = Responder(network.name, self.session, self._outbox, backend)
        self._proven_until = 0.0

    def confirm(self, at: float) -> None:
        """Everything that was said up to `at`, on `clock`, is known to have been received."""
        self._proven_until = at
        for channel in self.session.membership.channels:
            if channel.held is None and channel.joined_at <= at:
                self._writer.present(self._network.name, channel.name, self.session.nick, at)

    def close(self) -> None:
        """The connection has ended. The gap starts at the last moment that we can vouch for."""
        for channel in self.session.membership.channels:
            self.session.release(channel)
            self.session.membership.close(channel)
            self._absent(channel, max(self._proven_until, self.clock.latest))
        self._responder.close()
        self._outbox.close()

    def joined(self, channel: JoinedChannel) -> None:
        self._send(f"MODE {channel.name}")
        loop = asyncio.get_running_loop()
        loop.call_later(MODES_DUE, self._ask_after_modes, channel)
        loop.call_later(self._modes_timeout, self.session.release, channel)
        features = self.session.features
        # With account-tag, each line brings its own account.
        untagged = features.capabilities & {"account-notify", "account-tag"} == {"account-notify"}
        if untagged and "WHOX" in features.tokens:
            self._outbox.put(channel.name, lambda: f"WHO {channel.name} %tna,{WHOX_TOKEN}")
        if self._join_listener:
            self._join_listener.joined(channel.name)

    def listening(self, channel: JoinedChannel) -> None:
        self._writer.present(self._network.name, channel.name, self.session.nick, channel.joined_at)

    def left(self, channel: JoinedChannel, at: float) -> None:
        self._absent(channel, at)
        if self._join_listener:
            self._join_listener.kicked(channel.name)

    def heard(
        self, channel: JoinedChannel, line: Line, speaker: User | None, replayed: bool
    ) -> None:
        network = self._network.name
        is_command = line.kind is Kind.MESSAGE and self._host.is_command(
            network, channel.name, line.text, self.session.nick
        )
        self._writer.hear(network, channel.name, line, command=is_command, replayed=replayed)
        if replayed or speaker is None:
            return
        if is_command:
            self._responder.answer(speaker, channel, line)
        elif line.kind is Kind.NICK:
            self._responder.follow(speaker, channel, line)
        elif channel.settings.greet or channel.settings.hint_similar:
            self._volunteer(channel, line, speaker)

    def whispered(self, speaker: User, text: str, at: float) -> None:
        if not self._ignores(speaker) and self._host.is_command(
            self._network.name, None, text, self.session.nick
        ):
            self._responder.answer(speaker, None, Line(0, at, speaker.nick, text))

    def _ask_after_modes(self, channel: JoinedChannel) -> None:
        if channel.held is not None:
            self._send(f"PING :{MODES_TOKEN}{channel.name}")

    def _ignores(self, user: User) -> bool:
        """Whether every channel that they could ask about ignores them."""
        if channels := self.session.membership.channels_of(user):
            return all(channel.ignores(user.mask) for channel in channels)
        patterns = {pattern for channel in self._network.channels for pattern in channel.ignore}
        return Masks(patterns, self.session.features.fold).match(user.mask)

    def _volunteer(self, channel: JoinedChannel, line: Line, speaker: User) -> None:
        if line.relay or self.session.is_me(line.nick):
            return
        if line.kind is Kind.JOIN and channel.settings.greet:
            self._responder.volunteer(self._host.greeting, speaker, channel, line)
        elif line.kind is Kind.MESSAGE and channel.settings.hint_similar:
            self._responder.volunteer(self._host.hint, speaker, channel, line)

    def _absent(self, channel: JoinedChannel, at: float) -> None:
        (self._last_closed.add if channel.closed else self._last_closed.discard)(channel.name)
        self._writer.absent(self._network.name, channel.name, at)
