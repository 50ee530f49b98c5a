"""The wording of a recap, before it is laid out for IRC, a terminal, Markdown or a page."""

from collections.abc import Collection, Iterable, Sequence
from enum import StrEnum

from msgspec import Struct

from unbraid.digest.commitments import Commitment
from unbraid.digest.feeds import FeedNews
from unbraid.digest.recap import Item
from unbraid.digest.speakers import as_said
from unbraid.model import Digest, Line, Status
from unbraid.text.bots import Feed
from unbraid.text.wording import counted, some_of, without_address

_ECHO = 0.7
"""A line adds nothing to a title that is this much of it."""
_ANNOUNCED = {
    Feed.COMMIT: "commit",
    Feed.BUILD: "build",
    Feed.FAILURE: "failed build",
    Feed.RELEASE: "release",
    Feed.ISSUE: "issue update",
    Feed.WIKI: "wiki edit",
    Feed.NOTICE: "notice",
}
_MOST_RELEASES = 3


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


_ENDINGS = (Role.ANSWER, Role.OUTCOME, Role.DECISION, Role.PROMISE)


class Quote(Struct, frozen=True):
    line: Line
    role: Role
    text: str
    """The line's text, less a leading `nick:` for someone in its thread."""

    @classmethod
    def of(cls, line: Line, role: Role = Role.SAID, people: Collection[str] = ()) -> "Quote":
        line = as_said(line)
        return cls(line, role, without_address(line.text, people))


class Bullet(Struct, frozen=True, kw_only=True):
    """One entry of a catch-up or a report: a thread, a bot, a link or a person."""

    title: str
    """It may be anything that someone said."""
    thread: int | None = None
    status: Status = Status.CHAT
    people: tuple[str, ...] = ()
    """The most talkative first."""
    counts: dict[str, int] = {}
    """How many there were of each thing, by its name in the singular."""
    note: str = ""
    quotes: tuple[Quote, ...] = ()
    """The most telling first."""

    def facts(self, most_people: int = 3) -> str:
        """`quill, marla +4; 31 lines; continued`."""
        counts = ", ".join(counted(count, noun) for noun, count in self.counts.items())
        return "; ".join(filter(None, (some_of(self.people, most_people), counts, self.note)))

    def best(self, count: int) -> list[Quote]:
        """That many of the quotes, in the order in which they were said."""
        return sorted(self.quotes[:count], key=lambda quote: (quote.line.at, quote.line.id))


def thread_bullet(item: Item, commitments: Iterable[Commitment] = ()) -> Bullet:
    """How it ended comes first among its quotes, as the title already says what it was about."""
    digest = item.digest
    pledges = [each for each in commitments if each.thread == digest.thread]
    roles = _roles(digest) | {each.line.id: Role(each.kind) for each in pledges}

    def quoted(line: Line) -> Quote:
        return Quote.of(line, roles.get(line.id, Role.SAID), item.people)

    chosen = sorted(map(quoted, item.quotes), key=lambda quote: quote.role not in _ENDINGS)
    others = map(quoted, (*(each.line for each in pledges), *item.quotes))
    quotes = list(dict.fromkeys((*chosen, *others)))
    return Bullet(
        title=digest.title,
        thread=digest.thread,
        status=digest.status,
        people=item.people,
        counts={"line": item.size},
        note="continued" * item.began_earlier,
        quotes=tuple([each for each in quotes if not _echoes(each, digest.title)] or quotes),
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


def _roles(digest: Digest) -> dict[int | None, Role]:
    roles = {digest.outcome: Role.OUTCOME, digest.answer: Role.ANSWER}
    return roles if digest.status is Status.CHAT else roles | {digest.question: Role.QUESTION}


def _echoes(quote: Quote, title: str) -> bool:
    repeated = title.rstrip("…") in quote.text and len(title) >= _ECHO * len(quote.text)
    return repeated and quote.role not in _ENDINGS
