"""What the chances of single links imply for whole threads. `xp` is NumPy or JAX."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from unbraid.refining.passages import Array, Passages, compare

_NEGLIGIBLE = 1e-3
_SOLVED_AT_ONCE = 64


class LikelyThreads(NamedTuple):
    """What the threads that a first round's chances would make tell the second round."""

    relatives: tuple[Array, ...]
    """By [line, other line]: how far that is its parent, reply, descendant, forerunner, root."""
    of_lines: Array
    of_pairs: Array


def likely_threads(xp: Any, window: Mapping[str, Array], chances: Array) -> LikelyThreads:
    links = link_table(xp, window["candidates"], chances)
    descent, together = thread_tables(xp, links)
    below, so_far, starts = descent.T, xp.tril(together), 1 - links.sum(1)
    sizes = [xp.log1p(table.sum(1)) / 2 for table in (below, so_far, links.T, descent)]

    # The replies below a line are compared with each candidate's thread so far.
    candidates, after, before = window["candidates"], Passages(xp, below), Passages(xp, so_far)
    pairs = xp.arange(len(links))[:, None], candidates
    evidence = [links[pairs], together[pairs]]
    for name in ("meaning", "wording", "same speaker"):
        found = compare(after, before, window[name].astype(xp.float32, copy=False), candidates)
        evidence += found.after_with_before, found.line_with_before
    relatives = links, links.T, below, so_far, descent * starts
    return LikelyThreads(relatives, xp.stack([starts, *sizes], -1), 2 * xp.stack(evidence, -1))


def link_table(xp: Any, candidates: Array, chances: Array) -> Array:
    """By [line, earlier line], the chance that the one replies to the other.

    `chances` is by [line, choice], where the first choice is a new thread.
    """
    size = len(candidates)
    places = xp.arange(size)[:, None] * size + candidates
    chances = xp.where(chances > _NEGLIGIBLE, chances, 0)[:, 1:]
    # JAX has to be told the length in another way.
    length = {"minlength" if xp.__name__ == "numpy" else "length": size * size}
    table = xp.bincount(places.ravel(), chances.ravel(), **length)
    return table.astype(xp.float32).reshape(size, size)


def thread_tables(xp: Any, links: Array) -> tuple[Array, Array]:
    """The chance that a line is, or descends from, another; and that two lines share a thread."""
    descent = _inverse(xp, xp.eye(len(links), dtype=links.dtype) - links)
    descent = xp.where(descent > _NEGLIGIBLE / 10, descent, 0)
    # Two lines share a thread if their ways up meet. These weights count only the first meeting.
    first = _solved(xp, descent * descent, xp.ones(len(links), links.dtype))
    return descent, Passages(xp, descent).sums((descent * first).T)


def _solved(xp: Any, lower: Array, wanted: Array) -> Array:
    """The vector that a lower triangular table turns into the wanted one, found by halves."""
    if len(lower) <= _SOLVED_AT_ONCE:
        return xp.linalg.solve(lower, wanted)
    half = len(lower) // 2
    top = _solved(xp, lower[:half, :half], wanted[:half])
    bottom = _solved(xp, lower[half:, half:], wanted[half:] - lower[half:, :half] @ top)
    return xp.concatenate([top, bottom])


def _inverse(xp: Any, lower: Array) -> Array:
    """Of a lower triangular table, by halves, which is several times quicker than `inv`."""
    if len(lower) <= _SOLVED_AT_ONCE:
        return xp.linalg.inv(lower)
    half = len(lower) // 2
    top, bottom = _inverse(xp, lower[:half, :half]), _inverse(xp, lower[half:, half:])
    corner = -bottom @ lower[half:, :half] @ top
    return xp.block([[top, xp.zeros_like(corner.T)], [corner, bottom]])
