"""Trains the whole-thread digest model from `.digests` labels and the encoder's vectors."""

from collections.abc import Callable, Mapping, Sequence
from random import Random

import jax.numpy as jnp
import numpy as np
from msgspec.structs import replace

from unbraid.digest.places import PLACE_FIELDS
from unbraid.digest.vocabulary import Array, line_inputs
from unbraid.digest.whole import FEATURES, WholeReader
from unbraid.digest.whole.features import Hindsight, Neighbours, describe
from unbraid.digest.whole.network import COSINES, ROUNDS, THREAD_LOGITS, TIES, Logits, logits, named
from unbraid.encoder import WIDTH, Vectors, load_encoder
from unbraid.evaluation.corpus import LabelledLog
from unbraid.model import Status
from unbraid.models import Arrays
from unbraid.training.digest import fit_runs, network_of
from unbraid.training.digest.batches import Batch, shortened, thread_batch
from unbraid.training.digest.calibration import Trial, calibrate
from unbraid.training.digest.examples import Example, Part, held_out, parts_of, shown
from unbraid.training.digest.fitting import Drop, Fitter
from unbraid.training.digest.invented import invented_examples
from unbraid.training.digest.targets import Targets, gist_loss, loss, targets_of
from unbraid.training.digest.vocabulary import Lexicon, lexicon_of
from unbraid.training.whole_digest.titles import TitleExamples

Encode = Callable[[Sequence[str]], Vectors]

_RUNS = 3
_BATCHES = 5000
_RECALL = {Status.OPEN: 0.95, Status.SOLVED: 0.4}
"""A false "solved" misleads more than a missed one."""
_LINE_WIDTH = 64
_TOLD_WIDTH = 24
"""How much a line tells each of its neighbours."""
_POOLED_WIDTH = 32
_SEQUEL_WIDTH = 32
_LEARNING_RATE = 4e-3
_MEANINGS_PACE = 0.15
_DROPPED = 0.15
_DROPPED_OF_VECTOR = 0.5
_VARIED = 0.3
"""The share of the true threads from which ones with invented lines are made."""


def train(
    logs: Sequence[LabelledLog], seed: int, runs: int = _RUNS, encode: Encode | None = None
) -> Arrays:
    """Several networks that are run side by side, their calibration, and the titles' weigher."""
    labelled = [log for log in logs if log.digests]
    if not any(label.subject for log in labelled for label in log.digests or ()):
        labelled = list(map(_with_plain_gists, labelled))
    parts, lexicon, random = parts_of(labelled), lexicon_of(labelled, seed), Random(seed)
    live = fit_runs(parts, lexicon, seed, runs)
    examples = [_examples(part, random) for part in parts]
    texts = sorted({turn.line.text for own in examples for x in own for turn in x.turns})
    vectors = dict(zip(texts, (encode or load_encoder().encode)(texts), strict=True))
    threads = [[_encode(x, lexicon, vectors) for x in own] for own in examples]

    fitter, titles = Fitter(lexicon, _loss, _LEARNING_RATE, _MEANINGS_PACE, seed), TitleExamples()
    results: list[Arrays] = []
    trials: list[Trial] = []
    for run in range(runs):
        start = _first_weights(lexicon, random.getrandbits(31))
        results.append(fitter.fit(start, shown(threads, run), _BATCHES))
        reader = WholeReader(_side_by_side(lexicon, results[-1:], [live[run]]))
        for example in held_out(parts, run):
            thread = describe(example.lines, example.tags)
            [(findings, chances)] = reader.read([thread], [_vectors_of(example, vectors)])
            trials.append((example, findings))
            titles.add(example, thread, chances)
    meanings = np.mean([weights["meanings"] for weights in results], axis=0)
    return (
        _side_by_side(lexicon, results, live)
        | calibrate(trials, _RECALL)
        | titles.fit(lexicon.words, meanings, seed)
    )


def _with_plain_gists(log: LabelledLog) -> LabelledLog:
    """With its other labels in place of those of gists, as the networks must learn from some."""
    labels = [
        replace(
            label,
            post=label.worth,
            subject=label.question or label.key[:1],
            ending=label.outcome or label.answer,
            good=label.key[1:],
        )
        for label in log.digests or ()
    ]
    return replace(log, digests=labels)


