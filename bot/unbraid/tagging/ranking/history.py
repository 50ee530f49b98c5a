"""Who said what to whom in a channel's latest lines, and so which could be a new line's parent."""

import re
from collections import deque
from collections.abc import Sequence
from functools import lru_cache
from math import nan
from operator import sub
from typing import Generic, TypeVar

from msgspec import Struct
from msgspec.structs import astuple

from unbraid.text.utterance import SentenceType, Utterance

WINDOW = 256
"""How many lines back a parent may lie."""
HABIT_LINES = 100
"""Over how many lines a channel's habits are counted."""
CANDIDATES = 14
"""How many parents are weighed. The first is the line itself, which stands for a new thread."""
NONE = nan
"""No such person, link or line. It equals nothing, not even itself."""

_SHORT_REMARK = 5
_DECORATION = re.compile(r"(?<=...)[\W\d_].*")
_ADDRESS = re.compile(r"://[!-~]{1,200}")
_T = TypeVar("_T")
_Key = str | tuple[str, float] | tuple[str, float, float]


class Facts(Struct, Generic[_T], frozen=True, gc=False):
    """A line as numbers that can be compared; or many lines, with an array for each field.

    People and links are hashes, and lines are counted from the channel's first.
    """

    number: _T
    at: _T
    speaker: _T
    addressee: _T
    name: _T
    """The speaker's nick without decoration, which `ana_` and `ana|work` share."""
    addressee_name: _T
    link: _T
    first_word: _T
    partner: _T
    """Whom the speaker last addressed."""
    caller: _T
    """Who last addressed the speaker."""
    last_own: _T
    last_from_addressee: _T
    last_to_speaker: _T


class Related(Struct, frozen=True, gc=False):
    """The numbers of the earlier lines that bear on a new one, oldest first."""

    own: Sequence[int]
    own_addressed: Sequence[int]
    own_automatic: Sequence[int]
    own_with_link: Sequence[int]
    to_speaker: Sequence[int]
    by_addressee: Sequence[int]
    from_addressee: Sequence[int]
    """By the addressee to the speaker."""
    same_link: Sequence[int]
    questions: Sequence[int]
    """Those that name nobody."""
    for_everyone: Sequence[int]
    """People's lines that name nobody, and are more than a short remark."""


class Habits(Struct, frozen=True, gc=False):
    """Counts of lines, which tell a help desk of strangers from a room of regulars."""

    lines: int = 0
    addressed: int = 0
    by_newcomers: int = 0
    continued: int = 0
    """By the speaker of the line before."""


class History:
    """The last `WINDOW` lines. Call `look_up` for a new line, and then `add` it."""

    def __init__(self) -> None:
        self.count = 0
        self._lines: deque[Facts[float]] = deque(maxlen=WINDOW)
        self._keys: deque[list[_Key]] = deque()
        self._index: dict[_Key, list[int]] = {}
        self._totals = deque([Habits()], maxlen=HABIT_LINES + 1)

    def _line(self, number: int) -> Facts[float]:
        return self._lines[number - self.count]

    def habits(self) -> Habits:
        return Habits(*map(sub, astuple(self._totals[-1]), astuple(self._totals[0])))

    def look_up(self, utterance: Utterance) -> tuple[Facts[float], Related]:
        """The related lines hold good until the next `add`."""
        speaker, name = _identity(utterance.speaker)
        named = utterance.addressees
        addressee, addressee_name = _identity(named[0]) if named else (NONE, NONE)
        link = _first_link(utterance.text)
        find = self._index.get
        related = Related(
            own=find(("by", speaker), ()),
            own_addressed=find(("addressed by", speaker), ()),
            own_automatic=find(("automatic by", speaker), ()),
            own_with_link=find(("link by", speaker), ()),
            to_speaker=find(("to", speaker), ()),
            by_addressee=find(("by", addressee), ()),
            from_addressee=find(("by and to", addressee, speaker), ()),
            same_link=find(("link", link), ()),
            questions=find("question", ()),
            for_everyone=find("for everyone", ()),
        )
        line, addressed, calls = self._line, related.own_addressed, related.to_speaker
        facts = Facts(
            number=self.count,
            at=utterance.line.at,
            speaker=speaker,
            addressee=addressee,
            name=name,
            addressee_name=addressee_name,
            link=link,
            first_word=hash(utterance.text.partition(" ")[0]),
            partner=line(addressed[-1]).addressee if addressed else NONE,
            caller=line(calls[-1]).speaker if calls else NONE,
            last_from_addressee=_last(related.from_addressee),
            last_own=_last(related.own),
            last_to_speaker=_last(calls),
        )
        return facts, related

    def candidates(self, related: Related) -> list[int]:
        """The new line's number, then its likeliest parents'. Its own fills any room left."""
        new = self.count
        latest = [*range(new, max(-1, new - CANDIDATES), -1)]
        by_priority = (
            *latest[:4],
            *related.own[-3:],
            *related.by_addressee[-3:],
            *related.to_speaker[-2:],
            *related.from_addressee[-1:],
            *related.same_link[-1:],
            *latest[4:6],
            *related.questions[-2:],
            *related.for_everyone[:-6:-1],
            *latest[6:],
        )
        return [*dict.fromkeys(by_priority), *[new] * (CANDIDATES - len(latest))][:CANDIDATES]

    def add(self, utterance: Utterance, facts: Facts[float]) -> None:
        keys = _keys(utterance, facts)
        index = self._index
        for key in keys:
            index.setdefault(key, []).append(self.count)
        self._keys.append(keys)
        if len(self._keys) > WINDOW:
            for key in self._keys.popleft():
                numbers = index[key]
                del numbers[0]
                if not numbers:
                    del index[key]
        before = self._totals[-1]
        self._totals.append(
            Habits(
                lines=before.lines + 1,
                addressed=before.addressed + bool(utterance.addressees),
                by_newcomers=before.by_newcomers + (facts.last_own is NONE),
                continued=before.continued + (facts.last_own == self.count - 1),
            )
        )
        self._lines.append(facts)
        self.count += 1


def _keys(utterance: Utterance, facts: Facts[float]) -> list[_Key]:
    """What `look_up` can find the line under."""
    speaker = facts.speaker
    keys: list[_Key] = [("by", speaker)]
    if facts.link is not NONE:
        keys += ("link", facts.link), ("link by", speaker)
    if utterance.from_bot:
        keys.append(("automatic by", speaker))
    if utterance.addressees:
        keys += [("to", _identity(addressee)[0]) for addressee in utterance.addressees[:2]]
        keys += ("addressed by", speaker), ("by and to", speaker, facts.addressee)
    elif not utterance.from_bot:
        if "?" in utterance.words or utterance.first.type is SentenceType.INTERROGATIVE:
            keys.append("question")
        if len(utterance.words) > _SHORT_REMARK:
            keys.append("for everyone")
    return keys


def _last(numbers: Sequence[int]) -> float:
    return numbers[-1] if numbers else NONE


@lru_cache(maxsize=1024)
def _identity(speaker: str) -> tuple[float, float]:
    """The hashes of a nick, and of the nick without decoration."""
    return float(hash(speaker)), float(hash(_DECORATION.sub("", speaker)))


def _first_link(text: str) -> float:
    match = _ADDRESS.search(text)
    return float(hash(match[0].rstrip(".,;:?!)>"))) if match else NONE
