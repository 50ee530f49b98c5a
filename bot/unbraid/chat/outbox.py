"""What the bot sends of its own accord: paced, bounded, and fair between people."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Hashable

BURST = 4
"""How many lines may go at once after a quiet spell."""
MAX_FOR_ONE = 30
MAX_IN_ALL = 200

Draft = Callable[[], str | None]
"""Gives the line when its turn comes, or None if it should no longer be sent."""


class Outbox:
    """The paced queue of lines to send. PONG and the login do not wait in it."""

    def __init__(self, send: Callable[[str], None], interval: float) -> None:
        self._send = send
        self._interval = interval
        self._queues: dict[Hashable, deque[Draft]] = {}
        self._paid_until = 0.0
        self._timer: asyncio.TimerHandle | None = None

    def put(self, sender: Hashable, draft: Draft) -> bool:
        """Queue a line on behalf of `sender`. False if there is no room for it."""
        waiting = sum(map(len, self._queues.values()))
        if waiting >= MAX_IN_ALL or len(self._queues.get(sender, ())) >= MAX_FOR_ONE:
            return False
        self._queues.setdefault(sender, deque()).append(draft)
        if self._timer is None:
            self._drain()
        return True

    def close(self) -> None:
        self._queues.clear()
        if self._timer:
            self._timer.cancel()

    def _drain(self) -> None:
        self._timer = None
        while self._queues:
            now = time.monotonic()
            wait = self._paid_until - now - (BURST - 1) * self._interval
            if wait > 0:
                self._timer = asyncio.get_running_loop().call_later(wait, self._drain)
                return
            sender = next(iter(self._queues))
            queue = self._queues.pop(sender)
            line = queue.popleft()()
            if queue:
                self._queues[sender] = queue  # To the back, behind everyone else.
            if line is not None:
                self._paid_until = max(self._paid_until, now) + self._interval
                self._send(line)
