"""Running the bot on its networks until it is told to stop."""

import asyncio
import logging
import signal
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from unbraid.archive import Archive
from unbraid.chat.backend import Backend, open_backend
from unbraid.chat.identify import Expectation
from unbraid.chat.reconnect import stay_connected
from unbraid.config import Network, Settings
from unbraid.errors import UnbraidError
from unbraid.service.loop import LoopThread

log = logging.getLogger(__name__)


@contextmanager
def running(
    archive: Archive,
    settings: Settings,
    networks: Sequence[Network],
    done: threading.Event,
    expectation: Expectation | None = None,
) -> Iterator[None]:
    """Run the bot in the background while the block runs.

    If every network gives up, `done` is set, and leaving the block raises UnbraidError.
    `expectation` is for a single network that the operator did not name.
    """
    with open_backend(archive, settings, networks) as backend, LoopThread() as thread:
        outcome = thread.start(_keep_connected(networks, backend, expectation))
        outcome.add_done_callback(lambda _: done.set())
        yield
        if outcome.done():
            outcome.result()


@contextmanager
def stop_signals() -> Iterator[threading.Event]:
    """Turn SIGINT and SIGTERM into an event, so that neither can cut the last writes short."""
    stop = threading.Event()
    numbers = (signal.SIGINT, signal.SIGTERM)
    earlier = [signal.signal(number, lambda *_: stop.set()) for number in numbers]
    try:
        yield stop
    finally:
        for number, handler in zip(numbers, earlier, strict=True):
            signal.signal(number, handler)


def wait_for(stop: threading.Event) -> None:
    while not stop.wait(1):  # On Windows, Ctrl-C cannot interrupt an endless wait.
        pass


async def _keep_connected(
    networks: Sequence[Network], backend: Backend, expectation: Expectation | None
) -> None:
    """Run until every network has given up, and then raise UnbraidError with the reasons."""
    failures: list[str] = []

    async def keep(network: Network) -> None:
        try:
            await stay_connected(network, backend, expectation)
        except UnbraidError as error:
            failures.append(f"{network.name}: {error}")
            if len(networks) > 1:
                log.error("%s; giving up on this network", failures[-1])

    # A TaskGroup would pass on a second cancellation, which would cut the QUIT short.
    await asyncio.wait([asyncio.create_task(keep(each)) for each in networks])
    raise UnbraidError("; ".join(failures))
