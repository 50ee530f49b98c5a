"""Keeping one network connected for months."""

import asyncio
import logging
import ssl
import time
from typing import NoReturn

from unbraid.chat.backend import Backend
from unbraid.chat.client import BotClient
from unbraid.chat.connector import FAILURES
from unbraid.chat.identify import Expectation
from unbraid.chat.joiner import Joiner, backoff
from unbraid.config import Network
from unbraid.errors import UnbraidError

FIRST_RETRY = 1.0
LAST_RETRY = 300.0
STEADY = 60.0
"""A connection that lasted this many seconds starts the waits afresh."""

log = logging.getLogger(__name__)


async def stay_connected(
    network: Network, backend: Backend, expectation: Expectation | None
) -> NoReturn:
    """Connect, and again whenever that ends. Raises UnbraidError if trying again is pointless."""
    joiner, handler = Joiner(network), None
    has_logged_in, failures = False, 0
    while True:
        client = BotClient(network, backend, joiner, handler, expectation)
        handler = client.handler
        try:
            await client.open(backend.host.disclosure(network.name))
            started = time.monotonic()
            reason = f"disconnected: {await client.stay()}"
            has_logged_in = True
            if time.monotonic() - started > STEADY:
                failures = 0
            if "flood" in reason.lower():
                handler.pace.slow_down()
        except FAILURES as error:
            reason = client.explain(error)
            # What worked before may work again. Services that restart refuse a right password.
            if isinstance(error, UnbraidError | UnicodeError | ssl.SSLError) and not has_logged_in:
                raise UnbraidError(reason) from None
        except Exception:
            log.exception("%s: the connection failed", network.name)
            reason = "disconnected by that error"
        finally:
            await client.close()
        wait = backoff(failures, FIRST_RETRY, LAST_RETRY)
        failures += 1
        log.warning("%s: %s; trying again in %.0f s", network.name, reason, wait)
        await asyncio.sleep(wait)
