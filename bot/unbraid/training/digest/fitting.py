"""Fits the network to whole threads' labels, through the same totals that `Tally` keeps."""

from collections.abc import Iterable, Sequence
from random import Random

import jax
import jax.numpy as jnp
import numpy as np
import optax

from unbraid.digest.network import SIGNS, Array, signs
from unbraid.digest.places import BY_ASKER, FEATURES, OPENS
from unbraid.digest.tally import UNCONFIRMED
from unbraid.models import Arrays
from unbraid.training.digest.batches import LINES, Batch, pack

Epochs = Sequence[Sequence[Batch]]
"""The threads to show the network in each epoch."""

_HIDDEN = 48
_LEARNING_RATE = 5e-3
_MEANINGS_RATE = 0.2
"""Meanings start out good and have few examples each, so they learn more slowly."""
_WEIGHT_DECAY = 0.05
_DROPPED_PHRASES = 0.3
_QUESTION_WEIGHT = 0.5
_FAINT = 1e-9


def fit(
    runs: Iterable[Epochs], meanings: Array, last_words: Array, cues: Array, seed: int
) -> Arrays:
    """The mean weights of several runs from one start, which vary much less than one run's."""
    optimiser = optax.chain(
        optax.clip_by_global_norm(2),
        optax.scale_by_adam(),
        optax.add_decayed_weights(_WEIGHT_DECAY),
    )

    def whole(parts: Array, phrases: Array) -> Array:
        # A pair stands in for its last word, so it starts from that word's meaning.
        words = jnp.asarray(last_words)[phrases]
        return parts[phrases] + parts[words] * (words != phrases)[:, None]

    def loss(weights: Arrays, batch: Batch, key: Array) -> Array:
        kept = jax.random.bernoulli(key, 1 - _DROPPED_PHRASES, (len(batch.phrases), 1))
        meant = whole(weights["meanings"], batch.phrases) * kept / (1 - _DROPPED_PHRASES)
        cued = jnp.asarray(cues, jnp.float32)[batch.phrases]
        sums = (jax.ops.segment_sum(part, batch.line_of_phrase, LINES) for part in (meant, cued))
        return _loss(signs(jnp, weights, next(sums), next(sums), batch.places), batch)

    @jax.jit
    def step(weights: Arrays, state: Array, batch: Batch, rate: float, noise: int) -> Array:
        gradients = jax.grad(loss)(weights, batch, jax.random.key(noise))
        updates, state = optimiser.update(gradients, state, weights)
        updates["meanings"] *= _MEANINGS_RATE
        return {name: weights[name] - rate * updates[name] for name in weights}, state

    random = Random(seed)
    start = _first_weights(meanings, cues.shape[1], seed)
    results = []
    for epochs in runs:
        batches = [b for threads in epochs for b in pack(random.sample(threads, len(threads)))]
        rates = np.interp(np.linspace(0, 1, len(batches)), [0, 0.1, 1], [0, _LEARNING_RATE, 0])
        weights, state = start, optimiser.init(start)
        for batch, rate in zip(batches, rates.tolist(), strict=True):
            weights, state = step(weights, state, batch, rate, random.getrandbits(31))
        results.append(weights)
    mean = {name: np.mean([weights[name] for weights in results], axis=0) for name in start}
    phrases = np.arange(len(meanings))
    return mean | {"meanings": np.asarray(whole(mean["meanings"], phrases), np.float16)}


def _first_weights(meanings: Array, cues: int, seed: int) -> Arrays:
    normal = np.random.default_rng(seed).normal
    inputs = meanings.shape[1] + cues + len(FEATURES)
    # Most lines offer nothing and decide nothing.
    bias = {"offers": -2.0, "decides": -2.0}
    weights = {
        "meanings": meanings,
        "hidden": normal(0, inputs**-0.5, (inputs, _HIDDEN)),
        "offset": np.zeros(_HIDDEN),
        "output": normal(0, 0.02, (_HIDDEN, len(SIGNS))),
        "bias": np.array([bias.get(sign, 0.0) for sign in SIGNS]),
    }
    return {name: array.astype(np.float32) for name, array in weights.items()}


def _loss(outputs: Array, batch: Batch) -> Array:
    asks, offers, decides, rambles, verdict, question, answer, credit = outputs.T
    opens, by_asker = batch.places[:, OPENS], batch.places[:, BY_ASKER]
    # Padding is a thread of its own, with no labels.
    real = jnp.cumsum(batch.statuses.any(axis=1)[::-1])[::-1] > 0
    thread = jnp.where(real, jnp.cumsum(opens).astype(int), 0)

    def total(values: Array) -> Array:
        """For each line, the sum over its thread."""
        return jax.ops.segment_sum(values, thread, LINES)[thread]

    def missed(scores: Array, eligible: Array, right: Array) -> Array:
        """The loss of choosing among the eligible lines, in threads where any is right."""
        odds = jnp.exp(jnp.clip(scores, -30, 30)) * eligible
        chosen = jnp.log(total(odds * right) + _FAINT) - jnp.log(total(odds) + _FAINT)
        return -(chosen * opens * (total(eligible * right) > 0)).sum()

    asked = jnp.log(total(asks) + _FAINT) + total(rambles)
    offered = jnp.log(total(offers * (1 - by_asker)) + _FAINT)
    solved = _latest(verdict, by_asker * decides / (1 + decides), opens)
    likely = jax.nn.log_sigmoid
    unsolved = likely(asked) + likely(-solved)
    statuses = [
        likely(-asked),
        unsolved + likely(-offered),
        unsolved + likely(offered),
        likely(asked) + likely(solved),
    ]
    answer += jax.ops.segment_sum(credit * by_asker, batch.parents, LINES) * (1 - by_asker)
    return (
        -(jnp.stack(statuses, axis=1) * batch.statuses).sum()
        + missed(question, by_asker, batch.questions) * _QUESTION_WEIGHT
        + missed(answer, 1 - opens, batch.answers)
    ) / opens.sum()


def _latest(verdicts: Array, shares: Array, opens: Array) -> Array:
    """The thread's verdict after each line, which replaces its share of the one before."""

    def after(before: Array, line: tuple[Array, Array, Array]) -> tuple[Array, Array]:
        verdict, share, opening = line
        now = jnp.where(opening, UNCONFIRMED, before + (verdict - before) * share)
        return now, now

    return jax.lax.scan(after, jnp.float32(UNCONFIRMED), (verdicts, shares, opens))[1]
