"""Examples as arrays of one fixed shape, so that JAX compiles its step once."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from unbraid.digest.network import Array
from unbraid.digest.phrases import RARE, Phrases
from unbraid.digest.places import OPENS, Cast
from unbraid.model import Status
from unbraid.text.words import split, tokenise
from unbraid.training.digest.examples import Example

LINES = 512
_PHRASES = 12_000
_LONGEST_THREAD = 150


class Batch(NamedTuple):
    """Some threads, end to end. Padding belongs to the last line, which has no labels."""

    phrases: Array
    line_of_phrase: Array
    places: Array
    parents: Array
    """Each line's parent, or the line itself if that is not here."""
    statuses: Array
    """[line, status]: true at a thread's last line, for its label."""
    questions: Array
    answers: Array


def encode(example: Example, phrases: Phrases, known: frozenset[str] | None = None) -> Batch:
    """One thread, as if all words but the `known` were rare."""
    turns = example.turns[:_LONGEST_THREAD]
    tokens = [tokenise(split(turn.line.text)) for turn in turns]
    cast = Cast()
    places = [cast.place(t.line, t.parent, words) for t, words in zip(turns, tokens, strict=True)]
    opening = max(index for index, place in enumerate(places) if place[OPENS])
    turns, tokens, places = turns[opening:], tokens[opening:], places[opening:]
    if known is not None:
        tokens = [tuple(word if word in known else RARE for word in line) for line in tokens]

    found, starts = phrases.find(tokens)
    rows: dict[int | None, int] = {turn.line.id: row for row, turn in enumerate(turns)}
    statuses = np.zeros((len(turns), len(Status)), bool)
    statuses[-1] = [status is example.status for status in Status]
    return Batch(
        found,
        np.repeat(np.arange(len(turns)), np.diff(starts, append=len(found))),
        np.array(places, np.float32),
        np.array([rows.get(turn.parent, row) for row, turn in enumerate(turns)]),
        statuses,
        np.array([turn.line.id in example.question for turn in turns]),
        np.array([turn.line.id in example.answer for turn in turns]),
    )


def pack(threads: Iterable[Batch]) -> Iterator[Batch]:
    waiting: list[Batch] = []
    lines = phrases = 0
    for thread in threads:
        lines, phrases = lines + len(thread.places), phrases + len(thread.phrases)
        if lines >= LINES or phrases > _PHRASES:
            yield _joined(waiting)
            waiting, lines, phrases = [], len(thread.places), len(thread.phrases)
        waiting.append(thread)
    yield _joined(waiting)


def _joined(threads: Sequence[Batch]) -> Batch:
    starts = np.cumsum([0, *(len(thread.places) for thread in threads)])
    shifted = [
        thread._replace(line_of_phrase=thread.line_of_phrase + at, parents=thread.parents + at)
        for thread, at in zip(threads, starts, strict=False)
    ]
    phrases, line_of_phrase, *by_line = map(np.concatenate, zip(*shifted, strict=True))
    return Batch(
        _padded(phrases, _PHRASES),
        _padded(line_of_phrase, _PHRASES, LINES - 1),
        *(_padded(array, LINES) for array in by_line),
    )


def _padded(array: Array, length: int, value: int = 0) -> Array:
    padding = np.full((length - len(array), *array.shape[1:]), value, array.dtype)
    return np.concatenate([array, padding])
