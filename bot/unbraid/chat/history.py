"""Telling replayed history from live chat."""

from unbraid.chat.wire import Event

_REPLAY_BATCHES = frozenset({"chathistory", "draft/chathistory", "znc.in/playback"})
_SKEW = 2.0
"""How far a server's stamps may trail our clock, where we have only our clock to go by."""
_SENSELESS_LEAD = 86_400.0


def live_since(stamp: float | None, now: float) -> float:
    """The earliest stamp that a line can have if it follows an event with this one."""
    return now - _SKEW if stamp is None or stamp > now + _SENSELESS_LEAD else stamp


class ReplayBatches:
    """The open IRCv3 batches that hold history, those nested in one included."""

    def __init__(self) -> None:
        self._targets: dict[str, str] = {}

    def target_of(self, event: Event) -> str | None:
        """Whose history the event is part of: a channel or a nick. None if it is in no replay."""
        return self._targets.get(event.tags.get("batch", ""))

    def follow(self, batch: Event) -> None:
        sign, reference = batch.params[0][:1], batch.params[0][1:]
        if sign == "-":
            self._targets.pop(reference, None)
        elif not reference:
            return
        elif (outer := self.target_of(batch)) is not None:
            self._targets[reference] = outer
        elif not _REPLAY_BATCHES.isdisjoint(batch.params[1:2]):
            self._targets[reference] = "".join(batch.params[2:3])
