"""What speaks for or against a boundary at each gap between two lines.

A gap is known by the line after it. Its evidence is of two sorts: *measures* of the lines around
it, and counts of the *ties* that reach back across it from the next `LOOKAHEAD` lines.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from math import exp, log, log1p

import numpy as np
from numpy.typing import NDArray

from unbraid.boundaries.blend.cues import CUES
from unbraid.model import Tag
from unbraid.text.utterance import Utterance
from unbraid.text.weights import commonest
from unbraid.text.words import URL

LOOKAHEAD = 8
_LOOKBACK = 4

# Each measure, and the lines at which it is read: -1 is the one before the gap, 0 the one after.
_MEASURES = {
    "winds_down": range(-4, 1),
    "closes": range(-4, 4),
    "opens": range(-3, 5),
    "follows": range(-1, 4),
    "pause": range(-2, 4),
    "length": range(-3, 4),
    "asks": range(-2, 2),
    "has_link": range(-1, 2),
    "addresses": range(-2, 2),
    "speaker_absence": range(-2, 4),
    "share_of_talk": range(-3, 4),
    "share_of_cues": range(-3, 4),
    "speaker_opened": range(-3, 3),
    "position": (0,),
    "present": (3, LOOKAHEAD - 1),
}

# A tie joins a line to the last one with the same word or speaker, and so on.
_TIES = _WORD, _SPEAKER, _ADDRESSEE, _PARENT, _THREAD = range(5)
_TIE_NAMES = ("word", "speaker", "addressee", "parent", "thread")
# Ties are counted by which line after the gap they leave, and how far before it they land.
_FROM = {"first": 1, "next": 3, "later": LOOKAHEAD}
_TO = {"after_gap": 0, "near": 3, "far": 24, "nothing": np.inf}
_FARTHEST = 24 + LOOKAHEAD
_TIE_COUNTS = [f"{tie}_{a}_to_{b}" for tie, a, b in product(_TIE_NAMES, _FROM, _TO)]

_COLUMNS = [*_MEASURES, *_TIE_COUNTS]
_READINGS = [(name, line) for name, lines in _MEASURES.items() for line in lines]
FEATURES = [f"{name}[{line}]" for name, line in _READINGS] + _TIE_COUNTS
"""The names of a gap's features, in order."""

_COMMON_WORDS = 200
_STEM = 5
_MEMORY = 150
"""Lines after which a word, speaker or thread is forgotten."""
_FADING = 0.98
_OPENER_LINES = 600


def _count_cells() -> NDArray[np.intp]:
    """For each tie and distance, the cells that it adds to, from the start of its line's row."""
    tie, distance, ahead = np.indices((len(_TIES), _FARTHEST + 1, LOOKAHEAD))
    leaves = np.searchsorted(list(_FROM.values()), ahead, "right")
    lands = np.searchsorted(list(_TO.values()), distance - ahead)
    column = len(_MEASURES) + (tie * len(_FROM) + leaves) * len(_TO) + lands
    cells: NDArray[np.intp] = (column - ahead * len(_COLUMNS)).reshape(-1, LOOKAHEAD)
    return cells


_COUNT_CELLS = _count_cells()
_FEATURE_CELLS = np.array(
    [
        (_LOOKBACK + line) * len(_COLUMNS) + _COLUMNS.index(name)
        for name, line in _READINGS + [(count, 0) for count in _TIE_COUNTS]
    ]
)


@dataclass(slots=True)
class _Speaker:
    last_line: int
    talk: float = 0.0
    cues: float = 0.0


