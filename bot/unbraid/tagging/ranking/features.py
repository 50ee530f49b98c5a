"""What the network is told about a line, and about each line that could be its parent."""

import struct
from collections.abc import Mapping, Sequence
from itertools import repeat

import numpy as np

from unbraid.model import Kind
from unbraid.tagging.ranking.hashing import TERM_BITS
from unbraid.tagging.ranking.relations import NEAREST, WINDOW, Relation, Who
from unbraid.tagging.ranking.window import (
    BATCH,
    CANDIDATES,
    PEOPLE,
    TERMS,
    Array,
    Batch,
    Window,
    columns,
)
from unbraid.text.utterance import Person, SentenceType, Utterance

PADDING, UNKNOWN = 0, 1
"""The first two numbers of a vocabulary."""

_FIRST_WORDS, _LAST_WORDS = 18, 6
_WORDS = _FIRST_WORDS + _LAST_WORDS
_NO_WORDS = [PADDING] * _WORDS
_LOG_LINES = np.log1p(np.arange(WINDOW + 1, dtype=np.float32)) / 3
_NEARNESS = 1 / np.arange(WINDOW + 1, dtype=np.float32).clip(1)
_DISTANCES = np.array([_LOG_LINES == 0, _LOG_LINES, _NEARNESS], np.float32)

_RELATED = NEAREST.index((Relation.OWN, 2))
"""So many of the `NEAREST` lines describe a line."""
_PACE = np.array([1, 2, 4, 10, 30])[:, None].repeat(BATCH, 1)
"""The time since the lines of these ages tells how fast the channel is."""
_LANDMARKS = slice(Relation.OWN, Relation.OWN_TO_ADDRESSEE + 1)
_COUNTED = slice(int(Relation.BY_ANOTHER))
_ONE_HOT = [
    [bytes([k is kind for k in SentenceType] + [p is person for p in Person]) for person in Person]
    for kind in SentenceType
]
_FACTS = struct.Struct(f"{len(_ONE_HOT[0][0])}s" * 2 + "7B")
_ACTION = Kind.ACTION
_TABLE_STARTS = np.arange(BATCH) << TERM_BITS

# NumPy takes longer to convert a Python number than to compute with a small array.
_NO_TIME, _LONGEST_SILENCE, _HALF_A_MINUTE = np.array(0.0), np.array(3 * 86400.0), np.array(30.0)
_THREE, _FULL_WEIGHT = np.array(3, np.float32), np.array(255, np.float32)
_TERM_BITS, _TERM_MASK = np.array(TERM_BITS, np.int32), np.array((1 << TERM_BITS) - 1, np.int32)
_NO_MATCH, _WINDOW = np.array(-1, np.int32), np.array(WINDOW)

_OTHERS = [who for who in Who if who not in (Who.SPEAKER, Who.NAME, Who.ADDRESSEE_NAME, Who.LINK)]
# Two of a line's people who may be the same. One who equals itself is somebody.
_LINE_MATCHES = np.array(
    [
        (Who.ADDRESSEE, Who.ADDRESSEE),
        (Who.SECOND_ADDRESSEE, Who.SECOND_ADDRESSEE),
        (Who.LINK, Who.LINK),
        (Who.ADDRESSEE, Who.PARTNER),
        (Who.ADDRESSEE, Who.CALLER),
        (Who.ADDRESSEE, Who.INTERRUPTED),
        (Who.PARTNER, Who.EARLIER_PARTNER),
        (Who.PARTNER, Who.CALLER),
        (Who.PARTNER, Who.INTERRUPTED),
        (Who.CALLER, Who.EARLIER_CALLER),
        (Who.CALLER, Who.INTERRUPTED),
    ]
).T
# One of the new line's people and one of the candidate's who may be the same.
_PAIR_MATCHES = np.array(
    [
        (Who.SPEAKER, Who.SPEAKER),
        *((Who.SPEAKER, theirs) for theirs in _OTHERS),
        *((mine, Who.SPEAKER) for mine in _OTHERS),
        (Who.LINK, Who.LINK),
        (Who.NAME, Who.NAME),
        (Who.NAME, Who.ADDRESSEE_NAME),
        (Who.ADDRESSEE_NAME, Who.NAME),
        (Who.ADDRESSEE, Who.ADDRESSEE),
        (Who.ADDRESSEE, Who.PARTNER),
        (Who.ADDRESSEE, Who.CALLER),
        (Who.PARTNER, Who.ADDRESSEE),
        (Who.PARTNER, Who.PARTNER),
        (Who.CALLER, Who.ADDRESSEE),
    ]
).T
_MINE = np.concatenate([_LINE_MATCHES[0], _PAIR_MATCHES[0]])
_ALSO_MINE = _LINE_MATCHES[1].copy()
_THEIRS = _PAIR_MATCHES[1] + PEOPLE.start
_SPEAKER = PEOPLE.start + Who.SPEAKER


