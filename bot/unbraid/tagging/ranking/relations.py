"""Who said what to whom in a channel's latest lines, and so what each is to a new line.

A set of lines is a whole number with a bit for each, the latest highest. So `&` intersects two
sets, `bit_count` counts one, and `bit_length` finds its latest line: that line's *recency*.
"""

from enum import IntEnum, auto

from unbraid.tagging.ranking import hashing
from unbraid.tagging.ranking.hashing import NOBODY
from unbraid.text.utterance import Utterance

WINDOW = 320
"""How far back a parent may lie. A parent's own features reach as far again, and the roster's
memory lies behind that. Together they must stay within `HISTORY`."""

_EVERY_LINE = (1 << WINDOW) - 1
_OLDER = [0] + [(1 << bit) - 1 for bit in range(WINDOW)]
"""By recency, the lines before that one."""


class _Rows(IntEnum):
    """Names the rows of an array, from 0."""

    @staticmethod
    def _generate_next_value_(name: str, start: int, count: int, last_values: list[int]) -> int:
        return count


class Who(_Rows):
    """The people around a line. Those from `PARTNER` on are found in earlier lines."""

    SPEAKER = auto()
    ADDRESSEE = auto()
    SECOND_ADDRESSEE = auto()
    NAME = auto()
    """The speaker's nick without decoration, which `ana_` and `ana|work` share."""
    ADDRESSEE_NAME = auto()
    LINK = auto()
    """No person, but matched in the same way: the first link in the line."""
    PARTNER = auto()
    """Whom the speaker last addressed."""
    EARLIER_PARTNER = auto()
    CALLER = auto()
    """Who last addressed the speaker."""
    EARLIER_CALLER = auto()
    INTERRUPTED = auto()
    """The last other person to speak."""


class Relation(_Rows):
    """What an earlier line can be to a new one."""

    OWN = auto()
    BY_ADDRESSEE = auto()
    TO_SPEAKER = auto()
    BY_ADDRESSEE_TO_SPEAKER = auto()
    OWN_TO_ADDRESSEE = auto()
    BY_SECOND_ADDRESSEE = auto()
    BY_NAMESAKE = auto()
    OWN_ADDRESSED = auto()
    TO_ADDRESSEE = auto()
    SAME_LINK = auto()
    OWN_WITH_LINK = auto()
    """Their number gives away a bot that announces commits or bugs."""
    BY_ANOTHER = auto()


NEAREST = [
    *((relation, 0) for relation in Relation),
    *(
        (relation, rank)
        for rank in (1, 2)
        for relation in Relation
        if relation <= Relation.TO_SPEAKER
    ),
]
"""The earlier lines that are looked for: a relation, and 0 for its latest line, 1 for the next."""

AGE_BY_RECENCY = [min(WINDOW + 1 - recency, WINDOW) for recency in range(WINDOW + 1)]
"""How many lines back a line is. `WINDOW` stands for none, and for one about to be forgotten."""


class Relations:
    """Line number `n` has bit `n`. It starts at `WINDOW`, as if behind lines by nobody."""

    def __init__(self) -> None:
        self._speakers = [NOBODY] * WINDOW
        self._addressees = [NOBODY] * WINDOW
        self._by: dict[int, int] = {}
        self._by_name: dict[int, int] = {}
        self._to: dict[int, int] = {}
        self._also_to: dict[int, int] = {}
        self._with_link: dict[int, int] = {}
        self._addressed = self._linking = 0

    def add(self, utterance: Utterance) -> list[int]:
        """The line's `Who`, the recency of its `NEAREST`, and its count of each `Relation`."""
        people = hashing.people(utterance.speaker, utterance.addressees)
        speaker, addressee, second_addressee, name, _ = people
        text = utterance.line.text
        link = hashing.link(text) if "://" in text else NOBODY
        speakers, addressees, by = self._speakers, self._addressees, self._by
        gone = len(speakers) - WINDOW

        own = by.get(speaker, 0) >> gone
        by_another = _EVERY_LINE ^ own
        by_addressee = by.get(addressee, 0) >> gone
        to_speaker = (self._to.get(speaker, 0) | self._also_to.get(speaker, 0)) >> gone
        to_addressee = self._to.get(addressee, 0) >> gone
        own_addressed = own & (self._addressed >> gone)
        # In the order of `Relation`.
        related = (
            own,
            by_addressee,
            to_speaker,
            by_addressee & to_speaker,
            own & to_addressee,
            by.get(second_addressee, 0) >> gone,
            by_another & (self._by_name.get(name, 0) >> gone),
            own_addressed,
            by_another & to_addressee,
            self._with_link.get(link, 0) >> gone,
            own & (self._linking >> gone),
            by_another,
        )
        _, second_own, third_own = _latest_three(own)
        _, second_theirs, third_theirs = _latest_three(by_addressee)
        call, second_call, third_call = _latest_three(to_speaker)
        address, second_address, _ = _latest_three(own_addressed)
        interruption = by_another.bit_length()
        self._note(speaker, addressee, second_addressee, name, link)
        gone -= 1
        return [
            *people,
            link,
            addressees[gone + address] if address > 1 else NOBODY,
            addressees[gone + second_address] if second_address > 1 else NOBODY,
            speakers[gone + call] if call > 1 else NOBODY,
            speakers[gone + second_call] if second_call > 1 else NOBODY,
            speakers[gone + interruption] if interruption > 1 else NOBODY,
            *map(int.bit_length, related),
            *(second_own, second_theirs, second_call, third_own, third_theirs, third_call),
            *map(int.bit_count, related),
        ]

    def forget(self, lines: int) -> None:
        """Drop the oldest lines, and number the rest from 0."""
        del self._speakers[:lines], self._addressees[:lines]
        self._addressed >>= lines
        self._linking >>= lines
        for sets in (self._by, self._by_name, self._to, self._also_to, self._with_link):
            kept = {key: left for key, bits in sets.items() if (left := bits >> lines)}
            sets.clear()
            sets.update(kept)

    def _note(
        self, speaker: int, addressee: int, second_addressee: int, name: int, link: int
    ) -> None:
        line = 1 << len(self._speakers)
        self._speakers.append(speaker)
        self._addressees.append(addressee)
        if speaker:
            self._by[speaker] = self._by.get(speaker, 0) | line
            self._by_name[name] = self._by_name.get(name, 0) | line
        if addressee:
            self._addressed |= line
            self._to[addressee] = self._to.get(addressee, 0) | line
        if second_addressee:
            self._also_to[second_addressee] = self._also_to.get(second_addressee, 0) | line
        if link:
            self._linking |= line
            self._with_link[link] = self._with_link.get(link, 0) | line


def _latest_three(lines: int) -> tuple[int, int, int]:
    first = lines.bit_length()
    lines &= _OLDER[first]
    second = lines.bit_length()
    return first, second, (lines & _OLDER[second]).bit_length()
