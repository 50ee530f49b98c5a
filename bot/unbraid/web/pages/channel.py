"""The list of channels, and each channel's front page."""

from datetime import date, timedelta

from flask import Blueprint, render_template
from flask.typing import ResponseReturnValue

from unbraid.archive import ChannelName, ChannelReader, Day
from unbraid.archive.as_json import JsonObject, thread_json
from unbraid.model import Status
from unbraid.web import activity, parameters
from unbraid.web.access import gate
from unbraid.web.addresses import CHANNEL, channel_url
from unbraid.web.parameters import wants_json

blueprint = Blueprint("channel", __name__)

_LISTED = 8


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
        year = parameters.number("year", 1970, date.max.year)
        first, last = reader.first_day(), reader.last_day()
        days = _days(reader, year, last) if last else []
        recent = reader.threads(statuses=set(Status) - {Status.OPEN}, min_size=2, limit=_LISTED)
        unanswered = reader.threads(statuses=[Status.OPEN], limit=_LISTED)
        if wants_json():
            return {
                "network": reader.network,
                "channel": reader.channel,
                "days": [_day_json(day) for day in days],
                "recent": [thread_json(thread) for thread in recent],
                "open": [thread_json(thread) for thread in unanswered],
            }
        return render_template(
            "channel.html",
            channel=reader,
            last=last,
            year=year,
            years=range(first.year, last.year + 1) if first and last else (),
            months=activity.months(days),
            chart=activity.chart(days) if days else None,
            recent=recent,
            unanswered=unanswered,
        )


def _days(reader: ChannelReader, year: int | None, last: date) -> list[Day]:
    """Those of a year; or else those of the twelve months that end with the last line."""
    if year:
        return reader.days(parameters.span_of(date(year, 1, 1), date(year, 12, 31)))
    first = (last.replace(day=1) - timedelta(320)).replace(day=1)
    return reader.days(parameters.span_of(first, last))


def _day_json(day: Day) -> JsonObject:
    counts = {"lines": day.lines, "asked": day.asked, "answered": day.answered}
    return {"day": day.day.isoformat(), **counts, "solved": day.solved}
