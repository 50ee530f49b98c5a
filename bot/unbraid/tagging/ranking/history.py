"""Who said what to whom in a channel's latest lines, and so which could be a new line's parent."""

import re
from collections import defaultdict, deque
from collections.abc import Sequence
from math import nan
from typing import Generic, TypeVar

from msgspec import Struct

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


class Habits:
    """Counts of the latest lines, which tell a help desk of strangers from a room of regulars."""

    def __init__(self) -> None:
        self.lines = self.addressed = self.by_newcomers = 0
        self.continued = 0
        """By the speaker of the line before."""
        self._counted: deque[tuple[bool, bool, bool]] = deque()

    def count(self, addressed: bool, by_newcomer: bool, continued: bool) -> None:
        self._counted.append((addressed, by_newcomer, continued))
        self.addressed += addressed
        self.by_newcomers += by_newcomer
        self.continued += continued
        if self.lines < HABIT_LINES:
            self.lines += 1
        else:
            addressed, by_newcomer, continued = self._counted.popleft()
            self.addressed -= addressed
            self.by_newcomers -= by_newcomer
            self.continued -= continued


class _Participant(Struct, gc=False):
    """Somebody who speaks or is addressed, with the numbers of those lines."""

    nick: float
    name: float
    lines: list[int] = []
    addressed: list[int] = []
    automatic: list[int] = []
    with_link: list[int] = []
    called: list[int] = []
    """Other people's lines to them."""
    partner: float = NONE
    caller: float = NONE


class _People(dict[str, _Participant]):
    def __missing__(self, nick: str) -> _Participant:
        self[nick] = _Participant(float(hash(nick)), float(hash(_DECORATION.sub("", nick))))
        return self[nick]


_NOBODY = _Participant(NONE, NONE)


class History:
    """The last `WINDOW` lines. Call `look_up` for a new line, and then `add` it."""

    def __init__(self) -> None:
        self.count = 0
        self.habits = Habits()
        self._latest = [0]
        """The next line's number, and those before it."""
        self._people = _People()
        self._by_and_to: dict[tuple[str, str], list[int]] = defaultdict(list)
        self._by_link: dict[float, list[int]] = defaultdict(list)
        self._questions: list[int] = []
        self._for_everyone: list[int] = []
        self._listed_in: deque[tuple[list[int], ...]] = deque()
        """For each line, those of the lists above that hold its number."""

    def look_up(self, utterance: Utterance) -> tuple[Facts[float], Related]:
        """The related lines hold good until the next `add`."""
        speaker, addressee = self._people[utterance.speaker], _NOBODY
        from_addressee: Sequence[int] = ()
        if named := utterance.addressees:
            addressee = self._people[named[0]]
            from_addressee = self._by_and_to.get((named[0], utterance.speaker), ())
        link = _first_link(utterance.text)
        related = Related(
            own=speaker.lines,
            own_addressed=speaker.addressed,
            own_automatic=speaker.automatic,
            own_with_link=speaker.with_link,
            to_speaker=speaker.called,
            by_addressee=addressee.lines,
            from_addressee=from_addressee,
            same_link=self._by_link.get(link, ()),
            questions=self._questions,
            for_everyone=self._for_everyone,
        )
        facts = Facts(
            number=self.count,
            at=utterance.line.at,
            speaker=speaker.nick,
            addressee=addressee.nick,
            name=speaker.name,
            addressee_name=addressee.name,
            link=link,
            first_word=hash(utterance.text.partition(" ")[0]),
            partner=speaker.partner if speaker.addressed else NONE,
            caller=speaker.caller if speaker.called else NONE,
            last_own=speaker.lines[-1] if speaker.lines else NONE,
            last_from_addressee=from_addressee[-1] if from_addressee else NONE,
            last_to_speaker=speaker.called[-1] if speaker.called else NONE,
        )
        return facts, related

    def candidates(self, related: Related) -> list[int]:
        """The new line's number, then its likeliest parents'. Its own fills any room left."""
        new, latest = self.count, self._latest
        by_priority = [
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
        ]
        return [*dict.fromkeys(by_priority), *[new] * (CANDIDATES - len(latest))][:CANDIDATES]

    def add(self, utterance: Utterance, facts: Facts[float]) -> None:
        lists = self._enter(utterance, facts)
        for numbers in lists:
            numbers.append(self.count)
        self._listed_in.append(tuple(lists))
        if self.count >= WINDOW:
            for numbers in self._listed_in.popleft():
                del numbers[0]
        self.habits.count(
            addressed=facts.addressee is not NONE,
            by_newcomer=facts.last_own is NONE,
            continued=facts.last_own == self.count - 1,
        )
        self.count += 1
        self._latest = [self.count, *self._latest[: CANDIDATES - 1]]
        if self.count % WINDOW == 0:
            self._forget_the_absent()

    def _enter(self, utterance: Utterance, facts: Facts[float]) -> list[list[int]]:
        """Note who addresses whom, and return the lists that the line belongs in."""
        speaker = self._people[utterance.speaker]
        lists = [speaker.lines]
        if facts.link is not NONE:
            lists += self._by_link[facts.link], speaker.with_link
        if utterance.from_bot:
            lists.append(speaker.automatic)
        if named := utterance.addressees:
            lists += speaker.addressed, self._by_and_to[utterance.speaker, named[0]]
            speaker.partner = facts.addressee
            for nick in named[:2]:
                addressee = self._people[nick]
                addressee.caller = facts.speaker
                lists.append(addressee.called)
        elif not utterance.from_bot:
            if "?" in utterance.words or utterance.first.type is SentenceType.INTERROGATIVE:
                lists.append(self._questions)
            if len(utterance.words) > _SHORT_REMARK:
                lists.append(self._for_everyone)
        return lists

    def _forget_the_absent(self) -> None:
        self._people = _People({n: p for n, p in self._people.items() if p.lines or p.called})
        self._by_and_to = defaultdict(list, {k: v for k, v in self._by_and_to.items() if v})
        self._by_link = defaultdict(list, {k: v for k, v in self._by_link.items() if v})


def _first_link(text: str) -> float:
    match = "://" in text and _ADDRESS.search(text)
    return float(hash(match[0].rstrip(".,;:?!)>"))) if match else NONE
