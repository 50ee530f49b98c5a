"""Trains `sp_rank`.

Teachers learn from the labelled lines. Together they label every line. A pupil that is quick
enough to ship learns from their labels, and last of all from the true ones.
"""

from collections.abc import Iterator, Sequence
from math import ceil

import numpy as np
from msgspec import Struct
from numpy.random import Generator

from unbraid.errors import UnbraidError
from unbraid.evaluation.corpus import LabelledLog
from unbraid.models import Arrays
from unbraid.tagging.ranking.ranker import Model, Ranker
from unbraid.text.listener import Listener
from unbraid.text.utterance import Utterance
from unbraid.training.ranking import fitting, word_vectors
from unbraid.training.ranking.examples import BATCH, MOST_PARENTS, Examples
from unbraid.training.ranking.labelled import Lesson, from_labels
from unbraid.training.ranking.variations import vary

_FEWEST_LABELS = 50
_TEACHERS = 2
_TEACHER = fitting.Widths(line=192, manner=32, pair=128, compare=64)
_PUPIL = fitting.Widths(line=160, manner=24, pair=64, compare=48)
_MOST_GUESSED_LINES = 400_000


class _Stage(Struct, frozen=True):
    epochs: int
    rate: float
    hiding: float = 0.1
    """The share of logs in which some nicks are hidden."""
    true_threads: bool = True
    fewest_steps: int = 200
    """Random weights need this many, however few the lines."""


_TEACHING = _Stage(epochs=7, rate=4e-3)
# The teachers saw the nicks, so they know more than the pupil wherever one is hidden.
_IMITATING = _Stage(epochs=4, rate=5e-3, hiding=0.4, true_threads=False)
_FINISHING = _Stage(epochs=3, rate=1.2e-3, fewest_steps=1)


def train(logs: Sequence[LabelledLog], seed: int, start: Arrays | None = None) -> Arrays:
    """A new model; or `start`, fine-tuned on the labelled lines."""
    rng = np.random.default_rng(seed)
    heard = [Listener().hear(log.lines) for log in logs]
    lessons = [lesson for lesson in map(from_labels, logs, heard) if lesson]
    labels = sum(map(len, lessons))
    if labels < _FEWEST_LABELS:
        raise UnbraidError(f"sp_rank needs {_FEWEST_LABELS} labelled lines, and found {labels}")
    if start is not None:
        model = Model.from_arrays(start)
        weights = _learn(dict(model.weights), lessons, _FINISHING, model.vocabulary, rng)
        return Model(model.vocabulary, weights).to_arrays()
    vocabulary = word_vectors.choose_vocabulary(heard)
    weights = _learn(_distil(heard, lessons, vocabulary, rng), lessons, _FINISHING, vocabulary, rng)
    # In an English channel the few Spanish lines answer each other. A model that knew their
    # words would take all of a Spanish channel for one thread.
    foreign = word_vectors.foreign_words(heard, vocabulary)
    return Model(vocabulary, fitting.for_tagging(weights)).without(foreign).to_arrays()


def _distil(
    heard: word_vectors.Logs, lessons: Sequence[Lesson], vocabulary: dict[str, int], rng: Generator
) -> Arrays:
    vectors = word_vectors.fit_vectors(heard, vocabulary, int(rng.integers(2**31)))
    sample = Examples(lessons[:1], vocabulary)

    def trained(widths: fitting.Widths, material: Sequence[Lesson], stage: _Stage) -> Arrays:
        weights = fitting.random_weights(*vectors, sample, widths, rng)
        return _learn(weights, material, stage, vocabulary, rng)

    teachers = [
        Model(vocabulary, fitting.for_tagging(trained(_TEACHER, lessons, _TEACHING)))
        for _ in range(_TEACHERS)
    ]
    share = min(1, _MOST_GUESSED_LINES / sum(map(len, heard)))
    guessed = [_guess(teachers, log[: ceil(share * len(log))]) for log in heard if log]
    return trained(_PUPIL, guessed, _IMITATING)


def _learn(
    weights: Arrays,
    lessons: Sequence[Lesson],
    stage: _Stage,
    vocabulary: dict[str, int],
    rng: Generator,
) -> Arrays:
    def batches() -> Iterator[Arrays]:
        while True:
            yield from Examples(vary(lessons, rng, stage.hiding), vocabulary).batches(rng)

    steps = max(stage.fewest_steps, stage.epochs * ceil(sum(map(len, lessons)) / BATCH))
    return fitting.fit(weights, batches(), steps, stage.rate, rng, true_threads=stage.true_threads)


def _guess(teachers: Sequence[Model], utterances: Sequence[Utterance]) -> Lesson:
    """The lines, with the teachers' mean chances for their likeliest parents as labels."""
    ids = [utterance.line.id for utterance in utterances]
    parents: dict[int, dict[int, float]] = {}
    threads: dict[int, int] = {}
    for opinions in zip(*(Ranker(teacher).rank(utterances) for teacher in teachers), strict=True):
        ages = opinions[0][0].candidates
        chances = np.mean([odds / odds.sum(0) for _, odds in opinions], axis=0)
        for line_ages, line_chances in zip(ages.T.tolist(), chances.T.tolist(), strict=True):
            index = len(threads)
            best = sorted(zip(line_chances, line_ages, strict=True), reverse=True)[:MOST_PARENTS]
            line = ids[index]
            parents[line] = {ids[index - age]: chance for chance, age in best if chance}
            threads[line] = threads.get(next(iter(parents[line])), line)
    return Lesson(utterances, parents, threads)
