"""Getting into the configured channels, and back in, without making a nuisance of it."""

import asyncio
import contextlib
import logging
import random
import time
from collections import Counter
from collections.abc import Callable

from unbraid.chat.session import Session
from unbraid.chat.wire import Event
from unbraid.config import Channel, Network

AFTER_KICK = 900.0
"""Seconds to stay away after a first kick. Each further kick doubles it."""
FIRST_RETRY = 5.0
LAST_RETRY = 300.0
_ANSWER_TIMEOUT = 10.0
_FORWARDED = "470"

log = logging.getLogger(__name__)


def backoff(failures: int, first: float, last: float) -> float:
    """Doubling waits, with jitter so that the victims of one netsplit do not return as one."""
    return min(first * 2.0 ** min(failures, 20), last) * random.uniform(0.5, 1)


class Joiner:
    """Joins the channels. It outlives connections, so reconnecting does not undo a kick."""

    def __init__(self, network: Network) -> None:
        self.hasty = True
        """Whether a JOIN goes as soon as the last is answered. Most servers slow us themselves."""
        self._network = network
        self._kicks: Counter[str] = Counter()
        self._kicked_until: dict[str, float] = {}
        self._attempts: Counter[str] = Counter()
        self._retry_at: dict[str, float] = {}
        self._wake = asyncio.Event()
        self._answered = asyncio.Event()

    async def keep_joined(self, session: Session, send: Callable[[str], None]) -> None:
        self._attempts.clear()
        self._retry_at.clear()
        while True:
            self._wake.clear()
            for channel in self._missing(session):
                if self._wait_for(channel) <= 0 and not session.membership.channel(channel.name):
                    await self._join(channel, send)
            waits = [self._wait_for(channel) for channel in self._missing(session)]
            await _wait(self._wake, min(waits, default=None))

    def joined(self, channel: str) -> None:
        log.info("%s: joined %s", self._network.name, channel)
        del self._attempts[channel]
        self._answered.set()

    def kicked(self, channel: str) -> None:
        wait = AFTER_KICK * 2 ** self._kicks[channel]
        self._kicks[channel] += 1
        self._kicked_until[channel] = time.monotonic() + wait
        self._wake.set()
        log.warning(
            "%s: removed from %s; staying out for %.0f minutes",
            *(self._network.name, channel, wait / 60),
        )

    def on_error(self, session: Session, event: Event, send: Callable[[str], None]) -> None:
        """Take an error numeric, which may be the answer to a JOIN."""
        channel = session.configured(event.params[1]) if len(event.params) >= 3 else None
        if channel is None:
            return
        inside = session.membership.channel(channel.name)
        if inside or self._attempts[channel.name] == 1:
            what = "refused in" if inside else "cannot join"
            log.warning("%s: %s %s: %s", self._network.name, what, channel.name, event.params[-1])
        if event.command == _FORWARDED and not session.configured(event.params[2]):
            send(f"PART {event.params[2]}")
        self._answered.set()

    async def _join(self, channel: Channel, send: Callable[[str], None]) -> None:
        name = channel.name
        wait = backoff(self._attempts[name], FIRST_RETRY, LAST_RETRY)
        self._retry_at[name] = time.monotonic() + wait
        self._attempts[name] += 1
        self._answered.clear()
        send(f"JOIN {name} {channel.key.reveal()}" if channel.key else f"JOIN {name}")
        await _wait(self._answered, _ANSWER_TIMEOUT)
        if not self.hasty:
            await asyncio.sleep(2 * self._network.send_interval)  # A JOIN brings a MODE after it.

    def _missing(self, session: Session) -> list[Channel]:
        return [
            each for each in self._network.channels if not session.membership.channel(each.name)
        ]

    def _wait_for(self, channel: Channel) -> float:
        due = max(self._retry_at.get(channel.name, 0), self._kicked_until.get(channel.name, 0))
        return due - time.monotonic()


async def _wait(event: asyncio.Event, seconds: float | None) -> None:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
