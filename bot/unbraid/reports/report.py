"""A channel's report for a span of time: which sections it has, and what goes in each."""

import re
from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime, timedelta
from itertools import islice
from math import inf

from msgspec import Struct
from msgspec.structs import replace

from unbraid.archive import ChannelReader
from unbraid.archive.read.minutes import Meeting, Note
from unbraid.archive.values import OpenQuestion
from unbraid.digest.highlights import links
from unbraid.digest.speakers import by_person
from unbraid.digest.titles import subject_of
from unbraid.model import Status
from unbraid.reports.bullets import PLEDGES, Bullet, Quote, Role
from unbraid.reports.news import is_doubtful, news_of, waiting_questions
from unbraid.text.meetbot import Verb, instruction_in
from unbraid.text.spans import Span
from unbraid.text.wording import counted

_DAY = 86_400
_LONG_SILENCE = timedelta(days=7)
_THREADS_READ = 36
_MOST_DISCUSSIONS = 8
_MOST_OTHERS = 6
_MAIN_ITEMS = 3
_SPARE = 2
"""This many times as many questions and helpers are read as are listed."""
_QUOTES = 3
_LONGEST_QUOTE = 240
_WORTH_POSTING = 0.6
"""The least weight of a thread in a report, which more people read than a catch-up."""
_FEWEST_TELLING_WORDS = 3
"""An answer with fewer, such as "yes, that one", solves nothing for a later reader."""
_A_PROBLEM = re.compile(r"[?？]|n't|\b(?:not?|cannot|how|fail|error|crash|problem|issue)", re.I)
_NO_PROBLEM = re.compile(
    r"\b(?:review|sponsor|volunteer|(?:any|some) (?:news|updates?|progress)|status of|ETA)\b", re.I
)
"""Asking for a favour, or for news."""
_NO_SOLUTION = re.compile(
    r"""\?$ | ^(?:(?:can|could)[ ]you|please|pls)\b
    | ^(?:it|that)[ ](?:\w+n't[ ])?(?:seems?|sounds?)\b | ^i(?:'m|'ll|[ ](?:am|was|will))\b""",
    re.IGNORECASE | re.VERBOSE,
)
"""A question, a request, an opinion, or what the helper is doing."""
_LONGEST_SOLUTION = 16
"""A thread of more lines is a discussion, which one question and one answer do not sum up."""
_LONG = 30
_PASTE = re.compile(
    r"paste|//(?:gist|pasti\w*|play|sprunge|termbin|bpa|ix|0x0|imgur)\.|\.(?:png|jpe?g|gif)$"
)


class Section(Struct, frozen=True):
    name: str
    """Its key in JSON."""
    heading: str
    bullets: list[Bullet]


class Report(Struct, frozen=True):
    """Markdown, JSON, the week's page and the feed of days all lay this out."""

    network: str
    channel: str
    start: float
    end: float
    days: tuple[date, date]
    """The first and the last that its heading names."""
    totals: dict[str, int]
    """How many `lines` were said, and of the questions, how many `asked`, `answered`, `solved`."""
    sections: list[Section]
    """Some may be empty."""
    meetings: list[Meeting]
    """Those that started in its time, in order."""

    @property
    def period(self) -> str:
        """`5 March 2024`, `4 to 10 March 2024` or `26 February to 3 March 2024`."""
        first, last = self.days
        until = f"{last.day} {last:%B %Y}"
        if first == last:
            return until
        month = f" {first:%B}" * ((first.year, first.month) != (last.year, last.month))
        return f"{first.day}{month}{f' {first.year}' * (first.year != last.year)} to {until}"

    @property
    def overview(self) -> str:
        lines, asked, answered = (self.totals[name] for name in ("lines", "asked", "answered"))
        if not lines:
            return "Nothing was said."
        questions = f" {counted(asked, 'question')}, {answered:,} answered." * bool(asked)
        return f"{counted(lines, 'line')}.{questions}"


