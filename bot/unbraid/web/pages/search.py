"""Searching a channel's threads."""

import time

from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue

from unbraid.archive import Query
from unbraid.archive.as_json import hit_json
from unbraid.model import Status
from unbraid.text.spans import Span
from unbraid.web.access import gate
from unbraid.web.addresses import CHANNEL
from unbraid.web.parameters import wants_json

blueprint = Blueprint("search", __name__)

LONGEST_QUERY = 500
MOST_HITS = 40


@blueprint.get(f"{CHANNEL}/search")
def show(network: str, channel: str) -> ResponseReturnValue:
    with gate().channel(network, channel) as reader:
        text, status = request.args.get("q", "").strip(), request.args.get("status", "")
        if len(text) > LONGEST_QUERY:
            abort(400, f"A search may have {LONGEST_QUERY} characters at most.")
        statuses = [each for each in Status if status in ("", each)]
        if not statuses:
            abort(400, f"The status must be one of {', '.join(Status)}.")
        # With nothing to look for, a filter that lets everything through lists the newest.
        query = Query.parse(text, time.time()) if text else Query(span=Span(start=0))
        hits = reader.search(query, statuses=statuses, limit=MOST_HITS)
        if wants_json():
            return {"hits": [hit_json(hit) for hit in hits]}
        return render_template(
            "search.html",
            channel=reader,
            text=text,
            status=status,
            query=query,
            hits=hits,
            is_cut=len(hits) == MOST_HITS,
        )
