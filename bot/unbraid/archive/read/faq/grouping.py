"""Grouping questions that ask the same thing, in time that grows no faster than their number.

Comparing every pair would take seconds. So sketches nominate pairs, whole vectors confirm them, and
only the questions that they connect are clustered.
"""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import chain, pairwise

import numpy as np

from unbraid.archive.read.faq.linkage import clusters
from unbraid.archive.read.meaning import Sketches, UnitVectors, sketches_of
from unbraid.archive.read.postings import Ids, distinct
from unbraid.encoder import WIDTH

_NEIGHBOURS = 0.7
"""Their least cosine."""
_MOST_UNLIKE_BITS = 100
"""Of the sketches of two neighbours, nearly always."""
_NEXT_IN_ORDER = 6
_ENOUGH_PAIRS = 10
"""Without a limit there can be millions, as all Russian is alike to the encoder."""
_PAIRS_AT_ONCE = 500
_FEW_QUESTIONS = 100
"""What so few questions share may well be one question, so less of it is taken away."""


def like_pairs(sketches: Sketches) -> tuple[Ids, Ids]:
    """Pairs of rows whose sketches are alike: nearly all, unless both rows have enough others.

    The sketches are sorted by two of their bytes, and each is compared with the next few. Two
    that are alike agree in some such pair of bytes, of the 47 that are tried.
    """
    count, by_column = len(sketches), np.ascontiguousarray(sketches.T)
    first = second = np.zeros(0, np.int64)
    for key in pairwise(sketches.view(np.uint8).T):
        has_enough = np.bincount(np.append(first, second), minlength=count) >= _ENOUGH_PAIRS
        one, other = _alike_in_order(by_column, np.lexsort(key))
        new = np.minimum(one, other) * count + np.maximum(one, other)
        every = np.append(first * count + second, new[~(has_enough[one] & has_enough[other])])
        first, second = np.divmod(distinct(every), count)
    return first, second


def _alike_in_order(by_column: Sketches, order: Ids) -> tuple[Ids, Ids]:
    ordered = by_column.take(order, axis=1)
    ones, others = [], []
    for gap in range(1, _NEXT_IN_ORDER + 1):
        unlike = np.bitwise_count(ordered[:, gap:] ^ ordered[:, :-gap]).sum(0, np.uint16)
        near = np.flatnonzero(unlike <= _MOST_UNLIKE_BITS)
        ones.append(order[near])
        others.append(order[near + gap])
    return np.concatenate(ones), np.concatenate(others)


def centre(vectors: UnitVectors, usual: UnitVectors) -> None:
    """Take away what the usual questions share: in a channel about one program, its name."""
    vectors -= usual.sum(axis=0) / (len(usual) + _FEW_QUESTIONS)
    _scale_to_one(vectors)


def vectors_of_words(words: Sequence[Sequence[str]]) -> UnitVectors:
    """TF-IDF at the encoder's width, with a random direction for each word."""
    holders = Counter(chain.from_iterable(map(dict.fromkeys, words)))
    number_of = {word: number for number, word in enumerate(holders)}
    rarity = np.log((1 + len(words)) / (1 + np.array([*holders.values()], np.float32))) + 1
    bits = np.frombuffer(np.random.default_rng(0).bytes(len(holders) * WIDTH // 8), np.uint8)
    directions = np.unpackbits(bits).view(np.int8).reshape(-1, WIDTH) * 2 - 1
    vectors = np.empty((len(words), WIDTH), np.float32)
    for row, own in enumerate(words):
        numbers = np.array([number_of[word] for word in own])
        vectors[row] = rarity[numbers] @ directions[numbers]
    _scale_to_one(vectors)
    return vectors


def groups_of(vectors: UnitVectors) -> list[dict[int, float]]:
    """Each group's rows, with their cosines to its centre. The most typical come first."""
    pairs = _neighbours(vectors)
    paired = distinct(pairs)
    found = clusters(vectors[paired], np.searchsorted(paired, pairs))
    return [_by_typicality(vectors, paired[rows].tolist()) for rows in found]


def _by_typicality(vectors: UnitVectors, rows: list[int]) -> dict[int, float]:
    own = vectors[rows]
    total = own.sum(axis=0)
    cosines = (own @ total / math.sqrt(total @ total)).tolist()
    return dict(sorted(zip(rows, cosines, strict=True), key=lambda pair: -pair[1]))


def _neighbours(vectors: UnitVectors) -> Ids:
    """The pairs of rows that are close."""
    one, other = like_pairs(sketches_of(vectors))
    cosines = np.zeros(len(one), np.float32)
    for start in range(0, len(one), _PAIRS_AT_ONCE):
        some = slice(start, start + _PAIRS_AT_ONCE)
        cosines[some] = np.vecdot(vectors[one[some]], vectors[other[some]])
    return np.column_stack([one, other])[cosines >= _NEIGHBOURS]


def _scale_to_one(vectors: UnitVectors) -> None:
    vectors /= np.sqrt(np.vecdot(vectors, vectors))[:, None]
