"""The network. Pass `numpy` as `xp` to tag, and `jax.numpy` to train.

Its arithmetic is exact. Every input of a matrix product is rounded to a multiple of 1/128 and
every weight to one of 1/512, so that float32 holds each partial sum below 256 without error.
The order of the sums, which BLAS picks by the batch's size, then cannot change a result.
"""

from collections.abc import Mapping
from types import ModuleType

import numpy as np

from unbraid.tagging.ranking.features import PADDING
from unbraid.tagging.ranking.window import Array

Weights = Mapping[str, Array]

WEIGHT_STEP = 1 / 512
INPUT_STEP = 1 / 128

# Around this number, float32 has steps of `INPUT_STEP`.
_COARSE = np.array(1.5 * 2**23 * INPUT_STEP, np.float32)
_ZERO, _ONE, _THREE = (np.array(number, np.float32) for number in (0, 1, 3))


def read(xp: ModuleType, weights: Weights, words: Array) -> tuple[Array, Array]:
    """Each line's wording, and its subject as a vector of length below one."""
    vectors = weights["wording"].take(words, axis=0)
    count = (words[:-1] != PADDING).sum(0, dtype=xp.float32)[:, None]
    body = vectors[:-1]
    pooled = [body.sum(0) / xp.sqrt(count + _ONE), body.max(0), vectors[0], vectors[-1]]
    subject = weights["subjects"].take(words[:-1], axis=0).sum(0)
    length = xp.sqrt(xp.vecdot(subject, subject))[:, None]
    return xp.concatenate(pooled, axis=1), subject / (length + _THREE)


def encode(
    xp: ModuleType, weights: Weights, wording: Array, subject: Array, features: Array
) -> tuple[Array, Array]:
    """Each line's encoding as a reply, and the shorter one that is kept of it as a parent."""
    inputs = _rounded(xp.concatenate([wording, features], axis=1))
    hidden = _layer(xp, inputs, weights["line"], weights["line_bias"])
    as_parent = xp.concatenate([hidden.dot(weights["as_parent"]), subject], axis=1)
    return hidden.dot(weights["as_reply"]) + weights["as_reply_bias"], _rounded(as_parent)


def score(xp: ModuleType, weights: Weights, replies: Array, parents: Array, pairs: Array) -> Array:
    """[candidate, line]: the logit of being the parent."""
    width = weights["as_parent"].shape[1]
    manner, subjects = parents[..., :width], parents[..., width:]
    closeness = xp.vecdot(subjects, subjects[0])[..., None]
    inputs = xp.concatenate(
        [pairs, manner, manner * replies[:, :width], _THREE * closeness], axis=2
    )
    hidden = _layer(xp, _rounded(inputs), weights["pair"], replies[:, width:])
    hidden = _layer(xp, hidden, weights["compare"], weights["compare_bias"])
    return _product(hidden, weights["verdict"])[..., 0]


def _rounded(values: Array) -> Array:
    """Works in place where it can. Unlike `round`, it lets gradients through."""
    values += _COARSE
    values -= _COARSE
    return values


def _layer(xp: ModuleType, inputs: Array, matrix: Array, bias: Array) -> Array:
    sums = _product(inputs, matrix)
    sums += bias
    return _rounded(xp.maximum(sums, _ZERO))


def _product(inputs: Array, matrix: Array) -> Array:
    # One large product is much faster than one for each candidate.
    rows: Array = inputs.reshape(-1, len(matrix)).dot(matrix)
    return rows.reshape(*inputs.shape[:-1], -1)
