"""How well a phrase stands by itself, for a reader who has not seen the lines around it."""

import re
from collections.abc import Iterator, Sequence

from unbraid.digest.phrases import Phrase, phrases
from unbraid.digest.sentences import AUXILIARY, CONTENT, DETERMINER, PREPOSITION, Word

# What a phrase's ease is scaled by, if it is of one of these kinds.
_UNNAMED = 0.55
_NO_SUBJECT = 0.65
_ENDS_VAGUELY = 0.75
_SUBJECT_CUT = 0.85
_PERSONAL = 0.9
_REPORTED = 0.92
_FROM_A_NOUN = 1.08
_BY_TELLING_WORDS = {1: 0.6, 2: 0.9}

_LEAD_IN = re.compile(
    r"""(?: (?:(?:do|did)[ ](?:you|we)[ ])?(?:have|has|had)[ ](?:an?|the|any|some)
      | (?:can|could|would|will)[ ](?:you|u|(?:any|some)(?:one|body))(?:[ ]please)?
      | (?:any|some)(?:one|body)[ ]here | (?:it|this|that)[ ]means(?:[ ]that)?
      | (?:any|some)(?:one|body)[ ]else[ ](?:noticing|seeing)(?:[ ]that)? | do[ ]you[ ]think
      | (?:see|seeing)[ ](?:quite[ ])?(?:some|an?) | right[ ]now
      | reason(?=[ ](?:it|i|the|my)[ ]) | afai[rkc]t? | an? | the )[ ]""",
    re.VERBOSE,
)
_REPORTING = re.compile(
    r"(?:said|says|mentioned|noticed|impression|sure|found|means|confirm\w*) that|looks like"
)
_STAND_INS = frozenset({"it", "it's", "them", "they", "they're", "that's", "him"})
_POINTERS = frozenset({"this", "that", "these", "those"})
_PERSONS = frozenset({"you", "your", "you're", "i", "i'm", "me", "my"})
_MODALS = frozenset({"can", "could", "will", "would", "should", "might", "must", "were", "seems"})
_CONTINUATIONS = frozenset({"not", "which", "also", "then", "to"})
_SUBJECTS = frozenset({"i", "we"})
_AND = ("and", "or")
_NAMED = 2
"""After this many telling words, a pronoun may well stand for one of them."""


def standalone_phrases(words: Sequence[Word], longest: int) -> Iterator[Phrase]:
    """The sentence's phrases without their lead-ins, and rated lower if they lean on context."""
    said = [word.text.lower().replace("’", "'").rstrip(",.:;!?") for word in words]
    for cut, end, ease, breaks_off in (*phrases(words, longest), *_reported(words, said, longest)):
        start = _opening(said, cut, end)
        if sum(len(word.text) + 1 for word in words[start:end]) > longest:
            start = cut
        ease *= _start(words, said, start, end) * _end(words, said, end)
        yield start, end, ease * _naming(words[start:end], said[start:end]), breaks_off


def _reported(words: Sequence[Word], said: Sequence[str], longest: int) -> Iterator[Phrase]:
    """The phrases of what follows "you said that" or "it looks like"."""
    for after in range(2, len(words)):
        if _REPORTING.fullmatch(f"{said[after - 2]} {said[after - 1]}"):
            for start, end, ease, breaks_off in phrases(words[after:], longest):
                yield after + start, after + end, ease * _REPORTED, breaks_off


def _opening(said: Sequence[str], start: int, end: int) -> int:
    """Past "have a" or "can you", and back to the subject of "I can only"."""
    while lead_in := _LEAD_IN.match(" ".join(said[start:end])):
        start += lead_in[0].count(" ")
    return start - (start > 0 and said[start] in _MODALS and said[start - 1] in _SUBJECTS)


def _start(words: Sequence[Word], said: Sequence[str], start: int, end: int) -> float:
    """Most for a noun, and less for a verb that the cut has parted from its subject."""
    part, before = words[start].part, said[start - 1] if start else ""
    after_a_helper = start > 1 and words[start - 2].part == AUXILIARY
    asks = not _SUBJECTS.isdisjoint(said[start + 1 : start + 2])
    if (
        part == PREPOSITION
        or (before, said[start]) == ("for", "example")
        or said[start] in _CONTINUATIONS
        or (said[start] in _MODALS and not asks)
        or (part == AUXILIARY and before in _AND)
        or (before == "so" and after_a_helper)
    ):
        return _NO_SUBJECT
    if before in _SUBJECTS and not after_a_helper:
        return _SUBJECT_CUT
    if not start or words[start - 1].part != DETERMINER:
        return 1
    # "Give the class a method" has two nouns, which are no phrase without their verb.
    after_noun = next((word.part for word in words[start:end] if word.part != CONTENT), None)
    is_object = start > 1 and words[start - 2].part == CONTENT and not words[start - 2].ends_clause
    return _SUBJECT_CUT if is_object and after_noun == DETERMINER else _FROM_A_NOUN


def _end(words: Sequence[Word], said: Sequence[str], end: int) -> float:
    """Less for a pronoun, or for a word left dangling, as in "and mention"."""
    last = words[end - 1]
    dangles = 1 < end < len(words) and said[end - 2] in _AND and not last.ends_clause
    return _ENDS_VAGUELY if dangles or said[end - 1] in (*_STAND_INS, "vs") else 1


def _naming(words: Sequence[Word], said: Sequence[str]) -> float:
    """Less if the phrase names little, or has a pronoun in place of its subject."""
    fitness, told = 1.0 if _PERSONS.isdisjoint(said) else _PERSONAL, 0
    for index, word in enumerate(words):
        before_a_noun = index + 1 < len(words) and words[index + 1].part == CONTENT
        points = said[index] in _POINTERS and not before_a_noun
        if told < _NAMED and (points or said[index] in _STAND_INS):
            fitness *= _UNNAMED
        told += not word.dull
    return fitness * _BY_TELLING_WORDS.get(told, 1)
