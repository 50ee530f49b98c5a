"""Trains `sp_rank`."""

from collections.abc import Sequence
from math import ceil

import numpy as np

from unbraid.errors import UnbraidError
from unbraid.evaluation.corpus import LabelledLog
from unbraid.models import Arrays
from unbraid.tagging.ranking.ranker import Model
from unbraid.text.listener import Listener
from unbraid.training.ranking import fitting, word_vectors
from unbraid.training.ranking.examples import BATCH, Examples
from unbraid.training.ranking.stretches import from_labels
from unbraid.training.ranking.variations import variations

_FEWEST_LABELS = 50
_EPOCHS, _RATE = 7, 5e-3
_FEWEST_STEPS = 100
"""Random weights need this many, however few the lines."""
_TUNING_EPOCHS, _TUNING_RATE = 4, 1.2e-3


def train(logs: Sequence[LabelledLog], seed: int, start: Arrays | None = None) -> Arrays:
    """A new model; or `start`, fine-tuned on the labelled lines."""
    rng = np.random.default_rng(seed)
    heard = [Listener().hear(log.lines) for log in logs]
    stretches = [stretch for stretch in map(from_labels, logs, heard) if stretch]
    labels = sum(map(len, stretches))
    if labels < _FEWEST_LABELS:
        raise UnbraidError(f"sp_rank needs {_FEWEST_LABELS} labelled lines, and found {labels}")
    if start is not None:
        model = Model.from_arrays(start)
        examples = Examples(stretches, model.vocabulary)
        steps = _TUNING_EPOCHS * ceil(len(examples) / BATCH)
        weights = fitting.fit(dict(model.weights), examples, steps, _TUNING_RATE, rng)
        return Model(model.vocabulary, weights).to_arrays()
    vocabulary = word_vectors.choose_vocabulary(heard)
    usage, subjects = word_vectors.fit_vectors(heard, vocabulary, seed)
    examples = Examples([*stretches, *variations(stretches, rng)], vocabulary)
    weights = fitting.random_weights(usage, subjects, examples, rng)
    steps = max(_FEWEST_STEPS, _EPOCHS * ceil(len(examples) / BATCH))
    return Model(vocabulary, fitting.fit(weights, examples, steps, _RATE, rng)).to_arrays()
