"""The lines and links that stand for a discussion."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from math import log, sqrt

from unbraid.digest.filler import DULL
from unbraid.model import Line
from unbraid.text.bots import is_bot
from unbraid.text.links import links_in
from unbraid.text.weights import idf
from unbraid.text.words import split, tokenise

_HIGHEST_IDF = 8.0
"""A rarer word is more often a typo than a better clue."""
_UNSHARED = 0.2
"""The weight of a word that no other line takes up."""
_BOT_WEIGHT = 0.3
_USUAL_WORDS = 4


def highlights(lines: Sequence[Line], count: int = 3) -> list[Line]:
    """Up to `count` lines, in their order, that between them use the most of what is discussed."""
    nicks = tokenise({line.nick for line in lines})
    ignored = DULL.union(nicks)
    words = [set(tokenise(split(line.text))) - ignored for line in lines]
    # Saying a thing again word for word adds no weight to it.
    uses = Counter(chain.from_iterable(set(map(frozenset, words))))
    weights = {
        word: min(idf(word), _HIGHEST_IDF) * (_UNSHARED + log(n)) for word, n in uses.items()
    }

    def worth(index: int) -> float:
        total = sum(sorted(weights[word] for word in words[index]))
        total /= sqrt(len(words[index]) + _USUAL_WORDS)
        return total * _BOT_WEIGHT if is_bot(lines[index].nick) else total

    chosen: list[int] = []
    for _ in range(min(count, len(lines))):
        best = max(range(len(lines)), key=worth)
        if chosen and not worth(best):
            break
        chosen.append(best)
        weights |= dict.fromkeys(words[best], 0.0)
    return [lines[index] for index in sorted(chosen)]


def links(lines: Sequence[Line]) -> list[str]:
    """The web addresses in the lines, each once, in their order."""
    return list(dict.fromkeys(link for line in lines for link in links_in(line.text)))
