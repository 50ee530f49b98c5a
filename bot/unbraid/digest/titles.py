"""A thread's title: the phrase of a real line that best names its subject."""

import re
from collections.abc import Container, Iterator, Sequence
from itertools import accumulate

from unbraid.digest.filler import OPENING
from unbraid.digest.sentences import Part, Sentence, Word, plain, sentences
from unbraid.digest.speakers import name_of
from unbraid.text.links import link_spans

LONGEST = 60
SMALL_TALK = "small talk"
"""The title of a thread whose lines name nothing."""

Candidate = tuple[float, str]
"""How good a title is, and the title."""

# How well a phrase reads, by where it is cut. A whole sentence has 1.
_AT_A_CLAUSE = 0.92
_AT_A_NOUN = 0.72
_AFTER_AND = 0.6
_AT_A_PREPOSITION = 0.82
_ANYWHERE = 0.5
_OVER_A_CLAUSE = 0.88
_FROM_A_PRONOUN = 0.8
_UNBALANCED = 0.2
_BY_WORD_COUNT = (0, 0.55, 0.8, 0.95)

_USUAL_WORDS = 5
"""How many words other than small ones a labelled title has."""
_PLAIN_CHANCE = 0.4
_DULL_CHANCE = 0.05
_IN_A_QUESTION = 1.15
_PRONOUNS = frozenset({"it", "this", "that", "they", "he", "she", "you", "there"})
_BRACKETS = ("()", "[]", "{}", "“”", "«»")
_HAS_BRACKET = re.compile(r"""[][(){}“”«»"`]""")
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
    sentence: Sentence, chances: Sequence[float], people: Container[str]
) -> Candidate | None:
    """The run of words that reads well and has most of those that a good title would have.

    `chances` has, for each word, the chance that it is in such a title.
    """
    words = sentence.words
    # A phrase must name something, and the people who are talking do not count.
    telling = [not word.dull and name_of(word.text.strip("@,:")) not in people for word in words]
    if not any(telling):
        return None
    told = [0, *accumulate(telling)]
    likely = [0.0, *accumulate(chances)]
    counted = [0, *accumulate(word.part is Part.CONTENT for word in words)]
    best, most = None, 0.0
    for start, end, ease, whole in _phrases(words):
        if told[end] == told[start]:
            continue
        # The expected F1 of the phrase's words against the title's.
        score = 2 * (likely[end] - likely[start]) / (counted[end] - counted[start] + _USUAL_WORDS)
        score *= ease * (_BY_WORD_COUNT[end - start] if end - start < len(_BY_WORD_COUNT) else 1)
        if score > most:
            phrase = " ".join([word.text for word in words[start:end]]).strip(_EDGES)
            score *= 1 if _is_balanced(phrase) else _UNBALANCED
            if score > most:
                best, most = phrase if whole else f"{phrase}…", score
    return (most, _cut(best)) if best else None


def _phrases(words: Sequence[Word]) -> Iterator[tuple[int, int, float, bool]]:
    """Each phrase's start and end, how well it reads, and whether it ends where a phrase can."""
    for start, (ease, noun_only) in _starts(words).items():
        length, fallback = -1, None
        for end in range(start + 1, len(words) + 1):
            last, following = words[end - 1], words[end] if end < len(words) else None
            length += len(last.text) + 1
            # One word is never too long, as some scripts, and paths, have no spaces to cut at.
            if length >= LONGEST and end > start + 1:
                if fallback:
                    yield start, fallback, ease * _ANYWHERE, False
                break
            ends_noun = noun_only and following is not None and following.part is Part.AUXILIARY
            if ending := _AT_A_PREPOSITION if ends_noun else _ending(words, end):
                if last.part is Part.CONTENT:
                    yield start, end, ease * ending, True
            elif last.part is Part.CONTENT and not last.dull and len(last.text) > 3:
                fallback = end
            if ends_noun:
                break
            if ending == _AT_A_CLAUSE and not (following and following.text in ("and", "or")):
                ease *= _OVER_A_CLAUSE


def _ending(words: Sequence[Word], end: int) -> float:
    """How well a phrase ends just before this word. At 0, it does not."""
    if end == len(words):
        return 1
    last, following = words[end - 1 : end + 1]
    # As in "the build hangs though", or "restart the server please".
    if end == len(words) - 1 and following.part is not Part.CONTENT and not last.dull:
        return 1
    if last.ends_clause or following.part is Part.CONJUNCTION:
        return _AT_A_CLAUSE
    to_a_noun = (
        following.text == "to" and end + 1 < len(words) and words[end + 1].part is Part.DETERMINER
    )
    return (
        _AT_A_PREPOSITION
        if (following.part is Part.PREPOSITION or to_a_noun) and not last.dull
        else 0
    )


def _starts(words: Sequence[Word]) -> dict[int, tuple[float, bool]]:
    """Where a phrase can start: how well it reads, and whether it is a mere noun from there."""
    starts: dict[int, tuple[float, bool]] = {}
    for index, word in enumerate(words):
        before = words[index - 1] if index else None
        if before is None or before.ends_clause or before.part is Part.CONJUNCTION:
            start = _after_filler(words, index)
            if start < len(words):
                ease = _AFTER_AND if before and before.text in ("and", "or") else _AT_A_CLAUSE
                ease = ease if before else 1
                if words[start].token in _PRONOUNS or words[start].part is Part.PREPOSITION:
                    ease *= _FROM_A_PRONOUN
                starts.setdefault(start, (ease, False))
        elif word.part is Part.CONTENT and before.part in (Part.DETERMINER, Part.PREPOSITION):
            # In "a bug in the parser is that", the verb is not the parser's.
            in_phrase = before.part is Part.PREPOSITION or (
                index > 1 and words[index - 2].part in (Part.PREPOSITION, Part.LOOSE)
            )
            starts.setdefault(index, (_AT_A_NOUN, in_phrase))
    return starts


def _after_filler(words: Sequence[Word], start: int) -> int:
    """The first word from `start` on that is not a greeting or a way of asking."""
    rest = " ".join([word.text for word in words[start:]]).lower()
    filler = OPENING.match(f"{rest} ")
    length = filler.end() if filler else 0
    while start < len(words) and length > len(words[start].text):
        length -= len(words[start].text) + 1
        start += 1
    return start


def _is_balanced(phrase: str) -> bool:
    if not _HAS_BRACKET.search(phrase):
        return True
    paired = all(
        phrase.count(opening) == phrase.count(closing) for opening, closing in map(tuple, _BRACKETS)
    )
    return paired and not phrase.count('"') % 2 and not phrase.count("`") % 2


def _cut(title: str) -> str:
    return title if len(title) <= LONGEST else f"{title[: LONGEST - 1]}…"
