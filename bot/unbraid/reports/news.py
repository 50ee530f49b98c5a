"""Reading a span's news from the archive: its main threads, its feeds and its open questions."""

import re
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from unbraid.archive import ChannelReader, Thread
from unbraid.archive.values import OpenQuestion
from unbraid.digest.feeds import fold_feeds
from unbraid.digest.recap import recap
from unbraid.digest.speakers import as_said
from unbraid.digest.titles import SMALL_TALK
from unbraid.model import Digest, Line
from unbraid.reports.bullets import Bullet, as_title, feed_bullets, thread_bullet
from unbraid.text.bots import is_automatic
from unbraid.text.nicks import mentions, same_nick
from unbraid.text.spans import Span

_WORTH_ANSWERING = 0.55
_TO_ONE_PERSON = re.compile(
    r"(?!(?:all|everyone|guys|hi|hello|q|question):)[^\s:]+: |\.(?:tell|ask) ", re.I
)
_CALLED = re.compile(r"(?:(?:\w+,? )?([^\s,:]+)[,:]|msg (\S+)) ")
"""Where a line has the nick of the person whom it is for."""
_POINTS_ELSEWHERE = re.compile(
    r"\b(?:pasted|mentioned|said) (?:above|below|earlier)\b|\b(?:here|these) ?\?$"
)
_LINES_AFTER, _SECONDS_AFTER = 20, 3600
_MOST_SLIGHT = 3
_SPARE = 40
"""More threads are weighed than told, as one that is only partly in the span falls behind."""


class News(Struct, frozen=True):
    """Every line and person in it is from inside the span."""

    threads: list[Bullet]
    """Those that a regular would be sorriest to miss come first."""
    feeds: list[Bullet]


def news_of(reader: ChannelReader, span: Span, most: int) -> News:
    """With at most so many threads. If all were small talk, it has a few of those, of no weight."""
    said: dict[int, list[Line]] = {}

    def read_lines(ids: Sequence[int]) -> dict[int, list[Line]]:
        said.update(reader.lines_by_thread(ids, span))
        return said

    digests = reader.digests(span, most + _SPARE)
    retitled = reader.retitled(digest.thread for digest in digests if not digest.feed)
    # Each layout takes as many of an item's ranked lines as it has room for.
    found = recap(digests, read_lines, most, span, 1, reader.is_program, retitled)
    talk = (item for item in found.items if item.people)
    threads = [_titled(thread_bullet(item, said[item.digest.thread])) for item in talk]
    if not threads:
        slight = [d for d in digests if not d.feed and d.title != SMALL_TALK][:_MOST_SLIGHT]
        read_lines([digest.thread for digest in slight])
        threads = [_told(digest, said[digest.thread]) for digest in slight if digest.thread in said]
    counted, unread = reader.announcements(span)
    feeds = fold_feeds(reader.lines_by_thread(unread, span).values(), counted)
    return News(threads[:most], feed_bullets(feeds))


def summary_of(thread: Thread, lines: Sequence[Line]) -> Bullet:
    """A whole thread, from the lines that it quotes and any others of its own."""
    quoted = filter(None, (thread.question, thread.answer, thread.outcome, *thread.key))
    bullet = _told(thread.digest, sorted({*lines, *quoted}, key=lambda line: (line.at, line.id)))
    return replace(bullet, counts={"line": thread.size})


def waiting_questions(reader: ChannelReader, span: Span, most: int) -> list[OpenQuestion]:
    """People's requests that nobody has answered: newcomers' first, and then the newest."""
    found = reader.open_questions(span, 2 * most)
    asked = (replace(each, line=as_said(each.line)) for each in found)
    return [each for each in asked if not is_automatic(each.line)][:most]


def is_doubtful(question: OpenQuestion) -> bool:
    """Whether it is likely a remark or a word to one person, and no request to the channel."""
    return question.worth < _WORTH_ANSWERING or bool(_TO_ONE_PERSON.match(question.line.text))


def is_between_two(reader: ChannelReader, question: OpenQuestion) -> bool:
    """Whether it is part of a talk: it names someone, or points to something said before.

    So it is if someone soon speaks to the asker in another thread, which is often the answer.
    """
    asked = question.line
    if (called := _CALLED.match(asked.text)) and reader.latest(nick=called[1] or called[2]):
        return True
    if _POINTS_ELSEWHERE.search(asked.text):
        return True
    after = reader.entries(Span(asked.at, asked.at + _SECONDS_AFTER), limit=_LINES_AFTER)
    elsewhere = (each.line for each in after if each.tag and each.tag.thread != question.thread)
    others = (line for line in elsewhere if not same_nick(line.nick, asked.nick))
    return any(mentions(x.text, asked.nick) or mentions(asked.text, x.nick) for x in others)


def _titled(bullet: Bullet) -> Bullet:
    """What is weighty enough to tell is no small talk, though no title could be cut from it."""
    if bullet.title != SMALL_TALK:
        return bullet
    return replace(bullet, title=as_title(bullet.quotes[0].text))


def _told(digest: Digest, lines: Sequence[Line]) -> Bullet:
    """What a recap would say of these lines if they were weighty enough for one."""
    weighty = replace(digest, worth=2.0, size=len(lines), feed=False)
    found = recap([weighty], lambda _: {digest.thread: lines}, budget=1)
    return replace(thread_bullet(found.items[0], lines, by_itself=True), weight=0.0)
