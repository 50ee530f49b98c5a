"""Running a trained model over a channel's lines."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Self

import numpy as np
from msgspec import Struct

from unbraid import models
from unbraid.errors import UnbraidError
from unbraid.model import Line
from unbraid.tagging.ranking import network
from unbraid.tagging.ranking.pair_features import Array
from unbraid.tagging.ranking.window import SLOTS, LineBatch, Window, feature_names, word_numbers
from unbraid.text.agenda import Agenda
from unbraid.text.listener import Listener
from unbraid.text.utterance import Utterance


class Model(Struct, frozen=True):
    """Shared by every channel. Its file names the features that it learned from."""

    vocabulary: dict[str, int]
    weights: network.Weights

    @classmethod
    def from_arrays(cls, arrays: models.Arrays) -> Self:
        """Raises `UnbraidError` unless the arrays fit today's features and network."""
        weights = dict(arrays)
        try:
            if weights.pop("features").tolist() != feature_names():
                raise UnbraidError("that sp_rank model has other features: train it again")
            words = weights.pop("vocabulary").tolist()
            model = cls(
                {word: number for number, word in enumerate(words)},
                {name: array.astype(np.float32) for name, array in weights.items()},
            )
            list(Ranker(model).rank(Listener().hear([Line(1, 0, "ana", words[-1])])))
        except (LookupError, TypeError, ValueError):
            raise UnbraidError("that is no sp_rank model for this version of unbraid") from None
        return model

    def to_arrays(self) -> models.Arrays:
        names = {"vocabulary": list(self.vocabulary), "features": feature_names()}
        halved = {name: array.astype(np.float16) for name, array in self.weights.items()}
        return halved | {name: np.array(each) for name, each in names.items()}


@cache
def load(path: str | None) -> Model:
    arrays = models.load("sp_rank", path)
    try:
        return Model.from_arrays(arrays)
    except UnbraidError as error:
        raise UnbraidError(f"{path or 'the shipped model'}: {error}") from None


class Ranker:
    """Weighs the possible parents of one channel's lines. It knows nothing of threads."""

    def __init__(self, model: Model) -> None:
        self._model = model
        width = model.weights["as_parent"].shape[1] + model.weights["subjects"].shape[1]
        self._as_parents = np.zeros((SLOTS, width), np.float32)
        self._window = Window()
        self._agenda = Agenda()

    def rank(self, utterances: Sequence[Utterance]) -> Iterator[tuple[Array, Array]]:
        """For each batch, by [line, candidate]: how many lines back it is, and its chance."""
        weights = self._model.weights
        for batch in self._window.take_in(utterances):
            replies = self._encode(batch)
            parents = self._as_parents.take(batch.candidates % SLOTS, 0)
            logits = network.score(np, weights, replies, parents, batch.pairs, batch.exists)
            ages = batch.candidates[:, :1] - batch.candidates
            self._agenda.weigh(batch.utterances, ages, logits)
            odds = np.exp(logits - logits.max(1, keepdims=True))
            yield ages, odds / odds.sum(1, keepdims=True)

    def skip(self, utterances: Sequence[Utterance]) -> None:
        """Take in lines that need no parent."""
        for batch in self._window.take_in(utterances):
            self._encode(batch)
        self._agenda.follow(utterances)

    def _encode(self, batch: LineBatch) -> Array:
        """Keep the lines' encodings as parents, and return those as replies."""
        weights = self._model.weights
        words = word_numbers(batch.utterances, self._model.vocabulary)
        wording, subject = network.read(np, weights, words)
        replies, as_parents = network.encode(np, weights, wording, subject, batch.lines)
        self._as_parents[batch.candidates[:, 0] % SLOTS] = as_parents
        return replies
