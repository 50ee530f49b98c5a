"""A thread's title: the phrase of a real line that best names its subject."""

import re
from collections.abc import Container, Iterable, Sequence
from itertools import accumulate

from unbraid.digest.filler import DULL
from unbraid.digest.phrases import Phrase, phrases
from unbraid.digest.sentences import CONTENT, Sentence, plain, sentences
from unbraid.text.links import link_spans
from unbraid.text.words import split, tokenise

LONGEST = 60
SMALL_TALK = "small talk"
"""The title of a thread whose lines name nothing."""

Candidate = tuple[float, str]
"""How good a title is, and the title."""

# What a phrase's score is scaled by, if it is of one of these kinds.
_UNBALANCED = 0.2
_HEADING_OF_A_FEED = 0.3
_LINE_OF_CODE = 0.5
_BY_WORD_COUNT = {1: 0.55, 2: 0.8, 3: 0.95}

_STEM = 5
_USUAL_WORDS = 5
"""How many words other than small ones a labelled title has."""
_PLAIN_CHANCE = 0.4
_DULL_CHANCE = 0.05
_IN_A_QUESTION = 1.15
_BRACKETS = ("()", "[]", "{}", "“”", "«»")
_HAS_BRACKET = re.compile(r"""[][(){}“”«»"`]""")
_HEADING = re.compile(
    r"pushed \d+ (?:new )?commits?|(?:opened|closed|[Mm]erged?) pull request #|^Change view$|OUTPUT"
)
"""What a bot says before, or instead of, what it is about."""
_CODE = re.compile(r" (?:[{}]|:?=) ")
_EDGES = " ,.:;!?，、"


def title_of(text: str, people: Container[str] = ()) -> str:
    """The title that one line gives by itself. `people` has the names of those in its thread."""
    candidates = []
    for sentence in sentences(text, people):
        chances = [_DULL_CHANCE if word.dull else _PLAIN_CHANCE for word in sentence.words]
        if best := best_phrase(sentence, chances, people):
            candidates.append((best[0] * (_IN_A_QUESTION if sentence.asks else 1), best[1]))
    return best_title(candidates, text)


def best_title(candidates: Sequence[Candidate], text: str) -> str:
    """The first of the best. With none, what can be made of the thread's most telling line."""
    if candidates:
        return max(candidates, key=lambda candidate: candidate[0])[1]
    text = plain(text)
    for start, end in link_spans(text):
        return _cut(re.sub(r"^\w+://(www\.)?", "", text[start:end]))
    return SMALL_TALK


def best_phrase(
    sentence: Sentence,
    chances: Sequence[float],
    people: Container[str],
    choices: Iterable[Phrase] | None = None,
) -> Candidate | None:
    """The run of words that reads well and has most of those that a good title would have.

    `chances` has, for each word, the chance that it is in such a title. `choices` are the
    phrases to choose from, if not those of `phrases`.
    """
    words = sentence.words
    # A name is no part of the title in "tell ana the build is broken".
    if choices is None and len(words) > 2 and words[1].name in people and words[0].part == CONTENT:
        words, chances = words[2:], chances[2:]
    # A phrase must name something, and the people who are talking do not count.
    told = [0, *accumulate([not word.dull and word.name not in people for word in words])]
    if not told[-1]:
        return None
    likely = [0.0, *accumulate(chances)]
    counted = [0, *accumulate([word.part == CONTENT for word in words])]
    best, most = None, 0.0
    for start, end, ease, breaks_off in choices or phrases(words, LONGEST):
        # The expected F1 of the phrase's words against the title's.
        f1 = 2 * (likely[end] - likely[start]) / (counted[end] - counted[start] + _USUAL_WORDS)
        score = f1 * ease * _BY_WORD_COUNT.get(end - start, 1)
        if score > most and told[end] > told[start]:
            phrase = " ".join([word.text for word in words[start:end]]).strip(_EDGES)
            score *= 1 if _is_balanced(phrase) else _UNBALANCED
            score *= _HEADING_OF_A_FEED if _HEADING.search(phrase) else 1
            score *= _LINE_OF_CODE if _CODE.search(phrase) else 1
            if score > most:
                best, most = f"{phrase}…" if breaks_off else phrase, score
    return (most, _cut(best)) if best else None


def subject_of(text: str) -> set[str]:
    """The stems of the words that tell what a title or a line is about."""
    return {stem(token) for token in tokenise(split(text)) if token not in DULL}


def stem(token: str) -> str:
    return token[:_STEM]


def _is_balanced(phrase: str) -> bool:
    if not _HAS_BRACKET.search(phrase):
        return True
    paired = all(
        phrase.count(opening) == phrase.count(closing) for opening, closing in map(tuple, _BRACKETS)
    )
    return paired and not phrase.count('"') % 2 and not phrase.count("`") % 2


def _cut(title: str) -> str:
    """Some scripts, and paths, have no spaces to cut at."""
    return title if len(title) <= LONGEST else f"{title[: LONGEST - 1]}…"
