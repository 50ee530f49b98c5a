"""Knowing the bot's own replies in a log or a replay, whichever nick it had at the time."""

from collections.abc import Sequence
from math import inf

from unbraid.archive.values import Stay
from unbraid.ingest.imports.alignment import TOLERANCE
from unbraid.model import SPOKEN, Line
from unbraid.text.nicks import fold


class OwnReplies:
    """What the bot said. It is never stored, as it quotes people who may since be forgotten."""

    def __init__(self, stays: Sequence[Stay] = ()) -> None:
        self.since = {fold(s.nick): s.start - TOLERANCE for s in reversed(stays) if s.nick}
        """By folded nick, from when that nick was the bot's own."""

    def __contains__(self, line: Line) -> bool:
        return line.kind in SPOKEN and line.at >= self.since.get(fold(line.nick), inf)
