"""How closely two lines of a thread belong together."""

from array import array
from collections.abc import Mapping
from math import hypot
from operator import mul

from msgspec import Struct

from unbraid.digest.remarks import Remark

_BY_SHARED_WORDS = (0.1, 0.25, 0.4)
"""What stands in for the cosine of two lines that share no telling word, one, or more."""


class LineTies(Struct, frozen=True):
    """What is stored about some lines besides their text, by id. Any of it may be missing."""

    parents: Mapping[int, int | None] = {}
    vectors: Mapping[int, bytes] = {}
    """The encoder's signed bytes, for lines that have been refined."""

    def closeness(self, one: Remark, other: Remark) -> float:
        """The cosine of their meanings, or without vectors what their words suggest for it."""
        ours, theirs = (array("b", self.vectors.get(x.line.id, b"")) for x in (one, other))
        if lengths := hypot(*ours) * hypot(*theirs):
            return float(sum(map(mul, ours, theirs)) / lengths)
        return closeness_of(one.words, other.words)


def closeness_of(words: set[str], others: set[str]) -> float:
    return _BY_SHARED_WORDS[min(len(words & others), len(_BY_SHARED_WORDS) - 1)]


NO_TIES = LineTies()
