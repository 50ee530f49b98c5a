"""Letting lines wait for others to share their commit, where that is likely to pay."""

from collections.abc import Sized
from threading import Event

LINGER = 0.25
"""The seconds for which a line may wait."""
_MOST_SKIPPED = 15


class Linger:
    """In a quiet channel a wait gathers nothing, so after each such wait the next comes later."""

    def __init__(self) -> None:
        self._backoff = self._skipping = 0

    def wait(self, hurry: Event, queue: Sized) -> None:
        """Until `hurry` is set, at the latest."""
        if self._skipping and len(queue) == 1:
            self._skipping -= 1
            return
        hurry.wait(LINGER)
        if len(queue) > 1:
            self._backoff = self._skipping = 0
        else:
            self._backoff = self._skipping = min(2 * self._backoff + 1, _MOST_SKIPPED)
