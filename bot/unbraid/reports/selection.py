"""Which threads a report tells, and in which one of its sections."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable

from msgspec.structs import replace

from unbraid.digest.gist import LONG
from unbraid.digest.titles import subject_of
from unbraid.model import Status
from unbraid.reports.bullets import Bullet, Quote, Role
from unbraid.reports.excerpts import without_links
from unbraid.text.links import links_in
from unbraid.text.meetbot import instruction_in

LONGEST_QUOTE = 300
_WORTH_POSTING = 0.65
"""The least weight of a thread in a report, which more people read than a catch-up."""
_WORTH_DISCUSSING = 1.0
"""The same for a discussion that is no news, as most slighter ones concern only their speakers."""
_WORTH_A_REMARK = 1.2
"""The same if it opens with no question either, as banter does.

A long thread of this weight is told even if only its opening can be quoted.
"""
_WORTH_NAMING = 1.35
"""The least weight of a thread that is only named, unless a person wrote its title."""
_WORTH_FILLING_IN = 0.8
"""A thin report tells or names a thread of this weight, if it has a few lines."""
_FEW_LINES = 5
_THIN = 6
"""A report is thin while it has fewer threads than this."""
_NEWS = re.compile(
    r"""\b(?: releas\w+ | is[ ](?:out|live|up|done) | available | ready | tagg\w+ | freez\w+
    | landed | merged | pushed | uploaded | published | backported | dropped | reverted | fixed
    | (?:works|working)[ ](?:now|again) | fail\w* | broken? | breaks | crash\w* | regression
    | needed | we[ ](?:need|should) | propos\w+ | plans? | thinking[ ](?:of|about) )\b""",
    re.IGNORECASE | re.VERBOSE,
)
"""What makes a statement worth reading with no reply: something shipped, broke or is wanted."""
_FEWEST_TELLING_WORDS = 3
"""An answer with fewer, such as "yes, that one", solves nothing for a later reader."""
_A_PROBLEM = re.compile(r"[?？]|n't|\b(?:not?|cannot|how|fail|error|crash|problem|issue)", re.I)
_NO_PROBLEM = re.compile(
    r"""\b(?: review | sponsor | volunteer | (?:any|some)[ ](?:news|updates?|progress)
    | status[ ]of | ETA | (?:where|place)[ ](?:\w+[ ]){0,2}(?:to|i|we)[ ](?:report|file|ask) )\b""",
    re.IGNORECASE | re.VERBOSE,
)
"""Asking for a favour, for news, or where to take a problem."""
_NO_SOLUTION = re.compile(
    r"""\?$ | ^(?:(?:can|could)[ ]you|please|pls|hm+|though|no,?[ ]i[ ]meant?)\b
    | ^(?:it|that)[ ](?:\w+n't[ ])?(?:seems?|sounds?)\b | ^i(?:'m|'ll|[ ](?:am|was|will))\b""",
    re.IGNORECASE | re.VERBOSE,
)
"""A question, a request, an opinion, an afterthought, or what the helper is doing."""
_NEEDS_ITS_THREAD = re.compile(
    r"""paste | //(?:gist|pasti\w*|play|sprunge|termbin|bpa|ix|0x0|imgur)\. | \.(?:png|jpe?g|gif)$
    | review | /\+merge/ | comment | /job/ | //\d+\.\d+\.""",
    re.VERBOSE,
)
"""The address of a paste, a picture, a change to review, a comment, a build or a bare host."""


def worth_telling(threads: Iterable[Bullet]) -> list[tuple[str, Bullet]]:
    """The best first, each with the name of its section, and with no quotes but its gist."""
    weighty = (bullet for bullet in _once_each(threads) if bullet.weight >= _WORTH_POSTING)
    told = [replace(each, quotes=each.gist) for each in weighty if each.gist or each.is_heading]
    sections = {bullet.thread: name for bullet in told if (name := _section_of(bullet))}
    spare = [b.thread for b in told if b.thread not in sections and b.gist and _may_fill_in(b)]
    sections |= dict.fromkeys(spare[: max(0, _THIN - len(sections))], "discussions")
    return [(sections[bullet.thread], bullet) for bullet in told if bullet.thread in sections]


def by_section(threads: Iterable[Bullet]) -> defaultdict[str, list[Bullet]]:
    found = defaultdict(list)
    for name, bullet in worth_telling(threads):
        found[name].append(_solution(bullet) if name == "solved" else bullet)
    return found


