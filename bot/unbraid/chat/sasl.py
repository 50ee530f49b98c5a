"""Proving to a network's services which account is ours."""

import base64
from collections.abc import Callable, Collection, Generator

from unbraid.chat.wire import Event
from unbraid.config import Sasl
from unbraid.errors import UnbraidError

SCRAM = "SCRAM-SHA-256"
_CHUNK = 400
_LONGEST_CHALLENGE = 4 * _CHUNK
_REFUSALS = frozenset({"902", "904", "905", "906"})
_UNPROVEN = "the SASL login failed: the server did not prove that it knows the password"

_Responses = Generator[bytes | None, bytes, None]
"""A mechanism's side of the exchange. It is sent challenges, and yields None to give up."""


class LoginError(UnbraidError):
    """The server would not have us."""


class SaslExchange:
    """Tries each mechanism that both sides have, the best first. Its methods raise LoginError."""

    def __init__(self, settings: Sasl, nick: str, send: Callable[[str], None]) -> None:
        self.succeeded = False
        self._account, self._password = settings.account or nick, settings.password
        self._send = send
        chosen = settings.mechanism.upper()
        self._untried = [SCRAM, "PLAIN"] if chosen == "AUTO" else [chosen]
        self._offered: Collection[str] = ()
        self._mechanism = ""
        self._responses: _Responses | None = None
        self._challenge = ""
        self._server_unproven = False

    def start(self, offered: str) -> None:
        """Begin, given the value of the `sasl` capability, which older servers leave empty."""
        self._offered = offered.upper().split(",") if offered else ()
        self._try_next(f"the server offers only {offered}, and not {' or '.join(self._untried)}")

    def feed(self, event: Event) -> None:
        words = "".join(event.params[-1:])
        if event.command == "AUTHENTICATE" and self._mechanism:
            self._on_chunk(words)
        elif event.command == "908" and len(event.params) >= 2:
            self._offered = event.params[1].upper().split(",")
        elif event.command == "903":
            if self._server_unproven:
                raise LoginError(_UNPROVEN)
            self.succeeded = True
        elif event.command in _REFUSALS:
            if self._offered and self._mechanism not in self._offered:
                words = f"the server offers only {','.join(self._offered)}"
            # Services may offer SCRAM, yet keep an older account's password in a form unfit for it.
            self._try_next(words)

    def _try_next(self, failure: str) -> None:
        if self._offered:
            usable = [name for name in self._untried if name in self._offered]
        else:  # Without a list, only the plainest is likely to work.
            usable = self._untried[-1:] if not self._mechanism else []
        if not usable:
            raise LoginError(f"the SASL login failed: {failure}")
        self._mechanism, self._responses, self._challenge = usable[0], None, ""
        self._server_unproven = self._mechanism == SCRAM
        self._untried.remove(self._mechanism)
        self._send(f"AUTHENTICATE {self._mechanism}")

    def _on_chunk(self, chunk: str) -> None:
        self._challenge += "" if chunk == "+" else chunk
        if len(chunk) == _CHUNK and len(self._challenge) < _LONGEST_CHALLENGE:
            return
        challenge, self._challenge = self._challenge, ""
        try:
            if self._responses is None:
                self._responses = self._scram() if self._mechanism == SCRAM else self._one_step()
                response = next(self._responses)
            else:
                response = self._responses.send(base64.b64decode(challenge))
        except (StopIteration, ValueError):
            raise LoginError("the SASL login failed: the server's challenge is senseless") from None
        encoded = "*" if response is None else base64.b64encode(response).decode()
        for start in range(0, len(encoded) + 1, _CHUNK):  # The last chunk is short, or else empty.
            self._send(f"AUTHENTICATE {encoded[start : start + _CHUNK] or '+'}")

    def _one_step(self) -> _Responses:
        if self._mechanism == "PLAIN" and self._password:
            yield f"{self._account}\0{self._account}\0{self._password.reveal()}".encode()
        else:
            yield b""

    def _scram(self) -> _Responses:
        from scramp import ScramClient, ScramException  # Slow to import, and few servers offer it.

        assert self._password is not None
        try:
            client = ScramClient([SCRAM], self._account, self._password.reveal())
            client.set_server_first((yield client.get_client_first().encode()).decode())
            proof = client.get_client_final()
        except ScramException:  # Such as a password that SCRAM cannot carry.
            yield None
            return
        verdict = (yield proof.encode()).decode()
        if not verdict.startswith("e="):  # A refusal is followed by its numeric.
            try:
                client.set_server_final(verdict)
            except ScramException:
                raise LoginError(_UNPROVEN) from None
            self._server_unproven = False
        yield b""
