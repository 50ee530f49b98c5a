"""The bot's presence on one connection: it records what it hears, and answers what it is asked."""

import asyncio
from collections.abc import Callable
from typing import Protocol

from unbraid.chat.backend import Backend
from unbraid.chat.clock import Clock
from unbraid.chat.outbox import Outbox
from unbraid.chat.responder import Responder
from unbraid.chat.room import Room
from unbraid.chat.roster import Person
from unbraid.chat.session import MODES_TOKEN, WHOX_TOKEN, Session
from unbraid.config import Network
from unbraid.ingest.masks import Masks
from unbraid.model import Kind, Line

MODES_DUE = 2.0
"""Seconds after which we ask whether the server is slow to tell the modes, or never will."""
MODES_TIMEOUT = 30.0
"""Seconds that a channel's first lines wait for its modes. Then they count as closed."""


class Doorman(Protocol):
    """Whoever does the joining."""

    def joined(self, channel: str) -> None: ...

    def kicked(self, channel: str) -> None: ...


class Attendant:
    """Give every event to `session.feed`. It runs in an event loop, and writes through `send`."""

    def __init__(
        self,
        network: Network,
        backend: Backend,
        send: Callable[[str], None],
        *,
        previous: "Attendant | None" = None,
        doorman: Doorman | None = None,
        modes_timeout: float = MODES_TIMEOUT,
    ) -> None:
        """`previous` attended the connection before this one."""
        self.clock: Clock = previous.clock if previous else Clock()
        self._last_closed: set[str] = previous._last_closed if previous else set()
        self.session = Session(network, self, self.clock, self._last_closed)
        self._network = network
        self._writer = backend.writer
        self._host = backend.host
        self._send = send
        self._doorman = doorman
        self._modes_timeout = modes_timeout
        self._outbox = Outbox(send, network.send_interval)
        self._responder = Responder(network.name, self.session, self._outbox, backend)
        self._proven_until = 0.0

    def confirm(self, at: float) -> None:
        """Everything that was said up to `at`, on `clock`, is known to have been received."""
        self._proven_until = at
        for room in self.session.membership.rooms:
            if room.held is None and room.joined_at <= at:
                self._writer.present(self._network.name, room.name, self.session.nick, at)

    def close(self) -> None:
        """The connection has ended. The gap starts at the last moment that we can vouch for."""
        for room in self.session.membership.rooms:
            self.session.release(room)
            self.session.membership.close(room)
            self._absent(room, max(self._proven_until, self.clock.latest))
        self._responder.close()
        self._outbox.close()

    def joined(self, room: Room) -> None:
        self._send(f"MODE {room.name}")
        loop = asyncio.get_running_loop()
        loop.call_later(MODES_DUE, self._ask_after_modes, room)
        loop.call_later(self._modes_timeout, self.session.release, room)
        dialect = self.session.dialect
        # With account-tag, each line brings its own account.
        untagged = dialect.capabilities & {"account-notify", "account-tag"} == {"account-notify"}
        if untagged and "WHOX" in dialect.tokens:
            self._outbox.put(room.name, lambda: f"WHO {room.name} %tna,{WHOX_TOKEN}")
        if self._doorman:
            self._doorman.joined(room.name)

    def listening(self, room: Room) -> None:
        self._writer.present(self._network.name, room.name, self.session.nick, room.joined_at)

    def left(self, room: Room, at: float) -> None:
        self._absent(room, at)
        if self._doorman:
            self._doorman.kicked(room.name)

    def heard(self, room: Room, line: Line, speaker: Person | None, replayed: bool) -> None:
        network = self._network.name
        is_command = line.kind is Kind.MESSAGE and self._host.is_command(
            network, room.name, line.text, self.session.nick
        )
        self._writer.hear(network, room.name, line, command=is_command, replayed=replayed)
        if replayed or speaker is None:
            return
        if is_command:
            self._responder.answer(speaker, room, line)
        elif line.kind is Kind.NICK:
            self._responder.follow(speaker, room, line)
        elif room.settings.greet or room.settings.hint_similar:
            self._volunteer(room, line, speaker)

    def whispered(self, speaker: Person, text: str, at: float) -> None:
        if not self._ignores(speaker) and self._host.is_command(
            self._network.name, None, text, self.session.nick
        ):
            self._responder.answer(speaker, None, Line(0, at, speaker.nick, text))

    def _ask_after_modes(self, room: Room) -> None:
        if room.held is not None:
            self._send(f"PING :{MODES_TOKEN}{room.name}")

    def _ignores(self, person: Person) -> bool:
        """Whether every channel that they could ask about ignores them."""
        if rooms := self.session.membership.rooms_of(person):
            return all(room.ignores(person.mask) for room in rooms)
        patterns = {pattern for channel in self._network.channels for pattern in channel.ignore}
        return Masks(patterns, self.session.dialect.fold).match(person.mask)

    def _volunteer(self, room: Room, line: Line, speaker: Person) -> None:
        if line.relay or self.session.is_me(line.nick):
            return
        if line.kind is Kind.JOIN and room.settings.greet:
            self._responder.volunteer(self._host.greeting, speaker, room, line)
        elif line.kind is Kind.MESSAGE and room.settings.hint_similar:
            self._responder.volunteer(self._host.hint, speaker, room, line)

    def _absent(self, room: Room, at: float) -> None:
        (self._last_closed.add if room.closed else self._last_closed.discard)(room.name)
        self._writer.absent(self._network.name, room.name, at)
