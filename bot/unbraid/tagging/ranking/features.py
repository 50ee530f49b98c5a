"""What the network is told about a line, and about each line that could be its parent."""

import struct
from collections.abc import Mapping, Sequence
from itertools import chain, repeat

import numpy as np

from unbraid.model import Kind
from unbraid.tagging.ranking.window import (
    TERM_BITS,
    WINDOW,
    Array,
    Batch,
    Relation,
    Who,
    Window,
    looking_back,
    padded,
)
from unbraid.text.utterance import Person, SentenceType, Utterance

CANDIDATES = 16
"""How many parents are weighed. The first is the line itself, which stands for a new thread."""
AGE_BITS = WINDOW.bit_length()
AGE_MASK = (1 << AGE_BITS) - 1
PADDING, UNKNOWN = 0, 1
"""The first two numbers of a vocabulary."""

_FIRST_WORDS, _LAST_WORDS = 18, 6
_WORDS = _FIRST_WORDS + _LAST_WORDS
_LONGEST_SILENCE = 3 * 86400
_LOG_LINES = np.log1p(np.arange(WINDOW + 1, dtype=np.float32)) / 3
_NEARNESS = 1 / np.arange(WINDOW + 1, dtype=np.float32).clip(1)

_PACE = np.array([1, 2, 4, 10, 30], np.int16)[:, None]
"""The time since the lines of these ages tells how fast the channel is."""
_SENTENCE_FACTS = np.repeat(range(4), [len(SentenceType), len(Person)] * 2)
_SENTENCE_VALUES = np.array([*SentenceType, *Person] * 2, np.uint8)[:, None]
_FACTS = struct.Struct("11B")
_ACTION = Kind.ACTION

_ALWAYS_CANDIDATES = {
    Relation.OWN: 3,
    Relation.BY_ADDRESSEE: 3,
    Relation.TO_SPEAKER: 3,
    Relation.BY_ADDRESSEE_TO_SPEAKER: 1,
    Relation.OWN_TO_ADDRESSEE: 1,
    Relation.BY_SECOND_ADDRESSEE: 1,
    Relation.BY_NAMESAKE: 1,
    Relation.SAME_LINK: 1,
}
_ALWAYS = tuple(
    np.array([(rank, kind) for kind, n in _ALWAYS_CANDIDATES.items() for rank in range(n)]).T
)
_AGES = np.arange(1, WINDOW + 1, dtype=np.int32)
# Remarks are soon forgotten, but a line for everyone can be answered three times as late.
_FADING = np.array([3 << AGE_BITS | 1, 1 << AGE_BITS | 1], np.int32)
_LANDMARKS = slice(Relation.OWN, Relation.OWN_TO_ADDRESSEE + 1)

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


def word_numbers(utterances: Sequence[Utterance], vocabulary: Mapping[str, int]) -> Array:
    """[position, line]: each line's words, with padding after them, and then its last again."""
    lines = [
        words if len(words) <= _WORDS else words[:_FIRST_WORDS] + words[-_LAST_WORDS:]
        for words in [u.words for u in utterances]
    ]
    sizes = list(map(len, lines))
    numbers = map(vocabulary.get, chain.from_iterable(lines), repeat(UNKNOWN))
    rows = padded(np.fromiter(numbers, np.int32), sizes, _WORDS + 1)
    rows[:, -1] = [vocabulary.get(words[-1], UNKNOWN) if words else PADDING for words in lines]
    return rows.T


def line_features(window: Window, new: Batch) -> Array:
    """[line, feature]"""
    facts = np.frombuffer(b"".join(map(_facts, new.utterances)), np.uint8)
    facts = facts.reshape(-1, _FACTS.size).T
    related = np.concatenate([new.ages[0], new.ages[1, : Relation.TO_SPEAKER + 1]])
    ages = np.concatenate([related, _PACE.repeat(len(new.slots), 1)])
    seconds = window.times[new.span] - window.times.take(new.slots - ages)
    found = (ages < WINDOW) & (seconds < np.inf)
    mine, also_mine = _LINE_MATCHES
    features = {
        "sentence types and persons": facts.take(_SENTENCE_FACTS, 0) == _SENTENCE_VALUES,
        "bot, correction, action, capital, ASCII": facts[4:9],
        "length in words and in characters": _LOG_LINES.take(facts[9:]),
        "same people": new.people.take(mine, 0) == window.people[also_mine, new.span],
        "there is such a line": found,
        "lines since": _LOG_LINES.take(related),
        "time since": _log_seconds(seconds) * found,
        "how many such lines": _LOG_LINES.take(new.counts[: Relation.BY_ANOTHER]),
    }
    return np.concatenate(list(features.values()), dtype=np.float32).T


