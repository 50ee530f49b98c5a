"""Opening a connection, with TLS where the settings or the server demand it, and logging in."""

import asyncio
import ssl

from msgspec.structs import replace

from unbraid.chat import tls
from unbraid.chat.connection import Connection, port_of
from unbraid.chat.login import Login, capabilities_in, check_secrets
from unbraid.chat.sasl import LoginError
from unbraid.chat.server_notes import ServerNotes
from unbraid.chat.wire import Event
from unbraid.config import Network
from unbraid.errors import UnbraidError

LOGIN_TIMEOUT = 60.0
FAILURES = (OSError, UnicodeError, UnbraidError)
"""What `Connector.open` raises. UnicodeError comes from a host name that cannot be one."""


class Connector:
    """Opens a connection and logs in. It joins nothing."""

    def __init__(self, network: Network, notes: ServerNotes) -> None:
        self.network = network
        """The settings, with the port and TLS that are really in use."""
        self.connection = Connection(self)
        self.login = Login(network, self.send)
        self.farewell = ""
        """What the server said in its ERROR, just before it hung up."""
        self._configured = network
        self._notes = notes
        self._sts_port: int | None = None
        self._sts_duration: int | None = None
        self._refusal: UnbraidError | None = None
        self._welcomed: asyncio.Future[str] = asyncio.get_running_loop().create_future()

    def send(self, line: str) -> None:
        self.connection.send_raw(line)

    async def open(self, realname: str) -> None:
        # Secrets and certificates are read each time, so they can be renewed in place.
        check_secrets(self.network)
        if not self.network.tls:
            self._sts_port = self._notes.tls_port(self.network.server)
        if self._sts_port is None:
            await self._register(realname)
        if self._sts_port is not None:
            self.network = replace(self.network, tls=True, port=self._sts_port)
            self.connection = Connection(self)
            await self._register(realname)
        if not self._welcomed.done():
            raise self._refusal or ConnectionError(self.farewell or self.connection.closed.result())

    def hang_up(self) -> None:
        self.connection.abort("closed")
        self._renew_sts_policy()  # It runs from the end of a connection, however long that lasted.

    def receive(self, event: Event) -> None:
        if event.command == "ERROR":
            self.farewell = " ".join(event.params)
        try:
            if event.command == "CAP" and event.params[1:2] in (["LS"], ["NEW"]):
                self._on_sts(capabilities_in(event).get("sts", ""))
            if self.connection.connected:
                is_whole_offer = event.command == "CAP" and event.params[1:-1] == ["LS"]
                if (is_whole_offer or event.command == "001") and (error := self._missing_tls()):
                    raise error
                self.login.feed(event)
        except UnbraidError as refusal:
            self._refusal = refusal
            self.connection.quit("Cannot log in")
        if self.login.registered:
            if not self._welcomed.done():
                self._welcomed.set_result("welcomed")
        elif self.farewell:
            self.connection.abort(self.farewell)

    def read_done(self) -> None:
        pass

    def explain(self, error: Exception) -> str:
        """One line on why `open` failed."""
        network = self.network
        place = f"{network.server}:{port_of(network)}"
        hint = ""
        if self._configured.tls:  # A plain port may answer with nonsense, hang up, or wait.
            hint = " (a port without TLS needs --no-tls, or tls = false)"
        elif network.tls:
            place += " (where its STS policy demands TLS)"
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

    async def _register(self, realname: str) -> None:
        network = self.network
        context = tls.context_for(network) if network.tls else None
        # If this connection is only the way to a secure one, the password can wait for that.
        awaits_tls = self._missing_tls()
        self.login = Login(replace(network, password=None) if awaits_tls else network, self.send)
        try:
            async with asyncio.timeout(LOGIN_TIMEOUT):
                await self.connection.open(network, context, realname, self.login.start)
                outcomes = [self._welcomed, self.connection.closed]
                await asyncio.wait(outcomes, return_when=asyncio.FIRST_COMPLETED)
        except OSError as error:
            raise awaits_tls or error from None

    def _on_sts(self, policy: str) -> None:
        numbers = tls.sts_numbers(policy)
        if self.network.tls:
            self._sts_duration = numbers.get("duration", self._sts_duration)
            self._renew_sts_policy()
        elif 0 < numbers.get("port", 0) < 2**16:
            self._sts_port = numbers["port"]
            self.connection.quit("Reconnecting with TLS")

    def _renew_sts_policy(self) -> None:
        if self._sts_duration is not None:
            self._notes.require_tls(self.network.server, port_of(self.network), self._sts_duration)

    def _missing_tls(self) -> LoginError | None:
        """Settings on whom to trust are a mistake without TLS, unless the server upgrades us."""
        setting = None if self.network.tls else tls.trust_setting(self.network)
        return LoginError(f"{setting} needs tls = true, or a server with STS") if setting else None


def check_settings(network: Network) -> None:
    """Refuse, before connecting, settings with which no login could work."""
    try:
        if network.certificate and not network.tls:
            raise UnbraidError("certificate needs tls = true")
        if network.tls or tls.trust_setting(network):
            tls.context_for(network)
        check_secrets(network)
    except UnbraidError as error:
        raise UnbraidError(f"{network.name}: {error}") from None
