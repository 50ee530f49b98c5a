"""How fast the bot may send to one network."""

import time

BURST = 4
"""How many lines may go at once after a quiet spell."""
_MOST_OWED = BURST + 2
_SLOWER = 1.5
_SLOWEST = 10.0


class Pace:
    """A budget of lines that refills with time. It outlives connections."""

    def __init__(self, interval: float) -> None:
        self.interval = interval
        self.has_flooded = False
        self._paid_until = 0.0

    def wait(self) -> float:
        """The seconds until another line may go."""
        return self._paid_until - time.monotonic() - (BURST - 1) * self.interval

    def count(self) -> None:
        """Note that a line was sent."""
        now = time.monotonic()
        # What goes unpaced, such as each JOIN, follows an answer: the server has no backlog of it.
        most = now + _MOST_OWED * self.interval
        self._paid_until = min(max(self._paid_until, now) + self.interval, most)

    def slow_down(self) -> None:
        """Send more slowly from now on, as the server has dropped us for flooding."""
        self.has_flooded = True
        self.interval = max(self.interval, min(self.interval * _SLOWER or 1.0, _SLOWEST))