class Evidence:
    """Follows one sitting: the lines between two long silences."""

    def __init__(self) -> None:
        self._count = 0
        self._opener: str | None = None
        self._speakers: dict[str, _Speaker] = {}
        self._everyone = _Speaker(0)
        self._words: dict[str, int] = {}
        self._lines: dict[int, int] = {}
        self._threads: dict[int, int] = {}
        self._rows = np.zeros((_LOOKBACK + LOOKAHEAD - 1, len(_COLUMNS)))

    def feed(
        self,
        utterances: Sequence[Utterance],
        tags: Sequence[Tag],
        pauses: Sequence[float],
        cues: NDArray[np.float64],
    ) -> NDArray[np.float64]:
        """For each line, the `FEATURES` of the gap `LOOKAHEAD - 1` lines before it."""
        ties = self._ties(utterances, tags)
        measures = self._measures(utterances, pauses, cues)
        kept = len(self._rows)
        rows = np.zeros((kept + len(utterances), len(_COLUMNS)))
        rows[:kept] = self._rows
        rows[kept:, : len(CUES)] = cues
        rows[kept:, len(CUES) : len(_MEASURES)] = measures
        line, tie = np.divmod(ties, len(_COUNT_CELLS))
        cells = _COUNT_CELLS.take(tie, axis=0) + ((line + kept) * len(_COLUMNS))[:, None]
        rows += np.bincount(cells.ravel(), minlength=rows.size).reshape(rows.shape)
        if self._count // _MEMORY != (self._count - len(utterances)) // _MEMORY:
            self._forget()
        return self._features(rows)

    def flush(self) -> NDArray[np.float64]:
        """The features of the last `LOOKAHEAD - 1` gaps, as no more lines will come."""
        return self._features(np.vstack([self._rows, np.zeros((LOOKAHEAD - 1, len(_COLUMNS)))]))

    def _features(self, rows: NDArray[np.float64]) -> NDArray[np.float64]:
        gaps = len(rows) - len(self._rows)
        self._rows = rows[gaps:].copy()
        features = rows.take(
            np.arange(0, gaps * len(_COLUMNS), len(_COLUMNS))[:, None] + _FEATURE_CELLS
        )
        counts = features[:, len(_READINGS) :]
        np.sqrt(counts, out=counts)
        return features

    def _ties(self, utterances: Sequence[Utterance], tags: Sequence[Tag]) -> list[int]:
        common = commonest(_COMMON_WORDS)
        words, lines, threads = self._words, self._lines, self._threads
        spoke = {name: speaker.last_line for name, speaker in self._speakers.items()}
        ties = []
        size = _FARTHEST + 1
        for index, (utterance, tag) in enumerate(zip(utterances, tags, strict=True)):
            now = self._count + index
            base = index * len(_COUNT_CELLS)
            for word in {word[:_STEM] for word in utterance.terms if word not in common}:
                ties.append(base + min(now - words.get(word, -999), _FARTHEST))
                words[word] = now
            ties.append(base + size + min(now - spoke.get(utterance.speaker, -999), _FARTHEST))
            spoke[utterance.speaker] = now
            for name in utterance.addressees[:1]:
                ties.append(base + 2 * size + min(now - spoke.get(name, -999), _FARTHEST))
            if tag.parent is not None:
                ties.append(base + 3 * size + min(now - lines.get(tag.parent, -999), _FARTHEST))
            lines[tag.line] = now
            ties.append(base + 4 * size + min(now - threads.get(tag.thread, -999), _FARTHEST))
            threads[tag.thread] = now
        return ties

    def _measures(
        self, utterances: Sequence[Utterance], pauses: Sequence[float], cues: NDArray[np.float64]
    ) -> list[tuple[float, ...]]:
        rows = []
        everyone = self._everyone
        for utterance, pause, (_, closes, opens, _) in zip(
            utterances, pauses, cues.tolist(), strict=True
        ):
            now = self._count
            self._opener = self._opener or utterance.speaker
            speaker = self._speakers.get(utterance.speaker)
            if speaker is None or now - speaker.last_line > _MEMORY:
                speaker = self._speakers[utterance.speaker] = _Speaker(now - _MEMORY)
            absence = now - speaker.last_line
            faded = _FADING**absence
            cue = 1 / (1 + exp(4 - closes)) + 1 / (1 + exp(4 - opens))
            speaker.last_line = now
            speaker.talk = speaker.talk * faded + 1
            speaker.cues = speaker.cues * faded + cue
            everyone.talk = everyone.talk * _FADING + 1
            everyone.cues = everyone.cues * _FADING + cue
            words = utterance.words
            rows.append(
                (
                    log1p(pause),
                    log1p(len(words)),
                    "?" in words,
                    URL in words,
                    bool(utterance.addressees),
                    log(absence),
                    speaker.talk / (everyone.talk + 2),
                    speaker.cues / (everyone.cues + 0.05),
                    now < _OPENER_LINES and utterance.speaker == self._opener,
                    log1p(min(now, 100)),
                    1,
                )
            )
            self._count += 1
        return rows

    def _forget(self) -> None:
        oldest = self._count - _MEMORY
        self._speakers = {k: v for k, v in self._speakers.items() if v.last_line >= oldest}
        oldest = self._count - _FARTHEST
        self._words = {k: v for k, v in self._words.items() if v >= oldest}
        self._lines = {k: v for k, v in self._lines.items() if v >= oldest}
        self._threads = {k: v for k, v in self._threads.items() if v >= oldest}
