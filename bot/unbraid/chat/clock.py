"""The one clock on which lines, holders of nicks and gaps are timed."""

import time
from datetime import UTC, datetime

from unbraid.chat.wire import Event

JUMP = 120.0
"""A change of the system's clock by more seconds than this is believed only once it has..."""
SETTLED = 10.0
"""...lasted this long."""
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
    """The time of events. It follows the server's stamps, but never ahead of our own time.

    No two events share a time, so whoever takes a nick holds it only after its last owner spoke.
    It goes back only when the system's clock has been set back for good.
    """

    def __init__(self) -> None:
        self.latest = 0.0
        """The time of the last event."""
        self._behind = 0.0
        self._offset = time.time() - time.monotonic()
        self._jumped_at: float | None = None

    def now(self) -> float:
        own = self._own_time()
        return max(self.latest, own - self._behind)

    def tick(self, stamp: float | None) -> float:
        """Give the next live event its time."""
        now = self._own_time()
        if stamp is not None:
            self._behind = now - stamp if stamp < now else 0.0
        at = now - self._behind
        self.latest = at if at > self.latest else self.latest + _TICK
        return self.latest

    def _own_time(self) -> float:
        """The system's time, less any jump that has not lasted."""
        elapsed, now = time.monotonic(), time.time()
        if abs(now - elapsed - self._offset) > JUMP:
            self._jumped_at = self._jumped_at or elapsed
            if elapsed - self._jumped_at < SETTLED:
                return elapsed + self._offset
            self._behind = 0.0
        self._offset, self._jumped_at = now - elapsed, None
        if self.latest > now + JUMP:
            self.latest = now
        return now
