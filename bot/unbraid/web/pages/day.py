"""A day in a channel, and the permanent links that lead into one."""

from datetime import UTC, date, datetime

from flask import Blueprint, abort, redirect, render_template
from flask.typing import ResponseReturnValue
from msgspec.structs import asdict
from werkzeug import Response

from unbraid.archive import ChannelReader, Entry
from unbraid.archive.as_json import JsonObject, entry_json, iso, thread_json, topic_json
from unbraid.model import topic_name
from unbraid.text.spans import Span
from unbraid.web import parameters
from unbraid.web.access import gate
from unbraid.web.addresses import CHANNEL, channel_url, to_thread
from unbraid.web.parameters import ID, PAGE_LINES, Paging, wants_json
from unbraid.web.transcript import Sheet, Transcript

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
        sheet = _read(reader, whole, paging)
        if wants_json():
            return {"day": shown.isoformat(), **asdict(paging), **_sheet_json(sheet)}
        transcript = Transcript(sheet)
        starts_midway = bool(transcript.sections[0].cards)
        return render_template(
            "day.html",
            channel=reader,
            day=shown,
            total=total,
            paging=paging,
            transcript=transcript,
            continued=reader.topic(sheet.entries[0].line.id) if starts_midway else None,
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


def _read(reader: ChannelReader, day: Span, paging: Paging) -> Sheet:
    entries = reader.entries(day, limit=PAGE_LINES + 1, skip=paging.skip)
    end = entries.pop().line.at if len(entries) > PAGE_LINES else day.end
    gaps = reader.gaps(Span(day.start, end))
    if paging.page > 1:
        gaps = [(left, back) for left, back in gaps if left >= entries[0].line.at]
    threads = reader.threads_by_id(dict.fromkeys(e.tag.thread for e in entries if e.tag))
    return Sheet(entries, {thread.id: thread for thread in threads}, reader.headings(day), gaps)


def _sheet_json(sheet: Sheet) -> JsonObject:
    starts = [entry.line for entry in sheet.entries if entry.line.id in sheet.headings]
    return {
        "lines": [entry_json(entry) for entry in sheet.entries],
        "threads": [thread_json(thread) for thread in sheet.threads.values()],
        "topics": [
            {"topic": topic_name(line.id), "at": iso(line.at), "title": sheet.headings[line.id]}
            for line in starts
        ],
        "gaps": [{"from": iso(left), "until": iso(back)} for left, back in sheet.gaps],
    }


def _to_hour(reader: ChannelReader, day: date, hour: int) -> Response:
    whole = parameters.span_of(day, day)
    rest = Span((whole.start or 0) + hour * 3600, whole.end)
    found = reader.entries(rest, limit=1) or reader.latest(whole) or abort(404)
    return redirect(place_of(reader, found[0]))
