"""Clustering with scikit-learn, in a process of its own: it would add 80 MB to the bot for good.

That process runs this file alone, so it imports nothing of unbraid's.
"""

import pickle
import subprocess
import sys

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.int64]

_IN_A_CLUSTER = 0.65
"""The least cosine between two parts of a cluster, on average."""
_MOST_AT_ONCE = 3000


def clusters(vectors: NDArray[np.float32], pairs: Rows) -> list[list[int]]:
    """The rows of each cluster, by average linkage among the rows that `pairs` connect."""
    if not len(pairs):
        return []
    if "sklearn" in sys.modules:  # Then there is no memory to be saved.
        return _clusters(vectors, pairs)
    command, task = [sys.executable, "-P", __file__], pickle.dumps((vectors, pairs))
    done = subprocess.run(command, input=task, stdout=subprocess.PIPE, check=True)
    found: list[list[int]] = pickle.loads(done.stdout)
    return found


def _clusters(vectors: NDArray[np.float32], pairs: Rows) -> list[list[int]]:
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components
    from sklearn.cluster import AgglomerativeClustering

    graph = coo_array((np.ones(len(pairs)), pairs.T), shape=(len(vectors), len(vectors)))
    linkage = AgglomerativeClustering(
        None, metric="precomputed", linkage="average", distance_threshold=1 - _IN_A_CLUSTER
    )
    found = []
    for connected in _by_label(connected_components(graph, directed=False)[1]):
        for rows in np.array_split(connected, len(connected) // _MOST_AT_ONCE + 1):
            own = vectors[rows]
            # Most are just one pair, which is close enough or it would not be one.
            labels = linkage.fit_predict(1 - own @ own.T) if len(rows) > 2 else np.zeros(2, int)
            found += [rows[cluster].tolist() for cluster in _by_label(labels)]
    return found


def _by_label(labels: Rows) -> list[Rows]:
    """The rows of each label that several have."""
    return [np.flatnonzero(labels == label) for label in np.flatnonzero(np.bincount(labels) > 1)]


if __name__ == "__main__":
    pickle.dump(_clusters(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
