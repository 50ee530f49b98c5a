"""The papers' single pass, with a small network to rank each line's possible parents."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from unbraid import models
from unbraid.model import Tag
from unbraid.tagging.ranking import features, network
from unbraid.tagging.ranking.window import WINDOW, Array, Arrivals, Window
from unbraid.text.utterance import Utterance

_CHUNK = 128


@cache
def _load(path: str | None) -> tuple[network.Weights, dict[str, int]]:
    arrays = dict(models.load("sp_rank", path))
    vocabulary = {word: number for number, word in enumerate(arrays.pop("vocabulary").tolist())}
    return arrays, vocabulary


class SpRank:
    def __init__(self, model: str | None = None) -> None:
        self._weights, self._vocabulary = _load(model)
        self._window = Window()
        self._parents = np.zeros((WINDOW, len(self._weights["as_parent_bias"])), np.float32)
        self._lines: list[int] = []
        self._threads: list[int] = []

    def feed(self, utterances: Sequence[Utterance]) -> list[Tag]:
        tags = []
        for start in range(0, len(utterances), _CHUNK):
            new, replies = self._take_in(utterances[start : start + _CHUNK])
            ages = features.candidate_ages(self._window, new)
            pairs = features.pair_features(self._window, new, ages)
            places = new.places - ages
            logits = network.score(np, self._weights, replies, self._parents[places], pairs)[..., 0]
            logits = np.where(np.isinf(self._window.times[places]), -np.inf, logits)
            odds = np.exp(logits - logits.max(0))
            for u, a, p in zip(
                new.utterances, ages.T.tolist(), (odds / odds.sum(0)).T.tolist(), strict=True
            ):
                line = u.line.id
                self._lines.append(line)
                self._threads.append(line)
                threads = [
                    self._threads[-1 - age] if chance else 0
                    for age, chance in zip(a, p, strict=True)
                ]
                sums = dict.fromkeys(threads, 0.0)
                for thread, chance in zip(threads, p, strict=True):
                    sums[thread] += chance
                thread = self._threads[-1] = max(sums, key=sums.__getitem__)
                age = -max(
                    (round(c, 3), -x) for c, x, t in zip(p, a, threads, strict=True) if t == thread
                )[1]
                tags.append(
                    Tag(
                        line, self._lines[-1 - age] if age else None, thread, round(sums[thread], 2)
                    )
                )
        return tags

    def restore(self, utterances: Sequence[Utterance], tags: Sequence[Tag]) -> None:
        for start in range(0, len(utterances), _CHUNK):
            self._take_in(utterances[start : start + _CHUNK])
            self._lines += [tag.line for tag in tags[start : start + _CHUNK]]
            self._threads += [tag.thread for tag in tags[start : start + _CHUNK]]

    def _take_in(self, utterances: Sequence[Utterance]) -> tuple[Arrivals, Array]:
        del self._lines[:-WINDOW], self._threads[:-WINDOW]
        new = self._window.extend(utterances)
        words = features.word_numbers(utterances, self._vocabulary)
        replies, parents = network.encode(
            np, self._weights, words, features.line_features(self._window, new)
        )
        self._parents = np.concatenate([self._parents[-WINDOW:], parents])
        return new, replies
