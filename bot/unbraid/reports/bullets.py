"""The wording of a recap, before it is laid out for IRC, a terminal, Markdown or a page."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from enum import StrEnum
from itertools import pairwise
from textwrap import shorten

from msgspec import Struct
from msgspec.structs import replace

from unbraid.digest.feeds import FeedNews
from unbraid.digest.highlights import links
from unbraid.digest.quotes import prose_length
from unbraid.digest.recap import Item
from unbraid.digest.speakers import as_said, name_of
from unbraid.digest.titles import LONGEST
from unbraid.model import Kind, Line, Status
from unbraid.reports.excerpts import around_subject, excerpt, joined, without_links
from unbraid.text.bots import Feed, is_automatic
from unbraid.text.wording import counted, some_of, without_address

_ECHO = 0.7
"""A line adds nothing to a title that is this much of it."""
_ANNOUNCED = {
    Feed.COMMIT: "push",
    Feed.BUILD: "build report",
    Feed.FAILURE: "failed build",
    Feed.RELEASE: "release",
    Feed.ISSUE: "issue update",
    Feed.WIKI: "wiki edit",
    Feed.NOTICE: "notice",
}
_LONGEST_STRESSED = 190
_MOST_RELEASES = 3
_TERSE = 20
"""A remark of fewer characters, such as "will fix", tells little away from its thread."""
_IN_PASSING = 2
"""Someone who says no more lines than this, and only terse ones, has taken no real part."""
_THANKS = re.compile(r"\b(?:thanks?|thx|ty|cheers|welcome)\b", re.IGNORECASE)
_WORDED_AS_A_QUESTION = re.compile(
    r"""[?？؟](?!\w+=) | \b(?:any[ ]?(?:one|body)|wonder\w*|how[ ](?:do|can|to))\b
    | (?:^|[.,:][ ])(?:how|why|what|where|when[ ]do|is|are|does|do|can|could|should)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_NEAR = 8
"""A line that comes more lines than this after another is mostly no reply to it."""
_IN_ONE_TURN = 300
"""The most seconds between two lines that are shown as one."""
_LONGEST_ANSWERED = 24
"""In a thread of more lines, the model's choice of an answer is more often wrong than right."""


class Role(StrEnum):
    """Why a line is quoted."""

    SAID = "said"
    QUESTION = "question"
    ANSWER = "answer"
    OUTCOME = "outcome"
    DECISION = "decision"
    PROMISE = "promise"
    RELEASE = "release"
    FAILING = "still failing"
    FIXED = "failed, then fixed"


PLEDGES = (Role.DECISION, Role.PROMISE)
_IN_WORDS = (Role.SAID, Role.QUESTION, Role.OUTCOME, *PLEDGES)
_CAPTIONS = {
    Role.SAID: "",
    Role.QUESTION: "asked",
    Role.ANSWER: "answered",
    Role.OUTCOME: "",
    Role.DECISION: "decided",
    Role.PROMISE: "promised",
}


class Quote(Struct, frozen=True):
    line: Line
    role: Role
    text: str
    """The line's text, less a leading `nick:` for someone in its thread."""
    row: int = 0
    """How many of its thread's lines come before it."""
    is_later: bool = False
    """Whether much was said since the quote above it, so that it must not pass for a reply."""

    @classmethod
    def of(cls, line: Line, role: Role = Role.SAID, people: Collection[str] = ()) -> "Quote":
        line = as_said(line)
        return cls(line, role, without_address(line.text, people))

    @property
    def is_ending(self) -> bool:
        return self.role in (Role.ANSWER, Role.OUTCOME, *PLEDGES)

    @property
    def asks(self) -> bool:
        """Whether it is worded as a question."""
        return bool(_WORDED_AS_A_QUESTION.search(self.text))

    @property
    def caption(self) -> str:
        """What follows the nick in a report: `:`, ` asked:`, or nothing for an action."""
        verb = _CAPTIONS.get(self.role, f"({self.role})")
        if self.role is Role.QUESTION and not self.asks:
            verb = ""
        later = ", later" * (self.is_later and not verb)
        return "" if self.line.kind is Kind.ACTION else f" {verb}".rstrip() + f"{later}:"

    def continues(self, before: "Quote") -> bool:
        """Whether it is the same person's very next line, and that one's caption suits it too."""
        own, earlier = self.line, before.line
        is_next = self.row == before.row + 1 and own.at - earlier.at <= _IN_ONE_TURN
        is_plain = self.role is Role.SAID and before.role not in PLEDGES
        are_messages = Kind.ACTION not in (own.kind, earlier.kind)
        return own.nick == earlier.nick and is_next and is_plain and are_messages

    def within(self, longest: int, title: str) -> "Quote":
        """With only the sentences that tell most of that title's thread, if it is longer.

        Its links go first, unless it is an answer or a bot's news, whose link may be its point.
        """
        keeps_links = len(self.text) <= longest or self.role not in _IN_WORDS
        text = self.text if keeps_links else without_links(self.text)
        return replace(self, text=excerpt(text, longest, title, self.role is Role.QUESTION))

    def repeats(self, title: str) -> bool:
        """Whether the line says little more than the title."""
        repeated = title.rstrip("?") in self.text and len(title) >= _ECHO * len(self.text)
        still_asks = title.endswith("?") or self.role is not Role.QUESTION
        return repeated and still_asks and not self.is_ending


