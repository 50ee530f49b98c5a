"""Lessons as arrays, through the very features that the tagger computes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

import numpy as np
from numpy.random import Generator

from unbraid.models import Arrays
from unbraid.tagging.ranking import features
from unbraid.tagging.ranking.window import Array, Window
from unbraid.training.ranking.labelled import Lesson

BATCH = 256
MOST_PARENTS = 6
_RUN = 16
"""A batch is made of runs of this many lines, which share most of their candidates."""
_LINES_STEP = 192
"""A batch's lines are padded to a multiple of this, as JAX compiles each shape anew."""
_WORD_DROPOUT = 0.15
_UNLABELLED = -1


class Examples:
    """The labelled lines whose thread is among their candidates, and the lines before them."""

    def __init__(self, lessons: Iterable[Lesson], vocabulary: Mapping[str, int]) -> None:
        parts = defaultdict(list)
        offset = 0
        for lesson in lessons:
            for name, part in _parts(lesson, vocabulary):
                parts[name].append(part + offset if name == "candidates" else part)
            offset += len(lesson.utterances)
        self._arrays = {name: np.concatenate(parts.pop(name)) for name in list(parts)}
        self._words = self._arrays.pop("words")
        self._lines = self._arrays.pop("lines")
        self.line_width: int = self._lines.shape[-1]
        self.pair_width: int = self._arrays["pairs"].shape[-1]

    def __len__(self) -> int:
        return len(self._arrays["candidates"])

    def batches(self, rng: Generator) -> Iterator[Arrays]:
        """One pass in random order. `candidates` indexes the batch's `words` and `lines`."""
        starts = rng.permutation(np.arange(0, len(self), _RUN))
        for runs in np.resize(starts, (-(-len(self) // BATCH), BATCH // _RUN)):
            rows = (runs[:, None] + np.arange(_RUN)).ravel() % len(self)
            batch = {name: array[rows].swapaxes(0, 1) for name, array in self._arrays.items()}
            lines, batch["candidates"] = np.unique(batch["candidates"], return_inverse=True)
            lines = np.pad(lines, (0, -len(lines) % _LINES_STEP))
            words = self._words[lines].T
            words[(rng.random(words.shape) < _WORD_DROPOUT) & (words != features.PADDING)] = (
                features.UNKNOWN
            )
            yield batch | {"words": words, "lines": self._lines[lines]}


def _parts(lesson: Lesson, vocabulary: Mapping[str, int]) -> Iterator[tuple[str, Array]]:
    """Named arrays whose first axis runs over lines, or over examples."""
    ids = np.array([utterance.line.id for utterance in lesson.utterances])
    threads = np.array([lesson.threads.get(line, _UNLABELLED) for line in ids.tolist()])
    parents, weights = _parents(lesson)
    window = Window()
    done = 0
    for batch in window.take_in(lesson.utterances):
        new = np.arange(done, done + len(batch.slots))
        done += len(new)
        yield "words", features.word_numbers(batch.utterances, vocabulary).T
        lines, pairs = features.describe(window, batch)
        yield "lines", lines
        if not weights[new].any():
            continue
        candidates = new[:, None] - batch.candidates.T
        exists = candidates >= 0
        candidates = candidates.clip(0)
        is_parent = ids[candidates, None] == parents[new, None]
        parent = (is_parent * weights[new, None]).sum(2) * exists
        same_thread = (threads[candidates] == threads[new, None]) & exists
        same_thread[:, 0] = threads[new] == ids[new]
        same_thread |= parent == 1
        usable = weights[new].any(1) & same_thread.any(1)
        yield "pairs", pairs.swapaxes(0, 1)[usable].astype(np.float16)
        yield "candidates", candidates[usable]
        yield "exists", exists[usable]
        yield "parent", parent[usable]
        yield "same_thread", same_thread[usable]


def _parents(lesson: Lesson) -> tuple[Array, Array]:
    """[line, MOST_PARENTS]: each line's parents, and their weights."""
    none = [(_UNLABELLED, 0.0)] * MOST_PARENTS
    table = np.array(
        [
            [*lesson.parents.get(u.line.id, {}).items(), *none][:MOST_PARENTS]
            for u in lesson.utterances
        ]
    )
    return table[..., 0].astype(int), table[..., 1].astype(np.float32)
