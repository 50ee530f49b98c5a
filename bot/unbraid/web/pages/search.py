"""Searching a channel's threads."""

import time

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from unbraid.archive import Query
from unbraid.archive.as_json import hit_json
from unbraid.text.spans import Span
from unbraid.web import parameters
from unbraid.web.access import gate
from unbraid.web.addresses import CHANNEL
from unbraid.web.parameters import wants_json

blueprint = Blueprint("search", __name__)

MOST_HITS = 40


@blueprint.get(f"{CHANNEL}/search")
def show(network: str, channel: str) -> ResponseReturnValue:
    with gate().channel(network, channel) as reader:
        text, statuses = parameters.words(), parameters.statuses()
        # With nothing to look for, a filter that lets everything through lists the newest.
        query = Query.parse(text, time.time()) if text else Query(span=Span(start=0))
        hits = reader.search(query, statuses=statuses, limit=MOST_HITS)
        if wants_json():
            return {"hits": [hit_json(hit) for hit in hits]}
        return render_template(
            "search.html",
            channel=reader,
            text=text,
            status=request.args.get("status"),
            query=query,
            hits=hits,
            is_cut=len(hits) == MOST_HITS,
        )
