"""The list of channels, each channel's front page, and its lists of threads."""

from collections.abc import Iterator
from datetime import date, timedelta

import msgspec
from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from unbraid.archive import ChannelName, ChannelReader
from unbraid.archive.as_json import thread_json
from unbraid.model import Status
from unbraid.text.spans import ALL_TIME, Span
from unbraid.web import activity, parameters
from unbraid.web.access import gate
from unbraid.web.addresses import CHANNEL, channel_url
from unbraid.web.parameters import wants_json

blueprint = Blueprint("channel", __name__)

_NOT_OPEN = set(Status) - {Status.OPEN}
_LISTED = 8
_PAGE_THREADS = 40


@blueprint.get("/")
def index() -> ResponseReturnValue:
    channels = [(ChannelName(r.network, r.channel), r.last_day()) for r in gate().readers()]
    if wants_json():
        return {
            "channels": [
                {
                    "network": name.network,
                    "channel": name.channel,
                    "last_day": last and last.isoformat(),
                    "url": channel_url("channel.show", name),
                }
                for name, last in channels
            ]
        }
    listed = [(name, last, gate().is_public(name)) for name, last in channels]
    return render_template("index.html", channels=listed)


@blueprint.get(CHANNEL)
def show(network: str, channel: str) -> ResponseReturnValue:
    with gate().channel(network, channel) as reader:
        year, last = _year(), reader.last_day()
        span = _span_of(year)
        days = reader.days(span if year else _twelve_months_to(last)) if last else []
        recent = reader.threads(span, statuses=_NOT_OPEN, min_size=2, limit=_LISTED)
        unanswered = reader.threads(span, statuses=[Status.OPEN], limit=_LISTED)
        if wants_json():
            return {
                "network": reader.network,
                "channel": reader.channel,
                "days": msgspec.to_builtins(days),
                "recent": [thread_json(thread) for thread in recent],
                "open": [thread_json(thread) for thread in unanswered],
            }
        return render_template(
            "channel.html",
            channel=reader,
            last=last,
            year=year,
            years=list(_years(reader)),
            limit=gate().limit_within(reader, span),
            months=activity.months(days),
            chart=activity.chart(days) if days else None,
            recent=recent,
            unanswered=unanswered,
        )


@blueprint.get(f"{CHANNEL}/threads")
def threads(network: str, channel: str) -> ResponseReturnValue:
    with gate().channel(network, channel) as reader:
        year, page = _year(), parameters.open_page()
        status = request.args.get("status")
        found = reader.threads(
            _span_of(year),
            statuses=parameters.statuses(),
            min_size=1 if status else 2,
            limit=_PAGE_THREADS + 1,
            skip=(page - 1) * _PAGE_THREADS,
        )
        shown, more = found[:_PAGE_THREADS], len(found) > _PAGE_THREADS
        if wants_json():
            return {"threads": [thread_json(each) for each in shown], "page": page, "more": more}
        return render_template(
            "threads.html",
            channel=reader,
            threads=shown,
            status=status,
            year=year,
            page=page,
            more=more,
        )


def _year() -> int | None:
    return parameters.number("year", 1970, date.max.year)


def _span_of(year: int | None) -> Span:
    return parameters.span_of(date(year, 1, 1), date(year, 12, 31)) if year else ALL_TIME


def _twelve_months_to(last: date) -> Span:
    return parameters.span_of((last.replace(day=1) - timedelta(320)).replace(day=1), last)


def _years(reader: ChannelReader) -> Iterator[int]:
    """Those that have lines, the newest first."""
    earlier = ALL_TIME
    while day := reader.last_day(earlier):
        yield day.year
        earlier = Span(end=_span_of(day.year).start)
