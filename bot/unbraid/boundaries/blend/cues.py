"""Cue phrases: how much a line sounds like the end of one topic or the start of the next."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from unbraid.text.phrases import Phrases
from unbraid.text.utterance import Utterance


class Cue(NamedTuple):
    """The log-odds, from a line's words alone, that a topic starts near it."""

    ahead: Sequence[int]
    """How many lines later the topic starts."""
    lines: Sequence[int]
    """Where the network reads it: -1 is the line before the gap, and 0 the line after."""


CUES = {
    "winds down": Cue((2, 3), range(-4, 1)),
    "closes": Cue((1,), range(-4, 4)),
    "opens": Cue((0,), range(-3, 5)),
    "follows": Cue((-1, -2), range(-1, 4)),
}


def damping(starts: NDArray[np.intp]) -> NDArray[np.float64]:
    """What each line's phrases count for: a cue says less when it is lost in a long line."""
    damped: NDArray[np.float64] = (starts[1:] - starts[:-1]) ** -0.5
    return damped


def score_cues(
    utterances: Sequence[Utterance], phrases: Phrases, weights: NDArray[np.float64]
) -> NDArray[np.float64]:
    """A row of `CUES` for each line. `weights` has such a row for each phrase."""
    found, starts = phrases.find(utterance.words for utterance in utterances)
    by_word, by_pair = weights.take(found, axis=0)
    return np.add.reduceat(by_word + by_pair, starts[:-1]) * damping(starts)[:, None]
