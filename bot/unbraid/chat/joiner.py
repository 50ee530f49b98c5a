"""Getting into the configured channels, and back in, without making a nuisance of it."""

import asyncio
import contextlib
import logging
import random
import time
from collections import Counter

from unbraid.chat.handler import SessionHandler
from unbraid.chat.session import Session
from unbraid.chat.wire import Event
from unbraid.config import Channel, Network

AFTER_KICK = 900.0
"""Seconds to stay away after a first kick. Each further kick doubles it."""
AFTER_FORWARD = 3600.0
"""Likewise after a JOIN has put us in somebody else's channel."""
KICKS_FORGOTTEN = 86_400.0
"""Seconds from the end of a wait after which a kick counts as a first one again."""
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
        self._network = network
        self._kicks: Counter[str] = Counter()
        self._kicked_until: dict[str, float] = {}
        self._forwards: Counter[str] = Counter()
        self._forwarded_until: dict[str, float] = {}
        self._attempts: Counter[str] = Counter()
        self._retry_at: dict[str, float] = {}
        self._wake = asyncio.Event()
        self._answered = asyncio.Event()

    async def keep_joined(self, handler: SessionHandler) -> None:
        session = handler.session
        self._attempts.clear()
        self._retry_at.clear()
        while True:
            self._wake.clear()
            for channel in self._missing(session):
                if self._wait_for(channel) <= 0 and not _is_in(session, channel):
                    await self._join(channel, handler)
            waits = [self._wait_for(channel) for channel in self._missing(session)]
            await _wait(self._wake, min(waits, default=None))

    def joined(self, channel: str) -> None:
        log.info("%s: joined %s", self._network.name, channel)
        del self._attempts[channel]
        del self._forwards[channel]
        self._answered.set()

    def lost(self, channel: str) -> None:
        # A bouncer joins again by itself, so it gets the time to.
        self._retry_at[channel] = time.monotonic() + FIRST_RETRY
        self._wake.set()

    def kicked(self, channel: str) -> None:
        if time.monotonic() > self._kicked_until.get(channel, 0) + KICKS_FORGOTTEN:
            del self._kicks[channel]
        wait = AFTER_KICK * 2 ** self._kicks[channel]
        self._kicks[channel] += 1
        self._kicked_until[channel] = time.monotonic() + wait
        self._wake.set()
        log.warning(
            "%s: removed from %s; staying out for %.0f minutes",
            *(self._network.name, channel, wait / 60),
        )

    def on_error(self, handler: SessionHandler, event: Event) -> None:
        """Take an error numeric, which may be the answer to a JOIN."""
        session = handler.session
        channel = session.configured(event.params[1]) if len(event.params) >= 3 else None
        if channel is None:
            return
        inside = _is_in(session, channel)
        if event.command == _FORWARDED:
            self._on_forward(channel, event.params[2], handler)
        elif inside or self._attempts[channel.name] == 1:
            what = "refused in" if inside else "cannot join"
            log.warning("%s: %s %s: %s", self._network.name, what, channel.name, event.params[-1])
        self.on_refusal()

    def on_refusal(self) -> None:
        self._answered.set()

    def on_invitation(self, channel: Channel | None) -> None:
        """End the wait after a forward, as the JOIN will now succeed, but not that after a kick."""
        if channel and self._forwarded_until.pop(channel.name, None):
            self._retry_at.pop(channel.name, None)
            self._wake.set()

    def _on_forward(self, channel: Channel, elsewhere: str, handler: SessionHandler) -> None:
        if handler.session.configured(elsewhere):
            return
        handler.outbox.send_now(f"PART {elsewhere}")
        wait = AFTER_FORWARD * 2 ** self._forwards[channel.name]
        self._forwards[channel.name] += 1
        self._forwarded_until[channel.name] = time.monotonic() + wait
        log.warning(
            "%s: %s forwards to %s; staying out for %.0f minutes, or until invited",
            *(self._network.name, channel.name, elsewhere, wait / 60),
        )

    async def _join(self, channel: Channel, handler: SessionHandler) -> None:
        wait = backoff(self._attempts[channel.name], FIRST_RETRY, LAST_RETRY)
        self._retry_at[channel.name] = time.monotonic() + wait
        self._attempts[channel.name] += 1
        self._answered.clear()
        handler.join(channel)
        await _wait(self._answered, _ANSWER_TIMEOUT)
        # Most servers slow us themselves, so until one objects, each JOIN follows an answer.
        if handler.pace.has_flooded:
            await asyncio.sleep(2 * handler.pace.interval)  # A JOIN brings a MODE after it.

    def _missing(self, session: Session) -> list[Channel]:
        return [each for each in self._network.channels if not _is_in(session, each)]

    def _wait_for(self, channel: Channel) -> float:
        times = (self._retry_at, self._kicked_until, self._forwarded_until)
        return max(each.get(channel.name, 0) for each in times) - time.monotonic()


def _is_in(session: Session, channel: Channel) -> bool:
    return session.membership.channel(session.name_on_server(channel)) is not None


async def _wait(event: asyncio.Event, seconds: float | None) -> None:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
