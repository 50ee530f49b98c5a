"""The network. Pass `numpy` as `xp` to tag, and `jax.numpy` to train.

Every array's first axis runs over lines, and NumPy multiplies a stack of matrices one at a time.
So each line goes through products of the same shapes whatever its batch, and gets the same scores.
"""

from collections.abc import Mapping
from types import ModuleType

from unbraid.tagging.ranking.pair_features import Array
from unbraid.tagging.ranking.window import PADDING

Weights = Mapping[str, Array]

POOLS = 5
"""A line's wording is its words' sum, their maximum, the first two and the last."""
IMPOSSIBLE = -1e4


def read(xp: ModuleType, weights: Weights, words: Array) -> tuple[Array, Array]:
    """Each line's wording, and its subject as a vector of length below one."""
    places = words.T
    vectors = weights["wording"].take(places, axis=0)
    count = (places[:-1] != PADDING).sum(0, dtype=xp.float32)[:, None]
    body = vectors[:-1]
    pooled = [body.sum(0) / xp.sqrt(count + 1), body.max(0), vectors[0], vectors[1], vectors[-1]]
    subject = weights["subjects"].take(places[:-1], axis=0).sum(0)
    length = xp.sqrt(xp.vecdot(subject, subject))[:, None]
    return xp.concatenate(pooled, axis=1), subject / (length + 3)


def encode(
    xp: ModuleType, weights: Weights, wording: Array, subject: Array, features: Array
) -> tuple[Array, Array]:
    """Each line's encoding as a reply, and the shorter one that is kept of it as a parent."""
    inputs = xp.concatenate([wording, features], axis=1)[:, None]
    hidden = xp.maximum(inputs @ weights["line"] + weights["line_bias"], 0)
    as_parent = xp.concatenate([(hidden @ weights["as_parent"])[:, 0], subject], axis=1)
    return hidden @ weights["as_reply"] + weights["as_reply_bias"], as_parent


def score(
    xp: ModuleType, weights: Weights, replies: Array, parents: Array, pairs: Array, exists: Array
) -> Array:
    """[line, candidate]: the logit of being the parent."""
    width = weights["as_parent"].shape[1]
    manner, subjects = parents[..., :width], parents[..., width:]
    closeness = xp.vecdot(subjects, subjects[:, :1])[..., None]
    inputs = xp.concatenate([pairs, manner, manner * replies[..., :width], 3 * closeness], axis=2)
    hidden = xp.maximum(inputs @ weights["pair"] + replies[..., width:], 0)
    # Each candidate is judged beside the others: a thread starts where none of them fits.
    others = (exists[:, None, 1:] / xp.float32(exists.shape[1])) @ hidden[:, 1:]
    context = others @ weights["context"] + weights["compare_bias"]
    hidden = xp.maximum(hidden @ weights["compare"] + context, 0)
    logits: Array = xp.where(exists, hidden @ weights["verdict"], IMPOSSIBLE)
    return logits
