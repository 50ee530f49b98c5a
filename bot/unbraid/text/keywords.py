"""The few words that say what some lines are about."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, islice

from unbraid.text.fillers import FILLERS
from unbraid.text.formatting import strip_formatting
from unbraid.text.utterance import Utterance
from unbraid.text.weights import commonest, idf
from unbraid.text.words import tokenise

# Each use of a word counts for its IDF within these bounds. What is rarer still is more often a
# typo than a better keyword.
_LOWEST_IDF = 2.5
_HIGHEST_IDF = 9.0
_STEM = 5
_UNFIT = re.compile(r"^.?$|^[\d\W]+$|.{25}|\.(?:com|org|net|io|edu|gov|dev|me|co|uk|de)\b")
"""Lone letters, numbers, hashes and hosts."""


def keywords(utterances: Sequence[Utterance], count: int) -> list[str]:
    """Up to `count` distinctive words of the lines, best first. No nick or link is among them."""
    utterances = [utterance for utterance in utterances if not utterance.from_bot] or utterances
    return list(islice(_ranked(utterances), count))


def headline(utterances: Sequence[Utterance], count: int = 4) -> str:
    """The lines' keywords as they were first typed, and in that order. Empty if there are none."""
    wanted = set(keywords(utterances, count))
    phrases: list[str] = []
    for utterance in utterances:
        if not wanted:
            break
        if not wanted.isdisjoint(utterance.terms):
            words = [word for word in utterance.terms if word in wanted]
            phrases += _as_typed(words, strip_formatting(utterance.line.text))
            wanted.difference_update(words)
    return ", ".join(phrases)


def _ranked(utterances: Sequence[Utterance]) -> Iterator[str]:
    uses = Counter(chain.from_iterable([utterance.terms for utterance in utterances]))
    empty, names = _empty_words(), _names(utterances, uses)
    stems = set()

    def weight(word: str) -> float:
        return uses[word] * (min(idf(word), _HIGHEST_IDF) - _LOWEST_IDF)

    # Any line has some rare word that nobody takes up, so those come last.
    for repeated in (True, False):
        words = [w for w, lines in uses.items() if (lines > 1) is repeated and w not in empty]
        for word in sorted(words, key=weight, reverse=True):
            if word not in names and word[:_STEM] not in stems and not _UNFIT.search(word):
                stems.add(word[:_STEM])
                yield word


def _names(utterances: Sequence[Utterance], uses: Counter[str]) -> set[str]:
    """Nicks that the listener may have taken for words: those of its people, and `name, hi`."""
    calls = Counter(u.words[0] for u in utterances if u.words[1:2] in ((",",), (":",)))
    called = {w for w, lines in calls.items() if 2 * lines >= uses[w] and idf(w) > _HIGHEST_IDF}
    nicks = {name for u in utterances for name in (u.nick, *u.addressees)}
    return called.union(tokenise(nicks))


def _as_typed(words: Sequence[str], text: str) -> list[str]:
    """The words in the text's own case. Those that touch or overlap make one phrase."""
    lowered = text.lower()
    if len(lowered) != len(text) or not all(word in lowered for word in words):
        return list(words)
    spans: list[list[int]] = []
    for start, word in sorted((lowered.index(word), word) for word in words):
        if spans and lowered[spans[-1][1] : start] in ("", " "):
            spans[-1][1] = max(spans[-1][1], start + len(word))
        else:
            spans.append([start, start + len(word)])
    return [text[start:end] for start, end in spans]


@cache
def _empty_words() -> frozenset[str]:
    return commonest() | FILLERS
