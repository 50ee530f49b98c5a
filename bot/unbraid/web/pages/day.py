"""A day in a channel, and the permanent links that lead into one."""

from datetime import UTC, date, datetime

from flask import Blueprint, abort, redirect, render_template
from flask.typing import ResponseReturnValue
from werkzeug import Response

from unbraid.archive import ChannelReader, Entry
from unbraid.archive.as_json import entry_json, iso, thread_json, topic_json
from unbraid.model import topic_name
from unbraid.text.spans import Span
from unbraid.web import parameters
from unbraid.web.access import gate
from unbraid.web.addresses import CHANNEL, channel_url, to_thread
from unbraid.web.parameters import ID, PAGE_LINES, wants_json
from unbraid.web.transcript import Transcript

blueprint = Blueprint("day", __name__)


@blueprint.get(f"{CHANNEL}/<day>")
def show(network: str, channel: str, day: str) -> ResponseReturnValue:
    with gate().channel(network, channel) as reader:
        shown = parameters.day(day)
        whole = parameters.span_of(shown, shown)
        hour = parameters.number("hour", 0, 23)
        if hour is not None:
            return _to_hour(reader, shown, hour)
        total = reader.count(whole)
        paging = parameters.paging(total)
        entries = reader.entries(whole, limit=PAGE_LINES + 1, skip=paging.skip)
        following = entries.pop() if len(entries) > PAGE_LINES else None
        start = entries[0].line.at if paging.page > 1 else whole.start
        span = Span(start, following.line.at if following else whole.end)
        # A gap goes on the page where it begins, or on the first if it began on an earlier day.
        gaps = [gap for gap in reader.gaps(span) if paging.page == 1 or gap[0] >= (start or 0)]
        threads = reader.threads_by_id({e.tag.thread: None for e in entries if e.tag})
        headings = reader.headings(whole)
        if wants_json():
            return {
                "day": shown.isoformat(),
                "page": paging.page,
                "pages": paging.pages,
                "lines": [entry_json(entry) for entry in entries],
                "threads": [thread_json(thread) for thread in threads],
                "topics": [
                    {"topic": topic_name(line.id), "at": iso(line.at), "title": headings[line.id]}
                    for line in (entry.line for entry in entries)
                    if line.id in headings
                ],
                "gaps": [{"from": iso(left), "until": iso(back)} for left, back in gaps],
            }
        transcript = Transcript(entries, {thread.id: thread for thread in threads}, headings, gaps)
        return render_template(
            "day.html",
            channel=reader,
            day=shown,
            total=total,
            paging=paging,
            transcript=transcript,
            continued=reader.topic(entries[0].line.id) if transcript.sections[0].cards else None,
            chosen=parameters.number("chosen", 1, parameters.LARGEST_ID),
            previous=reader.last_day(Span(end=whole.start)),
            following=reader.first_day(Span(start=whole.end)),
        )


@blueprint.get(f"/l<{ID}:line>")
def line(line: int) -> ResponseReturnValue:
    with gate().channel_of(line) as reader:
        if entry := reader.entry(line):
            return entry_json(entry) if wants_json() else redirect(place_of(reader, entry))
        thread = reader.thread(line) or abort(404)
        return to_thread(thread.id)


@blueprint.get(f"/s<{ID}:line>")
def topic(line: int) -> ResponseReturnValue:
    with gate().channel_of(line) as reader:
        found = reader.topic(line)
        if found is None and (thread := reader.thread(line)):
            found = reader.topic(thread.id)
        if found is None or (first := reader.entry(found.id)) is None:
            abort(404)
        if wants_json():
            return topic_json(found)
        return redirect(place_of(reader, first, anchor=found.name))


def place_of(
    reader: ChannelReader, entry: Entry, *, anchor: str | None = None, choose: bool = False
) -> str:
    """Where a line stands today: an import may move it to another page."""
    day = datetime.fromtimestamp(entry.line.at, UTC).date()
    return channel_url(
        "day.show",
        reader,
        day=day.isoformat(),
        page=parameters.page_of(reader.count(parameters.span_of(day, day), before=entry)),
        chosen=entry.line.id if choose else None,
        _anchor=anchor or f"l{entry.line.id}",
    )


def _to_hour(reader: ChannelReader, day: date, hour: int) -> Response:
    whole = parameters.span_of(day, day)
    rest = Span((whole.start or 0) + hour * 3600, whole.end)
    found = reader.entries(rest, limit=1) or reader.latest(whole) or abort(404)
    return redirect(place_of(reader, found[0]))
