"""The network, over NumPy for tagging or `jax.numpy` for training: pass either as `xp`."""

from collections.abc import Mapping
from types import ModuleType

from unbraid.tagging.ranking.features import PADDING
from unbraid.tagging.ranking.window import Array

Weights = Mapping[str, Array]


def encode(xp: ModuleType, weights: Weights, words: Array, features: Array) -> tuple[Array, Array]:
    """Each line's encoding as a reply, and as a parent."""
    vectors = weights["embeddings"].take(words, axis=0)
    count = (words[:-1] != PADDING).sum(0, dtype=xp.float32)[:, None]
    pooled = [
        vectors[:-1].sum(0) / xp.sqrt(count + 1),
        vectors[:-1].max(0),
        vectors[0],
        vectors[-1],
    ]
    hidden = xp.maximum(_layer(weights, "line", xp.concatenate([*pooled, features], axis=1)), 0)
    return _layer(weights, "as_reply", hidden), _layer(weights, "as_parent", hidden)


def score(xp: ModuleType, weights: Weights, replies: Array, parents: Array, pairs: Array) -> Array:
    """[candidate, line, 2]: the logits of being the parent, and of being in the same thread."""
    width = parents.shape[-1]
    inputs = xp.concatenate([pairs, parents, parents * replies[:, :width]], axis=2)
    hidden = xp.maximum(_product(inputs, weights["pair"]) + replies[:, width:], 0)
    rivals = _layer(weights, "rivals", xp.concatenate([hidden.max(0), hidden[0]], axis=1))
    hidden = xp.maximum(_product(hidden, weights["compare"]) + rivals, 0)
    return _product(hidden, weights["verdict"])


def _layer(weights: Weights, name: str, inputs: Array) -> Array:
    return inputs @ weights[name] + weights[f"{name}_bias"]


def _product(inputs: Array, matrix: Array) -> Array:
    # One large product is much faster than one for each candidate.
    return (inputs.reshape(-1, len(matrix)) @ matrix).reshape(*inputs.shape[:-1], -1)
