"""Labelled stretches as arrays, through the very features that the tagger computes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

import numpy as np
from numpy.random import Generator

from unbraid.models import Arrays
from unbraid.tagging.ranking.pair_features import Array
from unbraid.tagging.ranking.window import PADDING, UNKNOWN, Window, word_numbers
from unbraid.training.ranking.stretches import LabelledStretch

BATCH = 512
_RUN = 32
"""A batch is made of runs of this many lines, which share most of their candidates."""
_LINES_STEP = 256
"""A batch's lines are padded to a multiple of this, as JAX compiles each shape anew."""
_WORD_DROPOUT = 0.12
_UNLABELLED = -1
_START_WEIGHT = 1.6
"""What a thread's first line counts for in a calm channel, where to miss it joins two subjects."""


class Examples:
    """The labelled lines whose thread is among their candidates, and the lines before them."""

    def __init__(self, stretches: Iterable[LabelledStretch], vocabulary: Mapping[str, int]) -> None:
        parts = defaultdict(list)
        offset = 0
        for stretch in stretches:
            for name, part in _parts(stretch, vocabulary):
                parts[name].append(part + offset if name == "candidates" else part)
            offset += len(stretch.utterances)
        self._arrays = {name: np.concatenate(parts.pop(name)) for name in list(parts)}
        self._words = self._arrays.pop("words")
        self._lines = self._arrays.pop("lines")
        self.line_width: int = self._lines.shape[-1]
        self.pair_width: int = self._arrays["pairs"].shape[-1]

    def __len__(self) -> int:
        return len(self._arrays["candidates"])

    def batches(self, rng: Generator) -> Iterator[Arrays]:
        """Pass after pass, in random order. `candidates` indexes a batch's `words` and `lines`."""
        while True:
            starts = rng.permutation(np.arange(0, len(self), _RUN)) + rng.integers(_RUN)
            for runs in np.resize(starts, (-(-len(self) // BATCH), BATCH // _RUN)):
                yield self._batch((runs[:, None] + np.arange(_RUN)).ravel() % len(self), rng)

    def _batch(self, rows: Array, rng: Generator) -> Arrays:
        batch = {name: array[rows] for name, array in self._arrays.items()}
        lines, batch["candidates"] = np.unique(batch["candidates"], return_inverse=True)
        lines = np.pad(lines, (0, -len(lines) % _LINES_STEP))
        words = self._words[lines]
        words[(rng.random(words.shape) < _WORD_DROPOUT) & (words != PADDING)] = UNKNOWN
        return batch | {"words": words, "lines": self._lines[lines]}


def _parts(stretch: LabelledStretch, vocabulary: Mapping[str, int]) -> Iterator[tuple[str, Array]]:
    """Named arrays whose first axis runs over lines, or over examples."""
    ids = np.array([utterance.line.id for utterance in stretch.utterances])
    threads = np.array([stretch.threads.get(line, _UNLABELLED) for line in ids.tolist()])
    labels = [stretch.parents.get(line, [_UNLABELLED]) for line in ids.tolist()]
    # Hardly any line has more than two parents.
    parents = np.array([(each[0], each[-1]) for each in labels])
    weights = np.array([stretch.weights.get(line, 1) for line in ids.tolist()])
    start_weight = 1 if stretch.is_busy else _START_WEIGHT
    for batch in Window().take_in(stretch.utterances):
        yield "words", word_numbers(batch.utterances, vocabulary).astype(np.int32)
        yield "lines", batch.lines
        candidates, new = batch.candidates, batch.candidates[:, 0]
        is_parent = (ids[candidates, None] == parents[new, None]).any(2) & batch.exists
        same_thread = (threads[candidates] == threads[new, None]) & batch.exists
        same_thread[:, 0] = False
        same_thread |= is_parent
        usable = (parents[new, 0] != _UNLABELLED) & same_thread.any(1)
        yield "pairs", batch.pairs[usable].astype(np.float16, order="C")
        yield "candidates", candidates[usable]
        yield "exists", batch.exists[usable]
        yield "is_parent", is_parent[usable]
        yield "weight", (weights[new] * np.where(is_parent[:, 0], start_weight, 1))[usable]
        yield "same_thread", same_thread[usable]