def _examples(part: Part, random: Random) -> list[Example]:
    """Those whose gist is labelled are few, and are shown twice."""
    real = [*part.true, *part.found]
    again = [example for example in real if example.subject is not None]
    return [*real, *again, *invented_examples(part.true or part.found, _VARIED, random)]


def _vectors_of(example: Example, vectors: Mapping[str, Vectors]) -> Vectors:
    return np.array([vectors[turn.line.text] for turn in example.turns])


def _encode(example: Example, lexicon: Lexicon, vectors: Mapping[str, Vectors]) -> Batch:
    example = shortened(example)
    thread = describe(example.lines, example.tags)
    targets = targets_of(example, thread.tokens)
    batch = thread_batch(lexicon.phrases, thread.tokens, thread.places, thread.neighbours, targets)
    return batch._replace(hindsight=thread.hindsight, vectors=_vectors_of(example, vectors))


def _side_by_side(lexicon: Lexicon, networks: Sequence[Arrays], live: Sequence[Arrays]) -> Arrays:
    stacked = {
        f"network_{name}": np.stack([own[name] for own in networks]).astype(np.float16)
        for name in networks[0]
        if name != "meanings"
    }
    meanings = np.hstack([own["meanings"] for own in networks])
    in_order = {f"live_{name}": array for name, array in network_of(lexicon, live).items()}
    return stacked | in_order | lexicon.arrays(meanings) | {"features": np.array(FEATURES)}


def _first_weights(lexicon: Lexicon, seed: int) -> Arrays:
    words = lexicon.meanings.shape[1] + lexicon.cues.shape[1] + len(PLACE_FIELDS)
    with_bias = {
        "words": (words, _LINE_WIDTH),
        "gather": (_LINE_WIDTH, 2 * _LINE_WIDTH),
        "weigh": (_LINE_WIDTH, _LINE_WIDTH),
        "verdicts": (_LINE_WIDTH, THREAD_LOGITS + 1),
        "quotes": (_LINE_WIDTH, len(Logits._fields) - THREAD_LOGITS + 1),
        "sequel": (_LINE_WIDTH + TIES, _SEQUEL_WIDTH),
        "follows": (_SEQUEL_WIDTH, 2),
    }
    plain = {
        "hindsight": (len(Hindsight.__struct_fields__) + COSINES, _LINE_WIDTH),
        "vectors": (WIDTH, _LINE_WIDTH),
        "subject": (_LINE_WIDTH, _SEQUEL_WIDTH),
    }
    for number in range(ROUNDS):
        with_bias[f"own{number}"] = (_LINE_WIDTH, _LINE_WIDTH)
        with_bias[f"tell{number}"] = (_LINE_WIDTH, _TOLD_WIDTH)
        with_bias[f"pool{number}"] = (_LINE_WIDTH, 2 * _POOLED_WIDTH)
        plain[f"hear{number}"] = (len(Neighbours._fields) * _TOLD_WIDTH, _LINE_WIDTH)
        plain[f"thread{number}"] = (_POOLED_WIDTH, _LINE_WIDTH)
    normal = np.random.default_rng(seed).normal
    weights = {
        name: normal(0, 0.6 * shape[0] ** -0.5, shape)
        for name, shape in (with_bias | plain).items()
    }
    weights |= {f"{name}_bias": np.zeros((1, shape[1])) for name, shape in with_bias.items()}
    return {name: array.astype(np.float32) for name, array in weights.items()}


def _loss(weights: Arrays, batch: Batch, meanings: Array, cues: Array, drop: Drop) -> Array:
    vectors = batch.vectors.astype(jnp.float32)
    outputs = logits(
        jnp,
        weights,
        line_inputs(jnp, meanings, cues, batch.places),
        batch.hindsight,
        vectors / jnp.linalg.norm(vectors, axis=1, keepdims=True).clip(1),
        batch.neighbours,
        batch.total,
        lambda values: drop(values, _DROPPED_OF_VECTOR if values.shape[1] == WIDTH else _DROPPED),
    )
    (found, gist), targets = named(*outputs), Targets(*batch.targets.T)
    return loss(found, targets, batch.total) + gist_loss(gist, targets, batch.total)
