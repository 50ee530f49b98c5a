"""Folds bots' announcements into counts, and keeps those that are news."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from msgspec import Struct

from unbraid.digest.speakers import name_of
from unbraid.model import Line
from unbraid.text.bots import Feed, feed_of, is_bot
from unbraid.text.formatting import strip_formatting

_PASSED = re.compile(r"passed|succe|fixed", re.IGNORECASE)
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


def fold_feeds(threads: Iterable[Sequence[Line]]) -> list[FeedNews]:
    """The news of each bot in these threads, the busiest first."""
    reports: dict[str, list[tuple[Feed, Line]]] = defaultdict(list)
    for lines in threads:
        kinds = ((feed_of(line.text, line.kind), line) for line in lines)
        automatic = ((k or Feed.NOTICE, line) for k, line in kinds if k or is_bot(line.nick))
        for number, (kind, line) in enumerate(automatic):
            # A thread is one announcement, unless it has more builds or releases in it.
            if not number or kind in (Feed.RELEASE, Feed.FAILURE) or _passed(kind, line):
                reports[name_of(line.nick)].append((kind, line))
    return [_news(own) for own in sorted(reports.values(), key=len, reverse=True)]


def ticket_in(line: Line) -> str | None:
    """The title of the ticket that a bot has looked up, if the line is such an answer."""
    match = _TICKET.match(strip_formatting(line.text))
    return match[1] or match[2] if match else None


def _passed(kind: Feed, line: Line) -> bool:
    return kind is Feed.BUILD and bool(_PASSED.search(line.text))


def _news(reports: list[tuple[Feed, Line]]) -> FeedNews:
    reports.sort(key=lambda report: report[1].at)
    failures: dict[str, Failure] = {}
    for kind, line in reports:
        if kind is Feed.FAILURE or _passed(kind, line):
            project = _BEFORE_VERDICT.findall(line.text)[0]
            last = failures.get(project)
            if kind is Feed.FAILURE:
                failures[project] = Failure(line, last.count + 1 if last else 1, None)
            elif last and not last.mended:
                failures[project] = Failure(last.line, last.count, line)
    return FeedNews(
        reports[0][1].nick,
        dict(Counter(kind for kind, _ in reports).most_common()),
        [line for kind, line in reports if kind is Feed.RELEASE],
        list(failures.values()),
    )
