"""Average linkage: clustering questions afresh, and adding some to the clusters that there are.

Rows that are apart have different labels, and a cluster takes the label of one of its rows.
"""

from collections.abc import Callable

import numpy as np

from unbraid.archive.read.meaning import UnitVectors
from unbraid.archive.read.postings import Ids

Linkage = Callable[[UnitVectors, Ids, Ids], Ids]
"""Gives the new labels, from the vectors, their labels and their pairs of neighbours."""

_IN_A_CLUSTER = 0.65
"""The least cosine between two parts of a cluster, on average."""
_MOST_AT_ONCE = 3000


def afresh(vectors: UnitVectors, labels: Ids, pairs: Ids) -> Ids:
    """For rows that are all apart. Loading scikit-learn takes most of a second, and 100 MB."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components
    from sklearn.cluster import AgglomerativeClustering

    graph = coo_array((np.ones(len(pairs)), pairs.T), shape=(len(vectors), len(vectors)))
    linkage = AgglomerativeClustering(
        None, metric="precomputed", linkage="average", distance_threshold=1 - _IN_A_CLUSTER
    )
    labels = labels.copy()
    for connected in repeated(connected_components(graph, directed=False)[1]):
        for rows in np.array_split(connected, len(connected) // _MOST_AT_ONCE + 1):
            own = vectors[rows]
            # Most are just one pair, which is close enough or it would not be one.
            found = linkage.fit_predict(1 - own @ own.T) if len(rows) > 2 else np.zeros(2, int)
            firsts = np.unique(found, return_index=True)[1]
            labels[rows] = labels[rows[firsts[found]]]
    return labels


def by_pairs(vectors: UnitVectors, labels: Ids, pairs: Ids) -> Ids:
    """Each pair in turn joins its two clusters, if they are close enough on average."""
    names, cluster_of, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    totals = np.zeros((len(names), vectors.shape[1]), np.float32)
    for row, cluster in enumerate(cluster_of.tolist()):
        totals[cluster] += vectors[row]
    for pair in pairs:
        one, other = cluster_of[pair].tolist()
        if (
            one != other
            and totals[one] @ totals[other] >= _IN_A_CLUSTER * sizes[one] * sizes[other]
        ):
            totals[one] += totals[other]
            sizes[one] += sizes[other]
            cluster_of[cluster_of == other] = one
    return names[cluster_of]


def repeated(labels: Ids) -> list[Ids]:
    """The rows of each label that several have."""
    order = np.argsort(labels, kind="stable")
    _, starts, sizes = np.unique(labels[order], return_index=True, return_counts=True)
    return [order[start:][:size] for start, size in np.column_stack([starts, sizes])[sizes > 1]]
