"""What the network is told about a line, and about each line that could be its parent."""

from collections.abc import Mapping, Sequence
from itertools import chain, repeat

import numpy as np

from unbraid.tagging.ranking.window import (
    NEAREST,
    NOBODY,
    TERM_BUCKETS,
    WINDOW,
    Array,
    Arrivals,
    Relation,
    Sequel,
    Who,
    Window,
    looking_back,
    somebody,
)
from unbraid.model import Kind
from unbraid.text.utterance import Person, SentenceType, Utterance

CANDIDATES = 18
"""The line itself, which stands for a new thread, and this many less one before it."""
WORDS = 24
PADDING, UNKNOWN = 0, 1

_LONGEST_SILENCE = 3 * 86400
_PACE_AGES = np.array([1, 2, 4, 10, 30])[:, None]
_AGES = np.arange(1, WINDOW + 1, dtype=np.int32)
_ALWAYS_CANDIDATES = {
    Relation.OWN: 3,
    Relation.TO_SPEAKER: 3,
    Relation.BY_ADDRESSEE: 3,
    Relation.BY_ADDRESSEE_TO_SPEAKER: 1,
    Relation.BY_SECOND_ADDRESSEE: 1,
    Relation.BY_NAMESAKE: 1,
    Relation.OWN_TO_ADDRESSEE: 1,
}
_ALWAYS = tuple(
    np.array([(n, r) for r, count in _ALWAYS_CANDIDATES.items() for n in range(count)]).T
)

# Is this person of the new line's the same as that one of the candidate's?
_MATCHES = [
    *((Who.SPEAKER, theirs) for theirs in Who if theirs != Who.NAMESAKE),
    *((mine, Who.SPEAKER) for mine in Who if mine not in (Who.SPEAKER, Who.NAMESAKE)),
    (Who.NAMESAKE, Who.NAMESAKE),
    (Who.ADDRESSEE, Who.ADDRESSEE),
    (Who.ADDRESSEE, Who.PARTNER),
    (Who.ADDRESSEE, Who.CALLER),
    (Who.PARTNER, Who.ADDRESSEE),
    (Who.PARTNER, Who.PARTNER),
    (Who.CALLER, Who.ADDRESSEE),
]
_MINE, _THEIRS = np.array(_MATCHES).T
_OWN_MATCHES = np.array(
    [
        (Who.ADDRESSEE, Who.PARTNER),
        (Who.ADDRESSEE, Who.CALLER),
        (Who.ADDRESSEE, Who.INTERRUPTED),
        (Who.PARTNER, Who.CALLER),
        (Who.PARTNER, Who.EARLIER_PARTNER),
        (Who.CALLER, Who.EARLIER_CALLER),
        (Who.PARTNER, Who.INTERRUPTED),
        (Who.CALLER, Who.INTERRUPTED),
        (Who.ADDRESSEE, Who.ADDRESSEE),
        (Who.SECOND_ADDRESSEE, Who.SECOND_ADDRESSEE),
    ]
).T
_LANDMARKS = np.array(
    [
        Relation.OWN,
        Relation.TO_SPEAKER,
        Relation.BY_ADDRESSEE,
        Relation.BY_ADDRESSEE_TO_SPEAKER,
        Relation.OWN_TO_ADDRESSEE,
    ]
)
_SENTENCE_VALUES = np.array([*SentenceType, *Person] * 2)[:, None]
_SENTENCE_FIELDS = np.repeat(range(4), [len(SentenceType), len(Person)] * 2)


def word_numbers(utterances: Sequence[Utterance], vocabulary: Mapping[str, int]) -> Array:
    """[WORDS + 1, line]: each line's first words, padded, and then its last."""
    lines = [
        u.words if len(u.words) <= WORDS else u.words[: WORDS - 6] + u.words[-6:]
        for u in utterances
    ]
    sizes = np.array(list(map(len, lines)))
    numbers = np.full((len(lines), WORDS + 1), PADDING, np.int32)
    numbers[np.arange(WORDS + 1) < sizes[:, None]] = np.fromiter(
        map(vocabulary.get, chain.from_iterable(lines), repeat(UNKNOWN)), np.int32
    )
    numbers[:, -1] = numbers[np.arange(len(lines)), sizes - 1]
    return numbers.T


