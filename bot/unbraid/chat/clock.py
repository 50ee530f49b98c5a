"""The one clock on which lines, nick_periods and gaps are timed."""

import time
from datetime import UTC, datetime

from unbraid.chat.wire import Event

_TICK = 1e-6


def stamp_of(event: Event) -> float | None:
    """The event's `server-time`, if it has one that makes sense."""
    if "time" not in event.tags:
        return None
    try:
        moment = datetime.fromisoformat(event.tags["time"])
    except ValueError:
        return None
    stamp = (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    return stamp if stamp > 0 else None


class ServerClock:
    """The time of events. It follows the server's stamps, but never backwards or ahead of ours.

    No two events share a time, so whoever takes a nick holds it only after its last owner spoke.
    """

    def __init__(self) -> None:
        self.latest = 0.0
        """The time of the last event."""
        self._behind = 0.0

    def now(self) -> float:
        return max(self.latest, time.time() - self._behind)

    def tick(self, stamp: float | None) -> float:
        """Give the next live event its time."""
        now = time.time()
        if stamp is not None:
            self._behind = now - stamp if stamp < now else 0.0
        at = now - self._behind
        self.latest = at if at > self.latest else self.latest + _TICK
        return self.latest
