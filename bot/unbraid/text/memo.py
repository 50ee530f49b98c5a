"""Remembering what was worked out for a word or a name."""

from collections.abc import Callable
from typing import TypeVar

_Value = TypeVar("_Value")
_MOST_BYTES = 24


class Memo(dict[str, _Value]):
    """A cache that keeps no long key. A line of Chinese is one, and would bloat an `lru_cache`.

    It is no faster than one. Without either, a burst of lines costs about a sixth more.
    """

    def __init__(self, work_out: Callable[[str], _Value], size: int) -> None:
        self._work_out, self._size = work_out, size

    def __missing__(self, key: str) -> _Value:
        value = self._work_out(key)
        if len(key.encode("utf-8", "replace")) <= _MOST_BYTES:
            if len(self) >= self._size:
                self.clear()
            self[key] = value
        return value
