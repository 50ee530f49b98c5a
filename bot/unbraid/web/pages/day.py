"""A day in a channel, and the permanent links that lead into one."""

from datetime import date
from itertools import pairwise

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from msgspec.structs import asdict
from werkzeug import Response

from unbraid.archive import ChannelReader, Entry
from unbraid.archive.as_json import JsonObject, entry_json, iso, thread_json, topic_json
from unbraid.model import topic_name
from unbraid.reports.as_json import bullet_json
from unbraid.reports.report import main_items
from unbraid.text.spans import Span
from unbraid.web import parameters
from unbraid.web.access import gate
from unbraid.web.addresses import CHANNEL, address_with, channel_url, root_url, to_thread
from unbraid.web.parameters import ID, PAGE_LINES, Paging, wants_json
from unbraid.web.transcript import Sheet, Transcript

blueprint = Blueprint("day", __name__)

_JOINS_COOKIE = "unbraid-joins"
_HOUR = 3600


@blueprint.get(f"{CHANNEL}/<day>")
def show(network: str, channel: str, day: str) -> ResponseReturnValue:
    with gate().channel(network, channel) as reader:
        shown = parameters.day(day)
        whole = parameters.span_of(shown, shown)
        hour = parameters.number("hour", 0, 23)
        if hour is not None:
            return _to_hour(reader, whole, hour)
        total = reader.count(whole)
        paging = parameters.paging(total)
        sheet = _read(reader, whole, paging)
        main = main_items(reader, whole) if paging.page == 1 else []
        if wants_json():
            items = {"main": [bullet_json(bullet, root_url()) for bullet in main]}
            return {"day": shown.isoformat(), **asdict(paging), **items, **_sheet_json(sheet)}
        transcript = Transcript(sheet)
        starts_midway = bool(transcript.sections[0].cards)
        chosen = _chosen_line()
        thread = reader.thread(chosen) if chosen else None
        previous = reader.last_day(Span(end=whole.start))
        return render_template(
            "day.html",
            channel=reader,
            day=shown,
            total=total,
            paging=paging,
            main_items=main,
            transcript=transcript,
            continued=reader.topic(sheet.entries[0].line.id) if starts_midway else None,
            chosen_thread=thread,
            chosen_line=transcript.line_of(thread.id, chosen) if thread and chosen else None,
            marked=parameters.marked(),
            unfolded=_JOINS_COOKIE in request.cookies,
            hours=[hour for hour in range(24) if reader.entries(_hour(whole, hour), limit=1)],
            limit=gate().limit_within(reader, whole),
            previous=previous,
            previous_end=previous and _foot_of(reader, previous),
            following=reader.first_day(Span(start=whole.end)),
        )


@blueprint.post(f"{CHANNEL}/<day>")
def turn(network: str, channel: str, day: str) -> Response:
    """Go to this address with the chosen line, which only a form can tell us without a script."""
    page = url_for("day.show", network=network, channel=channel, day=day)
    query = address_with(chosen=request.form.get("chosen") or None)
    response = redirect((page + query).removesuffix("?"), 303)
    folder = request.script_root or "/"
    if request.form.get("joins") == "show":
        response.set_cookie(_JOINS_COOKIE, "show", path=folder, httponly=True, samesite="Lax")
    elif "joins" in request.form:
        response.delete_cookie(_JOINS_COOKIE, path=folder)
    return response


@blueprint.get(f"/l<{ID}:line>")
def line(line: int) -> ResponseReturnValue:
    with gate().channel_of(line) as reader:
        if entry := reader.entry(line):
            if wants_json():
                return entry_json(entry)
            return redirect(place_of(reader, entry, chosen=_chosen_line()))
        thread = reader.thread(line) or abort(404)
        return to_thread(thread.id)


@blueprint.get(f"/l<{ID}:line>/<any(previous, next):direction>")
def along_thread(line: int, direction: str) -> Response:
    """The line before or after this one in its thread; itself, if the thread ends there."""
    with gate().channel_of(line) as reader:
        thread = reader.thread(line) or abort(404)
        entries = reader.lines_of(thread.id)[:: 1 if direction == "next" else -1]
        found = next((b for a, b in pairwise(entries) if a.line.id == line), entries[-1])
        return redirect(place_of(reader, found, chosen=found.line.id))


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
    reader: ChannelReader, entry: Entry, *, anchor: str | None = None, chosen: int | None = None
) -> str:
    """Where a line stands today: an import may move it to another page."""
    day = parameters.day_of(entry.line.at)
    return channel_url(
        "day.show",
        reader,
        day=day.isoformat(),
        page=parameters.page_of(reader.count(parameters.span_of(day, day), before=entry)),
        chosen=chosen,
        q=parameters.words() or None,
        _anchor=anchor or f"l{entry.line.id}",
    )


def _chosen_line() -> int | None:
    return parameters.number("chosen", 1, parameters.LARGEST_ID)


def _foot_of(reader: ChannelReader, day: date) -> str:
    last_page = parameters.page_of(reader.count(parameters.span_of(day, day)) - 1)
    return channel_url("day.show", reader, day=day.isoformat(), page=last_page, _anchor="foot")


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


def _hour(day: Span, hour: int) -> Span:
    start = (day.start or 0) + hour * _HOUR
    return Span(start, start + _HOUR)


def _to_hour(reader: ChannelReader, day: Span, hour: int) -> Response:
    rest = Span(_hour(day, hour).start, day.end)
    found = reader.entries(rest, limit=1) or reader.latest(day) or abort(404)
    return redirect(place_of(reader, found[0], chosen=_chosen_line()))