def _facts(utterance: Utterance) -> bytes:
    text, first, last = utterance.line.text, utterance.first, utterance.last
    words, letters = len(utterance.words), len(text) >> 2
    return _FACTS.pack(
        first.type,
        first.person,
        last.type,
        last.person,
        utterance.from_bot,
        utterance.is_correction,
        utterance.line.kind is _ACTION,
        text[:1].isupper(),
        text.isascii(),
        words if words < 255 else 255,
        letters if letters < 255 else 255,
    )


def candidate_ages(window: Window, new: Batch) -> Array:
    """[candidate, line]: how many lines back each candidate is, nearest first.

    Early in a channel, some lie before its first line.
    """
    # The least stale are taken. The low bits of a line's staleness are its age.
    staleness = looking_back(_FADING.take(window.for_everyone), new.span) * _AGES
    always = new.ages[_ALWAYS]
    staleness[np.arange(len(new.slots)), always - 1] = always
    # The last place is where missing lines point. It serves for the line itself.
    staleness[:, -1] = 0
    staleness.partition(CANDIDATES - 1)
    ages: Array = staleness[:, :CANDIDATES] & AGE_MASK
    ages.sort()
    return ages.T.astype(np.int16, order="C")


def pair_features(window: Window, new: Batch, ages: Array) -> Array:
    """[candidate, line, feature]"""
    slots = new.slots - ages
    people = window.people.take(slots, 1)
    sequels = window.sequels.take(slots, 1)
    followed = sequels < ages
    landmarks = new.ages[0, _LANDMARKS, None]
    overlap = _overlap(window, new, slots)
    speakers = people[Who.SPEAKER]
    mine, theirs = _PAIR_MATCHES
    features = {
        "is the line itself": (ages == 0)[None],
        "lines apart": _LOG_LINES.take(ages)[None],
        "nearness": _NEARNESS.take(ages)[None],
        "time apart": _log_seconds(window.times[new.span] - window.times.take(slots))[None],
        "same people": new.people.take(mine, 0)[:, None] == people.take(theirs, 0),
        "is the latest such line": ages == landmarks,
        "came after the latest such line": ages < landmarks,
        "its speaker went on, was addressed": followed,
        "how soon": _NEARNESS.take(sequels) * followed,
        "shared terms": overlap,
        "best cosine with its speaker": ((speakers[:, None] == speakers) * overlap[0]).max(1)[None],
    }
    stacked = np.concatenate(list(features.values()), dtype=np.float32)
    stacked[1:, 0] = 0
    return stacked.transpose(1, 2, 0)


def _overlap(window: Window, new: Batch, slots: Array) -> Array:
    """The roots of: the cosine, its greatest term, and each line's share in the other."""
    terms = window.terms.take(slots, 1)
    weights = terms >> TERM_BITS
    # Each new line's vector is spread out in a table, where its candidates' terms are looked up.
    places = (terms & ((1 << TERM_BITS) - 1)) + (np.arange(len(new.slots)) << TERM_BITS)
    table = np.zeros(len(new.slots) << TERM_BITS, np.uint8)
    table[places[:, 0]] = weights[:, 0]
    mine = table.take(places).astype(np.float32)
    mine[:, 0] = 0
    theirs = weights.astype(np.float32)
    products = mine * theirs
    shared = [
        products.sum(0),
        products.max(0),
        (mine * mine).sum(0),
        (theirs * theirs * (mine > 0)).sum(0),
    ]
    roots: Array = np.sqrt(shared) / 255
    return roots


def _log_seconds(seconds: Array) -> Array:
    bounded = np.maximum(np.minimum(seconds, _LONGEST_SILENCE), 0)
    logs: Array = np.log1p(bounded / 30, dtype=np.float32) / 3
    return logs
