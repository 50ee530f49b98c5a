"""Fitting one of the refiner's networks with JAX."""

from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
from numpy.random import Generator

from unbraid.models import Arrays
from unbraid.refining.chances import likely_threads
from unbraid.refining.features import PADDING, UNKNOWN
from unbraid.refining.network import IMPOSSIBLE, RefiningNetwork, Round
from unbraid.refining.passages import Array
from unbraid.training.refiner.examples import SIZE, LabelledWindow

_EPOCHS = 10
_FEWEST_WINDOWS = 320
"""A small set is gone through more often, until so many windows have been seen."""
_WINDOWS_A_STEP = 4
_RATE, _WARM_UP, _DECAY = 0.0056, 0.05, 0.12
_DROPPED, _WORDS_DROPPED = 0.15, 0.12
_WORD_WIDTH = 16
_ROUND_WEIGHTS = (0.5, 1.0)
_SAME_THREAD_WEIGHT = 2.0
_DRAWS = 1500 * SIZE
"""Enough for each value that may be dropped."""


class _Training(RefiningNetwork):
    """The network with dropout, by random factors that were drawn beforehand."""

    def __init__(self, weights: Arrays, factors: Array) -> None:
        super().__init__(jnp, weights)
        self._factors = factors

    def drop(self, values: Array) -> Array:
        own, self._factors = self._factors[: values.size], self._factors[values.size :]
        return values * own.reshape(values.shape)


class _Starting(RefiningNetwork):
    """The network that makes each layer's first weights as it comes to that layer."""

    def __init__(self, words: int, rng: Generator) -> None:
        self.made = {"words": rng.standard_normal((words, _WORD_WIDTH), np.float32) / 10}
        super().__init__(np, self.made)
        self._rng = rng

    def layer(self, name: str, width: int, inputs: Array) -> Array:
        count = inputs.shape[-1]
        self.made[name] = self._rng.standard_normal((count, width), np.float32) / count**0.5
        self.made[f"{name} bias"] = np.zeros(width, np.float32)
        return super().layer(name, width, inputs)


def fit(examples: Sequence[LabelledWindow], words: int, rng: Generator) -> Arrays:
    """Weights for a vocabulary of so many words, after one cycle of the learning rate."""
    starting = _Starting(words, rng)
    _same_thread_logits(starting, _rounds(starting, _as_floats(examples[0].arrays)))
    weights, state = starting.made, _OPTIMISER.init(starting.made)
    factors: Array = (rng.random(4 * _DRAWS) > _DROPPED) / np.float32(1 - _DROPPED)
    epochs = max(_EPOCHS, _FEWEST_WINDOWS // len(examples))
    order = [examples[index] for _ in range(epochs) for index in rng.permutation(len(examples))]
    steps = len(order) // _WINDOWS_A_STEP
    rates = np.interp(np.linspace(0, 1, steps + 2)[1:-1], [0, _WARM_UP, 1], [0, _RATE, 0])
    for step, rate in enumerate(rates.tolist()):
        gradients = []
        for example in order[step * _WINDOWS_A_STEP : (step + 1) * _WINDOWS_A_STEP]:
            numbers: Array = example.arrays["words"]
            offset = int(rng.integers(3 * _DRAWS))
            hidden = (rng.random(numbers.shape) < _WORDS_DROPPED) & (numbers != PADDING)
            arrays = example.arrays | {"words": np.where(hidden, UNKNOWN, numbers)}
            gradients.append(_gradients(weights, arrays, factors[offset : offset + _DRAWS]))
        weights, state = _step(weights, state, gradients, rate)
        # JAX would otherwise queue up many steps, each holding its windows.
        jax.block_until_ready(weights)  # type: ignore[no-untyped-call]
    return {name: np.array(array) for name, array in weights.items() if "same thread" not in name}


def _as_floats(arrays: Arrays) -> Arrays:
    return {n: a.astype(np.float32) if a.dtype == np.float16 else a for n, a in arrays.items()}


def _rounds(network: RefiningNetwork, window: Arrays) -> tuple[Round, Round]:
    xp, first = network.xp, network.first_round(window)
    threads = likely_threads(xp, window, xp.exp(jax.lax.stop_gradient(first.chances)))
    return first, network.second_round(window, first, threads)


def _same_thread_logits(network: RefiningNetwork, rounds: Sequence[Round]) -> list[Array]:
    """An output for training only, by which every pair teaches, and not just the best."""
    return [network.layer(f"same thread {n}", 1, r.pairs)[..., 0] for n, r in enumerate(rounds)]


def _loss(weights: Arrays, arrays: Arrays, factors: Array) -> Array:
    arrays, network = _as_floats(arrays), _Training(weights, factors)
    rounds = _rounds(network, arrays)
    total: Array = 0
    for share, found, logits in zip(
        _ROUND_WEIGHTS, rounds, _same_thread_logits(network, rounds), strict=True
    ):
        choice = -sum(
            jax.nn.logsumexp(jnp.where(arrays[right], found.chances, IMPOSSIBLE), 1)
            for right in ("is_parent", "same_thread")
        )
        pairs = optax.sigmoid_binary_cross_entropy(logits, arrays["same_thread"][:, 1:])
        pairs = (pairs * arrays["exists"]).mean(1) * (arrays["weight"] > 0)
        total += share * (choice * arrays["weight"] + _SAME_THREAD_WEIGHT * pairs).mean()
    return total


_gradients = jax.jit(jax.grad(_loss))


def _roles(weights: Arrays) -> dict[str, str]:
    return {
        name: "hidden" if array.ndim == 2 and array.shape[1] > _WORD_WIDTH else "rest"
        for name, array in weights.items()
    }


# `_step` scales these rates, so that one compiled function serves every schedule.
_OPTIMISER = optax.partition(
    {
        "hidden": optax.contrib.muon(2, beta=0.9, weight_decay=_DECAY),
        "rest": optax.adamw(1, weight_decay=_DECAY),
    },
    _roles,
)


@jax.jit
def _step(weights: Arrays, state: Any, gradients: list[Arrays], rate: float) -> tuple[Arrays, Any]:
    mean = {name: sum(each[name] for each in gradients) / len(gradients) for name in weights}
    updates, state = _OPTIMISER.update(mean, state, weights)
    return {name: array + rate * updates[name] for name, array in weights.items()}, state
