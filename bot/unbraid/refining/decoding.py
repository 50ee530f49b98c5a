"""From each line's chances to whole threads."""

from collections.abc import Collection

import numpy as np

from unbraid.refining.window import Array

_LEAST_COHESION = 0.45
"""Two parts stay one thread if their lines share a thread with at least this mean chance."""
_LEAST_START = 0.05


def choose_parents(links: Array, together: Array, fixed: Collection[int]) -> Array:
    """Each line's parent, or the line itself where it starts a thread.

    `links` has the chance of each link, and `together` the chance that two lines share a thread.
    The links of the `fixed` lines are never cut.
    """
    starts = 1 - links.sum(1)
    parents = _likeliest(links, starts)
    starts[list(fixed)] = 0
    return _cut(parents, starts, together)


def _likeliest(links: Array, starts: Array) -> Array:
    """Adds up each line's chances by thread, takes the best thread, and then its best line."""
    parents, threads = np.arange(len(links)), np.arange(len(links))
    best = links.argmax(1)
    # A link that is likelier than not wins however the rest add up.
    for line, is_sure in enumerate((links.max(1) > 0.5).tolist()):
        if is_sure:
            parents[line], threads[line] = best[line], threads[best[line]]
        elif (
            line
            and (totals := np.bincount(threads[:line], links[line, :line])).max() > starts[line]
        ):
            threads[line] = totals.argmax()
            parents[line] = np.argmax(links[line, :line] * (threads[:line] == threads[line]))
    return parents


def _cut(parents: Array, starts: Array, together: Array) -> Array:
    """Parts threads that hang together by several doubtful links.

    Where a subject changes over three lines, none of them may be likelier than not to start the
    new thread, though one of them almost surely does.
    """
    below = np.eye(len(parents), dtype=np.float32)
    for line in np.flatnonzero(parents != np.arange(len(parents)))[::-1]:
        below[parents[line]] += below[line]
    waiting = [np.flatnonzero(below[line]) for line, up in enumerate(parents) if line == up]
    while waiting:
        thread = waiting.pop()
        doubtful = thread[1:][starts[thread[1:]] > _LEAST_START]
        if not len(doubtful):
            continue
        parts = below[np.ix_(doubtful, thread)]
        rests = 1 - parts
        across = (parts @ together[np.ix_(thread, thread)] * rests).sum(1)
        gains = (_LEAST_COHESION - across / parts.sum(1) / rests.sum(1)) * starts[doubtful]
        if gains[best := gains.argmax()] > 0:
            parents[doubtful[best]] = doubtful[best]
            waiting += [thread[parts[best] > 0], thread[rests[best] > 0]]
    return parents
