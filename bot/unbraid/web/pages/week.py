"""A week's report."""

from datetime import date, timedelta

from flask import Blueprint, abort, redirect, render_template
from flask.typing import ResponseReturnValue

from unbraid.reports.as_json import report_json
from unbraid.reports.report import report_of
from unbraid.text.spans import Span
from unbraid.web import parameters
from unbraid.web.access import gate
from unbraid.web.addresses import CHANNEL, root_url, week_url
from unbraid.web.parameters import wants_json

blueprint = Blueprint("week", __name__)


@blueprint.get(f"{CHANNEL}/week")
def latest(network: str, channel: str) -> ResponseReturnValue:
    with gate().channel(network, channel, to_share=True) as reader:
        return redirect(week_url(reader, reader.last_day() or abort(404)))


@blueprint.get(f"{CHANNEL}/week/<week>")
def show(network: str, channel: str, week: str) -> ResponseReturnValue:
    with gate().channel(network, channel, to_share=True) as reader:
        span = parameters.span_of(*_monday_and_sunday(week))
        report = report_of(reader, span)
        if wants_json():
            return report_json(report, root_url())
        return render_template(
            "week.html",
            channel=reader,
            report=report,
            days=reader.days(span),
            limit=gate().limit_within(reader, span),
            previous=reader.last_day(Span(end=span.start)),
            following=reader.first_day(Span(start=span.end)),
        )


def _monday_and_sunday(week: str) -> tuple[date, date]:
    """Of a week such as `2026-W10`, or of the week that holds a day."""
    day = parameters.day(week)
    monday = day - timedelta(day.weekday())
    return (monday, monday + timedelta(6)) if day.year < date.max.year else abort(404)
