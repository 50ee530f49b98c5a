"""Turning one channel's lines into utterances."""

import re
from collections.abc import Sequence

from unbraid.model import SPOKEN, Kind, Line
from unbraid.text.addressing import find_addressees
from unbraid.text.roster import MEMORY, Roster, fold
from unbraid.text.sentences import first_and_last
from unbraid.text.utterance import Utterance
from unbraid.text.weights import unit_vector
from unbraid.text.words import is_bot, is_correction, split, tokenise

_RELAYED = re.compile(r"<[@+]?([^<>]{1,40})>")
_QUOTING = 20
"""Who spoke in their own name this few lines ago is quoting, and no bridge."""


class Listener:
    """Follows one channel. What it makes of a line depends on the last `roster.MEMORY` only."""

    def __init__(self) -> None:
        self._roster = Roster()

    def hear(self, lines: Sequence[Line]) -> list[Utterance]:
        """One utterance for each spoken line. Pass the other lines too: they say who is around."""
        utterances = []
        for line in lines:
            if line.kind in SPOKEN:
                utterances.append(self._utterance(line))
            elif line.kind is Kind.NICK:
                self._roster.rename(line)
            elif line.kind is Kind.JOIN:
                self._roster.see(fold(line.nick))
        return utterances

    def _utterance(self, line: Line) -> Utterance:
        roster = self._roster
        roster.advance()
        chunks = split(line.text)
        words = tokens = tokenise(chunks)
        nick = fold(line.nick)
        if author := self._relayed_for(nick, line, chunks):
            nick, chunks = author, chunks[1:]
        speaker = roster.speaker(nick)
        named, masked = find_addressees(chunks, roster)
        if named or author:
            words = tokenise(masked)
        first, last = first_and_last(words)
        return Utterance(
            line,
            speaker,
            roster.meant_by(named, speaker) if named else (),
            words,
            unit_vector(words),
            first,
            last,
            is_bot(nick),
            is_correction(chunks),
            tokens,
        )

    def _relayed_for(self, nick: str, line: Line, chunks: list[str]) -> str | None:
        """Whose line a bridge is passing on as `<ana> hi`. Notes the nicks as seen."""
        roster = self._roster
        looks_relayed = len(chunks) > 1 and not line.relay and _RELAYED.fullmatch(chunks[0])
        if not looks_relayed:
            roster.hear(nick)
            return None
        author = fold(looks_relayed[1])
        # People quote each other in the same form. A bridge's authors never speak for
        # themselves, and it seldom does.
        quoted = roster.spoke_within(author, MEMORY) or roster.spoke_within(nick, _QUOTING)
        roster.see(nick)
        roster.see(author)
        return None if quoted else author
