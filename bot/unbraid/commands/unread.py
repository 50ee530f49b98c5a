"""What each person has yet to read of their last reply."""

import threading
from collections import OrderedDict
from collections.abc import Hashable

from msgspec import Struct

from unbraid.commands.layout import Piece

LIFETIME = 600.0
_MOST = 200


class Unread(Struct, frozen=True):
    """The rest of a reply, kept for `!more`."""

    pieces: list[Piece]
    private: bool
    conditions: Hashable
    """What the reply was read under. Once that changes, it may not be shown."""
    at: float


class UnreadReplies:
    """The rest of the last reply to each person about each channel."""

    def __init__(self) -> None:
        self._unread: OrderedDict[tuple[Hashable, str | None], Unread] = OrderedDict()
        self._lock = threading.Lock()

    def keep(self, person: Hashable, channel: str | None, unread: Unread) -> None:
        with self._lock:
            self._unread[person, channel] = unread
            self._unread.move_to_end((person, channel))
            while len(self._unread) > _MOST or _expired(
                next(iter(self._unread.values())), unread.at
            ):
                self._unread.popitem(last=False)

    def get(self, person: Hashable, channel: str | None, now: float) -> Unread | None:
        with self._lock:
            unread = self._unread.get((person, channel))
        return None if unread is None or _expired(unread, now) else unread

    def last_channel(self, person: Hashable, now: float) -> str | None:
        """The channel that they last asked about, if that was a short while ago."""
        with self._lock:
            for (who, channel), unread in reversed(self._unread.items()):
                if who == person and not _expired(unread, now):
                    return channel
        return None

    def clear(self) -> None:
        with self._lock:
            self._unread.clear()


def _expired(unread: Unread, now: float) -> bool:
    return now - unread.at > LIFETIME