def only_named(threads: Iterable[Bullet], listed: Collection[int | None]) -> list[Bullet]:
    """The titles of those that are too weighty to pass over, though they are not `listed`."""
    left = (b for b in _once_each(threads) if b.is_well_named and b.thread not in listed)
    named = (
        bullet
        for bullet in left
        if bullet.weight >= (_WORTH_DISCUSSING if _has_a_persons_title(bullet) else _WORTH_NAMING)
        or _is_big(replace(bullet, quotes=bullet.gist))
        or (len(listed) <= _THIN and _may_fill_in(bullet))
    )
    return [Bullet(title=b.title, thread=b.thread, status=b.status, counts=b.counts) for b in named]


def _once_each(threads: Iterable[Bullet]) -> Iterable[Bullet]:
    """A ticket's threads are told by the latest that has news, in the place of the weightiest."""
    matters = defaultdict(list)
    for bullet in threads:
        matters[(not bullet.retitled and bullet.ticket) or bullet.thread].append(bullet)
    for weightiest, *others in matters.values():
        telling = (b for b in others if not all(map(_asks, b.gist)))
        latest = max((weightiest, *telling), key=lambda bullet: bullet.at or 0)
        yield replace(latest, weight=weightiest.weight)


def _has_a_persons_title(bullet: Bullet) -> bool:
    return bullet.retitled or (bullet.is_heading and bullet.ticket is not None)


def _may_fill_in(bullet: Bullet) -> bool:
    return bullet.weight >= _WORTH_FILLING_IN and bullet.counts["line"] >= _FEW_LINES


def _section_of(bullet: Bullet) -> str | None:
    if any(_is_commitment(quote, bullet) for quote in bullet.quotes):
        return "commitments"
    if _is_solution(bullet):
        return "solved"
    if _shares_a_link(bullet):
        return "links"
    least = _WORTH_A_REMARK if _statement(bullet) else _WORTH_DISCUSSING
    went_on = bullet.weight >= least and _has_sequel(bullet)
    is_told = went_on or bullet.retitled or _is_big(bullet) or _is_news(bullet)
    return "discussions" if is_told else None


def _is_big(bullet: Bullet) -> bool:
    """Whether it is long and weighty, and opens with what it turned out to be about."""
    if bullet.weight < _WORTH_A_REMARK or bullet.counts["line"] <= LONG or not bullet.quotes:
        return False
    return bullet.is_heading or bool(subject_of(bullet.title) & subject_of(bullet.quotes[0].text))


def _is_commitment(quote: Quote, bullet: Bullet) -> bool:
    """A MeetBot command is listed as a note, and a promise from mid-thread needs its subject."""
    is_adrift = (
        not bullet.is_heading and quote is bullet.quotes[0] and quote.line.id != bullet.thread
    )
    is_clear = quote.role is Role.DECISION or (quote.role is Role.PROMISE and not is_adrift)
    return is_clear and not instruction_in(quote.line.text)


def _has_sequel(bullet: Bullet) -> bool:
    """Whether anything is quoted after what states its subject."""
    later = bullet.quotes if bullet.is_heading else bullet.quotes[1:]
    return any(quote.role is not Role.QUESTION for quote in later)


def _statement(bullet: Bullet) -> str:
    """The line that heads it, unless that is a question."""
    return "" if bullet.is_heading or _asks(bullet.quotes[0]) else bullet.quotes[0].text


def _asks(quote: Quote) -> bool:
    return quote.role is Role.QUESTION or "?" in without_links(quote.text)


def _is_news(bullet: Bullet) -> bool:
    return bool(_NEWS.search(without_links(_statement(bullet))))


def _shares_a_link(bullet: Bullet) -> bool:
    """Whether all that is told of it is one whole line with an address."""
    text = _statement(bullet)
    shared = (link for link in links_in(text) if not _NEEDS_ITS_THREAD.search(link))
    is_brief = len(text) <= LONGEST_QUOTE and bullet.counts["line"] <= LONG
    return any(shared) and is_brief and not _has_sequel(bullet)


def _is_solution(bullet: Bullet) -> bool:
    """Whether its question and its answer alone would help someone with the same problem."""
    if bullet.status is not Status.SOLVED or bullet.counts["line"] > LONG:
        return False
    said = {quote.role: quote.text for quote in bullet.quotes}
    question, answer = said.get(Role.QUESTION, ""), said.get(Role.ANSWER, "")
    tells = "://" in answer or len(subject_of(answer)) >= _FEWEST_TELLING_WORDS
    is_problem = bool(_A_PROBLEM.search(question)) and not _NO_PROBLEM.search(question)
    return tells and is_problem and not _NO_SOLUTION.search(answer)


def _solution(bullet: Bullet) -> Bullet:
    roles = (Role.QUESTION, Role.ANSWER)
    return replace(bullet, quotes=tuple(quote for quote in bullet.quotes if quote.role in roles))
