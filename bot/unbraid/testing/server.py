"""A small IRC server on loopback, for the demo, tests and benchmarks."""

import asyncio
import contextlib
import time
from collections.abc import Callable, Coroutine, Iterable
from typing import Any, Self, TypeVar

from unbraid.chat.wire import parse
from unbraid.service.loop import LoopThread
from unbraid.testing.ircd import Ircd, ServerUser
from unbraid.text.decoding import decode

HOST = "127.0.0.1"
T = TypeVar("T")


class Server:
    """Runs in a thread of its own while it is open as a context manager.

    Real clients connect to `port`. Puppets need no connection:

        with Server() as server:
            server.play([("ana", "JOIN #c"), ("ana", "PRIVMSG #c :hello")])
    """

    def __init__(self, port: int = 0) -> None:
        self.port = port
        self.ircd = Ircd()
        self._writers: dict[ServerUser, asyncio.StreamWriter] = {}
        self._thread = LoopThread()

    def __enter__(self) -> Self:
        self._thread.__enter__()
        self._listener = self._call(asyncio.start_server(self._serve, HOST, self.port))
        self.port = self._listener.sockets[0].getsockname()[1]
        return self

    def __exit__(self, *_: object) -> None:
        self._call(self._close())
        self._thread.__exit__()

    def play(self, script: Iterable[tuple[str, str]]) -> None:
        """Have puppets, made on first use, send raw lines. Waits for clients that are behind."""
        self._call(self._play(script))

    def inject(self, nick: str, data: bytes) -> None:
        """Send a client any bytes at all."""
        self._thread.loop.call_soon_threadsafe(lambda: self._writer(nick).write(data))

    def drop(self, nick: str) -> None:
        """Cut a client's connection without a word."""
        self._call(self._drop(nick))

    def is_in(self, nick: str, channel: str) -> bool:
        found = self.ircd.channels.get(channel.lower())
        return bool(found and self.ircd.users.get(nick.lower()) in found.members)

    def _call(self, work: Coroutine[Any, Any, T]) -> T:
        return self._thread.start(work).result()

    def _writer(self, nick: str) -> asyncio.StreamWriter:
        return self._writers[self.ircd.users[nick.lower()]]

    async def _drop(self, nick: str) -> None:
        if user := self.ircd.users.get(nick.lower()):
            self._writers[user].transport.abort()
            self.ircd.remove(user, "Connection reset")

    async def _play(self, script: Iterable[tuple[str, str]]) -> None:
        for nick, line in script:
            if nick.lower() not in self.ircd.users:
                self.ircd.users[nick.lower()] = ServerUser(None, nick, registered=True)
            self.ircd.handle(self.ircd.users[nick.lower()], parse(line))
        for writer in list(self._writers.values()):
            with contextlib.suppress(OSError):
                await writer.drain()

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        user = ServerUser(lambda data: None if writer.is_closing() else writer.write(data))
        self._writers[user] = writer
        try:
            with contextlib.suppress(OSError, ValueError):
                while line := await reader.readline():
                    event = parse(decode(line.rstrip(b"\r\n")))
                    self.ircd.handle(user, event)
                    if event.command == "QUIT":
                        break
        finally:
            self.ircd.remove(user, "Connection closed")
            del self._writers[user]
            writer.close()

    async def _close(self) -> None:
        self._listener.close()
        for writer in self._writers.values():
            writer.transport.abort()
        await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()})


def wait_until(condition: Callable[[], T], seconds: float = 30) -> T:
    """Poll until the condition gives something true, and return that."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"still not so after {seconds:g} seconds")
        time.sleep(0.02)
    return result
