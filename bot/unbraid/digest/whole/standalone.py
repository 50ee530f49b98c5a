"""How well a phrase stands by itself, for a reader who has not seen the lines around it."""

import re
from collections.abc import Container, Iterator, Sequence
from math import log, log1p
from operator import mul

from msgspec import Struct
from msgspec.structs import astuple

from unbraid.digest.findings import chance_of
from unbraid.digest.phrases import Phrase, phrases
from unbraid.digest.sentences import (
    AUXILIARY,
    CONJUNCTION,
    CONTENT,
    DETERMINER,
    LOOSE,
    PREPOSITION,
    Sentence,
    Word,
)


class Traits(Struct, frozen=True, gc=False):
    """What makes a phrase read as a title, or as a fragment. Most are counts of its words."""

    log_ease: float
    """Of the places where it is cut."""
    log_words: float
    log_telling_words: float
    pronouns: float
    people: float
    loose_words: float
    conjunctions: float
    pauses: float
    bare_marks: float
    lacks_subject: float
    starts_at_noun: float
    starts_loosely: float
    is_question: float
    early_auxiliary: float
    ends_dully: float


# Chosen rules, which no training changes: what each trait adds to the logit of reading well.
_WEIGHTS = Traits(
    log_ease=1.2,
    log_words=-0.8,
    log_telling_words=1.8,
    pronouns=-1.0,
    people=-1.7,
    loose_words=-0.4,
    conjunctions=-0.8,
    pauses=-1.2,
    bare_marks=-0.9,
    lacks_subject=-1.8,
    starts_at_noun=0.4,
    starts_loosely=-0.8,
    is_question=1.5,
    early_auxiliary=0.4,
    ends_dully=-0.6,
)
_HEED_READING = 0.75
"""The power of that chance."""

# What a phrase's fitness is scaled by, if it is of one of these kinds.
_BY_TELLING_WORDS = {1: 0.5, 2: 0.75, 3: 0.92}
"""A phrase such as "build script" reads well, but says little."""
_UNNAMED = 0.6
_BROKEN_OFF = 0.7
_REPORTED = 0.92
_FROM_A_VERB = 0.8

_NAMED = 2
"""After this many telling words, a pronoun may well stand for one of them."""

_LEAD_IN = re.compile(
    r"""(?: (?:(?:do|did)[ ](?:you|we)[ ])?(?:have|has|had)[ ](?:an?|the|any|some)
      | (?:can|could|would|will)[ ](?:you|u|(?:any|some)(?:one|body))(?:[ ]please)?
      | (?:is[ ])?(?:any|some)(?:one|body)[ ](?:here|ever) | (?:it|this|that)[ ]means(?:[ ]that)?
      | (?:any|some)(?:one|body)[ ]else[ ](?:noticing|seeing)(?:[ ]that)? | do[ ]you[ ]think
      | (?:see|seeing)[ ](?:quite[ ])?(?:some|an?) | right[ ]now
      | (?:(?:take|have)[ ]a[ ])?look(?:ing)?[ ](?:at|into)
      | (?:t?here(?:'?s|[ ]is|[ ]are)|this[ ]is)(?=[ ](?:an?|the|some|apparently)[ ])
      | (?:try|going|like|want|need)[ ]to | gonna | guess(?:[ ]that)? | regarding
      | (?:incidental|sure|obvious|current|hopeful|ideal|last|final|unfortunate|apparent)ly
      | perhaps | reason(?=[ ](?:it|i|the|my)[ ]) | afai[rkc]t? | an? | the | some )[ ]""",
    re.VERBOSE,
)
_TAIL = re.compile(
    r"""[ ](?: for[ ](?:me|us) | or[ ](?:something|so|not) | as[ ]well | at[ ]the[ ]moment | atm
      | right[ ]now | (?:out[ ]|in[ ])?t?here | somewhere | somehow | too | also | anyway | then
      | thanks | btw | though )$""",
    re.VERBOSE,
)
_REPORTING = re.compile(
    r"(?:said|says|mentioned|noticed|impression|sure|found|means|confirm\w*) that|looks like"
)
_BEFORE_A_VERB = re.compile(
    r"""(?!(?:\w*(?:grad|dat|mov|switch|chang)(?:e|ed|ing)?|back|up|down)[ ])\S+[ ]to
    | (?:i|we|you)[ ](?:can|could|should) | (?:can|could|should)[ ]we""",
    re.VERBOSE,
)
_PRONOUN = re.compile(
    r"(?:i|you|we|he|it|they|that)(?:'\w+)?|im|me|my|your|him|his|its|them|this|these|those"
)
_STAND_INS = frozenset({"it", "it's", "them", "they", "that's", "him"})
_LINKING = frozenset({"of", "to", "not", "no"})
_ASKING = frozenset({"how", "what", "what's", "why", "where", "who"})
_MODALS = frozenset({"can", "could", "will", "would", "should", "might", "must", "were", "seems"})
_CONTINUATIONS = frozenset({"not", "which", "also", "then", "to", "except"})
_SUBJECTS = frozenset({"i", "we"})
_LEAD_ON = frozenset({"if", "whether", "which", "where", "why", "how", "what"})
_AND = ("and", "or", "&")


