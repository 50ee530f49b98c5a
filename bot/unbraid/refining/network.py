"""The refiner's network, written once for NumPy and for JAX: `xp` is either.

It gives each line's chances twice. The first round knows the lines around it. The second also
knows the threads that the first round's chances would make.
"""

from collections.abc import Callable, Mapping
from typing import Any

from unbraid.refining.features import FIRST_WORDS, PADDING

Array = Any
Arrays = Mapping[str, Array]
Hook = Callable[[Array], Array]

IMPOSSIBLE = -1e4


def _same(array: Array) -> Array:
    return array


class Network:
    """`drop` and `hold` are for training: dropout, and a stop to gradients."""

    def __init__(self, xp: Any, weights: Arrays, drop: Hook = _same, hold: Hook = _same) -> None:
        self._xp, self._weights, self._drop, self._hold = xp, weights, drop, hold

    def rounds(self, window: Arrays, count: int = 2) -> list[Array]:
        """For each round, log chances by [line, choice]: a new thread, and then each candidate."""
        xp = self._xp
        lines = self._with_neighbours(window, self._lines(window))
        chances, pairs = self._choose("first", window, lines, window["pairs"])
        result = [chances]
        for _ in range(count - 1):
            links = link_table(xp, window["candidates"], xp.exp(self._hold(chances)))
            lines, evidence = self._with_threads(window, lines, links)
            chances, _ = self._choose(
                "second", window, lines, xp.concatenate([pairs, evidence], -1)
            )
            result.append(chances)
        return result

    def _lines(self, window: Arrays) -> Array:
        xp, numbers = self._xp, window["words"]
        words = self._weights["words"][numbers] * (numbers != PADDING)[..., None]
        in_place = xp.concatenate([words[:, :3], words[:, FIRST_WORDS:]], 1)
        wording = [in_place.reshape(len(words), -1), words.sum(1) / 3, words.max(1)]
        meaning = self._layer("meaning", self._drop(window["vectors"] * 10))
        read = self._drop(xp.concatenate([*wording, meaning], -1))
        return self._relu("line", xp.concatenate([read, window["lines"]], -1))

    def _with_neighbours(self, window: Arrays, lines: Array) -> Array:
        xp = self._xp
        brief = self._layer("neighbour", lines)
        near = window["nearness"]
        around = [
            brief[window["landmarks"]].reshape(len(lines), -1),
            self._mean(xp.tril(near, -1), brief),
            self._mean(xp.triu(near, 1), brief),
        ]
        return self._revise("neighbours", lines, around)

    def _with_threads(self, window: Arrays, lines: Array, links: Array) -> tuple[Array, Array]:
        """The lines as parts of their likely threads, and what those threads say of each pair."""
        xp = self._xp
        descent, together = thread_tables(xp, links)
        below, so_far = descent.T, xp.tril(together)
        starts = 1 - links.sum(1)
        openers = descent * starts
        brief = self._layer("relative", lines)
        sizes = [below.sum(1), so_far.sum(1), links.sum(0), descent.sum(1)]
        around = [self._mean(table, brief) for table in (links, links.T, below, so_far, openers)]
        around.append(xp.stack([starts, *(xp.log1p(size) / 2 for size in sizes)], -1))

        tables = [links, together]
        for likeness in window["likeness"]:
            after, before = below @ likeness, so_far @ likeness
            after_length = xp.sqrt((after * below).sum(1).clip(0.01))[:, None]
            before_length = xp.sqrt((before * so_far).sum(1).clip(0.01))
            tables += [after @ so_far.T / after_length / before_length, before.T / before_length]
        rows = xp.arange(len(lines))[:, None]
        evidence = xp.stack([table[rows, window["candidates"]] for table in tables], -1)
        return self._revise("relatives", lines, around), 2 * evidence

    def _choose(self, name: str, window: Arrays, lines: Array, pairs: Array) -> tuple[Array, Array]:
        xp = self._xp
        lines = self._drop(lines)
        own, own_factor = xp.split(self._layer(f"{name} reply", lines), 2, -1)
        parents = self._layer(f"{name} parent", lines)[window["candidates"]]
        hidden = (
            self._layer(f"{name} pair", pairs)
            + own[:, None]
            + parents * (1 + own_factor[:, None] / 2)
        )
        hidden = self._relu(f"{name} compare", xp.maximum(hidden, 0))
        scores = xp.where(
            window["exists"], self._layer(f"{name} score", hidden)[..., 0], IMPOSSIBLE
        )
        best = (xp.exp(log_softmax(xp, scores))[..., None] * hidden).sum(1)
        start = self._layer(
            f"{name} start score", self._relu(f"{name} start", xp.concatenate([lines, best], -1))
        )
        return log_softmax(xp, xp.concatenate([start, scores], -1)), hidden

    def _revise(self, name: str, lines: Array, evidence: list[Array]) -> Array:
        hidden = self._relu(name, self._drop(self._xp.concatenate([lines, *evidence], -1)))
        return lines + self._layer(f"{name} out", hidden)

    def _mean(self, weights: Array, values: Array) -> Array:
        return weights @ values / weights.sum(1, keepdims=True).clip(1)

    def _relu(self, name: str, inputs: Array) -> Array:
        return self._xp.maximum(self._layer(name, inputs), 0)

    def _layer(self, name: str, inputs: Array) -> Array:
        flat = inputs.reshape(-1, inputs.shape[-1]) @ self._weights[name]
        return flat.reshape(*inputs.shape[:-1], -1) + self._weights[f"{name} bias"]


def log_softmax(xp: Any, scores: Array) -> Array:
    scores = scores - scores.max(-1, keepdims=True)
    return scores - xp.log(xp.exp(scores).sum(-1, keepdims=True))


def link_table(xp: Any, candidates: Array, chances: Array) -> Array:
    """By [line, earlier line], the chance that the one replies to the other."""
    size = len(candidates)
    rows = xp.arange(size)[:, None]
    chances = xp.where(chances > 1e-3, chances, 0)[:, 1:]
    places = (rows * size + candidates).ravel()
    if hasattr(chances, "at"):
        table = xp.zeros(size * size, xp.float32).at[places].set(chances.ravel())
    else:
        table = xp.bincount(places, chances.ravel(), size * size).astype(xp.float32)
    return table.reshape(size, size)


def thread_tables(xp: Any, links: Array) -> tuple[Array, Array]:
    """If each line drew its parent by these chances: the chance that a line descends from
    another, itself included, and the chance that two lines share a thread.
    """
    descent = xp.linalg.inv(xp.eye(len(links), dtype=links.dtype) - links)
    descent = xp.where(descent > 1e-4, descent, 0)
    # Two lines share a thread if their ways up meet. These weights count the first meeting only.
    first = xp.linalg.solve(descent * descent, xp.ones(len(links), links.dtype))
    return descent, (descent * first) @ descent.T
