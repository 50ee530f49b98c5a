"""The questions that keep coming back in a channel."""

import time

from flask import Blueprint, render_template
from flask.typing import ResponseReturnValue

from unbraid.archive import Query, QueryError
from unbraid.archive.as_json import faq_json, iso
from unbraid.web import parameters
from unbraid.web.access import gate
from unbraid.web.addresses import CHANNEL

blueprint = Blueprint("faq", __name__)

ON_A_PAGE = 30


@blueprint.get(f"{CHANNEL}/faq")
def show(network: str, channel: str) -> ResponseReturnValue:
    with gate().channel(network, channel) as reader:
        text, page = parameters.words(), parameters.open_page()
        try:
            query = Query.parse(text, time.time())
        except QueryError as error:
            return parameters.refused(error, "faq.html", channel=reader, text=text)
        faq = reader.faq(query, limit=ON_A_PAGE, skip=(page - 1) * ON_A_PAGE)
        more = faq.total > page * ON_A_PAGE
        if parameters.wants_json():
            return {
                "entries": [faq_json(entry) for entry in faq.entries],
                "total": faq.total,
                "since": faq.since and iso(faq.since),
                "page": page,
                "more": more,
            }
        return render_template(
            "faq.html", channel=reader, text=text, query=query, faq=faq, page=page, more=more
        )
