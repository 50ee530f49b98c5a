"""A channel's report for a span of time: which sections it has, and what goes in each."""

from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta
from itertools import islice
from math import inf

from msgspec import Struct
from msgspec.structs import replace

from unbraid.archive import ChannelReader
from unbraid.archive.read.minutes import Meeting, Note
from unbraid.archive.values import OpenQuestion
from unbraid.digest.filler import HELLO
from unbraid.digest.gist import names_something
from unbraid.digest.speakers import by_person
from unbraid.model import Status
from unbraid.reports.bullets import Bullet, Quote, Role
from unbraid.reports.cues import asks_for_a_review, is_on_conduct
from unbraid.reports.news import is_between_two, is_doubtful, news_of, waiting_questions
from unbraid.reports.selection import by_section, worth_telling
from unbraid.text.meetbot import Verb
from unbraid.text.spans import Span
from unbraid.text.wording import counted, short_date

_DAY = 86_400
_LONG_SILENCE = timedelta(days=7)
_THREADS_READ = 36
_QUESTIONS_READ = 24
_MOST_DISCUSSIONS = 8
_MOST_ANSWERED = 4
_MOST_OTHERS = 6
_MAIN_ITEMS = 3
_LONGEST_QUOTE = 450
"""Few IRC lines are longer. A cut can lose the "+1" that a line ends with."""
_WORTH_ASKING = 0.7
"""The least worth of an open question in a report, which more people read than `!unanswered`."""
_LESSER_HELPER = 4
"""Beside a helper with this many times the answers, one's own may well be miscounted."""
_STRAY = {"notice": 1}
"""This is no feed, and often something that a person pasted."""
_SPARE = 2
"""This many times as many main items are read as are listed, and this many more helpers."""


class ReportSection(Struct, frozen=True):
    name: str
    """Its key in JSON."""
    heading: str
    bullets: list[Bullet]
    on_one_line: bool = False


class Report(Struct, frozen=True):
    """Markdown, JSON, the week's page and the feed of days all lay this out."""

    network: str
    channel: str
    start: float
    end: float
    days: tuple[date, date]
    """The first and the last that its heading names."""
    log_begins: date | None
    """The channel's first day in the archive, if that is after the first of those."""
    totals: dict[str, int]
    """How many `lines` were said, and of the questions, how many `asked`, `answered`, `solved`."""
    sections: list[ReportSection]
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
        begins = self.log_begins and f" The log begins on {short_date(self.log_begins)}."
        return f"{counted(lines, 'line')}.{questions}{begins or ''}"


def report_of(reader: ChannelReader, span: Span, brief: bool = False) -> Report:
    """It holds whatever the reader sees, so give it one that sees no closed period.

    A `brief` one, for a day in a feed, chooses among a third as many threads and names no helpers.
    """
    assert span.start is not None and span.end is not None
    news = news_of(reader, span, _THREADS_READ // 3 if brief else _THREADS_READ)
    waiting = waiting_questions(reader, span, _QUESTIONS_READ)
    fit = (each for each in waiting if _is_for_everyone(reader, each))
    questions = list(map(question_bullet, islice(fit, _MOST_OTHERS)))
    asked = {each.thread for each in waiting}
    told = by_section(bullet for bullet in news.threads if bullet.thread not in asked)
    answers = {} if brief else by_person(reader.helpers(span, _MOST_OTHERS + _SPARE))
    fewest = max(answers.values(), default=0) / _LESSER_HELPER
    helpers = [Bullet(title=who, counts={"answer": n}) for who, n in answers.items() if n >= fewest]
    notes = list(reader.notes_outside_meetings(span))[::-1]
    settled = [_noted(note) for note in notes if note.verb in (Verb.AGREED, Verb.ACTION)]
    pledged = told["commitments"][:_MOST_OTHERS]
    facts = [_noted(note) for note in notes if note.verb in (Verb.INFO, Verb.LINK)]

    def section(name: str, heading: str, bullets: Iterable[Bullet]) -> ReportSection:
        return ReportSection(name, heading, [_dated(_shortened(b), span) for b in bullets])

    others = told["discussions"][_MOST_DISCUSSIONS:] + told["others"]
    also = "Also discussed" if told["discussions"] else "Discussed"
    sections = [
        section("news", "News", told["news"][:_MOST_OTHERS]),
        section("discussions", "Main discussions", told["discussions"][:_MOST_DISCUSSIONS]),
        section("others", also, (each.only(2) for each in others[:_MOST_OTHERS])),
        section("commitments", "Decisions and promises", settled + pledged),
        section("notes", "Noted", facts),
        section("solved", "Problems solved", told["solved"][:_MOST_OTHERS]),
        section("answered", "Questions answered", told["answered"][:_MOST_ANSWERED]),
        section("open", "Questions still open", questions),
        section("links", "Links", told["links"][:_MOST_OTHERS]),
        section("feeds", "Feeds", (b for b in news.feeds if b.counts != _STRAY)),
        ReportSection("helpers", "Who helped", helpers[:_MOST_OTHERS], on_one_line=True),
    ]
    totals = {name: count for name, count in reader.totals(span).items() if name != "days"}
    meetings = list(reader.meetings(span))[::-1]
    days, first = _days(reader, span.start, span.end), reader.first_day()
    return Report(
        reader.network,
        reader.channel,
        span.start,
        span.end,
        days,
        first if first and first > days[0] else None,
        totals,
        sections,
        meetings,
    )


def main_items(reader: ChannelReader, span: Span) -> list[Bullet]:
    """The few threads that a page of the span's lines opens with."""
    threads = worth_telling(news_of(reader, span, _SPARE * _MAIN_ITEMS).threads)
    return [_shortened(bullet.only(2)) for _, bullet in threads[:_MAIN_ITEMS]]


def question_bullet(question: OpenQuestion) -> Bullet:
    return Bullet(
        title=question.title,
        thread=question.thread,
        status=Status.OPEN,
        is_heading=question.retitled,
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
    plain = (replace(quote, text=HELLO.sub("", quote.text)) for quote in bullet.quotes)
    return replace(bullet, quotes=tuple(q.within(_LONGEST_QUOTE, bullet.title) for q in plain))


def _is_for_everyone(reader: ChannelReader, question: OpenQuestion) -> bool:
    line = question.line
    states_it = names_something(line) if question.gist is None else line.id in question.gist[:1]
    is_clear = question.retitled or (states_it and Quote.of(line).asks)
    is_fit = is_clear and question.worth >= _WORTH_ASKING and not is_doubtful(question)
    is_private = asks_for_a_review(line.text) or is_on_conduct(line.text)
    return is_fit and not is_private and not is_between_two(reader, question)


def _noted(note: Note) -> Bullet:
    line = note.line
    return Bullet(
        title=note.text, thread=note.thread, at=line.at, people=(line.nick,), note=note.verb.value
    )


def _dated(bullet: Bullet, span: Span) -> Bullet:
    if bullet.at is None:
        return bullet
    began = min((quote.line.at for quote in bullet.quotes), default=bullet.at)
    moment, length = _utc(began), (span.end or inf) - (span.start or 0)
    when = f"{moment:%H:%M}" if length <= _DAY else short_date(moment)
    return replace(bullet, note=", ".join(filter(None, (when, bullet.note))))


def _utc(at: float) -> datetime:
    return datetime.fromtimestamp(at, UTC)
