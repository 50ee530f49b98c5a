"""Gradient descent for both digest networks, which learn their phrases' meanings as they go."""

from collections.abc import Callable, Sequence
from random import Random

import jax
import jax.numpy as jnp
import numpy as np
import optax

from unbraid.digest.vocabulary import Array
from unbraid.models import Arrays
from unbraid.training.digest.batches import LINES, Batch, schedule
from unbraid.training.digest.vocabulary import Lexicon

Drop = Callable[[Array, float], Array]
"""Zeroes that share of the values at random, and scales up the rest."""
Loss = Callable[[Arrays, Batch, Array, Array, Drop], Array]
"""Takes the weights, a batch, the sums of each line's meanings and cues, and dropout."""

_WEIGHT_DECAY = 0.05
_DROPPED_PHRASES = 0.25
_NOISE = 1 << 20


class Fitter:
    """Compiles one loss, and fits any number of networks to it."""

    def __init__(
        self, lexicon: Lexicon, loss: Loss, rate: float, meanings_pace: float, seed: int
    ) -> None:
        """Meanings start out good and have few examples each, so they learn at a slower pace."""
        self._meanings_pace = meanings_pace
        self._lexicon, self._loss, self._rate = lexicon, loss, rate
        self._random = Random(seed)
        # Slices of noise that is drawn once cost far less than fresh noise at each step.
        self._noise = jnp.asarray(np.random.default_rng(seed).random(_NOISE, np.float32))
        self._optimiser = optax.chain(
            optax.clip_by_global_norm(2),
            optax.scale_by_adam(),
            optax.add_decayed_weights(_WEIGHT_DECAY),
        )
        self._compiled_step = jax.jit(self._step, donate_argnums=(0, 1))

    def fit(self, start: Arrays, threads: Sequence[Batch], most_batches: int) -> Arrays:
        """The weights that `start` leads to, with the "meanings" that go with them."""
        weights = jax.tree.map(jnp.array, start | {"meanings": self._lexicon.meanings})
        state = self._optimiser.init(weights)
        count, batches = schedule(threads, most_batches, self._random)
        rates = np.interp(np.linspace(0, 1, count), [0, 0.1, 1], [0, self._rate, 0])
        for batch, rate in zip(batches, rates.tolist(), strict=True):
            offset = self._random.randrange(_NOISE // 2)
            weights, state = self._compiled_step(weights, state, batch, rate, self._noise, offset)
        weights["meanings"] = self._whole_meanings(weights["meanings"])
        return {name: np.asarray(array) for name, array in weights.items()}

    def _whole_meanings(self, parts: Array) -> Array:
        """A pair stands in for its last word, so it starts from that word's meaning."""
        words = self._lexicon.last_words
        return parts + parts[words] * (words != np.arange(len(words)))[:, None]

    def _step(
        self, weights: Arrays, state: Array, batch: Batch, rate: float, noise: Array, offset: Array
    ) -> tuple[Arrays, Array]:
        used = 0

        def drop(values: Array, share: float) -> Array:
            nonlocal used
            own = jax.lax.dynamic_slice_in_dim(noise, offset + used, values.size)
            used += values.size
            return values * (own.reshape(values.shape) >= share) / (1 - share)

        def by_line(values: Array) -> Array:
            return jax.ops.segment_sum(values, batch.line_of_phrase, LINES, indices_are_sorted=True)

        def loss(weights: Arrays) -> Array:
            kept = drop(jnp.ones((len(batch.phrases), 1)), _DROPPED_PHRASES)
            meanings = by_line(self._whole_meanings(weights["meanings"])[batch.phrases] * kept)
            cues = by_line(jnp.asarray(self._lexicon.cues, jnp.float32)[batch.phrases])
            return self._loss(weights, batch, meanings, cues, drop)

        updates, state = self._optimiser.update(jax.grad(loss)(weights), state, weights)
        updates["meanings"] *= self._meanings_pace
        return {name: weights[name] - rate * updates[name] for name in weights}, state
