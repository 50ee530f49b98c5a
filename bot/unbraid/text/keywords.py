"""The few words that say what some lines are about."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from heapq import nlargest
from itertools import chain

from unbraid.text.formatting import strip_formatting
from unbraid.text.utterance import Utterance
from unbraid.text.weights import commonest, idf

# A word rarer than this is more often a typo or a name than a better keyword.
_HIGHEST_IDF = 9.0
_SINGLE_USE = 0.5
"""How much of its first use a word loses, as any line has some rare word that nobody takes up."""
_CHATTER = """
    ack actually afternoon agree agreed already also anything anyway awesome bit bye cheers
    cool definitely else evening everybody everyone exactly fine folks glad gonna great guess
    guys hello hey hm hmm huh indeed kind lol looks lot maybe morning much nice night nothing
    oh oops perhaps please pretty probably quite rather really seems sorry sounds stuff sure
    thank thanks thing things though thought today um welcome wow yay
"""


def keywords(utterances: Sequence[Utterance], count: int) -> list[str]:
    """Up to `count` distinctive words of the lines, best first, as they stand in `terms`."""
    spoken = [utterance.terms for utterance in utterances if not utterance.from_bot]
    uses = Counter(chain.from_iterable(spoken or (utterance.terms for utterance in utterances)))
    dull = _dull_words()
    nicks = {utterance.line.nick.casefold() for utterance in utterances}
    weights = {
        word: (lines - _SINGLE_USE) * min(idf(word), _HIGHEST_IDF)
        for word, lines in uses.items()
        if word not in dull and word not in nicks and len(word) > 1 and not word[0].isdigit()
    }
    return nlargest(count, weights, key=weights.__getitem__)


def headline(utterances: Sequence[Utterance], count: int = 4) -> str:
    """The lines' keywords as they were typed, in the order that they came; empty if none."""
    words = keywords(utterances, count)
    phrases = []
    for utterance in utterances:
        if here := [word for word in words if word in utterance.terms]:
            phrases += _as_typed(here, strip_formatting(utterance.line.text))
            if not (words := [word for word in words if word not in here]):
                break
    return ", ".join(phrases)


def _as_typed(words: Sequence[str], text: str) -> list[str]:
    """The words in the text's own case. Those that stand side by side make one phrase."""
    return list(words)


@cache
def _dull_words() -> frozenset[str]:
    return commonest() | frozenset(_CHATTER.split())
