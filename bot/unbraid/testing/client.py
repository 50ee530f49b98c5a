"""A blocking IRC client for scripts: it plays a person in the demo and in tests."""

import socket
import ssl
from collections.abc import Callable
from itertools import count
from typing import Self

from unbraid.chat.wire import Event, parse
from unbraid.testing.server import HOST
from unbraid.text.decoding import decode

PATIENCE = 30.0
"""Seconds to wait for a line before raising TimeoutError."""


class Client:
    def __init__(
        self, port: int, nick: str, tls: ssl.SSLContext | None = None, password: str = ""
    ) -> None:
        self.nick = nick
        self._socket = socket.create_connection((HOST, port), PATIENCE)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if tls:
            self._socket = tls.wrap_socket(self._socket, server_hostname=HOST)
        self._lines = self._socket.makefile("rb")
        self._unread: list[Event] = []
        self._tokens = count()
        if password:
            self.send(f"PASS :{password}")
        self.send(f"NICK {nick}", "USER user 0 * :Someone")
        self.expect(lambda event: event.command in ("376", "422"))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._lines.close()
        self._socket.close()

    def send(self, *lines: str | bytes) -> None:
        encoded = (line.encode() if isinstance(line, str) else line for line in lines)
        self._socket.sendall(b"".join(line + b"\r\n" for line in encoded))

    def do(self, *lines: str | bytes) -> None:
        """Send lines, and wait until the server has dealt with them."""
        token = f"done{next(self._tokens)}"
        self.send(*lines, f"PING :{token}")
        self.expect(lambda event: event.command == "PONG" and event.params[-1] == token)

    def say(self, target: str, text: str) -> None:
        self.do(f"PRIVMSG {target} :{text}")

    def expect(self, wanted: Callable[[Event], object]) -> Event:
        """Take the earliest event that is wanted, waiting if need be. The others are kept."""
        index = 0
        while True:
            if index == len(self._unread):
                self._unread.append(self._read())
            if wanted(self._unread[index]):
                return self._unread.pop(index)
            index += 1

    def message_from(self, nick: str) -> Event:
        return self.expect(lambda e: e.nick == nick and e.command in ("PRIVMSG", "NOTICE"))

    def take_all(self) -> list[Event]:
        """Take every event that the server has sent so far."""
        self.do()
        events, self._unread = self._unread, []
        return events

    def _read(self) -> Event:
        line = self._lines.readline()
        if not line:
            raise ConnectionError(f"the server closed the connection of {self.nick}")
        event = parse(decode(line.rstrip(b"\r\n")))
        if event.command == "PING":
            self.send(f"PONG :{event.params[-1]}")
        return event
