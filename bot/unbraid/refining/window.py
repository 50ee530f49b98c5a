"""A window of a channel as arrays: who speaks, when, to whom and about what."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain
from math import asin, hypot, log, tan
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unbraid.encoder import Vectors, unit_vectors
from unbraid.text.links import link_spans
from unbraid.text.utterance import Utterance
from unbraid.text.weights import commonest

Array = NDArray[Any]

_STEM = 6
_COMMON_WORDS = 400
_MOST_IN_COMMON = 0.45
"""The longest that the mean of a window's vectors may be. In English it is about 0.35."""
_NUMBER = re.compile(r"\b(?=[a-f]*\d)[0-9a-f]{3,40}\b")


class WindowTables:
    """Each table is by [line, other line]. A line is known by its index in the window."""

    def __init__(self, utterances: Sequence[Utterance], vectors: Vectors) -> None:
        self.utterances = utterances
        self.size = len(utterances)
        self.index = np.arange(self.size)
        self.vectors = _spread(unit_vectors(vectors), [not u.from_bot for u in utterances])
        times = np.array([utterance.line.at for utterance in utterances])
        self.pauses = np.diff(times, prepend=times[0] - 3600).clip(0).astype(np.float32)
        """The seconds of silence before each line."""
        times = np.cumsum(self.pauses, dtype=np.float64)
        self.seconds_apart = np.abs(times[:, None] - times).astype(np.float32)
        self.lines_apart = np.abs(self.index[:, None] - self.index).astype(np.float32)
        self.earlier = np.tri(self.size, k=-1, dtype=bool)
        self.later = self.earlier.T

        numbers: dict[str, int] = {}
        self.speakers = np.array([numbers.setdefault(u.speaker, len(numbers)) for u in utterances])
        self.spoken_by = self.speakers[:, None] == np.arange(len(numbers))
        """By [line, speaker], as is `spoken_to`."""
        self.spoken_to = np.zeros_like(self.spoken_by)
        for line, utterance in enumerate(utterances):
            self.spoken_to[line, [numbers[a] for a in utterance.addressees if a in numbers]] = True
        self.same_speaker = self.spoken_by[:, self.speakers]
        self.addresses = self.spoken_to[:, self.speakers]
        """Whether the line names the other's speaker."""
        self.same_addressee = _products([dict.fromkeys(u.addressees, 1) for u in utterances]) > 0

        centred = self.vectors - self.vectors.mean(0) / 2
        self.meaning = centred @ centred.T
        self.wording = _products(_weighted_stems(utterances))
        self.stems = _shared([_telling_stems(utterance) for utterance in utterances]) > 0
        """By [line, stem], for the uncommon words that two lines or more have."""
        self.references = _products([_references(u.text) for u in utterances])

    def nearest_before(self, wanted: Array) -> Array:
        """For each line, the latest earlier one that the table marks, or else itself."""
        return self._nearest((wanted & self.earlier)[:, ::-1], self.index[::-1])

    def nearest_after(self, wanted: Array) -> Array:
        """For each line, the first later one that the table marks, or else itself."""
        return self._nearest(wanted & self.later, self.index)

    def _nearest(self, wanted: Array, order: Array) -> Array:
        return np.where(wanted.any(1), order[wanted.argmax(1)], self.index)


def _spread(vectors: Array, by_people: Sequence[bool]) -> Array:
    """The unit vectors, with less of what they all share where that is too much.

    To the encoder, all lines in a language that it cannot read are alike, as if of one thread.
    """
    # A few lines may well be alike, so they count for less.
    mean = vectors[np.array(by_people)].sum(0) / np.float32(sum(by_people) + 10)
    shared = float(np.linalg.norm(mean))
    if shared <= _MOST_IN_COMMON:
        return vectors
    kept = tan(asin(_MOST_IN_COMMON)) / tan(asin(shared))
    return unit_vectors(vectors - mean * (1 - kept))


def _weighted_stems(utterances: Sequence[Utterance]) -> list[dict[str, float]]:
    """Unit vectors of word stems. A word that is common in this window says little."""
    stems = [{term[:_STEM]: weight for term, weight in u.terms.items()} for u in utterances]
    rarity = {stem: log(1 + 40 / count) for stem, count in Counter(chain(*stems)).items()}
    for line in stems:
        weights = [weight * rarity[stem] for stem, weight in line.items()]
        length = hypot(*weights)
        line.update(zip([*line], [weight / length for weight in weights], strict=True))
    return stems


def _telling_stems(utterance: Utterance) -> dict[str, float]:
    common = commonest(_COMMON_WORDS)
    return {term[:_STEM]: 1 for term in utterance.terms if term not in common}


def _references(text: str) -> dict[str, float]:
    """The links, tickets' numbers and commits that a line mentions."""
    links = [text[start:end] for start, end in link_spans(text)]
    found = {*links, *(number[:7] for number in _NUMBER.findall(text))}
    return {reference: len(found) ** -0.5 for reference in sorted(found)}


def _shared(rows: Sequence[Mapping[str, float]]) -> Array:
    """The sparse vectors as a table, with a column for each key that two or more have."""
    counts = Counter(chain(*rows))
    columns = {key: column for column, key in enumerate(k for k in counts if counts[k] > 1)}
    table = np.zeros((len(rows), len(columns)), np.float32)
    for line, row in enumerate(rows):
        for key in row.keys() & columns.keys():
            table[line, columns[key]] = row[key]
    return table


def _products(rows: Sequence[Mapping[str, float]]) -> Array:
    """The product of each sparse vector with each."""
    table = _shared(rows)
    products: Array = table @ table.T
    np.fill_diagonal(products, [hypot(*row.values()) ** 2 for row in rows])
    return products