def report_of(reader: ChannelReader, span: Span, brief: bool = False) -> Report:
    """It holds whatever the reader sees, so give it one that sees no closed period.

    A `brief` one, for a day in a feed, chooses among a third as many threads and names no helpers.
    """
    assert span.start is not None and span.end is not None
    news = news_of(reader, span, _THREADS_READ // 3 if brief else _THREADS_READ)
    waiting = waiting_questions(reader, span, _SPARE * _MOST_OTHERS)
    questions = [question_bullet(each) for each in waiting if not is_doubtful(each)][:_MOST_OTHERS]
    threads = [bullet for bullet in news.threads if bullet.weight >= _WORTH_POSTING]
    solved = [bullet for bullet in threads if _is_solution(bullet)][:_MOST_OTHERS]
    listed = {bullet.thread for bullet in (*solved, *questions)}
    discussions = [bullet for bullet in threads if bullet.thread not in listed][:_MOST_DISCUSSIONS]
    answers = {} if brief else by_person(reader.helpers(span, _SPARE * _MOST_OTHERS))
    helpers = [Bullet(title=who, counts={"answer": n}) for who, n in answers.items()][:_MOST_OTHERS]
    notes = list(reader.notes_outside_meetings(span))[::-1]
    settled = [_noted(note) for note in notes if note.verb in (Verb.AGREED, Verb.ACTION)]
    facts = [_noted(note) for note in notes if note.verb in (Verb.INFO, Verb.LINK)]

    def section(name: str, heading: str, bullets: Iterable[Bullet]) -> Section:
        return Section(name, heading, [_dated(_shortened(bullet), span) for bullet in bullets])

    sections = [
        section("discussions", "Main discussions", map(_discussion, discussions)),
        section("commitments", "Decisions and promises", settled + _commitments(threads)),
        section("notes", "Noted", facts),
        section("solved", "Problems solved", map(_solution, solved)),
        section("open", "Questions still open", questions),
        section("links", "Links", _links(threads)),
        section("feeds", "Feeds", news.feeds),
        section("helpers", "Who helped", helpers),
    ]
    totals = {name: count for name, count in reader.totals(span).items() if name != "days"}
    meetings = list(reader.meetings(span))[::-1]
    days = _days(reader, span.start, span.end)
    return Report(
        reader.network, reader.channel, span.start, span.end, days, totals, sections, meetings
    )


def main_items(reader: ChannelReader, span: Span) -> list[Bullet]:
    """The few threads that a page of the span's lines opens with."""
    threads = news_of(reader, span, _MAIN_ITEMS).threads
    return [_shortened(bullet.only(2)) for bullet in threads if bullet.weight >= _WORTH_POSTING]


def question_bullet(question: OpenQuestion) -> Bullet:
    return Bullet(
        title=question.title,
        thread=question.thread,
        status=Status.OPEN,
        at=question.line.at,
        note="from a newcomer" * question.by_newcomer,
        quotes=(Quote.of(question.line, Role.QUESTION),),
    )


def _days(reader: ChannelReader, start: float, end: float) -> tuple[date, date]:
    """The first and last day asked about, less a long silence at either end."""
    first, last = _utc(start).date(), _utc(max(start, end - 1)).date()
    if last - first <= _LONG_SILENCE:
        return first, last
    began = reader.first_day(Span(start, end)) or first
    ended = reader.last_day(Span(start, end)) or last
    return (
        began if began - first > _LONG_SILENCE else first,
        ended if last - ended > _LONG_SILENCE else last,
    )


def _shortened(bullet: Bullet) -> Bullet:
    quotes = (quote.within(_LONGEST_QUOTE, bullet.title) for quote in bullet.quotes)
    return replace(bullet, quotes=tuple(quotes))


def _discussion(bullet: Bullet) -> Bullet:
    """Its promises have a section of their own. A long one has a quote more."""
    quotes = [quote for quote in bullet.quotes if quote.role is not Role.PROMISE] or bullet.quotes
    return replace(bullet, quotes=tuple(quotes[: _QUOTES + (bullet.counts["line"] > _LONG)]))


def _is_solution(bullet: Bullet) -> bool:
    """Whether its question and its answer alone would help someone with the same problem."""
    if bullet.status is not Status.SOLVED or bullet.counts["line"] > _LONGEST_SOLUTION:
        return False
    said = {quote.role: quote.text for quote in bullet.quotes}
    question, answer = said.get(Role.QUESTION, "?"), said.get(Role.ANSWER, "")
    tells = "://" in answer or len(subject_of(answer)) >= _FEWEST_TELLING_WORDS
    is_problem = bool(_A_PROBLEM.search(question)) and not _NO_PROBLEM.search(question)
    return tells and is_problem and not _NO_SOLUTION.search(answer)


def _solution(bullet: Bullet) -> Bullet:
    roles = (Role.QUESTION, Role.ANSWER)
    return replace(bullet, quotes=tuple(quote for quote in bullet.quotes if quote.role in roles))


def _noted(note: Note) -> Bullet:
    line = note.line
    return Bullet(
        title=note.text, thread=note.thread, at=line.at, people=(line.nick,), note=note.verb.value
    )


def _commitments(threads: Sequence[Bullet]) -> list[Bullet]:
    """Those of the weightiest threads, each thread's together. MeetBot's are listed apart."""
    bullets = []
    for bullet in threads:
        quotes = [q for q in bullet.quotes if q.role in PLEDGES and not instruction_in(q.line.text)]
        if quotes:
            pledges = tuple(quotes[:_QUOTES])
            at = pledges[0].line.at
            bullets.append(Bullet(title=bullet.title, thread=bullet.thread, at=at, quotes=pledges))
    return bullets[:_MOST_OTHERS]


def _links(threads: Sequence[Bullet]) -> list[Bullet]:
    """The first in each weighty thread's key lines. A paste or a picture needs its thread."""
    found: dict[str, Bullet] = {}
    for bullet in threads:
        said = links([quote.line for quote in bullet.quotes])
        for link in islice((x for x in said if x in bullet.links and not _PASTE.search(x)), 1):
            about = f"on “{bullet.title}”"
            found.setdefault(link, Bullet(title=link, thread=bullet.thread, note=about))
    return list(found.values())[:_MOST_OTHERS]


def _dated(bullet: Bullet, span: Span) -> Bullet:
    if bullet.at is None:
        return bullet
    moment, length = _utc(bullet.at), (span.end or inf) - (span.start or 0)
    when = f"{moment:%H:%M}" if length <= _DAY else f"{moment:%a} {moment.day} {moment:%b}"
    return replace(bullet, note=", ".join(filter(None, (when, bullet.note))))


def _utc(at: float) -> datetime:
    return datetime.fromtimestamp(at, UTC)
