"""Examples as arrays of one fixed shape, so that JAX compiles its step once."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from random import Random
from typing import NamedTuple

import jax
import numpy as np
from msgspec.structs import replace

from unbraid.digest.places import Place, Tokens
from unbraid.digest.vocabulary import Array, longest_phrases, table_of
from unbraid.text.phrases import Phrases
from unbraid.training.digest.examples import Example

LINES = 512
_PHRASES = 9000
_LONGEST_THREAD = 130
"""So many lines never have more phrases than a batch holds."""
_MOST_EPOCHS = 8
_FEWEST_BATCHES = 150


class Batch(NamedTuple):
    """Some threads, end to end. Padding is a thread of its own, which has no targets."""

    phrases: Array
    line_of_phrase: Array
    threads: Array
    """Each line's thread, known by its first row."""
    neighbours: Array
    """[line, kind of neighbour]: rows of this batch."""
    places: Array
    targets: Array
    hindsight: Array
    vectors: Array

    def total(self, values: Array) -> Array:
        """For each line, the sum of the values over its thread."""
        return jax.ops.segment_sum(values, self.threads, LINES, indices_are_sorted=True)[
            self.threads
        ]


def shortened(example: Example) -> Example:
    return replace(example, turns=example.turns[:_LONGEST_THREAD])


def thread_batch(
    phrases: Phrases,
    tokens: Sequence[Tokens],
    places: Sequence[Place],
    neighbours: Array,
    targets: Array,
) -> Batch:
    """One thread, with nothing yet that only the whole-thread model reads."""
    found, starts = longest_phrases(phrases, tokens)
    nothing = np.zeros((len(tokens), 0), np.float32)
    return Batch(
        found.astype(np.int32),
        np.repeat(np.arange(len(tokens), dtype=np.int32), np.diff(starts, append=len(found))),
        np.zeros(len(tokens), np.int32),
        neighbours.astype(np.int32),
        table_of(places),
        targets,
        nothing,
        nothing,
    )


def schedule(threads: Sequence[Batch], most: int, random: Random) -> tuple[int, Iterator[Batch]]:
    """How many batches to show a network, and those batches."""
    epoch = sum(len(thread.places) for thread in threads) / LINES
    count = min(most, max(_FEWEST_BATCHES, round(epoch * _MOST_EPOCHS)))
    return count, islice(_pack(lambda: random.sample(threads, len(threads))), count)


def _pack(epoch: Callable[[], list[Batch]]) -> Iterator[Batch]:
    waiting: list[Batch] = []
    lines = phrases = 0
    while True:
        for thread in epoch():
            lines, phrases = lines + len(thread.places), phrases + len(thread.phrases)
            if lines >= LINES or phrases > _PHRASES:
                yield _joined(waiting)
                waiting, lines, phrases = [], len(thread.places), len(thread.phrases)
            waiting.append(thread)


def _joined(threads: Sequence[Batch]) -> Batch:
    joined = Batch(*map(np.concatenate, zip(*threads, strict=True)))
    sizes = [len(thread.places) for thread in threads]
    starts = np.cumsum([0, *sizes[:-1]], dtype=np.int32)
    of_line, of_phrase = starts.repeat(sizes), starts.repeat([len(t.phrases) for t in threads])
    return Batch(
        _padded(joined.phrases, _PHRASES),
        _padded(joined.line_of_phrase + of_phrase, _PHRASES, LINES - 1),
        _padded(of_line, LINES, LINES - 1),
        _padded(joined.neighbours + of_line[:, None], LINES, LINES - 1),
        _padded(joined.places, LINES),
        _padded(joined.targets, LINES),
        _padded(joined.hindsight, LINES),
        _padded(joined.vectors, LINES),
    )


def _padded(array: Array, length: int, value: int = 0) -> Array:
    padding = np.full((length - len(array), *array.shape[1:]), value, array.dtype)
    return np.concatenate([array, padding])
