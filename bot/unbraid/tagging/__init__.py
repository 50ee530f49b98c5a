"""Taggers: each assigns a line to a thread as it arrives."""

from collections.abc import Sequence
from typing import Protocol

from unbraid.model import Tag
from unbraid.text.utterance import Utterance


class Tagger(Protocol):
    """Follows one channel in bounded memory, and sees no later line."""

    def feed(self, utterances: Sequence[Utterance]) -> list[Tag]:
        """One tag for each utterance, the same however the input is cut into batches."""

    def restore(self, utterances: Sequence[Utterance], tags: Sequence[Tag]) -> None:
        """Take in the next utterances, whose tags are settled.

        This serves a restart, and also, between two `feed`s, a line placed by its sender or by an
        operator. A tag may name a parent or thread that the tagger has never seen.
        """
