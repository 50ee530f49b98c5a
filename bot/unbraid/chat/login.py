"""Registering with a server: capabilities, SASL, the server's password and a free nick."""

import random
from collections.abc import Callable, Collection

from unbraid.chat.sasl import LoginError, SaslExchange
from unbraid.chat.wire import Event
from unbraid.config import Network, Secret
from unbraid.errors import UnbraidError

CAPABILITIES = frozenset(
    {
        "account-notify",
        "account-tag",
        "batch",
        "draft/channel-rename",
        "draft/chathistory",
        "draft/event-playback",
        "draft/message-redaction",
        "draft/relaymsg",
        "echo-message",
        "extended-join",
        "message-tags",
        "multi-prefix",
        "server-time",
        "znc.in/server-time-iso",
    }
)
_NICK_REFUSALS = frozenset({"432", "433", "436", "437"})
_MOST_NICKS = 6


def check_secrets(network: Network) -> None:
    if sasl := network.sasl:
        if sasl.mechanism == "external" and not network.certificate:
            raise UnbraidError("SASL EXTERNAL needs a certificate")
        if sasl.mechanism != "external" and not sasl.password:
            raise UnbraidError("SASL with a password needs sasl.password")
    for secret in secrets_of(network):
        secret.reveal()


def secrets_of(network: Network) -> list[Secret]:
    keys = [channel.key for channel in network.channels]
    secrets = [network.password, network.sasl.password if network.sasl else None, *keys]
    return [secret for secret in secrets if secret]


def capabilities_in(event: Event) -> dict[str, str]:
    """The names that a CAP message lists, with their values."""
    return dict(entry.partition("=")[::2] for entry in event.params[-1].split())


class Login:
    """The exchange that registers a connection. `feed` raises LoginError."""

    def __init__(self, network: Network, send: Callable[[str], None]) -> None:
        self.registered = False
        self.account: str | None = None
        self._network = network
        self._send = send
        self._offered: dict[str, str] = {}
        self._sasl = network.sasl and SaslExchange(network.sasl, network.nick, send)
        self._nicks_tried = 1

    def start(self) -> None:
        """Send what goes before NICK and USER."""
        self._send("CAP LS 302")
        if self._network.password:
            self._send(f"PASS :{self._network.password.reveal()}")

    def feed(self, event: Event) -> None:
        command, words = event.command, "".join(event.params[-1:])
        if command == "CAP" and len(event.params) >= 3:
            self._on_cap(event.params[1], capabilities_in(event), more=event.params[2:-1] == ["*"])
        elif self.registered:
            return
        elif command == "001":
            if self._sasl and not self._sasl.succeeded:
                raise LoginError("the server does not offer SASL")
            self.registered = True
        elif command in _NICK_REFUSALS:
            self._try_another_nick(command, words)
        elif command == "464" or (command == "ERROR" and "password" in words.lower()):
            raise LoginError("the server refused the password")
        elif command == "465":
            raise LoginError(f"banned from the server: {words}")
        elif command == "900" and len(event.params) >= 3:
            self.account = event.params[2]
        elif self._sasl and not self._sasl.succeeded:
            self._sasl.feed(event)
            if self._sasl.succeeded:
                self._send("CAP END")

    def _on_cap(self, subcommand: str, listed: dict[str, str], more: bool) -> None:
        if self.registered:
            if subcommand == "NEW":
                self._request(listed.keys() & CAPABILITIES)
        elif subcommand == "LS":
            self._offered |= listed
            if not more:
                self._on_offer()
        elif subcommand == "ACK" and "sasl" in listed and self._sasl:
            self._sasl.start(self._offered.get("sasl", ""))
        elif subcommand == "NAK" and "sasl" in listed:
            raise LoginError("the server refused to start SASL")

    def _on_offer(self) -> None:
        self._request(self._offered.keys() & CAPABILITIES)
        if not self._sasl:
            self._send("CAP END")
        elif "sasl" in self._offered:
            self._request({"sasl"})
        else:
            raise LoginError("the server does not offer SASL")

    def _request(self, names: Collection[str]) -> None:
        if names:
            self._send(f"CAP REQ :{' '.join(sorted(names))}")

    def _try_another_nick(self, numeric: str, words: str) -> None:
        nick = self._network.nick
        if numeric == "432" and self._nicks_tried == 1:
            raise LoginError(f"the server refused the nick {nick}: {words}")
        if self._nicks_tried == _MOST_NICKS:
            raise LoginError(f"the nick {nick} and those like it are taken")
        self._nicks_tried += 1
        # Nine characters fit on any server.
        other = f"{nick}_" if self._nicks_tried == 2 else f"{nick[:6]}{random.randrange(100, 999)}"
        self._send(f"NICK {other}")
