"""One thread, alone."""

from flask import Blueprint, abort, redirect, render_template, url_for
from flask.typing import ResponseReturnValue
from msgspec.structs import asdict
from werkzeug import Response

from unbraid.archive import ChannelReader
from unbraid.archive.as_json import entry_json, hit_json, thread_json
from unbraid.digest import links
from unbraid.reports.news import summary_of
from unbraid.web import parameters
from unbraid.web.access import gate
from unbraid.web.addresses import to_thread
from unbraid.web.pages.day import place_of
from unbraid.web.parameters import ID, PAGE_LINES, wants_json
from unbraid.web.templating import question

blueprint = Blueprint("thread", __name__)

_WORTH_SUMMARISING = 6
_HIGHLIGHTS = 4


@blueprint.get(f"/t<{ID}:line>")
def show(line: int) -> ResponseReturnValue:
    with gate().channel_of(line) as reader:
        thread = reader.thread(line)
        if thread is None:
            entry = None if wants_json() else reader.entry(line)
            return redirect(place_of(reader, entry or abort(404)))
        if thread.id != line:
            to_line = parameters.words() and not wants_json()
            return _to_match(reader, thread.id, line) if to_line else to_thread(thread.id)
        paging = parameters.paging(thread.size)
        entries = reader.lines_of(thread.id, limit=PAGE_LINES, skip=paging.skip)
        similar = reader.similar(thread)
        if wants_json():
            return thread_json(thread) | {
                **asdict(paging),
                "lines": [entry_json(entry) for entry in entries],
                "similar": [hit_json(hit) for hit in similar],
            }
        lines = [entry.line for entry in entries]
        summarised = question(thread) is None and len(lines) >= _WORTH_SUMMARISING
        return render_template(
            "thread.html",
            channel=reader,
            thread=thread,
            lines=lines,
            people=list(dict.fromkeys(line.nick for line in lines)),
            highlights=summary_of(thread, lines).best(_HIGHLIGHTS) if summarised else [],
            links=links(lines),
            similar=similar,
            paging=paging,
            place=place_of(reader, entries[0], chosen=entries[0].line.id),
            marked=parameters.marked(),
        )


def _to_match(reader: ChannelReader, thread: int, line: int) -> Response:
    ids = [entry.line.id for entry in reader.lines_of(thread)]
    page = parameters.page_of(ids.index(line)) if line in ids else None
    words = parameters.words()
    return redirect(url_for("thread.show", line=thread, page=page, q=words, _anchor=f"l{line}"))