def standalone_phrases(
    sentence: Sentence, people: Container[str], longest: int
) -> Iterator[Phrase]:
    """The sentence's phrases without their lead-ins, each with how fit a title it is."""
    for (start, end, _, breaks_off), traits in traits_of(sentence, people, longest):
        reads_well = chance_of(sum(map(mul, astuple(_WEIGHTS), astuple(traits))))
        fitness = reads_well**_HEED_READING * _naming(sentence.words[start:end])
        yield start, end, fitness * (_BROKEN_OFF if breaks_off else 1), breaks_off


def traits_of(
    sentence: Sentence, people: Container[str], longest: int
) -> Iterator[tuple[Phrase, Traits]]:
    words = sentence.words
    said = [word.text.lower().replace("’", "'").rstrip(",.:;!?") for word in words]
    for cut, stop, ease, breaks_off in (*phrases(words, longest), *_inner(words, said, longest)):
        start = _opening(said, cut, stop)
        if sum(len(word.text) + 1 for word in words[start:stop]) > longest:
            start = cut
        end = _closing(words, said, start, stop)
        own, first = words[start:end], words[start]
        small = [(w.part, said[n]) for n, w in enumerate(own, start) if said[n] not in _LINKING]
        others = [part for part, text in small if not _PRONOUN.fullmatch(text)]
        asks = sentence.asks and (first.part == AUXILIARY or said[start] in _ASKING)
        lacks_subject = _lacks_subject(sentence, said, start)
        traits = Traits(
            log_ease=log(ease),
            log_words=log(len(own)),
            log_telling_words=log1p(sum(not word.dull for word in own)),
            pronouns=len(small) - len(others),
            people=sum(word.name in people for word in own),
            loose_words=others.count(LOOSE),
            conjunctions=sum(part == CONJUNCTION for part, _ in small[1:]),
            pauses=sum(word.text[-1] in ",." for word in own[:-1]),
            bare_marks=sum(not word.token for word in own),
            lacks_subject=lacks_subject,
            starts_at_noun=start > 0 and words[start - 1].part in (DETERMINER, PREPOSITION),
            starts_loosely=first.part in (LOOSE, CONJUNCTION) and said[start] not in _ASKING,
            is_question=asks and not lacks_subject,
            early_auxiliary=any(word.part == AUXILIARY for word in own[1:3]),
            ends_dully=own[-1].dull + (own[-1].part != CONTENT),
        )
        yield (start, end, ease, breaks_off), traits


def _inner(words: Sequence[Word], said: Sequence[str], longest: int) -> Iterator[Phrase]:
    """The phrases that follow "you said that", and those from the verb in "a way to pin it"."""
    for after in range(2, len(words) - 1):
        before = f"{said[after - 2]} {said[after - 1]}"
        if _REPORTING.fullmatch(before):
            for start, end, ease, breaks_off in phrases(words[after:], longest):
                yield after + start, after + end, ease * _REPORTED, breaks_off
        elif words[after + 1].part == DETERMINER and _BEFORE_A_VERB.fullmatch(before):
            for start, end, ease, breaks_off in phrases(words[after:], longest):
                if not start and words[after].part == CONTENT:
                    yield after, after + end, ease * _FROM_A_VERB, breaks_off


def _opening(said: Sequence[str], start: int, end: int) -> int:
    """Past "have a" or "can you", and back to the subject of "I can only"."""
    while lead_in := _LEAD_IN.match(" ".join(said[start:end])):
        start += lead_in[0].count(" ")
    return start - (start > 0 and said[start] in _MODALS and said[start - 1] in _SUBJECTS)


def _closing(words: Sequence[Word], said: Sequence[str], start: int, end: int) -> int:
    """Short of "for me" or "as well"."""
    tail = _TAIL.search(" ".join(said[start:end]))
    shorter = end - tail[0].count(" ") if tail else end
    return end if words[shorter - 1].dull else shorter


def _lacks_subject(sentence: Sentence, said: Sequence[str], start: int) -> bool:
    """Whether a phrase that starts there only continues what came before it."""
    words = sentence.words
    part, before = words[start].part, said[start - 1] if start else ""
    after_a_helper = start > 1 and words[start - 2].part == AUXILIARY
    is_inverted = not _SUBJECTS.isdisjoint(said[start + 1 : start + 2])
    return (
        part == PREPOSITION
        or (before, said[start]) == ("for", "example")
        or said[start] in _CONTINUATIONS
        or (said[start] in _MODALS and not is_inverted)
        or (part == AUXILIARY and not said[start].endswith("n't") and not sentence.asks)
        or (part == AUXILIARY and before in (*_AND, *_LEAD_ON, "when", "that", "to"))
        or (before == "so" and after_a_helper)
    )


def _naming(words: Sequence[Word]) -> float:
    """Less if the phrase names little, or has a pronoun in place of its subject."""
    fitness, told = 1.0, 0
    for word in words:
        if told < _NAMED and word.text.lower() in _STAND_INS:
            fitness = _UNNAMED
        told += not word.dull
    return fitness * _BY_TELLING_WORDS.get(told, 1)
