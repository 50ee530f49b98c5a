"""Finding pairs of like questions, in time that grows no faster than their number.

Comparing every pair would take seconds. So sketches nominate pairs, and whole vectors confirm them.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from unbraid.archive.read.meaning import Sketches, UnitVectors, sketches_of
from unbraid.archive.read.postings import Ids, distinct

_NEIGHBOURS = 0.7
"""Their least cosine."""
_MOST_UNLIKE_BITS = 100
"""Of the sketches of two neighbours, nearly always."""
_NEXT_IN_ORDER = 6
_ENOUGH_PAIRS = 10
"""Without a limit there can be millions, as all Russian is alike to the encoder."""
_FEW_NEW = 200
"""So many are compared with all others in less time than the sorting takes."""
_PAIRS_AT_ONCE = 500


def like_pairs(sketches: Sketches, new: Ids) -> Ids:
    """Pairs of rows with like sketches and a `new` row: nearly all, unless both have enough."""
    by_column = np.ascontiguousarray(sketches.T)
    if len(new) <= _FEW_NEW:
        found = [(row, other) for row in new for other in _nearest(by_column, row)]
        return np.array(found, np.int64).reshape(-1, 2)
    count = len(sketches)
    is_new, pairs_of = np.isin(np.arange(count), new), np.zeros(count, np.int64)
    known = np.zeros(0, np.int64)
    for one, other in _alike_in_orders(sketches, by_column):
        wants_more = is_new & (pairs_of < _ENOUGH_PAIRS)
        codes = np.minimum(one, other) * count + np.maximum(one, other)
        known = distinct(np.append(known, codes[wants_more[one] | wants_more[other]]))
        pairs_of = np.bincount(np.ravel(np.divmod(known, count)), minlength=count)
    return np.column_stack(np.divmod(known, count))


def neighbours(vectors: UnitVectors, new: Ids) -> Ids:
    """The pairs of rows that are close and have a `new` row, the closest first."""
    pairs = like_pairs(sketches_of(vectors), new)
    parts = np.array_split(pairs, len(pairs) // _PAIRS_AT_ONCE + 1)
    cosines = np.concatenate([np.vecdot(*vectors[part.T]) for part in parts])
    return pairs[np.argsort(-cosines, kind="stable")[: np.sum(cosines >= _NEIGHBOURS)]]


def _nearest(by_column: Sketches, row: int) -> Ids:
    unlike = _unlike_bits(by_column, by_column[:, row, None])
    near = np.flatnonzero(unlike <= _MOST_UNLIKE_BITS)
    near = near[near != row]
    nearest: Ids = near[np.argsort(unlike[near], kind="stable")[:_ENOUGH_PAIRS]]
    return nearest


def _alike_in_orders(sketches: Sketches, by_column: Sketches) -> Iterator[tuple[Ids, Ids]]:
    """The sketches are sorted by two of their bytes, and each is compared with the next few.

    Two that are alike agree in some such pair of bytes, of the 47 that are tried.
    """
    for key in pairwise(sketches.view(np.uint8).T):
        order = np.lexsort(key)
        ordered = by_column.take(order, axis=1)
        ones, others = [], []
        for gap in range(1, _NEXT_IN_ORDER + 1):
            unlike = _unlike_bits(ordered[:, gap:], ordered[:, :-gap])
            near = np.flatnonzero(unlike <= _MOST_UNLIKE_BITS)
            ones.append(order[near])
            others.append(order[near + gap])
        yield np.concatenate(ones), np.concatenate(others)


def _unlike_bits(one: Sketches, other: Sketches) -> Ids:
    unlike: Ids = np.bitwise_count(one ^ other).sum(0, np.uint16)
    return unlike
