"""The network that reads a whole thread. Training runs this same code in JAX.

Weights may have a leading axis, for several networks that are run side by side.
"""

from collections.abc import Callable, Mapping
from types import ModuleType
from typing import NamedTuple

import numpy as np

from unbraid.digest.vocabulary import Array
from unbraid.digest.whole.features import Hindsight, Neighbours

ROUNDS = 2
"""How often each line looks at its neighbours and at its thread."""
PARENT, _OPENING = map(Neighbours._fields.index, ("parent", "opening"))
_VECTOR_SCALE = 10
"""Brings a unit vector's parts near the size of the other inputs."""
_LIKENESS_SCALE = 3
_SHARPNESS = 20
"""Turns how far a line is after another into little more than whether it is."""
COSINES = 3
_SUREST = 15
TIES = 5
"""How many numbers say how a line stands to the one that states the subject."""
HIGHEST_POST = 3
_PROGRESS = Hindsight.__struct_fields__.index("progress")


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


class GistLogits(NamedTuple):
    """Each is [line], and is about a reader who sees only the lines that are quoted."""

    post: Array
    """The thread's place in a weekly report, as a share of `HIGHEST_POST`."""
    states: Array
    """That the line says by itself what the thread is about."""
    ends: Array
    """That after such a line, it tells how the matter came out."""
    adds: Array
    """That after such a line, it makes sense and tells more, or how it came out."""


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
) -> tuple[Array, Array, Array]:
    """Takes each line's `line_inputs`, `Hindsight`, unit vector and `Neighbours`, for `named`.

    `total` gives, for each line, the sum of [line, part] over the line's thread.
    `drop` is training's dropout.
    """

    def layer(name: str, inputs: Array) -> Array:
        return inputs @ weights[name] + weights[f"{name}_bias"]

    def pooled(name: str, lines: Array) -> Array:
        """A mean over the thread, in which each part has its own idea of which lines count."""
        both = layer(name, lines)
        width = both.shape[-1] // 2
        heed = odds(both[..., width:])
        return total(both[..., :width] * heed) / total(heed)

    def odds(scores: Array) -> Array:
        return xp.exp(xp.minimum(xp.maximum(scores, -_SUREST), _SUREST))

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

    # What may follow the subject depends on which line states it.
    stating = odds(of_lines[..., -1:])
    stating /= total(stating)
    likeness = (vectors * total(stating * vectors)).sum(-1, keepdims=True)
    progress = hindsight[:, _PROGRESS, None]
    after = progress - total(stating * progress)
    of_parent = stating[..., neighbours[:, PARENT], :]
    ties = [stating, of_parent, _LIKENESS_SCALE * likeness, after, xp.tanh(_SHARPNESS * after)]
    subject = total(stating * lines) @ weights["subject"]
    sequels = layer("sequel", xp.concatenate([lines, *ties], axis=-1)) + subject
    return of_thread, of_lines, layer("follows", xp.maximum(sequels, 0))


def named(of_thread: Array, of_lines: Array, of_sequels: Array) -> tuple[Logits, GistLogits]:
    """One network's `logits`, each of which is [line, logit], or the mean of several."""
    (*verdicts, post), (*quotes, states) = of_thread.T, of_lines.T
    return Logits(*verdicts, *quotes), GistLogits(post, states, *of_sequels.T)


def sigmoid(values: Array) -> Array:
    """The chances that NumPy's logits stand for."""
    return (1 + np.tanh(values / 2)) / 2