def word_numbers(utterances: Sequence[Utterance], vocabulary: Mapping[str, int]) -> Array:
    """[position, line]: each line's words, with padding after them, and then its last again."""
    numbers: list[int] = []
    for utterance in utterances:
        words = utterance.words
        if len(words) > _WORDS:
            words = words[:_FIRST_WORDS] + words[-_LAST_WORDS:]
        numbers += map(vocabulary.get, words, repeat(UNKNOWN))
        last = numbers[-1] if words else PADDING
        numbers += _NO_WORDS[len(words) :]
        numbers.append(last)
    return columns(numbers, len(utterances))


def describe(window: Window, new: Batch) -> tuple[Array, Array]:
    """The features by [line, feature], and those by [candidate, line, feature]."""
    # Both kinds need these, so they are worked out together.
    ages = np.concatenate([new.candidates, new.ages[:_RELATED], _PACE[:, : len(new.slots)]])
    slots = new.slots - ages
    times = _log_seconds(window.times[new.span] - window.times.take(slots))
    mine = np.where(new.people, new.people, _NO_MATCH).take(_MINE, 0)
    return (
        _of_lines(new, ages[CANDIDATES:], times[CANDIDATES:], mine[: len(_ALSO_MINE)]),
        _of_pairs(window, new, slots[:CANDIDATES], times[:CANDIDATES], mine[len(_ALSO_MINE) :]),
    )


def _of_lines(new: Batch, ages: Array, times: Array, mine: Array) -> Array:
    facts = b"".join(map(_facts, new.utterances))
    by_line = np.ndarray((_FACTS.size, len(new.slots)), np.uint8, facts, order="F")
    found = ages < _WINDOW
    if new.heard < WINDOW:
        found &= ages <= new.heard + np.arange(len(new.slots))
    features = {
        "sentence types and persons; bot, correction, action, capital, ASCII": by_line[:-2],
        "length in words and in characters": _LOG_LINES.take(by_line[-2:]),
        "same people": mine == new.people.take(_ALSO_MINE, 0),
        "there is such a line": found,
        "lines since": _LOG_LINES.take(ages[:_RELATED]),
        "time since": times * found,
        "how many such lines": _LOG_LINES.take(new.counts[_COUNTED]),
    }
    return np.concatenate(list(features.values()), dtype=np.float32).T


def _facts(utterance: Utterance) -> bytes:
    text, first, last = utterance.line.text, utterance.first, utterance.last
    words, letters = len(utterance.words), len(text) >> 2
    return _FACTS.pack(
        _ONE_HOT[first.type][first.person],
        _ONE_HOT[last.type][last.person],
        utterance.from_bot,
        utterance.is_correction,
        utterance.line.kind is _ACTION,
        text[:1].isupper(),
        text.isascii(),
        words if words < 255 else 255,
        letters if letters < 255 else 255,
    )


def _of_pairs(window: Window, new: Batch, slots: Array, times: Array, mine: Array) -> Array:
    ages = new.candidates
    theirs = window.facts.take(slots, 1)
    sequels = window.sequels.take(slots, 1)
    followed = sequels < ages
    landmarks = new.ages[_LANDMARKS, None]
    overlap = _overlap(theirs[TERMS])
    speakers = theirs[_SPEAKER]
    by_speaker = (speakers[:, None] == speakers) * overlap[0]
    features = {
        "is the line itself; lines apart; nearness": _DISTANCES.take(ages, 1),
        "time apart": times[None],
        "same people": mine[:, None] == theirs.take(_THEIRS, 0),
        "is the latest such line": ages == landmarks,
        "came after the latest such line": ages < landmarks,
        "its speaker went on, was addressed": followed,
        "how soon": _NEARNESS.take(sequels) * followed,
        "shared terms": overlap,
        "best cosine with its speaker": np.maximum.reduce(by_speaker, 1)[None],
    }
    stacked = np.concatenate(list(features.values()), dtype=np.float32)
    stacked[1:, 0] = 0
    return stacked.transpose(1, 2, 0)


def _overlap(terms: Array) -> Array:
    """The roots of: the cosine, its greatest term, and each line's share in the other."""
    lines = terms.shape[-1]
    theirs = (terms >> _TERM_BITS).astype(np.float32)
    # Each new line's vector is spread out in a table, where its candidates' terms are looked up.
    places = (terms & _TERM_MASK) + _TABLE_STARTS[:lines]
    table = np.zeros(lines << TERM_BITS, np.uint8)
    table[places[:, 0]] = theirs[:, 0]
    mine = table.take(places).astype(np.float32)
    mine[:, 0] = 0
    products = mine * theirs
    total = np.add.reduce
    shared = [
        total(products),
        np.maximum.reduce(products),
        total(mine * mine),
        total(theirs * np.minimum(products, theirs)),
    ]
    roots: Array = np.sqrt(shared) / _FULL_WEIGHT
    return roots


def _log_seconds(seconds: Array) -> Array:
    bounded = np.maximum(np.minimum(seconds, _LONGEST_SILENCE), _NO_TIME)
    logs: Array = np.log1p((bounded / _HALF_A_MINUTE).astype(np.float32)) / _THREE
    return logs
