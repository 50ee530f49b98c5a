"""Running inside another bot, which owns the connections and passes on what it receives."""

import time
from collections.abc import Callable
from contextlib import ExitStack

from threadpoolctl import threadpool_limits

from unbraid.archive import Archive
from unbraid.chat.backend import open_backend
from unbraid.chat.handler import SessionHandler
from unbraid.chat.wire import Event, parse
from unbraid.config import Network, Settings, same_name
from unbraid.service.loop import LoopThread

_MODES_TIMEOUT = 300.0
"""Our questions wait their turn in the other bot's queue."""


class Guest:
    """unbraid inside another bot. Call it from any one thread."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._handlers: dict[str, SessionHandler] = {}
        with ExitStack() as stack:
            # More BLAS threads only spin: on a busy machine, refining costs ten times as much.
            stack.enter_context(threadpool_limits(1))
            archive = stack.enter_context(Archive.open(settings.archive, create=True))
            self._backend = stack.enter_context(open_backend(archive, settings, settings.networks))
            self._soon = stack.enter_context(LoopThread()).loop.call_soon_threadsafe
            self._stack = stack.pop_all()

    def network(self, name: str) -> Network | None:
        return next((each for each in self.settings.networks if same_name(each.name, name)), None)

    def connected(self, network: Network, send: Callable[[str], None]) -> None:
        """A connection has begun, and any earlier one has ended. `send` runs in our thread."""
        self._soon(self._start_handler, network, send)

    def receive(self, network: Network, line: str) -> None:
        """Take a line. It blocks while the archive is behind, so the other bot stops reading."""
        while self._backend.writer.full:
            time.sleep(0.02)
        self._soon(self._receive, network, parse(line))

    def is_command(self, network: Network, channel: str | None, text: str, nick: str) -> bool:
        if channel is None:
            # Other private messages are the other bot's, and may hold its passwords.
            prefixes = tuple(each.prefix for each in network.channels)
            return text.startswith(prefixes) and self._backend.host.is_command(
                network.name, None, text, nick
            )
        return any(
            self._backend.host.is_command(network.name, each.name, text, nick)
            for each in network.channels
            if same_name(each.name, channel)
        )

    def close(self) -> None:
        self._soon(self._leave)
        self._stack.close()

    def _start_handler(self, network: Network, send: Callable[[str], None]) -> None:
        if previous := self._handlers.get(network.name):
            previous.close()
        self._handlers[network.name] = SessionHandler(
            network, self._backend, send, previous=previous, modes_timeout=_MODES_TIMEOUT
        )

    def _receive(self, network: Network, event: Event) -> None:
        if handler := self._handlers.get(network.name):
            handler.feed(event)
            if event.command in ("PING", "PONG"):
                handler.confirm(handler.clock.now(), event.source)
            elif event.command == "ERROR":
                handler.close()

    def _leave(self) -> None:
        for handler in self._handlers.values():
            handler.close()
