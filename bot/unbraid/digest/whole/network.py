"""The network that reads a whole thread. Training runs this same code in JAX.

Weights may have a leading axis, for several networks that are run side by side.
"""

from collections.abc import Callable, Mapping
from types import ModuleType
from typing import NamedTuple

import numpy as np

from unbraid.digest.vocabulary import Array
from unbraid.digest.whole.features import Neighbours

ROUNDS = 2
"""How often each line looks at its neighbours and at its thread."""
PARENT, _OPENING = map(Neighbours._fields.index, ("parent", "opening"))
_VECTOR_SCALE = 10
"""Brings a unit vector's parts near the size of the other inputs."""
COSINES = 3


class Logits(NamedTuple):
    """Each is [line]. The first five are about the thread, and are the same for all its lines."""

    asked: Array
    offered: Array
    solved: Array
    matters: Array
    major: Array
    question: Array
    answer: Array
    key: Array
    outcome: Array
    subject: Array


THREAD_LOGITS = Logits._fields.index("question")


def logits(
    xp: ModuleType,
    weights: Mapping[str, Array],
    words: Array,
    hindsight: Array,
    vectors: Array,
    neighbours: Array,
    total: Callable[[Array], Array],
    drop: Callable[[Array], Array] = lambda values: values,
) -> Logits:
    """Takes each line's `line_inputs`, `Hindsight`, unit vector and `Neighbours`.

    `total` gives, for each line, the sum of [line, part] over the line's thread.
    `drop` is training's dropout.
    """

    def layer(name: str, inputs: Array) -> Array:
        return inputs @ weights[name] + weights[f"{name}_bias"]

    def pooled(name: str, lines: Array) -> Array:
        """A mean over the thread, in which each part has its own idea of which lines count."""
        values, heed = xp.split(layer(name, lines), 2, axis=-1)
        heed = xp.exp(xp.clip(heed, -15, 15))
        return total(values * heed) / total(heed)

    centre = total(vectors)
    centre /= xp.sqrt((centre * centre).sum(-1, keepdims=True) + 1e-6)
    others = (centre, vectors[neighbours[:, PARENT]], vectors[neighbours[:, _OPENING]])
    cosines = xp.stack([(vectors * other).sum(-1) for other in others], axis=-1)
    lines = xp.maximum(
        layer("words", words)
        + xp.concatenate([hindsight, cosines], axis=-1) @ weights["hindsight"]
        + drop(vectors * _VECTOR_SCALE) @ weights["vectors"],
        0,
    )
    for number in range(ROUNDS):
        lines = drop(lines)
        told = layer(f"tell{number}", lines)[..., neighbours, :]
        heard = told.reshape(*lines.shape[:-1], -1) @ weights[f"hear{number}"]
        thread = pooled(f"pool{number}", lines) @ weights[f"thread{number}"]
        lines += xp.maximum(layer(f"own{number}", lines) + heard + thread, 0)
    lines = drop(lines)
    of_thread = layer("verdicts", xp.maximum(layer("weigh", pooled("gather", lines)), 0))
    of_lines = layer("quotes", lines)
    return Logits(*xp.moveaxis(of_thread, -1, 0), *xp.moveaxis(of_lines, -1, 0))


def sigmoid(values: Array) -> Array:
    """The chances that NumPy's logits stand for."""
    return (1 + np.tanh(values / 2)) / 2
