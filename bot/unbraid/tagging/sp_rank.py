"""The papers' single pass, with a small network to rank each line's possible parents."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from unbraid.model import Tag
from unbraid.tagging.ranking.history import WINDOW
from unbraid.tagging.ranking.ranker import Ranker, load
from unbraid.text.announcements import Announcements
from unbraid.text.utterance import Utterance

_VOTERS = 6
"""How many of a line's likeliest parents have a say in its thread."""


class SpRank:
    """Adds up the parents' chances by thread, takes the best thread, and then its best line.

    `model` is the path of a file from `unbraid train`.
    """

    def __init__(self, model: str | None = None) -> None:
        self._ranker = Ranker(load(model))
        self._announcements = Announcements()
        self._lines: deque[int] = deque(maxlen=WINDOW)
        self._threads: deque[int] = deque(maxlen=WINDOW)

    def feed(self, utterances: Sequence[Utterance]) -> list[Tag]:
        ranked: list[tuple[list[int], list[float]]] = []
        for ages, chances in self._ranker.rank(utterances):
            best = np.arange(len(ages))[:, None], (-chances).argsort(kind="stable")[:, :_VOTERS]
            ranked += zip(ages[best].tolist(), chances[best].tolist(), strict=True)
        return [self._choose(u, *row) for u, row in zip(utterances, ranked, strict=True)]

    def restore(self, utterances: Sequence[Utterance], tags: Sequence[Tag]) -> None:
        self._ranker.skip(utterances)
        for utterance in utterances:
            self._announcements.parent_age(utterance)
        self._lines.extend(tag.line for tag in tags)
        self._threads.extend(tag.thread for tag in tags)

    def _choose(self, utterance: Utterance, ages: list[int], chances: list[float]) -> Tag:
        """Tag a line, given its likeliest parents, best first. An age of 0 is the line itself."""
        if (settled := self._announcements.parent_age(utterance)) is not None:
            ages, chances = [settled], [1.0]
        line, earlier = utterance.line.id, self._threads
        totals: dict[int, float] = {}
        best_ages: dict[int, int] = {}
        for age, chance in zip(ages, chances, strict=True):
            thread = earlier[-age] if age else line
            if thread in totals:
                totals[thread] += chance
            else:
                totals[thread], best_ages[thread] = chance, age
        thread = max(totals, key=totals.__getitem__)
        confidence = round(100 * totals[thread] / sum(chances)) / 100
        parent = self._lines[-age] if (age := best_ages[thread]) else None
        self._lines.append(line)
        self._threads.append(thread)
        return Tag(line, parent, thread, confidence)
