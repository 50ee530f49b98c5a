"""A channel's latest lines as arrays, and where each new line stands among them."""

import re
from collections.abc import Sequence
from enum import IntEnum, auto
from functools import lru_cache
from itertools import chain
from typing import Any
from zlib import crc32

import numpy as np
from msgspec import Struct
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from unbraid.text.utterance import Utterance

Array = NDArray[Any]

WINDOW = 320
"""How far back a parent may lie. A parent's own features reach as far again, and the listener's
memory lies behind that, which together must stay within `HISTORY`."""
NEAREST = 3
"""How many of the latest lines are found for each `Relation`."""
TERMS = 16
TERM_BUCKETS = 1 << 14
NOBODY = 0

_DECORATION = re.compile(r"(?<=...)[\W\d_].*")


class Row(IntEnum):
    """Names the rows of an array, from 0."""

    @staticmethod
    def _generate_next_value_(name: str, start: int, count: int, last_values: list[int]) -> int:
        return count


class Who(Row):
    """The people around a line."""

    SPEAKER = auto()
    ADDRESSEE = auto()
    SECOND_ADDRESSEE = auto()
    NAMESAKE = auto()
    """The speaker's nick without decoration, which `ana_` and `ana|work` share."""
    PARTNER = auto()
    """Whom the speaker last addressed, before this line."""
    EARLIER_PARTNER = auto()
    CALLER = auto()
    """Who last addressed the speaker."""
    EARLIER_CALLER = auto()
    INTERRUPTED = auto()
    """The last other person to speak."""


class Relation(Row):
    """What an earlier line can be to a new one."""

    OWN = auto()
    TO_SPEAKER = auto()
    BY_ADDRESSEE = auto()
    BY_ADDRESSEE_TO_SPEAKER = auto()
    BY_SECOND_ADDRESSEE = auto()
    BY_NAMESAKE = auto()
    OWN_ADDRESSED = auto()
    OWN_TO_ADDRESSEE = auto()
    TO_ADDRESSEE = auto()
    BY_ANOTHER = auto()


class Sequel(Row):
    """What can follow a line."""

    SPEAKER_WENT_ON = auto()
    SPEAKER_WAS_ADDRESSED = auto()


class Arrivals(Struct, frozen=True):
    """A batch of new lines. In every array, the last axis runs over them."""

    utterances: Sequence[Utterance]
    places: Array
    """Their columns in the window."""
    ages: Array
    """[NEAREST, Relation]: how many lines back the latest such lines are, or `WINDOW`."""
    counts: Array
    """[Relation]: how many such lines the window holds."""


class Window:
    """The last batch and the `WINDOW` lines before it, a column each. At first they are blank."""

    def __init__(self) -> None:
        self.people = np.full((len(Who), WINDOW), NOBODY, np.int32)
        self.times = np.full(WINDOW, -np.inf)
        self.sequels = np.full((len(Sequel), WINDOW), WINDOW, np.int16)
        """How many lines later each `Sequel` came. It may lie in a line's future."""
        self.lengths = np.zeros(WINDOW, np.int16)
        self.terms = np.zeros((TERMS, WINDOW), np.int16)
        self.term_weights = np.zeros((TERMS, WINDOW), np.uint8)

    def extend(self, utterances: Sequence[Utterance]) -> Arrivals:
        count = len(utterances)
        places = np.arange(WINDOW, WINDOW + count)
        people = np.zeros((len(Who), count), np.int32)
        people[: Who.PARTNER] = np.array([_people(u.speaker, u.addressees) for u in utterances]).T
        terms, weights = _terms(utterances)
        self.people = slide(self.people, people)
        self.times = slide(self.times, np.array([u.line.at for u in utterances]))
        self.sequels = slide(self.sequels, np.full((len(Sequel), count), WINDOW, np.int16))
        self.lengths = slide(self.lengths, np.array([len(u.words) for u in utterances], np.int16))
        self.terms = slide(self.terms, terms)
        self.term_weights = slide(self.term_weights, weights)

        related = self._relations(count)
        counts = np.bitwise_count(np.packbits(related).view(np.uint64))
        counts = counts.reshape(len(Relation), count, -1).sum(-1)
        ages = _nearest(related)
        self._note_people(places - ages)
        self._note_sequels(places, ages)
        return Arrivals(utterances, places, ages, counts)

    def _relations(self, count: int) -> Array:
        """[Relation, new line, age - 1]"""
        named = self.people[: Who.PARTNER]
        speakers, firsts, seconds, namesakes = looking_back(named, count)
        speaker, first, second, namesake = somebody(named[:, WINDOW:, None])
        own = speakers == speaker
        to_speaker = (firsts == speaker) | (seconds == speaker)
        by_addressee = speakers == first
        to_addressee = firsts == first
        by_another = ~own
        relations = {
            Relation.OWN: own,
            Relation.TO_SPEAKER: to_speaker,
            Relation.BY_ADDRESSEE: by_addressee,
            Relation.BY_ADDRESSEE_TO_SPEAKER: by_addressee & to_speaker,
            Relation.BY_SECOND_ADDRESSEE: speakers == second,
            Relation.BY_NAMESAKE: (namesakes == namesake) & by_another,
            Relation.OWN_ADDRESSED: own & (firsts != NOBODY),
            Relation.OWN_TO_ADDRESSEE: own & to_addressee,
            Relation.TO_ADDRESSEE: to_addressee & by_another,
            Relation.BY_ANOTHER: by_another & (speakers != NOBODY),
        }
        return np.array(list(relations.values()))

    def _note_people(self, places: Array) -> None:
        found = places > np.arange(places.shape[-1])
        speakers, addressees = self.people[: Who.SECOND_ADDRESSEE].take(places, axis=1) * found
        new = self.people[:, WINDOW:]
        new[Who.PARTNER : Who.CALLER] = addressees[:2, Relation.OWN_ADDRESSED]
        new[Who.CALLER : Who.INTERRUPTED] = speakers[:2, Relation.TO_SPEAKER]
        new[Who.INTERRUPTED] = speakers[0, Relation.BY_ANOTHER]

    def _note_sequels(self, places: Array, ages: Array) -> None:
        for sequel, gaps in (
            (Sequel.SPEAKER_WENT_ON, ages[0, Relation.OWN]),
            (Sequel.SPEAKER_WAS_ADDRESSED, ages[:, Relation.BY_ADDRESSEE]),
        ):
            np.minimum.at(self.sequels[sequel], (places - gaps).ravel(), gaps.ravel())


