"""What a thread's gist shows as having come of its subject."""

from collections.abc import Sequence

from unbraid.digest.commitments import settles
from unbraid.digest.speakers import name_of
from unbraid.reports.bullets import Bullet, Quote, Role
from unbraid.reports.cues import invites_comments
from unbraid.reports.excerpts import without_links


def answer_in(gist: Sequence[Quote]) -> Quote | None:
    """The answer, if the gist opens with the question. In a long thread, no line has that role."""
    is_asked = gist and is_question(gist[0])
    return next((quote for quote in gist if is_asked and quote.role is Role.ANSWER), None)


def is_taken_up(bullet: Bullet) -> bool:
    """Whether more is quoted than one person's going on with the subject."""
    opener = None if bullet.is_heading or not bullet.gist else bullet.gist[0].line.nick
    return any(q.line.nick != opener or q.is_ending or settles(q.text) for q in sequel(bullet))


def sequel(bullet: Bullet) -> list[Quote]:
    """What is quoted as having come of it. That is no question, nor an asker's further details."""
    if bullet.is_heading or not bullet.gist:
        return list(filter(is_statement, bullet.gist))
    subject, *later = bullet.gist
    asker = name_of(subject.line.nick) if subject.role is Role.QUESTION else None
    replies = (q for q in later if name_of(q.line.nick) != asker or q.is_ending or settles(q.text))
    return list(filter(is_statement, replies))


def is_question(quote: Quote) -> bool:
    return quote.role is Role.QUESTION and quote.asks and not invites_comments(quote.text)


def is_statement(quote: Quote) -> bool:
    asks = quote.role is Role.SAID and "?" in without_links(quote.text)
    return not asks and quote.role is not Role.QUESTION
