"""Which threads a report tells, and in which one of its sections."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from unbraid.digest.commitments import settles
from unbraid.digest.gist import names_something
from unbraid.digest.speakers import name_of
from unbraid.digest.titles import subject_of
from unbraid.model import Status
from unbraid.reports import cues
from unbraid.reports.bullets import PLEDGES, Bullet, Quote, Role
from unbraid.reports.excerpts import without_links
from unbraid.text.meetbot import instruction_in

LONGEST_QUOTE = 300
_WORTH_POSTING = 1.05
"""The least weight of a thread in a report, which more people read than a catch-up."""
_WORTH_FILLING_IN = 0.85
"""The same while a report is thin."""
_THIN = 6
_WORTH_NAMING = 1.25
"""The least weight of a thread that is only named, unless a person wrote its title."""
_LONGEST_NAME, _NAMING_WORDS = 120, 3
_NO_NAME = re.compile(r"://|\b(?:i|my|your?)\b", re.IGNORECASE)
"""A sentence that rests on a link, or on who says it to whom."""
_SHARING = 8
"""A shared link alone tells a thread of no more lines. In a longer one, more came of it."""
_SAME_WORDS = 4
"""Two subjects are one if they share this many telling words, and most of the shorter one's."""
_TICKET_NUMBER = re.compile(r"\b[A-Z]{2,10}-\d{2,}\b|(?:(?<=#)|(?<=[Bb]ug[ /]))\d{3,}\b")
_LEAD_IN = re.compile(r"^(?:(?:hi|hey|hello|thanks|ok|btw|fyi|so|also|and|well)[,. ]+|- )+", re.I)


def worth_telling(threads: Iterable[Bullet]) -> list[tuple[str, Bullet]]:
    """The best first, each with the name of its section, and with no quotes but its gist."""
    gists = (replace(bullet, quotes=_as_told(bullet)) for bullet in _once_each(threads))
    told = [(name, bullet) for bullet in gists if (name := _section_of(bullet))]
    return [
        (name, bullet)
        for number, (name, bullet) in enumerate(told)
        if bullet.weight >= (_WORTH_FILLING_IN if number < _THIN else _WORTH_POSTING)
        or bullet.retitled
    ]


def by_section(threads: Iterable[Bullet]) -> defaultdict[str, list[Bullet]]:
    found = defaultdict(list)
    for name, bullet in worth_telling(threads):
        found[name].append(bullet.only(2) if name == "solved" else bullet)
    return found


def only_named(threads: Iterable[Bullet], listed: Collection[int | None]) -> list[Bullet]:
    """The names of those that are too weighty to pass over, though they are not `listed`."""
    left = (replace(b, quotes=b.gist) for b in _once_each(threads) if b.thread not in listed)
    return [
        Bullet(title=name, thread=b.thread, status=b.status, counts=b.counts)
        for b in left
        if b.weight >= (_WORTH_POSTING if b.is_heading else _WORTH_NAMING) and (name := _name(b))
    ]


def _as_told(bullet: Bullet) -> tuple[Quote, ...]:
    """Its gist, with a line marked as an answer only under somebody else's question."""
    askers = {
        quote.line.nick for quote in bullet.gist if quote.role is Role.QUESTION and quote.asks
    }
    return tuple(
        replace(quote, role=Role.SAID)
        if quote.role is Role.ANSWER and not askers - {quote.line.nick}
        else quote
        for quote in bullet.gist
    )


def _name(bullet: Bullet) -> str:
    """Its heading, or its question if that is short and whole.

    A statement would pass for what the thread concluded.
    """
    if not bullet.headline:
        return bullet.title * bullet.is_heading
    first, sentence = bullet.headline[0], _LEAD_IN.sub("", bullet.headline[2])
    is_clear = len(subject_of(sentence)) >= _NAMING_WORDS and not _NO_NAME.search(sentence)
    is_whole = is_clear and names_something(first.line) and len(sentence) <= _LONGEST_NAME
    return sentence * (is_whole and sentence[-1] == "?" and not cues.asks_for_a_review(first.text))