def slide(old: Array, new: Array) -> Array:
    return np.concatenate([old[..., -WINDOW:], new], axis=-1)


def looking_back(rows: Array, count: int) -> Array:
    """A view [..., new line, age - 1] of the `WINDOW` columns before each of the last `count`."""
    # Reversed in memory, so that comparisons run forwards, which is many times faster.
    backwards = rows[..., -2::-1].copy()
    *outer, step = backwards.strides
    shape = (*rows.shape[:-1], count, WINDOW)
    return as_strided(backwards[..., count - 1 :], shape, (*outer, -step, step))


def somebody(people: Array) -> Array:
    """The same people, but with `NOBODY` unequal even to itself."""
    return np.where(people == NOBODY, -1, people)


def _nearest(related: Array) -> Array:
    rows = related.reshape(-1, WINDOW)
    each = np.arange(len(rows))
    found = np.empty((NEAREST, len(rows)), np.int16)
    for rank in range(NEAREST):
        rows[:, -1] = True
        found[rank] = nearest = rows.argmax(1)
        rows[each, nearest] = False
    return found.reshape(NEAREST, *related.shape[:2]) + 1


@lru_cache(maxsize=2048)
def _people(speaker: str, addressees: tuple[str, ...]) -> tuple[int, ...]:
    first, second = (*map(_number, addressees[:2]), NOBODY, NOBODY)[:2]
    return _number(speaker), first, second, _number(_DECORATION.sub("", speaker))


def _number(name: str) -> int:
    # Not `hash`, which differs from one run to the next.
    return crc32(name.encode(errors="replace")) >> 1 or 1


@lru_cache(maxsize=16384)
def _bucket(term: str) -> int:
    """Terms match by their first letters, a stemmer that suits any language."""
    return 1 + _number(term[:6].removesuffix("s")) % (TERM_BUCKETS - 1)


def _terms(utterances: Sequence[Utterance]) -> tuple[Array, Array]:
    """The buckets and weights (of 255) of each line's heaviest terms, heaviest first."""
    vectors = [u.terms for u in utterances]
    sizes = np.array(list(map(len, vectors)))
    buckets = np.fromiter(map(_bucket, chain.from_iterable(vectors)), np.int32)
    weights = np.fromiter(chain.from_iterable(map(dict.values, vectors)), np.float32)
    packed = np.zeros((len(vectors), max(TERMS, sizes.max())), np.int32)
    packed[np.arange(packed.shape[1]) < sizes[:, None]] = (weights * 255).astype(
        np.int32
    ) * TERM_BUCKETS + buckets
    packed.sort()
    weights, buckets = np.divmod(packed[:, : -TERMS - 1 : -1].T, TERM_BUCKETS)
    return buckets.astype(np.int16), weights.astype(np.uint8)
