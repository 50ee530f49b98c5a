"""How long a pause is for this channel."""

_LINES = 25
"""The pace is a running mean over about this many pauses."""
_OUTLIER = 8.0
_TICK = 60.0
"""Many logs give times only to the minute."""
_FASTEST = 3.0


class Pace:
    def __init__(self) -> None:
        self._last: float | None = None
        self._pauses = 0
        self._usual = 0.0

    def measure(self, at: float) -> tuple[float, float]:
        """The pause before a line said `at` this time: in seconds, and in usual pauses."""
        last, self._last = self._last, at
        if last is None:
            return 0.0, 0.0
        pause = max(0.0, at - last)
        usual = max(self._usual if self._pauses else pause, _FASTEST)
        # One night does not make a channel slow; many long pauses do.
        self._pauses = min(self._pauses + 1, _LINES)
        self._usual += (min(pause, _OUTLIER * usual + _TICK) - self._usual) / self._pauses
        return pause, pause / max(usual, self._usual)
