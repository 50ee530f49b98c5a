"""Where a sentence can be cut so that the part reads as a phrase."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from unbraid.digest.filler import OPENING
from unbraid.digest.sentences import (
    AUXILIARY,
    CONJUNCTION,
    CONTENT,
    DETERMINER,
    LOOSE,
    PREPOSITION,
    Word,
)

Phrase = tuple[int, int, float, bool]
"""Its first word, the word after its last, how well it reads, and whether it breaks off."""

# How well a phrase reads, by where it is cut. A whole sentence has 1.
_AT_A_CLAUSE = 0.92
_AT_A_PREPOSITION = 0.82
_AT_A_NOUN = 0.72
_AFTER_AND = 0.6
_AT_A_LOOSE_END = 0.6
_ANYWHERE = 0.45
_OVER_A_CLAUSE = 0.88
_FROM_A_PRONOUN = 0.8

_PRONOUNS = frozenset({"it", "this", "that", "they", "he", "she", "you", "there"})
_AND = ("and", "or")
_LONGEST_FILLER = 30
_SHORT_WORD = 3
"""In a language that we have no lists for, a word this short is likely to be a loose end."""


def phrases(words: Sequence[Word], longest: int) -> Iterator[Phrase]:
    """Those with fewer than `longest` characters, or with only one word."""
    endings = _endings(words)
    lengths = [0, *accumulate([len(word.text) + 1 for word in words])]
    for start, (ease, noun_only) in _starts(words).items():
        limit = max(start + 1, bisect_right(lengths, lengths[start] + longest) - 1)
        for end in range(start + 1, limit + 1):
            if noun_only and end < len(words) and words[end].part == AUXILIARY:
                if words[end - 1].part == CONTENT:
                    yield start, end, ease * _AT_A_PREPOSITION, False
                break
            if ending := endings[end]:
                yield start, end, ease * ending, False
                if ending == _AT_A_CLAUSE and words[end].text not in _AND:
                    ease *= _OVER_A_CLAUSE
        else:
            if not endings[limit] and (cut := _last_resort(words, start, limit)):
                yield start, cut, ease * _ANYWHERE, True


def _last_resort(words: Sequence[Word], start: int, limit: int) -> int | None:
    """Where to break off a clause that is too long."""
    for end in range(limit, start, -1):
        if not words[end - 1].dull and len(words[end - 1].text) > _SHORT_WORD:
            return end
    return None


def _endings(words: Sequence[Word]) -> list[float]:
    """How well a phrase ends before each word, and after the last. At 0, it does not."""
    endings, count = [0.0] * len(words), len(words)
    for end in range(1, count):
        last, following = words[end - 1], words[end]
        if last.part != CONTENT or (following.part == CONTENT and not last.ends_clause):
            continue
        # As in "the build hangs though".
        if end == count - 1 and following.part != CONTENT and not last.dull:
            endings[end] = 1
        elif last.ends_clause or following.part == CONJUNCTION:
            endings[end] = _AT_A_CLAUSE
        elif not last.dull and (following.part == PREPOSITION or _is_to_a_noun(words, end)):
            endings[end] = _AT_A_PREPOSITION
    return [*endings, 1 if words[-1].part == CONTENT else _AT_A_LOOSE_END]


def _is_to_a_noun(words: Sequence[Word], index: int) -> bool:
    """As in "copy it to the disk", and not in "want to copy it"."""
    return (
        words[index].text == "to" and index + 1 < len(words) and words[index + 1].part == DETERMINER
    )


def _starts(words: Sequence[Word]) -> dict[int, tuple[float, bool]]:
    """Where a phrase can start: how well it reads, and whether it is a mere noun from there."""
    starts: dict[int, tuple[float, bool]] = {}

    def start_clause(index: int, ease: float) -> int:
        start = _after_filler(words, index)
        if start < len(words):
            leans = words[start].token in _PRONOUNS or words[start].part == PREPOSITION
            starts.setdefault(start, (ease * _FROM_A_PRONOUN if leans else ease, False))
        return start

    read = start_clause(0, 1)
    for index in range(1, len(words)):
        before = words[index - 1]
        if index <= read:
            continue
        if before.ends_clause or before.part == CONJUNCTION:
            read = start_clause(index, _AFTER_AND if before.text in _AND else _AT_A_CLAUSE)
        elif before.part in (DETERMINER, PREPOSITION) and words[index].part == CONTENT:
            # In "a bug in the parser is that", the verb is not the parser's.
            inside = before.part == PREPOSITION or words[max(0, index - 2)].part in (
                PREPOSITION,
                LOOSE,
            )
            starts[index] = _AT_A_NOUN, inside
    return starts


def _after_filler(words: Sequence[Word], start: int) -> int:
    """The first word from `start` on that is not a greeting or a way of asking."""
    rest = " ".join([word.text for word in words[start : start + _LONGEST_FILLER]]).lower()
    filler = OPENING.match(f"{rest} ")
    length = filler.end() if filler else 0
    while start < len(words) and length > len(words[start].text):
        length -= len(words[start].text) + 1
        start += 1
    return start
