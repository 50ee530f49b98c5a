"""How long a pause is for this channel."""

from collections.abc import Sequence

from unbraid.text.utterance import Utterance

_REMEMBERED = 25
"""The usual pause is a running mean over about this many."""
_SHORTEST_USUAL = 3.0
# One night does not make a channel slow, so a pause counts for so many usual ones at most,
# and a minute more, since many logs have no seconds.
_MOST_USUAL_PAUSES = 8
_MINUTE = 60


class PauseMeter:
    def __init__(self) -> None:
        self._last = 0.0
        self._pauses = -1
        self._usual = _SHORTEST_USUAL

    def measure(self, utterances: Sequence[Utterance]) -> tuple[list[float], list[float]]:
        """The pause before each line: in seconds, and as a multiple of the usual pause."""
        last, pauses, usual = self._last, self._pauses, self._usual
        seconds, multiples = [], []
        for utterance in utterances:
            at = utterance.line.at
            pauses += pauses < _REMEMBERED
            pause = at - last if pauses and at > last else 0.0
            if pauses > 1:
                longest = _MOST_USUAL_PAUSES * usual + _MINUTE
                usual += ((pause if pause < longest else longest) - usual) / pauses
            else:
                usual = pause
            if usual < _SHORTEST_USUAL:
                usual = _SHORTEST_USUAL
            seconds.append(pause)
            multiples.append(pause / usual)
            last = at
        self._last, self._pauses, self._usual = last, pauses, usual
        return seconds, multiples
