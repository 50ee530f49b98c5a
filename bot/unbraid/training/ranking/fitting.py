"""Fitting the network's weights with JAX."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
from numpy.random import Generator

from unbraid.models import Arrays
from unbraid.tagging.ranking import network
from unbraid.tagging.ranking.pair_features import Array
from unbraid.tagging.ranking.window import PADDING
from unbraid.training.ranking.examples import Examples

# The layers' widths. `_LINE` is computed once a line, and those after it for every candidate.
_WORDING, _LINE, _MANNER, _PAIR, _COMPARE = 32, 144, 20, 64, 48
_OWN_VECTORS = 1000
"""So many of the commonest words learn a vector of their own, on top of their usage."""
_DROPOUT = 0.25
_WARM_UP = 0.1
_FIXED = ("usage", "wording", "subjects")
"""The words' vectors. Left free, they learn the training logs by heart."""


def random_weights(usage: Array, subjects: Array, examples: Examples, rng: Generator) -> Arrays:
    shapes = {
        "usage_to_wording": (usage.shape[1], _WORDING),
        "line": (network.POOLS * _WORDING + examples.line_width, _LINE),
        "as_reply": (_LINE, _MANNER + _PAIR),
        "as_parent": (_LINE, _MANNER),
        "pair": (examples.pair_width + 2 * _MANNER + 1, _PAIR),
        "context": (_PAIR, _COMPARE),
        "compare": (_PAIR, _COMPARE),
        "verdict": (_COMPARE,),
    }
    weights = {
        name: rng.standard_normal(shape, np.float32) / shape[0] ** 0.5
        for name, shape in shapes.items()
    }
    for name in ("line", "as_reply", "compare"):
        weights[f"{name}_bias"] = np.zeros(shapes[name][1], np.float32)
    own = np.zeros((min(_OWN_VECTORS, len(usage)), _WORDING), np.float32)
    return weights | {"usage": usage, "usage_own": own, "subjects": subjects}


def for_tagging(weights: Arrays) -> Arrays:
    """The weights with each word's wording worked out, unless it is already."""
    if "wording" in weights:
        return weights
    own = weights["usage_own"]
    wording = jnp.dot(weights["usage"], weights["usage_to_wording"]).at[: len(own)].add(own)
    rest = {name: array for name, array in weights.items() if not name.startswith("usage")}
    return rest | {"wording": wording.at[PADDING].set(0).clip(0)}  # type: ignore[return-value]


def fit(weights: Arrays, examples: Examples, steps: int, rate: float, rng: Generator) -> Arrays:
    """The weights for tagging, after one cycle of the learning rate up to `rate`."""
    fixed: dict[str, Any] = {name: jnp.asarray(weights[name]) for name in _FIXED if name in weights}
    free: dict[str, Any] = {
        name: jnp.asarray(array) for name, array in weights.items() if name not in fixed
    }
    state = _OPTIMISER.init(free)
    rates = np.interp(np.linspace(0, 1, steps + 2)[1:-1], [0, _WARM_UP, 1], [0, rate, 0])
    for now, batch in zip(rates.tolist(), examples.batches(rng), strict=False):
        draws = rng.random((len(batch["lines"]), len(weights["line"]) - examples.line_width), "f")
        batch["kept"] = (draws > _DROPOUT) / np.float32(1 - _DROPOUT)
        free, state = _step(free, state, _gradients(free, fixed, batch), now)
    return {name: np.array(array) for name, array in for_tagging(free | fixed).items()}


def _roles(weights: Arrays) -> dict[str, str]:
    return {n: "hidden" if w.ndim == 2 and n != "usage_own" else "rest" for n, w in weights.items()}


# `_step` scales these rates, so that one compiled function serves every schedule.
_OPTIMISER = optax.partition(
    {"hidden": optax.contrib.muon(2, weight_decay=0.2), "rest": optax.adamw(1, weight_decay=0.1)},
    _roles,
)


@jax.jit
def _step(free: Arrays, state: Any, gradients: Arrays, rate: float) -> tuple[Arrays, Any]:
    updates, state = _OPTIMISER.update(gradients, state, free)
    return {name: array + rate * updates[name] for name, array in free.items()}, state


def _loss(free: Arrays, fixed: Arrays, batch: Arrays) -> jax.Array:
    """How unlikely the network finds the true parent, and any line of the true thread."""
    weights = for_tagging(free | fixed)
    wording, subject = network.read(jnp, weights, batch["words"])
    kept = wording * batch["kept"]
    replies, parents = network.encode(jnp, weights, kept, subject, batch["lines"])
    candidates, pairs = batch["candidates"], batch["pairs"].astype(jnp.float32)
    logits = network.score(
        jnp, weights, replies[candidates[:, 0]], parents[candidates], pairs, batch["exists"]
    )
    chances = jax.nn.log_softmax(logits)
    parent = -(batch["is_parent"] * chances).sum(1) / batch["is_parent"].sum(1).clip(1)
    thread = -jax.nn.logsumexp(jnp.where(batch["same_thread"], chances, network.IMPOSSIBLE), 1)
    return jnp.asarray((batch["weight"] * (parent + thread)).mean())


_gradients = jax.jit(jax.grad(_loss))
