"""Registering with a server: capabilities, SASL, the server's password and a free nick."""

import base64
import random
from collections.abc import Callable

from unbraid.chat.wire import Event
from unbraid.config import Network, Secret
from unbraid.errors import UnbraidError

CAPABILITIES = frozenset(
    {
        "account-notify",
        "account-tag",
        "batch",
        "echo-message",
        "extended-join",
        "message-tags",
        "multi-prefix",
        "server-time",
        "znc.in/server-time-iso",
    }
)
_SASL_CHUNK = 400
_SASL_FAILURES = frozenset({"902", "904", "905", "906"})
_NICK_REFUSALS = frozenset({"432", "433", "436", "437"})
_MOST_NICKS = 6


class LoginError(UnbraidError):
    """The server would not have us. Trying again helps only if the trouble is `passing`."""

    def __init__(self, message: str, passing: bool = False) -> None:
        super().__init__(message)
        self.passing = passing


def check_secrets(network: Network) -> None:
    if sasl := network.sasl:
        if sasl.mechanism == "external" and not network.certificate:
            raise UnbraidError("SASL EXTERNAL needs a certificate")
        if sasl.mechanism == "plain" and not sasl.password:
            raise UnbraidError("SASL PLAIN needs sasl.password")
    for secret in secrets_of(network):
        secret.reveal()


def secrets_of(network: Network) -> list[Secret]:
    keys = [channel.key for channel in network.channels]
    secrets = [network.password, network.sasl.password if network.sasl else None, *keys]
    return [secret for secret in secrets if secret]


class Login:
    """The exchange that registers a connection. `feed` raises LoginError."""

    def __init__(self, network: Network, send: Callable[[str], None]) -> None:
        self.registered = False
        self.account: str | None = None
        self._network = network
        self._send = send
        self._offered: set[str] = set()
        self._authenticated = False
        self._sent_credentials = False
        self._nicks_tried = 1

    def start(self) -> None:
        """Send what goes before NICK and USER."""
        self._send("CAP LS 302")
        if self._network.password:
            self._send(f"PASS :{self._network.password.reveal()}")

    def feed(self, event: Event) -> None:
        command, words = event.command, "".join(event.params[-1:])
        if command == "CAP" and len(event.params) >= 3:
            self._on_cap(event.params[1], words, more=event.params[2:-1] == ["*"])
        elif self.registered:
            return
        elif command == "001":
            if self._network.sasl and not self._authenticated:
                raise LoginError("the server does not offer SASL", passing=True)
            self.registered = True
        elif command in _NICK_REFUSALS:
            self._try_another_nick(command, words)
        elif command == "464" or (command == "ERROR" and "password" in words.lower()):
            raise LoginError("the server refused the password")
        elif command == "465":
            raise LoginError(f"banned from the server: {words}", passing=True)
        elif self._network.sasl:
            self._on_sasl(event, words)

    def _on_cap(self, subcommand: str, names: str, more: bool) -> None:
        listed = {name.partition("=")[0] for name in names.split()}
        if self.registered:
            if subcommand == "NEW" and listed & CAPABILITIES:
                self._request(listed & CAPABILITIES)
        elif subcommand == "LS":
            self._offered |= listed
            if not more:
                self._on_offer()
        elif subcommand == "ACK" and "sasl" in listed and self._network.sasl:
            self._send(f"AUTHENTICATE {self._network.sasl.mechanism.upper()}")
        elif subcommand == "NAK" and "sasl" in listed:
            raise LoginError("the server refused to start SASL", passing=True)

    def _on_offer(self) -> None:
        if wanted := self._offered & CAPABILITIES:
            self._request(wanted)
        if not self._network.sasl:
            self._send("CAP END")
        elif "sasl" in self._offered:
            self._request({"sasl"})
        else:
            raise LoginError("the server does not offer SASL", passing=True)

    def _request(self, names: set[str]) -> None:
        self._send(f"CAP REQ :{' '.join(sorted(names))}")

    def _on_sasl(self, event: Event, words: str) -> None:
        if event.command == "AUTHENTICATE" and not self._sent_credentials:
            self._sent_credentials = True
            encoded = base64.b64encode(self._credentials()).decode()
            # The last chunk is short, or else empty.
            for start in range(0, len(encoded) + 1, _SASL_CHUNK):
                self._send(f"AUTHENTICATE {encoded[start : start + _SASL_CHUNK] or '+'}")
        elif event.command == "900" and len(event.params) >= 3:
            self.account = event.params[2]
        elif event.command == "903":
            self._authenticated = True
            self._send("CAP END")
        elif event.command in _SASL_FAILURES:
            # A failure before our credentials went out means that services are away.
            raise LoginError(f"the SASL login failed: {words}", passing=not self._sent_credentials)

    def _credentials(self) -> bytes:
        sasl = self._network.sasl
        if sasl and sasl.mechanism == "plain" and sasl.password:
            return f"\0{sasl.account or self._network.nick}\0{sasl.password.reveal()}".encode()
        return b""

    def _try_another_nick(self, numeric: str, words: str) -> None:
        nick = self._network.nick
        if numeric == "432" and self._nicks_tried == 1:
            raise LoginError(f"the server refused the nick {nick}: {words}", passing=True)
        if self._nicks_tried == _MOST_NICKS:
            raise LoginError(f"the nick {nick} and those like it are taken", passing=True)
        self._nicks_tried += 1
        # Nine characters fit on any server.
        other = f"{nick}_" if self._nicks_tried == 2 else f"{nick[:6]}{random.randrange(100, 999)}"
        self._send(f"NICK {other}")
