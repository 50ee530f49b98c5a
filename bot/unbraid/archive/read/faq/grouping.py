"""Grouping questions that ask the same thing, in time that grows no faster than their number.

Comparing every pair would take seconds. So questions that share a word are compared, those with
the most close neighbours are clustered, and then every question joins the nearest cluster.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from sklearn.cluster import AgglomerativeClustering
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize
from sklearn.random_projection import SparseRandomProjection

from unbraid.archive.read.meaning import UnitVectors
from unbraid.archive.read.postings import Ids
from unbraid.encoder import WIDTH

_NEIGHBOURS, _IN_A_CLUSTER, _TO_THE_CENTRE = 0.71, 0.65, 0.77
"""The least cosines: of two neighbours, between a cluster's parts on average, and of a member."""
_COMPARED_AT_ONCE = 400
_MOST_CLUSTERED = 2000
_FEW_QUESTIONS = 100
"""What so few questions share may well be one question, so less of it is taken away."""


def centred(vectors: UnitVectors) -> UnitVectors:
    """Less what all of them share: in a channel about one program, its name says little."""
    known = vectors.any(axis=1)
    vectors[known] -= vectors.sum(axis=0) / (known.sum() + _FEW_QUESTIONS)
    result: UnitVectors = normalize(vectors, copy=False)
    return result


def vectors_of_words(words: Sequence[Sequence[str]]) -> UnitVectors:
    """TF-IDF, at the encoder's width."""
    counted = TfidfVectorizer(analyzer=list, dtype=np.float32).fit_transform(words)
    if counted.shape[1] > WIDTH:
        projection = SparseRandomProjection(WIDTH, density=1 / 16, random_state=0)
        counted = projection.fit_transform(counted)
    counted.resize(len(words), WIDTH)
    vectors: UnitVectors = normalize(counted).toarray()
    return vectors


def groups_of(
    vectors: UnitVectors, words: Sequence[Sequence[str]]
) -> list[tuple[Ids, UnitVectors]]:
    """Each group's rows, with their cosines to its centre. The most typical come first."""
    neighbours = _count_neighbours(vectors, words)
    core = np.argsort(-neighbours, kind="stable")[: min(_MOST_CLUSTERED, (neighbours > 0).sum())]
    if len(core) < 2:
        return []
    clustering = AgglomerativeClustering(
        None, metric="precomputed", linkage="average", distance_threshold=1 - _IN_A_CLUSTER
    )
    labels = clustering.fit_predict(1 - vectors[core] @ vectors[core].T)
    clusters = (core[labels == label] for label in np.flatnonzero(np.bincount(labels) > 1))
    centres = normalize([vectors[rows].sum(axis=0) for rows in clusters]).astype(np.float32)
    parts = (part @ centres.T for part in np.array_split(vectors, len(vectors) // 2000 + 1))
    nearest, cosine = map(
        np.concatenate, zip(*((p.argmax(1), p.max(1)) for p in parts), strict=True)
    )
    members = defaultdict(list)
    for row in np.argsort(-cosine, kind="stable")[: (cosine >= _TO_THE_CENTRE).sum()]:
        members[nearest[row]].append(row)
    return [(np.array(rows), cosine[rows]) for rows in members.values()]


def _count_neighbours(vectors: UnitVectors, words: Sequence[Sequence[str]]) -> Ids:
    """For each question, the most close ones that it has among those with any one of its words."""
    holding = defaultdict(list)
    for row, own in enumerate(words):
        for word in set(own):
            holding[word].append(row)
    counts = np.zeros(len(vectors), np.int64)
    for every in holding.values():
        for start in range(0, len(every) - 1, _COMPARED_AT_ONCE):
            rows = np.array(every[start : start + _COMPARED_AT_ONCE])
            block = vectors[rows]
            counts[rows] = np.maximum(counts[rows], (block @ block.T >= _NEIGHBOURS).sum(1) - 1)
    return counts
