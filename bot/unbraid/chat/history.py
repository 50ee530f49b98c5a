"""Telling replayed history from live chat."""

import time

from unbraid.chat.wire import Event

_REPLAY_BATCHES = frozenset({"chathistory", "draft/chathistory", "znc.in/playback"})
_SKEW = 2.0
"""How far a server's stamps may trail our clock, where we have only our clock to go by."""

PLAYBACK_NICK = "***"
"""ZNC's name on the two lines that it puts around a buffer. No user can have it."""
PLAYBACK_START = "Buffer Playback..."


def live_since(stamp: float | None) -> float:
    """The earliest stamp that a line can have if it follows an event with this one."""
    return time.time() - _SKEW if stamp is None else stamp


class ReplayBatches:
    """The open IRCv3 batches that hold history, those nested in one included."""

    def __init__(self) -> None:
        self._open: set[str] = set()

    def __contains__(self, event: Event) -> bool:
        return event.tags.get("batch") in self._open

    def follow(self, batch: Event) -> None:
        sign, reference = batch.params[0][:1], batch.params[0][1:]
        if sign == "-":
            self._open.discard(reference)
        elif batch in self or not _REPLAY_BATCHES.isdisjoint(batch.params[1:2]):
            self._open.add(reference)
