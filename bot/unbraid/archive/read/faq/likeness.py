"""The vectors by which questions are compared: of their meaning, or else of their words."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from hashlib import blake2b
from itertools import chain

import numpy as np

from unbraid.archive.read.faq.questions import Questions, Wording, wordings
from unbraid.archive.read.meaning import Meaning, Sketches, UnitVectors, sketches_of
from unbraid.archive.read.postings import Ids
from unbraid.archive.read.visibility import Visibility
from unbraid.encoder import WIDTH

_MOST_ENCODED = 30
"""If more questions than this await refining, the FAQ waits for that too."""
_USUAL_QUESTIONS = 500
_FEW_QUESTIONS = 100
"""What so few questions share may well be one question, so less of it is taken away."""
_AT_ONCE = 2000


class Likeness:
    """Gives the vectors of some of a channel's questions, by what sets each apart from the rest."""

    def __init__(self, view: Visibility, meaning: Meaning, questions: Questions) -> None:
        self.by_meaning = meaning.is_on and questions.are_mostly_refined
        self._view, self._meaning, self._questions = view, meaning, questions
        self._encoded: dict[int, UnitVectors] = {}

    def sketches(self, ids: Ids) -> tuple[Ids, Sketches]:
        """Those of the questions that can be compared yet, with their sketches."""
        rough = self._meaning.of_lines if self.by_meaning else self.vectors
        parts = np.array_split(ids, len(ids) // _AT_ONCE + 1)
        sketches = np.vstack([sketches_of(rough(part)) for part in parts])
        if not self.by_meaning:
            return ids, sketches
        if len(missing := ids[~sketches.any(axis=1)]) <= _MOST_ENCODED:
            for line in self._view.lines(missing.tolist()).values():
                self._encoded[line.id] = self._meaning.of_text(line.text)
                sketches[ids == line.id] = sketches_of(self._encoded[line.id])
        known = sketches.any(axis=1)
        return ids[known], sketches[known]

    def vectors(self, ids: Ids) -> UnitVectors:
        """Zeros for a question that says too little."""
        said = wordings(self._view, ids)
        vectors = np.zeros((len(ids), WIDTH), np.float32)
        rows = np.flatnonzero(np.isin(ids, self._with_meaning(said)))
        if len(rows):
            vectors[rows] = self._meaning.of_lines(ids[rows])
            for line in self._encoded.keys() & ids[rows].tolist():
                vectors[ids == line] = self._encoded[line]
            vectors[rows] -= self._shared_meaning
        if by_words := self._with_words(said):
            rows = np.flatnonzero(np.isin(ids, [*by_words]))
            among = (self._with_words(self._usual) | by_words).values()
            vectors[rows] = _of_words([by_words[line] for line in ids[rows].tolist()], among)
        vectors /= np.sqrt(np.vecdot(vectors, vectors)).clip(1e-9)[:, None]
        return vectors

    @cached_property
    def _usual(self) -> dict[int, Wording]:
        """An even sample of the questions."""
        ids = self._questions.refined if self.by_meaning else self._questions.ids
        return wordings(self._view, ids[:: len(ids) // _USUAL_QUESTIONS + 1])

    @cached_property
    def _shared_meaning(self) -> UnitVectors:
        """What the usual questions share: in a channel about one program, its name."""
        usual = self._meaning.of_lines(self._with_meaning(self._usual))
        shared: UnitVectors = usual.sum(axis=0) / (len(usual) + _FEW_QUESTIONS)
        return shared

    def _with_meaning(self, said: Mapping[int, Wording]) -> Ids:
        english = [line for line, each in said.items() if self.by_meaning and each.is_english]
        return np.array(english, np.int64)

    def _with_words(self, said: Mapping[int, Wording]) -> dict[int, list[str]]:
        others = ((n, x) for n, x in said.items() if not (self.by_meaning and x.is_english))
        return {line: each.telling_words for line, each in others}


def _of_words(wanted: Sequence[list[str]], among: Collection[list[str]]) -> UnitVectors:
    """TF-IDF at the encoder's width, in which each word's hash gives it a direction."""
    holders = Counter(chain.from_iterable(map(dict.fromkeys, among)))
    number_of = {word: number for number, word in enumerate(holders)}
    rarity = np.log((1 + len(among)) / (1 + np.array([*holders.values()], np.float32))) + 1
    bits = b"".join(blake2b(word.encode(), digest_size=WIDTH // 8).digest() for word in holders)
    directions = (
        np.unpackbits(np.frombuffer(bits, np.uint8)).view(np.int8).reshape(-1, WIDTH) * 2 - 1
    )
    numbers = (np.array([number_of[word] for word in words]) for words in wanted)
    return np.array([rarity[own] @ directions[own] for own in numbers])
