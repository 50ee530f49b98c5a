"""Which threads a report tells, and in which one of its sections."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from unbraid.digest.gist import names_something
from unbraid.digest.titles import subject_of
from unbraid.model import Status
from unbraid.reports.bullets import PLEDGES, Bullet, Quote, Role
from unbraid.reports.excerpts import without_links
from unbraid.text.links import links_in
from unbraid.text.meetbot import instruction_in

LONGEST_QUOTE = 300
_WORTH_POSTING = 1.05
"""The least weight of a thread in a report, which more people read than a catch-up."""
_WORTH_FILLING_IN = 0.85
"""The same while a report is thin."""
_THIN = 6
_WORTH_ALONE = 1.15
"""The least weight of a thread that is told by one statement."""
_WORTH_NAMING = 1.25
"""The least weight of a thread that is only named, unless a person wrote its title."""
_LONGEST_NAME, _NAMING_WORDS = 120, 3
_NO_NAME = re.compile(r"://|:$|\b(?:i|my|your?)\b", re.IGNORECASE)
"""A sentence that rests on a link, on what follows, or on who says it to whom."""
_NEWS = re.compile(
    r"""\b(?: releas\w+ | is[ ](?:out|live|up|down|done) | available | ready | tagg\w+ | freez\w+
    | landed | merged | uploaded | published | backported | dropped | reverted | fixed | now
    | fail\w* | broken? | crash\w* | regression | needed | wanted | reminder | psa )\b""",
    re.IGNORECASE | re.VERBOSE,
)
"""What makes a statement worth reading with no reply: something shipped, broke or is wanted."""
_ANNOUNCEMENT = 8
"""A statement alone tells a thread of no more lines. In a longer one, more came of it."""
_BRIEF = 16
"""A thread of more lines is a discussion, though it was solved."""
_SAME_WORDS = 4
"""Two subjects are one if they share this many telling words, and most of the shorter one's."""
_TICKET_NUMBER = re.compile(r"\b[A-Z]{2,10}-\d{2,}\b|(?:(?<=#)|(?<=[Bb]ug[ /]))\d{3,}\b")
_LEAD_IN = re.compile(r"^(?:(?:hi|hey|hello|thanks|ok|btw|fyi|so|also|and|well)[,. ]+|- )+", re.I)
_FAVOUR = re.compile(
    r"""\b(?: review | sponsor | volunteer | (?:any|some)[ ](?:news|updates?|progress)
    | status[ ]of | ETA | (?:where|place)[ ](?:\w+[ ]){0,2}(?:to|i|we)[ ](?:report|file|ask) )\b""",
    re.IGNORECASE | re.VERBOSE,
)
"""Asking for a favour, for news, or where to take a problem."""
_GUESS = re.compile(r"\b(?:probably|maybe|perhaps|i guess|not sure|file a bug)\b", re.IGNORECASE)
_FOR_A_REVIEW = re.compile(
    r"\b(?:can|could|would|please|time to|mind)\b.{,45}\b(?:review|sponsor)|\bLGTM\b|//codereview",
    re.IGNORECASE,
)
"""Such a request concerns two people, and is over by the time of a report."""
_NEEDS_ITS_THREAD = re.compile(
    r"""paste | //(?:gist|pasti\w*|play|sprunge|termbin|bpa|ix|0x0|imgur)\. | \.(?:png|jpe?g|gif)$
    | review | /\+merge/ | comment | /job/ | //\d+\.\d+\.""",
    re.VERBOSE,
)
"""The address of a paste, a picture, a change to review, a comment, a build or a bare host."""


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
    askers = {quote.line.nick for quote in bullet.gist if quote.role is Role.QUESTION}
    return tuple(
        replace(quote, role=Role.SAID)
        if quote.role is Role.ANSWER and not askers - {quote.line.nick}
        else quote
        for quote in bullet.gist
    )


def _name(bullet: Bullet) -> str:
    """Its heading, or the sentence that names its subject if that is short and whole."""
    if not bullet.headline:
        return bullet.title * bullet.is_heading
    sentence = _LEAD_IN.sub("", bullet.headline[2])
    is_clear = len(subject_of(sentence)) >= _NAMING_WORDS and not _NO_NAME.search(sentence)
    is_whole = is_clear and names_something(bullet.headline[0].line)
    return sentence * (is_whole and len(sentence) <= _LONGEST_NAME)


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
    """A question or a heading is told only with something that came of it."""
    if any(map(_is_commitment, bullet.gist)):
        return "commitments"
    size = bullet.counts["line"]
    if bullet.headline and _FOR_A_REVIEW.search(bullet.gist[0].text):
        return None
    if _sequel(bullet):
        is_solved = bullet.status is Status.SOLVED and size <= _BRIEF
        return "solved" if is_solved and _is_problem_and_answer(bullet.gist) else "discussions"
    if bullet.retitled:
        return "discussions"
    if (
        bullet.is_heading
        or not bullet.gist
        or size > _ANNOUNCEMENT
        or not _is_statement(bullet.gist[0])
    ):
        return None
    if _shares_a_link(bullet.gist[0].text):
        return "links"
    is_news = bullet.weight >= _WORTH_ALONE and _NEWS.search(without_links(bullet.gist[0].text))
    return "discussions" if is_news else None


def _is_problem_and_answer(gist: Sequence[Quote]) -> bool:
    """Whether its subject is a question about a problem, and its ending an answer and no guess."""
    if [quote.role for quote in gist[:2]] != [Role.QUESTION, Role.ANSWER]:
        return False
    return gist[0].asks and not _FAVOUR.search(gist[0].text) and not _GUESS.search(gist[1].text)


def _sequel(bullet: Bullet) -> list[Quote]:
    """What is quoted after its subject, other than questions."""
    later = bullet.gist if bullet.is_heading else bullet.gist[1:]
    return [quote for quote in later if _is_statement(quote)]


def _is_commitment(quote: Quote) -> bool:
    """A MeetBot command is listed as a note."""
    return quote.role in PLEDGES and not instruction_in(quote.line.text)


def _is_statement(quote: Quote) -> bool:
    asks = quote.role is Role.SAID and "?" in without_links(quote.text)
    return not asks and quote.role is not Role.QUESTION


def _shares_a_link(text: str) -> bool:
    shared = (link for link in links_in(text) if not _NEEDS_ITS_THREAD.search(link))
    return len(text) <= LONGEST_QUOTE and any(shared)
