"""Meetings, where the chair says outright that a new subject begins."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unbraid.text.utterance import Utterance

_NEW_ITEM = ("#topic ", "[topic]", "#startmeeting")
"""MeetBot's and MootBot's commands. Too few of the training logs have them to learn from."""
_LONGEST_ITEM = 256
"""After so many lines, an item no longer counts."""
_OUTSIDE = 3
"""What a parent outside the current item loses of its logit: it is twenty times less likely."""
_OPENING_LINES = 20
"""For this many lines of an item, a new thread counts as outside it too."""


class Agenda:
    """A new item starts a thread, which the next lines tend to join."""

    def __init__(self) -> None:
        self._age = _LONGEST_ITEM

    def follow(self, utterances: Sequence[Utterance]) -> list[int]:
        """For each line, how many lines back the current item began, or `_LONGEST_ITEM`."""
        ages = []
        for utterance in utterances:
            if utterance.text[:13].lower().startswith(_NEW_ITEM):
                self._age = 0
            elif self._age < _LONGEST_ITEM:
                self._age += 1
            ages.append(self._age)
        return ages

    def weigh(
        self, utterances: Sequence[Utterance], ages: NDArray[Any], logits: NDArray[Any]
    ) -> None:
        """Follow the lines, and lower the logits of their candidates to match.

        Both arrays are by [line, candidate], and the first candidate stands for a new thread.
        """
        if min(followed := self.follow(utterances)) < _LONGEST_ITEM:
            item_ages = np.array(followed)
            logits[ages > item_ages[:, None]] -= _OUTSIDE
            logits[item_ages <= _OPENING_LINES, 0] -= _OUTSIDE
            logits[item_ages == 0, 1:] = -np.inf
