"""Meetings, where the chair says outright that a new subject begins."""

from collections.abc import Sequence

import numpy as np

from unbraid.tagging.ranking.window import WINDOW, Array
from unbraid.text.utterance import Utterance

_NEW_ITEM = ("#topic ", "[topic]", "#startmeeting")
"""MeetBot's and MootBot's commands. Support channels, which the model learns from, have none."""
_CLOSED = 3
"""What a line from before the current item loses of its logit: it is twenty times less likely."""
_OPENING_LINES = 20
_ASIDE = 2
"""What a new thread loses of its logit in an item's opening lines."""


class Agenda:
    """A new item starts a thread, which the next lines tend to join."""

    def __init__(self) -> None:
        self._age = WINDOW

    def follow(self, utterances: Sequence[Utterance]) -> list[int]:
        """For each line, how many lines back the current item began, or `WINDOW`."""
        ages = []
        for utterance in utterances:
            if utterance.line.text[:13].lower().startswith(_NEW_ITEM):
                self._age = 0
            elif self._age < WINDOW:
                self._age += 1
            ages.append(self._age)
        return ages

    def weigh(self, utterances: Sequence[Utterance], ages: Array, logits: Array) -> None:
        """Follow the lines, and lower the logits of their candidates to match."""
        if min(followed := self.follow(utterances)) < WINDOW:
            item_ages = np.array(followed)
            logits[ages > item_ages] -= _CLOSED
            logits[0, item_ages <= _OPENING_LINES] -= _ASIDE
            logits[1:, item_ages == 0] = -np.inf
