"""The features of each gap between two lines, for training and for serving.

A gap is known by the line after it.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from unbraid.boundaries.blend.cues import CUES
from unbraid.boundaries.blend.measures import MEASURES, Measures
from unbraid.boundaries.blend.ties import COUNTS, LOOKAHEAD, Ties
from unbraid.model import Tag
from unbraid.text.utterance import Utterance

_READ_AT = {name: item.lines for name, item in (CUES | MEASURES).items()}
_READINGS = [(name, line) for name, lines in _READ_AT.items() for line in lines]
# Few words crossing a gap mean more where many crossed an earlier one.
_EARLIER = 6
_WORD_COUNTS = np.array([index for index, name in enumerate(COUNTS) if "word" in name])
FEATURES = [
    *(f"{name} at {line}" for name, line in _READINGS),
    *COUNTS,
    *(f"{COUNTS[index]} at {-_EARLIER}" for index in _WORD_COUNTS),
]

_LOOKBACK = -min(line for _, line in _READINGS)
_ROW = len(_READ_AT)
_CELLS = np.array([(_LOOKBACK + line) * _ROW + [*_READ_AT].index(name) for name, line in _READINGS])


class GapEvidence:
    """Follows one sitting: the lines between two long silences.

    It gives a row for every line, but `LOOKAHEAD - 1` lines late, so its first rows are of no gap.
    """

    def __init__(self) -> None:
        self._measures = Measures()
        self._ties = Ties()
        self._recent = np.zeros((_LOOKBACK + LOOKAHEAD - 1, _ROW))
        self._recent_ties = np.zeros((_EARLIER, len(COUNTS)))

    def feed(
        self,
        utterances: Sequence[Utterance],
        tags: Sequence[Tag],
        pauses: Sequence[float],
        cues: NDArray[np.float64],
    ) -> NDArray[np.float64]:
        """Rows of `FEATURES`, given one line or more with their relative pauses and their cues."""
        measures = self._measures.feed(utterances, tags, pauses, cues)
        rows = np.concatenate([cues, measures], axis=1)
        return self._features(rows, self._ties.feed(utterances, tags))

    def flush(self) -> NDArray[np.float64]:
        """The rows still owed, as no more lines will come."""
        return self._features(np.zeros((LOOKAHEAD - 1, _ROW)), self._ties.flush())

    def _features(self, new: NDArray[np.float64], ties: NDArray[np.intp]) -> NDArray[np.float64]:
        rows = np.concatenate([self._recent, new])
        self._recent = rows[len(new) :].copy()
        readings = rows.take(np.arange(0, new.size, _ROW)[:, None] + _CELLS)
        counts = np.concatenate([self._recent_ties, np.sqrt(ties)])
        self._recent_ties = counts[len(new) :].copy()
        earlier = counts[: len(new)].take(_WORD_COUNTS, axis=1)
        return np.concatenate([readings, counts[_EARLIER:], earlier], axis=1)
