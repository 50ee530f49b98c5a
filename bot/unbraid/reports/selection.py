"""Which threads a report tells, and in which one of its sections."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec.structs import replace

from unbraid.model import Status
from unbraid.reports import cues
from unbraid.reports.bullets import PLEDGES, Bullet, Quote, Role
from unbraid.reports.matters import once_each
from unbraid.reports.naming import only_named
from unbraid.reports.sequels import answer_in, is_question, is_statement, is_taken_up
from unbraid.text.meetbot import instruction_in

_WORTH_POSTING = 1.05
"""The least weight of a thread in a report, which more people read than a catch-up."""
_WORTH_FILLING_IN = 0.85
"""The same while a report is thin."""
_THIN = 6
_MAIN_THOUGH_UNTOLD = 1.3
"""From this weight, a discussion is a main one even if nothing can be quoted of how it went."""
_ADDED_TO_AN_ANSWER = 2
_LONGEST_OFFER = 300
_SHARING = 8
"""A shared link alone tells a thread of no more lines. In a longer one, more came of it."""


def worth_telling(threads: Iterable[Bullet]) -> list[tuple[str, Bullet]]:
    """The best first, each with the name of its section, and with only the quotes to show."""
    placed = filter(None, map(_placed, once_each(threads)))
    fit = ((name, bullet) for name, bullet in placed if not _is_a_quarrel(bullet))
    return [
        (name, bullet)
        for number, (name, bullet) in enumerate(fit)
        if bullet.weight >= (_WORTH_FILLING_IN if number < _THIN else _WORTH_POSTING)
        or bullet.retitled
    ]


def by_section(threads: Iterable[Bullet]) -> defaultdict[str, list[Bullet]]:
    found = defaultdict(list)
    for name, bullet in worth_telling(threads):
        found[name].append(bullet)
    return found


def _placed(thread: Bullet) -> tuple[str, Bullet] | None:
    """Its section, and what is shown of it. A weighty one that cannot be told is still named."""
    bullet = replace(thread, quotes=_as_told(thread))
    if name := _section_of(bullet):
        answer = answer_in(bullet.gist) if name in ("solved", "answered") else None
        return name, _around_answer(bullet, answer) if answer else bullet
    if bullet.weight >= _WORTH_POSTING and (named := only_named(bullet)):
        return "discussions" if bullet.weight >= _MAIN_THOUGH_UNTOLD else "others", named
    return None


def _is_a_quarrel(bullet: Bullet) -> bool:
    """A line or two from one is unfair to those whom it names. A person may still choose it."""
    shown = (bullet.title * bullet.is_heading, *(quote.text for quote in bullet.quotes))
    return not bullet.retitled and any(map(cues.is_on_conduct, shown))


def _as_told(bullet: Bullet) -> tuple[Quote, ...]:
    """Its gist, with a line marked as an answer only under somebody else's question."""
    askers = {quote.line.nick for quote in bullet.gist if is_question(quote)}
    return tuple(
        replace(quote, role=Role.SAID)
        if quote.role is Role.ANSWER and not askers - {quote.line.nick}
        else quote
        for quote in bullet.gist
    )


def _around_answer(bullet: Bullet, answer: Quote) -> Bullet:
    """With only the question, the answer, and what the helper says along with it."""
    question, *later = bullet.quotes
    near = (quote for quote in later if abs(quote.row - answer.row) <= _ADDED_TO_AN_ANSWER)
    return replace(bullet, quotes=(question, *(q for q in near if q.line.nick == answer.line.nick)))


def _section_of(bullet: Bullet) -> str | None:
    """But for news and links, a thread is told only with something that came of it."""
    if any(map(_is_commitment, bullet.gist)):
        return "commitments"
    if bullet.headline and cues.asks_for_a_review(bullet.gist[0].text):
        return None
    if bullet.headline and cues.announces(bullet.gist[0].text):
        return "news"
    if answer := answer_in(bullet.gist):
        if cues.settles_nothing(answer.text):
            return "discussions" if bullet.retitled else None
        is_fix = bullet.status is Status.SOLVED and answer is bullet.gist[1]
        return "solved" if is_fix and not cues.asks_a_favour(bullet.gist[0].text) else "answered"
    if is_taken_up(bullet) or bullet.retitled:
        return "discussions"
    if bullet.headline and bullet.counts["line"] <= _SHARING and _offers_a_link(bullet.gist[0]):
        return "links"
    return None


def _offers_a_link(quote: Quote) -> bool:
    is_whole = len(quote.text) <= _LONGEST_OFFER
    return is_whole and is_statement(quote) and cues.shares_a_link(quote.text)


def _is_commitment(quote: Quote) -> bool:
    """A MeetBot command is listed as a note."""
    return quote.role in PLEDGES and not instruction_in(quote.line.text)
