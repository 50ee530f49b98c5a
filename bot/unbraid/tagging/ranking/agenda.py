"""Meetings, where the chair says outright that a new subject begins."""

from collections.abc import Sequence

import numpy as np

from unbraid.tagging.ranking.history import WINDOW
from unbraid.tagging.ranking.pair_features import Array
from unbraid.text.utterance import Utterance

_NEW_ITEM = ("#topic ", "[topic]", "#startmeeting")
"""MeetBot's and MootBot's commands. Too few of the training logs have them to learn from."""
_OUTSIDE = 3
"""What a parent outside the current item loses of its logit: it is twenty times less likely."""
_OPENING_LINES = 20
"""For this many lines of an item, a new thread counts as outside it too."""


class Agenda:
    """A new item starts a thread, which the next lines tend to join."""

    def __init__(self) -> None:
        self._age = WINDOW

    def follow(self, utterances: Sequence[Utterance]) -> list[int]:
        """For each line, how many lines back the current item began, or `WINDOW`."""
        ages = []
        for utterance in utterances:
            if utterance.text[:13].lower().startswith(_NEW_ITEM):
                self._age = 0
            elif self._age < WINDOW:
                self._age += 1
            ages.append(self._age)
        return ages

    def weigh(self, utterances: Sequence[Utterance], ages: Array, logits: Array) -> None:
        """Follow the lines, and lower the logits of their candidates to match."""
        if min(followed := self.follow(utterances)) < WINDOW:
            item_ages = np.array(followed)
            logits[ages > item_ages[:, None]] -= _OUTSIDE
            logits[item_ages <= _OPENING_LINES, 0] -= _OUTSIDE
            logits[item_ages == 0, 1:] = -np.inf
