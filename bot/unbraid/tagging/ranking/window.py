"""A channel's latest lines as arrays, and where each new line stands among them."""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum, auto
from functools import lru_cache
from itertools import chain
from typing import Any
from zlib import crc32

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from unbraid.text.utterance import Utterance

Array = NDArray[Any]

WINDOW = 320
"""How far back a parent may lie. A parent's own features reach as far again, and the roster's
memory lies behind that. Together they must stay within `HISTORY`."""
BATCH = 160
"""The most lines that are worked on at once."""
SLOTS = WINDOW + BATCH
TERMS = 12
TERM_BITS = 13
NOBODY = 0

_NEAREST = 3
_ADDRESS = re.compile(r"://[!-~]{1,200}")
_DECORATION = re.compile(r"(?<=...)[\W\d_].*")


class _Rows(IntEnum):
    """Names the rows of an array, from 0."""

    @staticmethod
    def _generate_next_value_(name: str, start: int, count: int, last_values: list[int]) -> int:
        return count


class Who(_Rows):
    """The people around a line. Those from `PARTNER` on are found in earlier lines."""

    SPEAKER = auto()
    ADDRESSEE = auto()
    SECOND_ADDRESSEE = auto()
    NAME = auto()
    """The speaker's nick without decoration, which `ana_` and `ana|work` share."""
    ADDRESSEE_NAME = auto()
    LINK = auto()
    """No person, but matched in the same way: the first link in the line."""
    PARTNER = auto()
    """Whom the speaker last addressed."""
    EARLIER_PARTNER = auto()
    CALLER = auto()
    """Who last addressed the speaker."""
    EARLIER_CALLER = auto()
    INTERRUPTED = auto()
    """The last other person to speak."""


class Relation(_Rows):
    """What an earlier line can be to a new one."""

    OWN = auto()
    BY_ADDRESSEE = auto()
    TO_SPEAKER = auto()
    BY_ADDRESSEE_TO_SPEAKER = auto()
    OWN_TO_ADDRESSEE = auto()
    BY_SECOND_ADDRESSEE = auto()
    BY_NAMESAKE = auto()
    OWN_ADDRESSED = auto()
    TO_ADDRESSEE = auto()
    SAME_LINK = auto()
    OWN_WITH_LINK = auto()
    """Their number gives away a bot that announces commits or bugs."""
    BY_ANOTHER = auto()


_SOURCES = {
    Who.PARTNER: (0, Relation.OWN_ADDRESSED, Who.ADDRESSEE),
    Who.EARLIER_PARTNER: (1, Relation.OWN_ADDRESSED, Who.ADDRESSEE),
    Who.CALLER: (0, Relation.TO_SPEAKER, Who.SPEAKER),
    Who.EARLIER_CALLER: (1, Relation.TO_SPEAKER, Who.SPEAKER),
    Who.INTERRUPTED: (0, Relation.BY_ANOTHER, Who.SPEAKER),
}
_SOURCE_RANKS, _SOURCE_RELATIONS, _SOURCE_PEOPLE = np.array(list(_SOURCES.values())).T
_NAMED = len(Who) - len(_SOURCES)
_SEQUELS = np.array([Relation.OWN, Relation.BY_ADDRESSEE])[:, None]


class Batch(Struct, frozen=True):
    """New lines. The last axis of each array runs over them."""

    utterances: Sequence[Utterance]
    span: slice
    """Their slots in the window..."""
    slots: Array
    """...and the same as an array. Subtract an age to find an earlier line's."""
    people: Array
    """[Who], with -1 for `NOBODY`, so that it equals nothing in the window."""
    ages: Array
    """[rank, Relation]: how many lines back the latest three such lines are, or `WINDOW`."""
    counts: Array
    """[Relation]: how many such lines the window holds."""


class Window:
    """A ring of slots, one for each recent line. The last axis of each array runs over them."""

    def __init__(self) -> None:
        self.people = np.full((len(Who), SLOTS), NOBODY, np.int32)
        self.times = np.full(SLOTS, -np.inf)
        self.sequels = np.full((len(_SEQUELS), SLOTS), WINDOW, np.int16)
        """How many lines later its speaker spoke again, and was addressed. This looks ahead
        within a batch, so compare it with the line's age."""
        self.terms = np.zeros((TERMS, SLOTS), np.int32)
        """The heaviest terms, each a weight out of 255 above `TERM_BITS` of hash."""
        self.for_everyone = np.zeros(SLOTS, bool)
        self._next = 0

    def take_in(self, utterances: Sequence[Utterance]) -> Iterator[Batch]:
        """Add the lines, a batch at a time. Be done with each batch before asking for the next."""
        start = 0
        while start < len(utterances):
            batch = utterances[start : start + min(BATCH, SLOTS - self._next)]
            start += len(batch)
            yield self._add(batch)

    def _add(self, utterances: Sequence[Utterance]) -> Batch:
        span = slice(self._next, self._next + len(utterances))
        slots = np.arange(span.start, span.stop)
        self._next = span.stop % SLOTS
        people = self.people[:, span]
        people[: Who.LINK].T[:] = [_named(u.speaker, u.addressees) for u in utterances]
        people[Who.LINK] = [
            _link(u.line.text) if "://" in u.line.text else NOBODY for u in utterances
        ]
        self.times[span] = [u.line.at for u in utterances]
        self.for_everyone[span] = [len(u.words) > 5 and not u.addressees for u in utterances]
        self.terms[:, span] = _heaviest_terms(utterances)
        self.sequels[:, span] = WINDOW

        related = _relate(
            _somebody(people[:_NAMED, :, None]), looking_back(self.people[:_NAMED], span)
        )
        counts = np.bitwise_count(np.packbits(related, axis=2).view(np.uint64)).sum(2)
        ages = _nearest(related)

        sources = ages[_SOURCE_RANKS, _SOURCE_RELATIONS]
        people[_NAMED:] = self.people[_SOURCE_PEOPLE[:, None], slots - sources] * (sources < WINDOW)
        gaps = ages[:, : len(_SEQUELS)]
        followed = (slots - gaps) % SLOTS + _SEQUELS * SLOTS
        np.minimum.at(self.sequels.ravel(), followed.ravel(), gaps.ravel())
        return Batch(utterances, span, slots, _somebody(people), ages, counts)


