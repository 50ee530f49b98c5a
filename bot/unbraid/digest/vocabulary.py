"""What both digest models know of a line's words: learned meanings, and lists of cues."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from types import ModuleType
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import astuple

from unbraid.digest.places import PLACE_FIELDS, Tokens
from unbraid.models import Arrays
from unbraid.text.phrases import Phrases

Array = Any
"""NumPy's when serving, JAX's when training."""

_LENGTH = PLACE_FIELDS.index("length")
_MOST_TOKENS = 64
_LONG_THREAD = 60
"""Counts stop here, as few threads in the training logs go further."""


class Vocabulary:
    """A model's phrases, each with its meaning and the lists of cues that it is in."""

    def __init__(self, arrays: Arrays) -> None:
        self._phrases = _shared_phrases(
            tuple(arrays["words"].tolist()), arrays["pairs"].astype(np.intp).tobytes()
        )
        self._width = arrays["meanings"].shape[1]
        self._table = np.hstack([arrays["meanings"], arrays["cues"]], dtype=np.float32)

    def sums(self, lines: Sequence[Tokens]) -> tuple[Array, Array]:
        """The sums of each line's meanings, and of its cues."""
        phrases, starts = longest_phrases(self._phrases, lines)
        sums = np.add.reduceat(self._table.take(phrases, axis=0), starts)
        return sums[:, : self._width], sums[:, self._width :]


@lru_cache(maxsize=1)
def _shared_phrases(words: tuple[str, ...], pairs: bytes) -> Phrases:
    """The digests' three networks know the same phrases, which take 2 MB."""
    return Phrases(words, np.frombuffer(pairs, np.intp).reshape(-1, 2))


def longest_phrases(phrases: Phrases, lines: Sequence[Tokens]) -> tuple[Array, Array]:
    """The longest phrase that ends at each token or line's end, and where each line starts."""
    words_and_pairs, bounds = phrases.find([line[-_MOST_TOKENS:] for line in lines])
    # Pairs have higher numbers than words.
    return words_and_pairs.max(axis=0), bounds[:-1]


def table_of(rows: Sequence[Struct]) -> Array:
    """[row, field], of structs such as `Place` that have only numbers."""
    cells = np.fromiter(chain.from_iterable(map(astuple, rows)), np.float32)
    return cells.reshape(len(rows), -1)


def line_inputs(xp: ModuleType, meanings: Array, cues: Array, places: Array) -> Array:
    """[line, input]: the sums from `Vocabulary` and each line's `Place`, brought to one scale."""
    places = xp.minimum(places, _LONG_THREAD)
    scaled = meanings / xp.sqrt(places[..., _LENGTH, None] + 2)
    return xp.concatenate([scaled, xp.minimum(cues, 1), xp.log1p(places)], axis=-1)
