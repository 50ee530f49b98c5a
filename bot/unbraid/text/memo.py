"""Remembering what was worked out for a word or a name."""

from collections.abc import Callable
from typing import TypeVar

_Value = TypeVar("_Value")
_MOST_BYTES = 24


class Memo(dict[str, _Value]):
    """Quicker and smaller than `lru_cache`, and keeps no long key: a line of Chinese is one."""

    def __init__(self, work_out: Callable[[str], _Value], size: int) -> None:
        self._work_out, self._size = work_out, size

    def __missing__(self, key: str) -> _Value:
        value = self._work_out(key)
        if len(key.encode(errors="replace")) <= _MOST_BYTES:
            if len(self) >= self._size:
                self.clear()
            self[key] = value
        return value