def _once_each(threads: Iterable[Bullet]) -> Iterator[Bullet]:
    """A matter's threads are told by its latest news, in the place of the weightiest."""
    matters: list[tuple[_Matter, list[Bullet]]] = []
    for bullet in threads:
        own = _Matter.of(bullet)
        if same := next((group for matter, group in matters if matter.is_same(own)), None):
            same.append(bullet)
        else:
            matters.append((own, [bullet]))
    for _, (weightiest, *others) in matters:
        told = next((bullet for bullet in (weightiest, *others) if _sequel(bullet)), weightiest)
        news = (bullet for bullet in others if _sequel(bullet) and _is_statement(bullet.gist[0]))
        latest = max((told, *news), key=lambda bullet: bullet.at or 0)
        yield replace(latest, weight=weightiest.weight)


class _Matter(NamedTuple):
    """What a thread is about. One that a person gave a title is like no other."""

    tickets: set[str]
    """Their titles and numbers."""
    words: set[str]

    @classmethod
    def of(cls, bullet: Bullet) -> "_Matter":
        if bullet.retitled:
            return cls(set(), set())
        heading = bullet.title * bullet.is_heading
        subject = " ".join([heading, *(quote.text for quote in bullet.gist[:1])])
        return cls({*_TICKET_NUMBER.findall(subject), heading} - {""}, subject_of(subject))

    def is_same(self, other: "_Matter") -> bool:
        shared, fewer = len(self.words & other.words), min(len(self.words), len(other.words))
        return bool(self.tickets & other.tickets) or (shared >= _SAME_WORDS and 2 * shared > fewer)


def _section_of(bullet: Bullet) -> str | None:
    """But for news and links, a thread is told only with something that came of it."""
    if any(map(_is_commitment, bullet.gist)):
        return "commitments"
    if bullet.headline and cues.asks_for_a_review(bullet.gist[0].text):
        return None
    if bullet.headline and cues.announces(bullet.gist[0].text):
        return "news"
    if answer := _answer_in(bullet.gist):
        if cues.guesses(answer.text):
            return "discussions" if bullet.retitled else None
        is_fix = bullet.status is Status.SOLVED and answer is bullet.gist[1]
        return "solved" if is_fix and not cues.asks_a_favour(bullet.gist[0].text) else "answered"
    if _sequel(bullet) or bullet.retitled:
        return "discussions"
    if bullet.headline and bullet.counts["line"] <= _SHARING and _offers_a_link(bullet.gist[0]):
        return "links"
    return None


def _offers_a_link(quote: Quote) -> bool:
    is_whole = len(quote.text) <= LONGEST_QUOTE
    return is_whole and _is_statement(quote) and cues.shares_a_link(quote.text)


def _answer_in(gist: Sequence[Quote]) -> Quote | None:
    """The answer, if the gist opens with the question. In a long thread, no line has that role."""
    is_asked = gist and gist[0].role is Role.QUESTION and gist[0].asks
    return next((quote for quote in gist if is_asked and quote.role is Role.ANSWER), None)


def _sequel(bullet: Bullet) -> list[Quote]:
    """What is quoted as having come of it. That is no question, nor an asker's further details."""
    if bullet.is_heading or not bullet.gist:
        return list(filter(_is_statement, bullet.gist))
    subject, *later = bullet.gist
    asker = name_of(subject.line.nick) if subject.role is Role.QUESTION else None
    replies = (q for q in later if name_of(q.line.nick) != asker or q.is_ending or settles(q.text))
    return list(filter(_is_statement, replies))


def _is_commitment(quote: Quote) -> bool:
    """A MeetBot command is listed as a note."""
    return quote.role in PLEDGES and not instruction_in(quote.line.text)


def _is_statement(quote: Quote) -> bool:
    asks = quote.role is Role.SAID and "?" in without_links(quote.text)
    return not asks and quote.role is not Role.QUESTION
