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
from unbraid.tagging.ranking.window import CANDIDATES, Array, Batch, Window
from unbraid.text.listener import Listener
from unbraid.text.utterance import Utterance

# Words' vectors are stored in steps of `INPUT_STEP`, and all else in steps of `WEIGHT_STEP`.
_WORD_TABLES = ("wording", "subjects")
_INPUT_STEP = np.array(network.INPUT_STEP, np.float32)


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
        width = model.weights["as_parent"].shape[1] + model.weights["subjects"].shape[1]
        self._window = Window(width)
        self._agenda = Agenda()

    def rank(self, utterances: Sequence[Utterance]) -> Iterator[tuple[Batch, Array]]:
        """Each batch with, by [candidate, line], the odds against the best."""
        window = self._window
        for batch in window.take_in(utterances):
            lines, pairs = features.describe(window, batch)
            replies = self._encode(batch, lines)
            slots = batch.slots - batch.candidates
            parents = window.encodings.take(slots, 0).astype(np.float32)
            parents *= _INPUT_STEP
            logits = network.score(np, self._model.weights, replies, parents, pairs)
            if batch.heard < CANDIDATES:
                logits[np.isinf(window.times.take(slots))] = -np.inf
            self._agenda.weigh(batch.utterances, batch.candidates, logits)
            yield batch, np.exp(logits - np.maximum.reduce(logits))

    def skip(self, utterances: Sequence[Utterance]) -> None:
        """Take in lines that need no parent."""
        for batch in self._window.take_in(utterances):
            self._encode(batch, features.describe(self._window, batch)[0])
            self._agenda.follow(batch.utterances)

    def _encode(self, batch: Batch, lines: Array) -> Array:
        weights = self._model.weights
        words = features.word_numbers(batch.utterances, self._model.vocabulary)
        wording, subject = network.read(np, weights, words)
        replies, as_parents = network.encode(np, weights, wording, subject, lines)
        self._window.encodings[batch.span] = as_parents / _INPUT_STEP
        return replies
