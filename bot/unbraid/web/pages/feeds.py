"""A channel's Atom feeds: its finished days, and its open questions."""

import time
from collections.abc import Iterator
from itertools import islice
from uuid import NAMESPACE_URL, uuid5

from flask import Blueprint, Response, render_template, request
from msgspec import Struct

from unbraid.archive import ChannelReader
from unbraid.archive.as_json import iso
from unbraid.archive.read.overview import QUESTIONS_WEIGHED
from unbraid.permalinks import thread_url
from unbraid.reports.news import waiting_questions
from unbraid.reports.report import question_bullet, report_of
from unbraid.text.nicks import fold
from unbraid.text.spans import Span
from unbraid.web import parameters
from unbraid.web.access import gate
from unbraid.web.addresses import CHANNEL, channel_url, root_url
from unbraid.web.templating import long_day

blueprint = Blueprint("feeds", __name__)

_DAY = 86_400
_DAYS = 10
_LINES = 20_000
"""Once its days hold so many lines, a feed goes no further back, which keeps it quick."""
_QUESTIONS = 30
_WAITED = 15 * 60
"""Most answers come sooner, and a feed reader keeps whatever it has once seen."""
_NOT_IN_XML = dict.fromkeys((0xFFFE, 0xFFFF), "\ufffd")


class _FeedEntry(Struct, frozen=True):
    id: str
    title: str
    link: str
    at: float
    html: str


@blueprint.get(f"{CHANNEL}/feed.atom")
def days(network: str, channel: str) -> Response:
    with gate().channel(network, channel, to_share=True) as reader:
        return _feed(reader, "days", "day by day", list(islice(_finished_days(reader), _DAYS)))


@blueprint.get(f"{CHANNEL}/questions.atom")
def questions(network: str, channel: str) -> Response:
    with gate().channel(network, channel, to_share=True) as reader:
        waiting = waiting_questions(
            reader, _last_days(reader, time.time() - _WAITED), QUESTIONS_WEIGHED
        )
        entries = [
            _FeedEntry(
                _id(reader, f"line/{question.line.id}"),
                question.title,
                thread_url(question.thread, root_url()),
                question.line.at,
                render_template("entry.html", bullet=question_bullet(question), root=root_url()),
            )
            for question in sorted(waiting, key=lambda each: -each.line.at)[:_QUESTIONS]
        ]
        return _feed(reader, "questions", "open questions", entries)


def _finished_days(reader: ChannelReader) -> Iterator[_FeedEntry]:
    """The newest first."""
    earlier = Span(end=time.time() // _DAY * _DAY)
    lines = 0
    while lines < _LINES and (day := reader.last_day(earlier)):
        span = parameters.span_of(day, day)
        report = report_of(reader, span, brief=True)
        yield _FeedEntry(
            _id(reader, f"day/{day}"),
            f"{reader.channel}, {long_day(day)}",
            _absolute(channel_url("day.show", reader, day=day.isoformat())),
            report.end,
            render_template("entry.html", report=report, root=root_url()),
        )
        earlier, lines = Span(end=span.start), lines + report.totals["lines"]


def _last_days(reader: ChannelReader, end: float) -> Span:
    """The last month in which anything was said."""
    latest = reader.latest(Span(end=end))
    return Span((latest[0].line.at if latest else end) - 30 * _DAY, end)


def _feed(reader: ChannelReader, name: str, subject: str, entries: list[_FeedEntry]) -> Response:
    xml = render_template(
        "feed.xml",
        id=_id(reader, name),
        title=f"{reader.channel}: {subject}",
        author=f"{reader.channel} on {reader.network}",
        address=_absolute(channel_url(f"feeds.{name}", reader)),
        page=_absolute(channel_url("channel.show", reader)),
        updated=max((entry.at for entry in entries), default=0),
        entries=entries,
        iso=iso,
    )
    return Response(xml.translate(_NOT_IN_XML), mimetype="application/atom+xml")


def _id(reader: ChannelReader, thing: str) -> str:
    """It names no host, so that moving the archive does not make every entry new."""
    return uuid5(NAMESPACE_URL, f"irc://{fold(reader.network)}/{fold(reader.channel)} {thing}").urn


def _absolute(path: str) -> str:
    return root_url() + path.removeprefix(request.script_root)
