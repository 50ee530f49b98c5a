"""Keeping one network connected for months."""

import asyncio
import logging
import ssl
import time

from unbraid.chat.backend import Backend
from unbraid.chat.client import BotClient
from unbraid.chat.connector import FAILURES
from unbraid.chat.handler import SessionHandler
from unbraid.chat.identify import Expectation
from unbraid.chat.joiner import Joiner, backoff
from unbraid.config import Network
from unbraid.errors import UnbraidError

FIRST_RETRY = 1.0
LAST_RETRY = 300.0
STEADY = 60.0
"""A connection that lasted this many seconds starts the waits afresh."""

log = logging.getLogger(__name__)


class Reconnector:
    """Connects to one network, and again whenever the connection ends."""

    def __init__(
        self, network: Network, backend: Backend, expectation: Expectation | None = None
    ) -> None:
        self.network = network
        self._expectation = expectation
        self._backend = backend
        self._joiner = Joiner(network)
        self._handler: SessionHandler | None = None
        self._has_logged_in = False

    async def run(self) -> None:
        """Stay connected until cancelled. Raises UnbraidError if trying again is pointless."""
        failures = 0
        while True:
            reason, stayed = await self._connect_once()
            if stayed > STEADY:
                failures = 0
            wait = backoff(failures, FIRST_RETRY, LAST_RETRY)
            failures += 1
            log.warning("%s: %s; trying again in %.0f s", self.network.name, reason, wait)
            await asyncio.sleep(wait)

    async def _connect_once(self) -> tuple[str, float]:
        """Connect once. Gives why it ended, and for how many seconds we were logged in."""
        client = BotClient(
            self.network, self._backend, self._joiner, self._handler, self._expectation
        )
        self._handler = client.handler
        try:
            await client.open(self._backend.host.disclosure(self.network.name))
            started = time.monotonic()
            reason = await client.stay()
            self._has_logged_in = True
            if "flood" in reason.lower():
                client.handler.pace.slow_down()
            return f"disconnected: {reason}", time.monotonic() - started
        except FAILURES as error:
            if self._is_final(error):
                raise UnbraidError(client.explain(error)) from None
            return client.explain(error), 0
        except Exception:
            log.exception("%s: the connection failed", self.network.name)
            return "disconnected by that error", 0
        finally:
            await client.close()

    def _is_final(self, error: Exception) -> bool:
        # What worked before may work again. Services that are restarting refuse a right password.
        mistake = isinstance(error, UnbraidError | UnicodeError | ssl.SSLError)
        return mistake and not self._has_logged_in
