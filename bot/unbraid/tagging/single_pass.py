"""The single pass of Shen et al. (2006), which their five taggers share."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta, Struct

from unbraid.model import HISTORY, Tag
from unbraid.text.roster import MEMORY
from unbraid.text.utterance import SentenceForm, Utterance
from unbraid.text.weights import unit_vector

# After a restart, the first lines replayed serve only to learn who is around.
WindowSize = Annotated[int, Meta(ge=1, le=HISTORY - MEMORY)]
Threshold = Annotated[float, Meta(ge=0, le=1)]


class Earlier(Struct, eq=False, gc=False):
    """A line in the window."""

    position: int
    tag: Tag
    terms: dict[str, float]
    last: SentenceForm


class SinglePass(ABC):
    """A line joins the best thread among the last `m` lines' if its score is above `t`."""

    def __init__(self, m: int, t: float) -> None:
        self._m = m
        self._t = t
        self._position = 0
        self._window: deque[Earlier] = deque()
        self._lines_with: dict[str, list[Earlier]] = {}

    def feed(self, utterances: Sequence[Utterance]) -> list[Tag]:
        tags = []
        for utterance in utterances:
            terms = _terms(utterance)
            tags.append(self._choose(utterance, terms))
            self._remember(tags[-1], terms, utterance.last)
        return tags

    def restore(self, utterances: Sequence[Utterance], tags: Sequence[Tag]) -> None:
        for utterance, tag in zip(utterances, tags, strict=True):
            self._remember(tag, _terms(utterance), utterance.last)

    @abstractmethod
    def _scores(self, utterance: Utterance, cosines: dict[Earlier, float]) -> dict[Earlier, float]:
        """Score the possible parents, given the cosine to each line that shares a word."""

    def _choose(self, utterance: Utterance, terms: dict[str, float]) -> Tag:
        cosines: dict[Earlier, float] = {}
        for word, weight in terms.items():
            for earlier in self._lines_with.get(word, ()):
                cosines[earlier] = cosines.get(earlier, 0) + weight * earlier.terms[word]
        scores = self._scores(utterance, cosines)
        line = utterance.line.id
        best = max(scores.values(), default=0)
        if best <= self._t:
            return Tag(line, None, line)
        tied = (earlier for earlier, score in scores.items() if score == best)
        parent = max(tied, key=lambda earlier: earlier.position).tag
        return Tag(line, parent.line, parent.thread)

    def _remember(self, tag: Tag, terms: dict[str, float], last: SentenceForm) -> None:
        self._admit(Earlier(self._position, tag, terms, last))
        self._position += 1
        if len(self._window) > self._m:
            self._retire(self._window[0])

    def _admit(self, newest: Earlier) -> None:
        self._window.append(newest)
        for word in newest.terms:
            self._lines_with.setdefault(word, []).append(newest)

    def _retire(self, oldest: Earlier) -> None:
        self._window.popleft()
        for word in oldest.terms:
            del self._lines_with[word][0]
            if not self._lines_with[word]:
                del self._lines_with[word]


def _terms(utterance: Utterance) -> dict[str, float]:
    """The paper ignores who speaks, but a nick in the text is a word like any other."""
    if not utterance.addressees:
        return utterance.terms
    return unit_vector([*utterance.words, *(f"@{nick}" for nick in utterance.addressees)])
