"""A channel's meetings, and the minutes of one."""

from collections.abc import Iterable
from itertools import islice
from typing import TypeVar

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from unbraid.archive.as_json import meeting_json, note_json
from unbraid.text.spans import ALL_TIME
from unbraid.web import parameters
from unbraid.web.access import gate
from unbraid.web.addresses import CHANNEL
from unbraid.web.parameters import ID, wants_json

blueprint = Blueprint("meetings", __name__)

_PAGE = 20
_Listed = TypeVar("_Listed")


@blueprint.get(f"{CHANNEL}/meetings")
def index(network: str, channel: str) -> ResponseReturnValue:
    with gate().channel(network, channel) as reader:
        page = parameters.open_page()
        meetings, more_meetings = _page_of(reader.meetings(ALL_TIME), page)
        notes, more_notes = _page_of(reader.notes_outside_meetings(ALL_TIME), page)
        place = {"page": page, "more": more_meetings or more_notes}
        if wants_json():
            return {
                "meetings": list(map(meeting_json, meetings)),
                "notes": list(map(note_json, notes)),
                **place,
            }
        return render_template(
            "meetings.html", channel=reader, meetings=meetings, notes=notes, **place
        )


@blueprint.get(f"/m<{ID}:line>")
def show(line: int) -> ResponseReturnValue:
    with gate().channel_of(line) as reader:
        meeting = reader.meeting(line) or abort(404)
        if meeting.id != line:
            return redirect(url_for(".show", line=meeting.id, format=request.args.get("format")))
        if wants_json():
            return meeting_json(meeting)
        return render_template("minutes.html", channel=reader, meeting=meeting)


def _page_of(listed: Iterable[_Listed], page: int) -> tuple[list[_Listed], bool]:
    """That page, and whether another follows."""
    found = list(islice(listed, (page - 1) * _PAGE, page * _PAGE + 1))
    return found[:_PAGE], len(found) > _PAGE
