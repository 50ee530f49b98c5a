"""Opening a connection and logging in."""

import asyncio
import ssl

from unbraid.chat import tls
from unbraid.chat.connection import Connection, port_of
from unbraid.chat.login import Login, LoginError, check_secrets
from unbraid.chat.wire import Event
from unbraid.config import Network
from unbraid.errors import UnbraidError

LOGIN_TIMEOUT = 60.0
FAILURES = (OSError, UnicodeError, UnbraidError)
"""What `Connector.open` raises. UnicodeError comes from a host name that cannot be one."""


class Connector:
    """Opens one connection and logs in. It joins nothing."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self.connection = Connection(self)
        self.send = self.connection.send_raw
        self.login = Login(network, self.send)
        self.farewell = ""
        """What the server said in its ERROR, just before it hung up."""
        self._refusal: LoginError | None = None
        self._welcomed: asyncio.Future[str] = asyncio.get_running_loop().create_future()

    async def open(self, realname: str) -> None:
        # Secrets and certificates are read each time, so they can be renewed in place.
        check_secrets(self.network)
        context = tls.context_for(self.network)
        async with asyncio.timeout(LOGIN_TIMEOUT):
            await self.connection.open(self.network, context, realname, self.login.start)
            outcomes = [self._welcomed, self.connection.closed]
            await asyncio.wait(outcomes, return_when=asyncio.FIRST_COMPLETED)
        if not self._welcomed.done():
            raise self._refusal or ConnectionError(self.farewell or self.connection.closed.result())

    def receive(self, event: Event) -> None:
        if event.command == "ERROR":
            self.farewell = " ".join(event.params)
        try:
            self.login.feed(event)
        except LoginError as refusal:
            self._refusal = refusal
            self.connection.abort(str(refusal))
        if self.login.registered and not self._welcomed.done():
            self._welcomed.set_result("welcomed")

    def read_done(self) -> None:
        pass


def check_settings(network: Network) -> None:
    """Refuse, before connecting, settings with which no login could work."""
    try:
        tls.context_for(network)
        check_secrets(network)
    except UnbraidError as error:
        raise UnbraidError(f"{network.name}: {error}") from None


def explain(network: Network, error: Exception) -> str:
    """One line on why `Connector.open` failed."""
    place = f"{network.server}:{port_of(network)}"
    # A plain port may answer a handshake with nonsense, hang up, or wait for more.
    hint = " (a port without TLS needs --no-tls, or tls = false)" if network.tls else ""
    match error:
        case UnbraidError():
            return str(error)
        case ssl.SSLCertVerificationError():
            reason = getattr(error, "verify_message", None) or error.strerror
            return f"cannot trust {place}: {reason} (see the settings ca_file and fingerprint)"
        case ssl.SSLError():
            return f"TLS with {place} failed: {error.reason}{hint}"
        case TimeoutError():
            return f"{place} did not let us in within {LOGIN_TIMEOUT:.0f} s{hint}"
        case ConnectionRefusedError():
            return f"{place} refused the connection"
        case ConnectionResetError():
            return f"{place} hung up{hint}"
        case _:
            return f"cannot connect to {place}: {error}"
