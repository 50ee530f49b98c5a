"""Allowances that refill with time."""

from collections.abc import Hashable

_SWEEP_AT = 4096


class Throttle:
    """A rate limit: each key may spend `burst` at once, then one every `interval` seconds."""

    def __init__(self, burst: int, interval: float) -> None:
        self._burst, self._interval = burst, interval
        self._paid_until: dict[Hashable, float] = {}
        self._sweep_at = _SWEEP_AT

    def spend(self, key: Hashable, now: float) -> bool:
        """Use one of the key's turns. False, with nothing spent, if it has none left."""
        paid_until = max(self._paid_until.get(key, now), now)
        if paid_until - now > (self._burst - 1) * self._interval:
            return False
        self._paid_until[key] = paid_until + self._interval
        if len(self._paid_until) > self._sweep_at:
            owing = self._paid_until.copy().items()
            self._paid_until = {key: until for key, until in owing if until > now}
            self._sweep_at = _SWEEP_AT + 2 * len(self._paid_until)
        return True
