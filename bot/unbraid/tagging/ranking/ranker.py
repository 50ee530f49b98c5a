"""Running a trained model over a channel's lines."""

from collections.abc import Container, Iterator, Sequence
from functools import cache
from typing import Self

import numpy as np
from msgspec import Struct

from unbraid import models
from unbraid.errors import UnbraidError
from unbraid.model import Line
from unbraid.tagging.ranking import features, network
from unbraid.tagging.ranking.agenda import Agenda
from unbraid.tagging.ranking.window import SLOTS, Array, Batch, Window
from unbraid.text.listener import Listener
from unbraid.text.utterance import Utterance

# Words' vectors are stored in steps of `INPUT_STEP`, and all else in steps of `WEIGHT_STEP`.
_WORD_TABLES = ("wording", "subjects")


class Model(Struct, frozen=True):
    """Shared by every channel. In a file, the weights are small whole numbers."""

    vocabulary: dict[str, int]
    weights: network.Weights

    @classmethod
    def from_arrays(cls, arrays: models.Arrays) -> Self:
        """Raises `UnbraidError` unless the arrays fit today's features and network."""
        try:
            model = cls(
                {word: number for number, word in enumerate(arrays["vocabulary"].tolist())},
                {
                    name: steps.astype(np.float32) * _step(name)
                    for name, steps in arrays.items()
                    if name != "vocabulary"
                },
            )
            last_word = next(reversed(model.vocabulary))
            list(Ranker(model).rank(Listener().hear([Line(1, 0, "ana", last_word)])))
        except (LookupError, TypeError, ValueError, StopIteration):
            raise UnbraidError("that is no sp_rank model for this version of unbraid") from None
        return model

    def without(self, words: Container[str]) -> Self:
        """The model, with these words unknown to it."""
        kept = {word: row for word, row in self.vocabulary.items() if word not in words}
        tables = {name: self.weights[name][list(kept.values())] for name in _WORD_TABLES}
        return type(self)({word: row for row, word in enumerate(kept)}, {**self.weights, **tables})

    def to_arrays(self) -> models.Arrays:
        steps = {n: np.rint(w / _step(n)).astype(np.int16) for n, w in self.weights.items()}
        return steps | {"vocabulary": np.array(list(self.vocabulary))}


def _step(name: str) -> float:
    return network.INPUT_STEP if name in _WORD_TABLES else network.WEIGHT_STEP


@cache
def load(path: str | None) -> Model:
    arrays = models.load("sp_rank", path)
    try:
        return Model.from_arrays(arrays)
    except UnbraidError as error:
        raise UnbraidError(f"{path}: {error}") from None


class Ranker:
    """Weighs the possible parents of one channel's lines. It knows nothing of threads."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._window = Window()
        self._agenda = Agenda()
        width = model.weights["as_parent"].shape[1] + model.weights["subjects"].shape[1]
        # The largest part of a channel's memory. Its values are coarse, so half the bits will do.
        self._parents = np.zeros((SLOTS, width), np.float16)

    def rank(self, utterances: Sequence[Utterance]) -> Iterator[tuple[Batch, Array, Array]]:
        """Each batch with, by [candidate, line], the ages and the odds against the best."""
        window = self._window
        for batch in window.take_in(utterances):
            replies = self._encode(batch)
            ages = features.candidate_ages(window, batch)
            pairs = features.pair_features(window, batch, ages)
            slots = batch.slots - ages
            parents = self._parents.take(slots, 0).astype(np.float32)
            logits = network.score(np, self._model.weights, replies, parents, pairs)
            logits[np.isinf(window.times.take(slots))] = -np.inf
            self._agenda.weigh(batch.utterances, ages, logits)
            yield batch, ages, np.exp(logits - logits.max(0))

    def skip(self, utterances: Sequence[Utterance]) -> Iterator[int]:
        """Take in lines that need no parent. Yields their slots."""
        for batch in self._window.take_in(utterances):
            self._encode(batch)
            self._agenda.follow(batch.utterances)
            yield from batch.slots.tolist()

    def _encode(self, batch: Batch) -> Array:
        weights = self._model.weights
        words = features.word_numbers(batch.utterances, self._model.vocabulary)
        wording, subject = network.read(np, weights, words)
        facts = features.line_features(self._window, batch)
        replies, self._parents[batch.span] = network.encode(np, weights, wording, subject, facts)
        return replies
