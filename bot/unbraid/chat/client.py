"""One connection, from its login to its end."""

import asyncio
import logging
import time

from unbraid.chat.backend import Backend
from unbraid.chat.connector import Connector
from unbraid.chat.handler import SessionHandler
from unbraid.chat.identify import Expectation, server_of
from unbraid.chat.joiner import Joiner
from unbraid.chat.wire import Event
from unbraid.config import Network
from unbraid.errors import UnbraidError

HEARTBEAT = 60.0
"""Seconds between our PINGs. A link that is silent from one to the next is dead."""
QUIT_TIMEOUT = 2.0
"""Seconds of silence after our QUIT before we hang up ourselves."""
_QUIT_ROUNDS = 10
_MOTD_TIMEOUT = 2.0
_QUEUE_POLL = 0.02

log = logging.getLogger(__name__)


class BotClient(Connector):
    """The bot's connection: it logs in, joins, checks that the link lives, and quits."""

    def __init__(
        self,
        network: Network,
        backend: Backend,
        joiner: Joiner,
        previous: SessionHandler | None,
        expectation: Expectation | None = None,
    ) -> None:
        super().__init__(network, backend.notes)
        self.handler = SessionHandler(
            network, backend, self.send, previous=previous, join_listener=joiner
        )
        self._session = self.handler.session
        self._send_now = self.handler.outbox.send_now
        self._writer = backend.writer
        self._joiner = joiner
        self._expectation = expectation
        self._wrong_network: UnbraidError | None = None
        self._greeted = asyncio.Event()
        self._backed_up = asyncio.Event()
        self._heard_something = False
        self._leaving = False
        self._server_token = network.server
        self._ping: tuple[str, float] | None = None
        """Our unanswered PING, and the time at which it left."""

    async def stay(self) -> str:
        """Return the reason, once the connection has ended."""
        async with asyncio.TaskGroup() as group:
            loops = [self._join_channels(), self._watch_link(), self._resume_reading()]
            tasks = [group.create_task(loop) for loop in loops]
            reason = await asyncio.shield(self.connection.closed)
            for task in tasks:
                task.cancel()
        if self._wrong_network:
            raise self._wrong_network
        return self.farewell or reason

    async def close(self) -> None:
        try:
            if self.connection.connected and self.login.registered:
                await self._quit()
        finally:
            self.handler.close()
            self.hang_up()

    def receive(self, event: Event) -> None:
        if self._wrong_network:
            return
        self.handler.feed(event)
        if event.command != "PRIVMSG":
            super().receive(event)
            self._react_to(event)

    def read_done(self) -> None:
        self._heard_something = True
        if self._writer.full and self.connection.connected and not self._leaving:
            self.connection.transport.pause_reading()
            self._backed_up.set()

    def _react_to(self, event: Event) -> None:
        """Heed what concerns the connection itself: its network, its pings, nick and joins."""
        match event.command, event.params:
            case "376" | "422", _:
                self._check_network()
            case "PING", [token, *_]:
                self._server_token = token
            case "PONG", [*_, token] if self._ping and token == self._ping[0]:
                self.handler.confirm(self._ping[1], event.source)
            case "QUIT" | "NICK", _ if self._is_our_nick(event.nick):
                # If we are the ones who lost it, services wanted that: the heartbeat tries later.
                if not any(map(self._session.is_me, event.params[:1])):
                    self._recover_nick()
            case numeric, _ if numeric.startswith(("4", "5")) and numeric != "433":
                self._joiner.on_error(self.handler, event)
            case "FAIL", ["JOIN", *_]:
                self._joiner.on_refusal()
            case "INVITE", [nick, name, *_] if self._session.is_me(nick):
                self._joiner.on_invitation(self._session.configured(name))

    def _check_network(self) -> None:
        try:
            if self._expectation:
                self._expectation.check(server_of(self.network, self._session.features))
        except UnbraidError as error:
            self._wrong_network = error
            self.connection.quit("This is not the network that I record")
        else:
            self._greeted.set()

    def _is_our_nick(self, nick: str) -> bool:
        fold = self._session.features.fold
        return fold(nick) == fold(self.network.nick)

    def _recover_nick(self) -> None:
        if not self._is_our_nick(self._session.nick):
            self._send_now(f"NICK {self.network.nick}")

    async def _join_channels(self) -> None:
        # The server describes itself between its welcome and the end of its message of the day.
        asyncio.get_running_loop().call_later(_MOTD_TIMEOUT, self._greeted.set)
        await self._greeted.wait()
        account = f", logged in as {self.login.account}" if self.login.account else ""
        log.info("%s: connected as %s%s", self.network.name, self._session.nick, account)
        if modes := self._session.features.own_modes():
            self._send_now(f"MODE {self._session.nick} +{modes}")
        await self._joiner.keep_joined(self.handler)

    async def _watch_link(self) -> None:
        """Ping the server, and hang up if nothing at all has come since the last ping."""
        while True:
            await asyncio.sleep(HEARTBEAT)
            if self._backed_up.is_set():
                # The server's PING may be among what we have not read.
                self._send_now(f"PONG :{self._server_token}")
            elif self._ping and not self._heard_something:
                self.connection.abort(f"no answer from the server for {HEARTBEAT:.0f} s")
            self._heard_something = self._backed_up.is_set()
            self._ping = (f"unbraid{time.monotonic_ns()}", self.handler.clock.now())
            self._send_now(f"PING :{self._ping[0]}")
            self._recover_nick()

    async def _resume_reading(self) -> None:
        """Each time that a full backlog has paused reading, read on once there is room."""
        while True:
            await self._backed_up.wait()
            while self._writer.full:
                await asyncio.sleep(_QUEUE_POLL)
            self._backed_up.clear()
            self._heard_something = True
            self.connection.transport.resume_reading()

    async def _quit(self) -> None:
        """Read on until the server hangs up, so that no line on its way to us is lost."""
        self._leaving = True
        quit_at = self.handler.clock.now()
        self.connection.transport.resume_reading()
        self.send("QUIT :Stopped by its operator")
        for _ in range(_QUIT_ROUNDS):
            self._heard_something = False
            await asyncio.wait([self.connection.closed], timeout=QUIT_TIMEOUT)
            if self.connection.closed.done() or not self._heard_something:
                break
        if self.farewell:
            self.handler.confirm(quit_at)
