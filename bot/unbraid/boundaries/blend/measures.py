"""Measures of each line: its shape, its speaker's standing, and what came before it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from unbraid.boundaries.blend.cues import CUES
from unbraid.model import Tag
from unbraid.text.marks import URL
from unbraid.text.utterance import Utterance


class Measure(NamedTuple):
    floor: float
    """The network reads `log(1 + value / floor)`."""
    lines: Sequence[int]
    """Where it reads it: -1 is the line before the gap, and 0 the line after."""


MEASURES = {
    "pause": Measure(0.1, range(-2, 4)),
    "recent pauses": Measure(0.1, (-1, 7)),
    "length": Measure(1, range(-3, 4)),
    "asks": Measure(1, range(-2, 2)),
    "has a link": Measure(1, range(-1, 2)),
    "names someone": Measure(1, range(-2, 2)),
    "starts a thread": Measure(1, range(-1, 3)),
    "lines since speaker spoke": Measure(1, range(-2, 4)),
    "lines since speaker was named": Measure(1, range(3)),
    "speaker's share of talk": Measure(0.5, range(-3, 4)),
    "speaker's share of naming": Measure(0.5, range(-1, 1)),
    "speaker's share of cues": Measure(0.5, range(-3, 4)),
    "speaker spoke first": Measure(1, range(-3, 3)),
    "lead's cue": Measure(0.02, range(-3, 4)),
    "lead's recent cues": Measure(0.05, (-3, 7)),
    "lead's usual cues": Measure(0.5, (-3, 7)),
    "lines so far": Measure(1, (0,)),
    "exists": Measure(1, (3, 7)),
}
"""The lead is whoever gives the cues: a meeting's chair, if there is one."""

_FLOORS = np.array([measure.floor for measure in MEASURES.values()])
_TURNING_CUES = np.array([float(cue in ("closes", "opens")) for cue in CUES])

# Running totals fade by so much with each line.
_SLOWLY = 0.98
_QUICKLY = 0.8
_MEMORY = 150
"""Lines after which a silent speaker is forgotten."""
_FIRST_SPEAKER_MEMORY = 600
"""Well within what a restart replays."""
_FADED = [_SLOWLY**lines for lines in range(_MEMORY)] + [0.0]


@dataclass(slots=True)
class _Standing:
    """Running totals of what someone has said, as of a line."""

    as_of: int = -_MEMORY
    talk: float = 0.0
    naming: float = 0.0
    cues: float = 0.0


class Measures:
    def __init__(self) -> None:
        self._heard = 0
        self._first_speaker = ""
        self._speakers: dict[str, _Standing] = {}
        self._named: dict[str, int] = {}
        self._everyone = _Standing()
        self._recent_pauses, self._recent_cues, self._usual_cues = 1.0, 0.0, 0.0

    def feed(
        self,
        utterances: Sequence[Utterance],
        tags: Sequence[Tag],
        pauses: Sequence[float],
        cues: NDArray[np.float64],
    ) -> NDArray[np.float64]:
        """A row of `MEASURES` for each line."""
        if not self._heard:
            self._first_speaker = utterances[0].speaker
        chances_of_turning = (1 / (1 + np.exp(-cues))) @ _TURNING_CUES
        speakers, named, everyone = self._speakers, self._named, self._everyone
        recent_pauses = self._recent_pauses
        recent_cues, usual_cues = self._recent_cues, self._usual_cues
        values: list[float] = []
        lines = zip(utterances, tags, pauses, chances_of_turning.tolist(), strict=True)
        for now, (utterance, tag, pause, cue) in enumerate(lines, self._heard):
            name, words, names = utterance.speaker, utterance.words, bool(utterance.addressees)
            speaker = speakers.get(name) or speakers.setdefault(name, _Standing())
            absent, unnamed = now - speaker.as_of, now - named.get(name, -_MEMORY)
            if absent > _MEMORY:
                absent = _MEMORY
            for addressee in utterance.addressees:
                named[addressee] = now
            faded, speaker.as_of = _FADED[absent], now
            speaker.talk = speaker.talk * faded + 1
            speaker.naming = speaker.naming * faded + names
            speaker.cues = speaker.cues * faded + cue
            everyone.talk = everyone.talk * _SLOWLY + 1
            everyone.naming = everyone.naming * _SLOWLY + names
            everyone.cues = everyone.cues * _SLOWLY + cue
            # What is added to each total keeps the first few lines from claiming it all.
            share_of_cues = speaker.cues / (everyone.cues + 0.05)
            leads_cue = cue * share_of_cues
            recent_pauses += (pause - recent_pauses) * (1 - _QUICKLY)
            recent_cues = recent_cues * _QUICKLY + leads_cue
            usual_cues = usual_cues * _SLOWLY + leads_cue
            # In the order of `MEASURES`.
            values += (
                pause,
                recent_pauses,
                len(words),
                "?" in words,
                URL in words,
                names,
                tag.parent is None,
                absent,
                unnamed if unnamed < _MEMORY else _MEMORY,
                speaker.talk / (everyone.talk + 2),
                speaker.naming / (everyone.naming + 1),
                share_of_cues,
                now < _FIRST_SPEAKER_MEMORY and name == self._first_speaker,
                leads_cue,
                recent_cues,
                usual_cues,
                now if now < _MEMORY else _MEMORY,
                1.0,
            )
        self._recent_pauses = recent_pauses
        self._recent_cues, self._usual_cues = recent_cues, usual_cues
        self._advance(len(utterances))
        rows = np.fromiter(values, np.float64, len(values)).reshape(-1, len(MEASURES))
        measures: NDArray[np.float64] = np.log(1 + rows / _FLOORS)
        return measures

    def _advance(self, lines: int) -> None:
        self._heard += lines
        if self._heard % _MEMORY < lines:
            oldest = self._heard - _MEMORY
            self._speakers = {k: v for k, v in self._speakers.items() if v.as_of > oldest}
            self._named = {k: v for k, v in self._named.items() if v > oldest}
