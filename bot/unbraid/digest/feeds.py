"""Folds bots' announcements into counts, and keeps those that are news."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain

from msgspec import Struct

from unbraid.digest.speakers import by_person, name_of
from unbraid.model import Line
from unbraid.text.bots import Feed
from unbraid.text.feed_reports import FeedReport, reports_in
from unbraid.text.formatting import strip_formatting

_BEFORE_VERDICT = re.compile(r"(.*?)(?:\bbuild\b|\bpipeline\b|#\d|$)", re.IGNORECASE)
_TICKET = re.compile(r'(?:\w+ )?[Bb]ug \d+ in [^"]+ "(.+)" \[|Bug #\d+: (.+?) <')


class Failure(Struct, frozen=True):
    """A project's latest failed build."""

    line: Line
    count: int
    """How many of its builds failed."""
    mended: Line | None
    """The first build to pass after it. None if it is still broken."""


class FeedNews(Struct, frozen=True):
    """What one bot announced."""

    nick: str
    counts: dict[Feed, int]
    """How many announcements of each kind, the commonest first."""
    releases: list[Line]
    failures: list[Failure]


def fold_feeds(
    threads: Iterable[Sequence[Line]], counted: Mapping[tuple[str, Feed], int] = {}
) -> list[FeedNews]:
    """The news of each bot in these threads, the busiest first.

    `counted` are the announcements of other threads, by nick and kind.
    """
    reports = sorted(chain.from_iterable(map(reports_in, threads)), key=lambda x: x.line.at)
    counts = Counter((x.line.nick, x.kind) for x in reports) + Counter(counted)
    by_nick: Counter[str] = Counter()
    by_kind: dict[str, Counter[Feed]] = defaultdict(Counter)
    for (nick, kind), count in counts.items():
        by_nick[nick] += count
        by_kind[name_of(nick)][kind] += count
    news = [report for report in reports if report.is_news]
    return [_news(nick, by_kind[name_of(nick)], news) for nick in by_person(by_nick)]


def ticket_in(line: Line) -> str | None:
    """The title of the ticket that a bot has looked up, if the line is such an answer."""
    match = _TICKET.match(strip_formatting(line.text))
    return match[1] or match[2] if match else None


def _news(nick: str, counts: Counter[Feed], of_all_bots: Sequence[FeedReport]) -> FeedNews:
    own = [report for report in of_all_bots if name_of(report.line.nick) == name_of(nick)]
    failures: dict[str, Failure] = {}
    for kind, line in (report for report in own if report.is_verdict):
        project = _BEFORE_VERDICT.findall(line.text)[0]
        last = failures.get(project)
        if kind is Feed.FAILURE:
            failures[project] = Failure(line, last.count + 1 if last else 1, None)
        elif last and not last.mended:
            failures[project] = Failure(last.line, last.count, line)
    releases = [line for kind, line in own if kind is Feed.RELEASE]
    return FeedNews(nick, dict(counts.most_common()), releases, list(failures.values()))
