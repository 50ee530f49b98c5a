"""The links that a feed's format settles, and that need no model."""

from collections.abc import Iterator, Sequence

from unbraid.text.bots import bots_among, is_detail, is_headline
from unbraid.text.nicks import fold
from unbraid.text.utterance import Utterance

_LONGEST_PAUSE = 120
"""Seconds between the lines of one announcement."""


def announcement_links(utterances: Sequence[Utterance]) -> Iterator[tuple[int, int]]:
    """Lines and their parents, by index. A headline is its own parent, and its details follow it.

    A person who pastes such a line is left to the model.
    """
    bots = bots_among(utterance.line for utterance in utterances)
    latest: dict[str, int] = {}
    for place, utterance in enumerate(utterances):
        if not utterance.feed or fold(utterance.line.nick) not in bots:
            continue
        before = latest.pop(utterance.speaker, None)
        if is_headline(utterance.text):
            yield place, place
        elif (
            before is not None
            and is_detail(utterance.text)
            and utterance.line.at - utterances[before].line.at <= _LONGEST_PAUSE
        ):
            yield place, before
        else:
            continue
        latest[utterance.speaker] = place