class Bullet(Struct, frozen=True, kw_only=True):
    """One entry of a catch-up or a report: a thread, a bot, a link or a person."""

    title: str
    """It may be anything that someone said."""
    thread: int | None = None
    status: Status = Status.CHAT
    weight: float = 0.0
    """How sorry a regular would be to miss it, from 0 to 2."""
    at: float | None = None
    people: tuple[str, ...] = ()
    """The most talkative first."""
    passers_by: frozenset[str] = frozenset()
    """The names of those among them who only said something like "o/"."""
    counts: dict[str, int] = {}
    """How many there were of each thing, by its name in the singular."""
    note: str = ""
    quotes: tuple[Quote, ...] = ()
    """The most telling first."""
    gist: tuple[Quote, ...] = ()
    """Those that make sense by themselves, as `Item.gist` has them."""
    links: tuple[str, ...] = ()
    """The web addresses that people gave in its thread."""
    is_heading: bool = True
    """Whether a page puts the title above the quotes. If not, the earliest quote heads it."""
    retitled: bool = False
    talk: Sequence[Line] = ()
    """Its thread's lines, as `Item.talk` has them."""

    def facts(self, most_people: int = 3) -> str:
        """`quill, marla +4; 31 lines; continued`."""
        counts = ", ".join(counted(count, noun) for noun, count in self.counts.items())
        return "; ".join(filter(None, (some_of(self.people, most_people), counts, self.note)))

    def unquoted_facts(self) -> str:
        """The facts, less passers-by, and the people and the count that its quotes show."""
        left_out = {name_of(quote.line.nick) for quote in self.quotes} | self.passers_by
        others = tuple(nick for nick in self.people if name_of(nick) not in left_out)
        counts = {} if self.counts == {"line": len(self.quotes)} else self.counts
        facts = replace(self, people=others, counts=counts).facts()
        return f"with {facts}" if others and self.quotes else facts

    def only(self, count: int) -> "Bullet":
        """With no more than that many quotes."""
        return replace(self, quotes=self.quotes[:count])

    def in_turns(self) -> "Bullet":
        """As a page shows it: lines that someone says in a row are one quote."""
        in_order = self.best()
        turns = in_order[:1]
        for before, quote in pairwise(in_order):
            if quote.continues(before):
                turns[-1] = replace(turns[-1], text=joined(turns[-1].text, quote.text))
            else:
                turns.append(replace(quote, is_later=quote.row - before.row > _NEAR))
        return replace(self, quotes=tuple(turns))

    def without_echo(self) -> "Bullet":
        """Without a quote that says little more than the title. Its speaker is still named."""
        echoes = [quote for quote in self.quotes if quote.repeats(self.title)]
        people = self.people or tuple(quote.line.nick for quote in echoes[:1])
        return replace(self, people=people, quotes=tuple(q for q in self.quotes if q not in echoes))

    @property
    def headline(self) -> tuple[Quote, str, str, str] | None:
        """The quote that heads it on a page, in place of a title that is only a phrase.

        Its text follows in three parts, of which the second names the subject.
        """
        if self.is_heading or not self.quotes:
            return None
        first = self.best()[0]
        return first, *around_subject(first.text, self.title)

    @property
    def is_stressed(self) -> bool:
        """Whether what names its subject is short enough to be set in bold."""
        return len(self.headline[2] if self.headline else self.title) <= _LONGEST_STRESSED

    def best(self, count: int | None = None) -> list[Quote]:
        """That many of the quotes, or all, in the order in which they were said."""
        return sorted(self.quotes[:count], key=lambda quote: (quote.line.at, quote.line.id))