def line_features(window: Window, new: Arrivals) -> Array:
    """[line, feature]"""
    facts = (
        np.frombuffer(b"".join(map(_facts, new.utterances)), np.uint8)
        .reshape(len(new.places), -1)
        .T
    )
    sentences, flags, sizes = facts[:4], facts[4:9], facts[9:]
    people = window.people[:, WINDOW:]
    ages = np.concatenate([new.ages[0], new.ages[1, :3], _PACE_AGES.repeat(len(new.places), 1)])
    seconds = window.times[WINDOW:] - window.times[new.places - ages]
    missing = (ages == WINDOW) | np.isinf(seconds)
    features = {
        "sentence types and persons": sentences[_SENTENCE_FIELDS] == _SENTENCE_VALUES,
        "flags": flags,
        "sizes": _log_lines(sizes),
        "people who are the same": somebody(people[_OWN_MATCHES[0]]) == people[_OWN_MATCHES[1]],
        "no such line": missing,
        "lines since": _log_lines(ages[: -len(_PACE_AGES)]),
        "time since": _log_seconds(seconds) * ~missing,
        "how many such lines": _log_lines(new.counts[:-1]),
    }
    return np.concatenate(list(features.values()), dtype=np.float32).T


def _facts(utterance: Utterance) -> bytes:
    line, first, last = utterance.line, utterance.first, utterance.last
    return bytes(
        (
            first.type,
            first.person,
            last.type,
            last.person,
            utterance.from_bot,
            utterance.is_correction,
            line.kind is Kind.ACTION,
            line.text[:1].isupper(),
            line.text.isascii(),
            min(len(utterance.words), 255),
            min(len(line.text) // 4, 255),
        )
    )


def candidate_ages(window: Window, new: Arrivals) -> Array:
    """[CANDIDATES, line]: how many lines back each candidate is, nearest first."""
    count = len(new.places)
    # Remarks are soon forgotten, but a line for everyone can be answered long after.
    for_everyone = (window.people[Who.ADDRESSEE] == NOBODY) & (window.lengths > 5)
    fading = np.where(for_everyone, np.int32(1 << 9), np.int32(3 << 9))
    staleness = (looking_back(fading, count) + 1) * _AGES
    always = new.ages[_ALWAYS]
    staleness[np.arange(count), always - 1] = always
    staleness[:, -1] = 1 << 30
    staleness.partition(CANDIDATES - 2)
    ages = staleness[:, :CANDIDATES] & 511
    ages[:, -1] = 0
    ages.sort()
    return ages.T.copy()


def pair_features(window: Window, new: Arrivals, ages: Array) -> Array:
    """[CANDIDATES, line, feature]"""
    places = new.places - ages
    theirs = window.people.take(places, axis=1)
    mine = somebody(window.people[:, None, WINDOW:])
    landmarks = new.ages[0, _LANDMARKS, None]
    sequels = window.sequels.take(places, axis=1)
    followed = sequels < ages
    earlier = ages > 0
    overlap = _overlap(window, new, places) * earlier
    same_speaker = theirs[Who.SPEAKER, :, None] == theirs[Who.SPEAKER]
    features = {
        "is the line itself": [~earlier],
        "lines apart": [_log_lines(ages), 1 / np.maximum(ages, 1, dtype=np.float32)],
        "time apart": [_log_seconds(window.times[WINDOW:] - window.times[places])],
        "people who are the same": (mine[_MINE] == theirs[_THEIRS]) & earlier,
        "is the latest such line": ages == landmarks,
        "came after the latest such line": ages < landmarks,
        "was followed": followed,
        "how soon": followed / sequels.astype(np.float32),
        "shared terms": overlap,
        "best cosine with its speaker": [(same_speaker * overlap[0]).max(1)],
    }
    return np.concatenate(list(features.values()), dtype=np.float32).transpose(1, 2, 0)


def _overlap(window: Window, new: Arrivals, places: Array) -> Array:
    """The cosine, the greatest term of it, and how much of each line is found in the other."""
    starts = np.arange(len(new.places)) * TERM_BUCKETS
    vectors = np.zeros(len(starts) * TERM_BUCKETS, np.uint8)
    vectors[starts + window.terms[:, WINDOW:]] = window.term_weights[:, WINDOW:]
    mine = vectors.take(starts + window.terms.take(places, axis=1)) * np.float32(1 / 255)
    theirs = window.term_weights.take(places, axis=1) * np.float32(1 / 255)
    products = mine * theirs
    return np.sqrt(
        [
            products.sum(0),
            products.max(0),
            (mine * mine).sum(0),
            (theirs * theirs * (mine > 0)).sum(0),
        ]
    )


def _log_lines(lines: Array) -> Array:
    return np.log1p(lines, dtype=np.float32) / 3


def _log_seconds(seconds: Array) -> Array:
    return np.log1p(seconds.clip(0, _LONGEST_SILENCE).astype(np.float32) / 30) / 3
