"""Which threads a report tells, and in which one of its sections."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable

from msgspec.structs import replace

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
"""The same if it opens with no question either, as banter does."""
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
    r"\b(?:review|sponsor|volunteer|(?:any|some) (?:news|updates?|progress)|status of|ETA)\b", re.I
)
"""Asking for a favour, or for news."""
_NO_SOLUTION = re.compile(
    r"""\?$ | ^(?:(?:can|could)[ ]you|please|pls|hm+|though|no,?[ ]i[ ]meant?)\b
    | ^(?:it|that)[ ](?:\w+n't[ ])?(?:seems?|sounds?)\b | ^i(?:'m|'ll|[ ](?:am|was|will))\b""",
    re.IGNORECASE | re.VERBOSE,
)
"""A question, a request, an opinion, an afterthought, or what the helper is doing."""
_LONGEST_SOLUTION = 16
"""A thread of more lines is a discussion, which one question and one answer do not sum up."""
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
    return [(name, bullet) for bullet in told if (name := _section_of(bullet))]


def by_section(threads: Iterable[Bullet]) -> defaultdict[str, list[Bullet]]:
    found = defaultdict(list)
    for name, bullet in worth_telling(threads):
        found[name].append(_solution(bullet) if name == "solved" else bullet)
    return found


def only_named(threads: Iterable[Bullet], listed: Container[int | None]) -> list[Bullet]:
    """The titles of those that are too weighty to pass over, though they are not `listed`."""
    named = (b for b in _once_each(threads) if b.is_well_named and b.thread not in listed)
    return [Bullet(title=b.title, thread=b.thread, status=b.status, counts=b.counts) for b in named]


def _once_each(threads: Iterable[Bullet]) -> Iterable[Bullet]:
    """Of several threads that are headed by one ticket, only the first."""
    first: dict[str | int | None, Bullet] = {}
    for bullet in threads:
        is_ticket = bullet.is_heading and not bullet.retitled
        first.setdefault(bullet.title if is_ticket else bullet.thread, bullet)
    return first.values()


def _section_of(bullet: Bullet) -> str | None:
    if any(_is_commitment(quote, bullet) for quote in bullet.quotes):
        return "commitments"
    if _is_solution(bullet):
        return "solved"
    if _shares_a_link(bullet):
        return "links"
    least = _WORTH_A_REMARK if _statement(bullet) else _WORTH_DISCUSSING
    went_on = bullet.weight >= least and _has_sequel(bullet)
    return "discussions" if went_on or bullet.retitled or _is_news(bullet) else None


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
    if bullet.is_heading or bullet.quotes[0].role is Role.QUESTION:
        return ""
    text = bullet.quotes[0].text
    return "" if "?" in without_links(text) else text


def _is_news(bullet: Bullet) -> bool:
    return bool(_NEWS.search(without_links(_statement(bullet))))


def _shares_a_link(bullet: Bullet) -> bool:
    """Whether all that is told of it is one whole line with an address."""
    text = _statement(bullet)
    shared = (link for link in links_in(text) if not _NEEDS_ITS_THREAD.search(link))
    is_brief = len(text) <= LONGEST_QUOTE and bullet.counts["line"] <= _LONGEST_SOLUTION
    return any(shared) and is_brief and not _has_sequel(bullet)


def _is_solution(bullet: Bullet) -> bool:
    """Whether its question and its answer alone would help someone with the same problem."""
    if bullet.status is not Status.SOLVED or bullet.counts["line"] > _LONGEST_SOLUTION:
        return False
    said = {quote.role: quote.text for quote in bullet.quotes}
    question, answer = said.get(Role.QUESTION, ""), said.get(Role.ANSWER, "")
    tells = "://" in answer or len(subject_of(answer)) >= _FEWEST_TELLING_WORDS
    is_problem = bool(_A_PROBLEM.search(question)) and not _NO_PROBLEM.search(question)
    return tells and is_problem and not _NO_SOLUTION.search(answer)


def _solution(bullet: Bullet) -> Bullet:
    roles = (Role.QUESTION, Role.ANSWER)
    return replace(bullet, quotes=tuple(quote for quote in bullet.quotes if quote.role in roles))
