"""Fitting the network's weights with JAX."""

from collections.abc import Iterator
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
from msgspec import Struct
from numpy.random import Generator

from unbraid.models import Arrays
from unbraid.tagging.ranking import network
from unbraid.tagging.ranking.window import Array
from unbraid.training.ranking.examples import Examples

_WORDING = 48
_POOLS = 4
"""A line's wording is its words' sum, their maximum, the first and the last."""
_DROPOUT = 0.3
_WARM_UP = 0.1
_THREAD_LOSS = 1.0
_FIXED = ("usage", "wording", "subjects")
"""The words' vectors. Left free, they learn the training logs by heart."""
_IMPOSSIBLE = -1e4


class Widths(Struct, frozen=True):
    """Of the layers. Only `line` is computed once a line; the rest are for every candidate."""

    line: int
    manner: int
    pair: int
    compare: int


def random_weights(
    usage: Array, subjects: Array, sample: Examples, widths: Widths, rng: Generator
) -> Arrays:
    shapes = {
        "usage_to_wording": (usage.shape[1], _WORDING),
        "line": (_POOLS * _WORDING + sample.line_width, widths.line),
        "as_reply": (widths.line, widths.manner + widths.pair),
        "as_parent": (widths.line, widths.manner),
        "pair": (sample.pair_width + 2 * widths.manner + 1, widths.pair),
        "compare": (widths.pair, widths.compare),
        "verdict": (widths.compare,),
    }
    weights = {
        name: rng.standard_normal(shape, np.float32) / shape[0] ** 0.5
        for name, shape in shapes.items()
    }
    for name in ("line", "as_reply", "compare"):
        weights[f"{name}_bias"] = np.zeros(shapes[name][1], np.float32)
    return weights | {"usage": usage, "subjects": subjects}


def for_tagging(weights: Arrays) -> Arrays:
    """The weights with each word's wording worked out, unless it is already."""
    if "wording" in weights:
        return weights
    rest = {name: array for name, array in weights.items() if not name.startswith("usage")}
    return rest | {"wording": (weights["usage"] @ weights["usage_to_wording"]).clip(0)}


def fit(
    weights: Arrays,
    batches: Iterator[Arrays],
    steps: int,
    rate: float,
    rng: Generator,
    *,
    true_threads: bool = True,
) -> Arrays:
    """One cycle of the learning rate, up to `rate`. Without `true_threads`, only parents count."""
    fixed = {name: jnp.asarray(weights[name]) for name in _FIXED if name in weights}
    free = {name: jnp.asarray(array) for name, array in weights.items() if name not in fixed}
    state = _OPTIMISER.init(free)
    rates = np.interp(np.linspace(0, 1, steps + 2)[1:-1], [0, _WARM_UP, 1], [0, rate, 0])
    for now, batch in zip(rates.tolist(), batches, strict=False):
        draws = rng.random((len(batch["lines"]), _POOLS * _WORDING), np.float32)
        batch["kept"] = (draws > _DROPOUT) / np.float32(1 - _DROPOUT)
        free, state = _step(free, state, _gradients(free, fixed, batch, float(true_threads)), now)
    return {name: np.array(array) for name, array in (free | fixed).items()}


def _roles(weights: Arrays) -> dict[str, str]:
    return {n: "hidden" if w.ndim == 2 else "rest" for n, w in weights.items()}


# `_step` scales these rates, so that one compiled function serves every schedule.
_OPTIMISER = optax.partition(
    {"hidden": optax.contrib.muon(2, weight_decay=0.2), "rest": optax.adamw(1, weight_decay=0.1)},
    _roles,
)


@jax.jit
def _step(free: Arrays, state: Any, gradients: Arrays, rate: float) -> tuple[Arrays, Any]:
    updates, state = _OPTIMISER.update(gradients, state, free)
    return {name: array + rate * updates[name] for name, array in free.items()}, state


def _loss(free: Arrays, fixed: Arrays, batch: Arrays, true_threads: float) -> jax.Array:
    weights = for_tagging(free | fixed)
    wording, subject = network.read(jnp, weights, batch["words"])
    replies, parents = network.encode(
        jnp, weights, wording * batch["kept"], subject, batch["lines"]
    )
    candidates = batch["candidates"]
    pairs = batch["pairs"].astype(jnp.float32)
    logits = network.score(jnp, weights, replies[candidates[0]], parents[candidates], pairs)
    chances = jax.nn.log_softmax(jnp.where(batch["exists"], logits, _IMPOSSIBLE), axis=0)

    parent = -(batch["parent"] * chances).sum(0) / batch["parent"].sum(0).clip(1e-6)
    thread = -jax.nn.logsumexp(jnp.where(batch["same_thread"], chances, _IMPOSSIBLE), axis=0)
    return jnp.asarray(parent.mean() + true_threads * _THREAD_LOSS * thread.mean())


_gradients = jax.jit(jax.grad(_loss))