def thread_bullet(item: Item, lines: Sequence[Line] = (), by_itself: bool = False) -> Bullet:
    """How it ended comes first among its quotes, as the title already says what it was about.

    A solved thread that is told `by_itself` always has its answer, which a person may have named.
    """
    digest, roles = item.digest, _roles(item, lines, by_itself)
    nicks = {*item.people, *(line.nick for line in lines), *map(name_of, item.people)}
    rows = {line.id: row for row, line in enumerate(lines)}

    def quoted(line: Line) -> Quote:
        quote = Quote.of(line, roles.get(line.id, Role.SAID), nicks)
        return replace(quote, row=rows.get(line.id, 0))

    lead = item.ranked[:2]
    others = (x for x in item.ranked[2:] if x.id in roles or not _is_padding(quoted(x).text))
    settled = filter(None, (item.outcome, *(each.line for each in item.commitments[::-1])))
    quotes = [quoted(line) for line in (*lead, *settled, *others)]
    quotes = [quote for quote in quotes if not _is_said_again(quote, quotes)]
    gist = tuple(map(quoted, item.gist))
    gist = (*gist[:1], *(q for q in gist[1:] if q.is_ending or not _THANKS.match(q.text)))
    ending = [quote for quote in (*gist, *quotes) if quote.is_ending][:1]
    quotes.sort(key=lambda quote: quote.role is Role.SAID and prose_length(quote.text) < _TERSE)
    return Bullet(
        title=item.heading or digest.title,
        thread=digest.thread,
        status=digest.status,
        weight=item.weight,
        at=item.last_at,
        people=item.people,
        passers_by=_passers_by(lines, nicks),
        counts={"line": item.size},
        note="continued" * item.began_earlier,
        links=tuple(links([x for x in lines if "://" in x.text and not is_automatic(as_said(x))])),
        quotes=tuple(dict.fromkeys((*ending, *gist, *quotes))),
        gist=gist,
        is_heading=bool(item.heading),
        retitled=item.retitled,
        talk=item.talk,
    )


def feed_bullets(feeds: Sequence[FeedNews]) -> list[Bullet]:
    """A count for each bot, with its releases and failures. Answers to look-ups are no news."""
    bullets = (
        Bullet(
            title=news.nick,
            counts={_ANNOUNCED[kind]: n for kind, n in news.counts.items() if kind in _ANNOUNCED},
            quotes=(
                *(Quote.of(each.line, Role.FAILING) for each in news.failures if not each.mended),
                *(Quote.of(line, Role.RELEASE) for line in news.releases[::-1][:_MOST_RELEASES]),
                *(Quote.of(each.line, Role.FIXED) for each in news.failures if each.mended),
            ),
        )
        for news in feeds
    )
    return [bullet for bullet in bullets if bullet.counts]


def _passers_by(lines: Sequence[Line], nicks: Collection[str]) -> frozenset[str]:
    said = defaultdict(list)
    for line in map(as_said, lines):
        said[name_of(line.nick)].append(line.text)
    return frozenset(
        name
        for name, texts in said.items()
        if len(texts) <= _IN_PASSING and all(len(without_address(x, nicks)) < _TERSE for x in texts)
    )


def _roles(item: Item, lines: Sequence[Line], by_itself: bool) -> dict[int | None, Role]:
    digest = item.digest
    roles: dict[int | None, Role] = {}
    if item.outcome and len(item.outcome.text) >= _TERSE:
        roles[item.outcome.id] = Role.OUTCOME
    roles |= {each.line.id: Role(each.kind) for each in item.commitments}
    if digest.status is not Status.CHAT:
        rows = [row for row, x in enumerate(lines) if x.id in (digest.question, digest.answer)]
        solved, is_near = digest.status is Status.SOLVED, not rows or rows[-1] - rows[0] <= _NEAR
        if (solved and by_itself) or ((solved or is_near) and digest.size <= _LONGEST_ANSWERED):
            roles[digest.answer] = Role.ANSWER
        roles[digest.question] = Role.QUESTION
    if digest.size > _LONGEST_ANSWERED and digest.status is not Status.OPEN:
        # A bare link says nothing of what a long thread was about.
        asked = (as_said(line).text for line in item.ranked if line.id == digest.question)
        if not all(map(prose_length, asked)):
            roles.pop(digest.question, None)
    return roles


def _is_said_again(quote: Quote, quotes: Sequence[Quote]) -> bool:
    """Whether a remark is only a part of a longer one, as when someone repeats themselves."""
    longer = (other.text for other in quotes if len(other.text) > len(quote.text) >= _TERSE)
    return quote.role is Role.SAID and any(quote.text in text for text in longer)


def _is_padding(text: str) -> bool:
    """Whether it is a courtesy or a bare link."""
    return not prose_length(text) or (len(text) < 2 * _TERSE and bool(_THANKS.search(text)))


def as_title(text: str) -> str:
    """As many of its words as a title has room for."""
    return shorten(text, LONGEST, placeholder="…")
