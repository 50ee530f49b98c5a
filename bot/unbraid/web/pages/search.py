"""Searching a channel's threads."""

import time

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from unbraid.archive import Query, QueryError
from unbraid.archive.as_json import hit_json
from unbraid.text.spans import Span
from unbraid.web import parameters
from unbraid.web.access import gate
from unbraid.web.addresses import CHANNEL
from unbraid.web.parameters import wants_json

blueprint = Blueprint("search", __name__)

ON_A_PAGE = 40


@blueprint.get(f"{CHANNEL}/search")
def show(network: str, channel: str) -> ResponseReturnValue:
    with gate().channel(network, channel) as reader:
        text, statuses = parameters.words(), parameters.statuses()
        page = parameters.open_page()
        form = {"channel": reader, "text": text, "status": request.args.get("status")}
        try:
            # With nothing to look for, a filter that lets everything through lists the newest.
            query = Query.parse(text, time.time()) if text else Query(span=Span(start=0))
        except QueryError as error:
            return parameters.refused(error, "search.html", **form)
        skip = (page - 1) * ON_A_PAGE
        found = reader.results(query, statuses=statuses, limit=ON_A_PAGE, skip=skip)
        more = found.total > page * ON_A_PAGE
        if wants_json():
            return {
                "hits": [hit_json(hit) for hit in found.hits],
                "total": found.total,
                "total_is_exact": found.is_exact,
                "page": page,
                "more": more,
            }
        return render_template(
            "search.html", **form, query=query, found=found, page=page, more=more
        )