def looking_back(rows: Array, span: slice) -> Array:
    """[..., new line, age - 1]: what the rows hold for the `WINDOW` lines before each new one."""
    backwards = rows.take(np.arange(span.stop - 2, span.start - WINDOW - 1, -1), axis=-1)
    count = span.stop - span.start
    *outer, step = backwards.strides
    # Overlapping views, as from `sliding_window_view`, which takes twenty times as long.
    shape = (*rows.shape[:-1], count, WINDOW)
    return np.ndarray(shape, rows.dtype, backwards, (count - 1) * step, (*outer, -step, step))


def padded(values: Array, sizes: Sequence[int], width: int) -> Array:
    """The values cut into rows of the given sizes, each filled up with zeros."""
    rows = np.zeros((len(sizes), width), values.dtype)
    rows[np.arange(width) < np.array(sizes)[:, None]] = values
    return rows


def _somebody(people: Array) -> Array:
    signed: Array = people - (people == NOBODY)
    return signed


def _relate(new: Array, earlier: Array) -> Array:
    """[Relation, new line, age - 1]"""
    speaker, addressee, second_addressee, name, _, link = new
    speakers, addressees, second_addressees, names, _, links = earlier
    own = speakers == speaker
    by_another = ~own
    by_addressee = speakers == addressee
    to_speaker = (addressees == speaker) | (second_addressees == speaker)
    to_addressee = addressees == addressee
    relations = {
        Relation.OWN: own,
        Relation.BY_ADDRESSEE: by_addressee,
        Relation.TO_SPEAKER: to_speaker,
        Relation.BY_ADDRESSEE_TO_SPEAKER: by_addressee & to_speaker,
        Relation.OWN_TO_ADDRESSEE: own & to_addressee,
        Relation.BY_SECOND_ADDRESSEE: speakers == second_addressee,
        Relation.BY_NAMESAKE: by_another & (names == name),
        Relation.OWN_ADDRESSED: own & (addressees != NOBODY),
        Relation.TO_ADDRESSEE: by_another & to_addressee,
        Relation.SAME_LINK: links == link,
        Relation.OWN_WITH_LINK: own & (links != NOBODY),
        Relation.BY_ANOTHER: by_another,
    }
    return np.array(list(relations.values()))


def _nearest(related: Array) -> Array:
    """The ages of the first few that are true. Spoils `related`."""
    rows = related.reshape(-1, WINDOW)
    each = np.arange(len(rows))
    found = np.empty((_NEAREST, len(rows)), np.int16)
    for rank in range(_NEAREST):
        rows[:, -1] = True
        found[rank] = nearest = rows.argmax(1)
        rows[each, nearest] = False
    return found.reshape(_NEAREST, *related.shape[:2]) + 1


@lru_cache(maxsize=2048)
def _named(speaker: str, addressees: tuple[str, ...]) -> tuple[int, ...]:
    first, second, *_ = *addressees, "", ""
    names = _DECORATION.sub("", speaker), _DECORATION.sub("", first)
    return tuple(_hash(name) if name else NOBODY for name in (speaker, first, second, *names))


def _link(text: str) -> int:
    match = _ADDRESS.search(text)
    return _hash(match[0].rstrip(".,;:?!)>")) if match else NOBODY


def _hash(text: str) -> int:
    # Python's own differs from one run to the next.
    return crc32(text.encode(errors="replace")) >> 1 or 1


@lru_cache(maxsize=8192)
def _term_hash(term: str) -> int:
    """Terms match by their first letters, a stemmer that suits any language. Never zero."""
    return 1 + _hash(term[:6].removesuffix("s")) % ((1 << TERM_BITS) - 1)


def _heaviest_terms(utterances: Sequence[Utterance]) -> Array:
    vectors = [u.terms for u in utterances]
    sizes = list(map(len, vectors))
    hashes = np.fromiter(map(_term_hash, chain.from_iterable(vectors)), np.int32)
    weights = np.fromiter(chain.from_iterable(map(dict.values, vectors)), np.float32)
    terms = (weights * 255).astype(np.int32) << TERM_BITS | hashes
    rows = padded(terms, sizes, max(TERMS, *sizes))
    rows.sort()
    return rows[:, -TERMS:].T
