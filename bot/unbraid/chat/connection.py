"""The `irc` library's asyncio connection, made safe against whatever a server sends."""

import asyncio
import logging
import ssl
from collections.abc import Callable
from typing import Protocol

from irc.client_aio import AioConnection, AioReactor, IrcProtocol
from irc.connection import AioFactory

from unbraid.chat import tls
from unbraid.chat.wire import Event, one_line, parse
from unbraid.config import Network
from unbraid.text.decoding import decode

MAX_LINE = 16_384
"""Bytes in a received line. The protocol allows 8,703 with the largest tags."""

log = logging.getLogger(__name__)


class Receiver(Protocol):
    def receive(self, event: Event) -> None: ...

    def read_done(self) -> None:
        """Every whole line of one read from the socket has been received."""


class _Protocol(IrcProtocol):  # type: ignore[misc]
    def connection_made(self, transport: asyncio.Transport) -> None:
        transport.pause_reading()  # Until the server's certificate has been checked.

    def connection_lost(self, error: Exception | None) -> None:
        self.connection.lost(error)


class Connection(AioConnection):  # type: ignore[misc]
    """One socket to a server. It logs no line, since lines hold passwords and private talk."""

    protocol_class = _Protocol
    transport: asyncio.Transport

    def __init__(self, receiver: Receiver) -> None:
        loop = asyncio.get_running_loop()
        super().__init__(AioReactor(loop=loop))
        self.closed: asyncio.Future[str] = loop.create_future()
        """Gives the reason, once the connection has ended."""
        self._receiver = receiver
        self._partial = b""

    async def open(
        self,
        network: Network,
        context: ssl.SSLContext | None,
        realname: str,
        before_nick: Callable[[], None],
    ) -> None:
        def on_connect(_protocol: _Protocol, transport: asyncio.Transport) -> None:
            if context:
                tls.check_fingerprint(network, transport.get_extra_info("ssl_object"))
            before_nick()
            transport.resume_reading()

        self.reactor = AioReactor(on_connect=on_connect, loop=asyncio.get_running_loop())
        await self.connect(
            network.server,
            port_of(network),
            network.nick,
            username=network.username,
            ircname=realname,
            connect_factory=AioFactory(ssl=context, happy_eyeballs_delay=0.25),
        )

    def abort(self, reason: str) -> None:
        if self.connected:
            self.transport.abort()
        self._end(reason)

    def quit(self, reason: str) -> None:
        """Say why we go, and hang up without waiting for an answer."""
        self.send_raw(f"QUIT :{reason}")
        if self.connected:
            self.transport.close()
        self._end(reason)

    def lost(self, error: Exception | None) -> None:
        self._end(str(error or "the server closed the connection"))

    def send_raw(self, string: str) -> None:
        if self.connected and not self.transport.is_closing():
            self.transport.write(self._prep_message(string))

    def process_data(self, new_data: bytes) -> None:
        *lines, partial = (self._partial + new_data).split(b"\n")
        self._partial = partial[: MAX_LINE + 1]
        for line in lines:
            if not self.connected:  # We hung up over an earlier line.
                return
            if len(line) > MAX_LINE:
                log.warning("%s sent a line of over %d bytes: skipped", self.server, MAX_LINE)
            else:
                self._process_line(decode(line.rstrip(b"\r")))
        self._receiver.read_done()

    def _process_line(self, line: str) -> None:
        try:
            event = parse(line)
            if event.command == "PING":
                self.send_raw(f"PONG :{''.join(event.params[:1])}")
            self._receiver.receive(event)
        except Exception:
            log.exception("could not handle a line from %s", self.server)

    def _prep_message(self, string: str) -> bytes:
        return f"{one_line(string)}\r\n".encode()

    def _end(self, reason: str) -> None:
        self.connected = False
        if not self.closed.done():
            self.closed.set_result(reason)


def port_of(network: Network) -> int:
    return network.port or (6697 if network.tls else 6667)
