"""The Flask application: its guards, its headers and its error pages."""

import gzip
import logging

from flask import Flask, Response, make_response, render_template, request
from werkzeug.exceptions import (
    HTTPException,
    InternalServerError,
    NotFound,
    ServiceUnavailable,
)

from unbraid.archive import Archive
from unbraid.archive.connections import ArchiveError
from unbraid.config import Settings
from unbraid.web import access, templating
from unbraid.web.hosts import host_guard
from unbraid.web.pages import channel, day, faq, feeds, meetings, search, thread, week
from unbraid.web.parameters import check_format, wants_json

log = logging.getLogger(__name__)

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; img-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
}
_WORTH_COMPRESSING = 2048


def create_app(archive: Archive, settings: Settings, token: str, *, public: bool = False) -> Flask:
    """The pages, as a WSGI application. `public` marks every channel public."""
    app = Flask(__package__)
    app.config["BASE_URL"] = settings.web.base_url
    app.before_request(host_guard(settings.web))
    # Flask's own redirects name the scheme and host, which behind a proxy it gets wrong.
    app.url_map.strict_slashes = app.url_map.merge_slashes = False
    app.json.sort_keys = False  # type: ignore[attr-defined]
    access.Gate(archive, settings, token, public).install(app)
    app.before_request(check_format)
    templating.install(app, settings)
    for page in (channel, day, faq, meetings, search, thread, week, feeds):
        app.register_blueprint(page.blueprint)
    app.after_request(_protect)
    app.after_request(_compress)
    app.register_error_handler(ArchiveError, _apologise)
    app.register_error_handler(HTTPException, _explain)
    return app


def _protect(response: Response) -> Response:
    response.headers.update(_HEADERS)
    if request.endpoint != "static":
        # Neither private chat nor a line that has since been erased may linger in a cache.
        response.headers["Cache-Control"] = "no-store"
    return response


def _compress(response: Response) -> Response:
    if not response.direct_passthrough and len(response.data) > _WORTH_COMPRESSING:
        response.vary.add("Accept-Encoding")
        if request.accept_encodings["gzip"]:
            response.data = gzip.compress(response.data, compresslevel=3)
            response.content_encoding = "gzip"
    return response


def _apologise(error: ArchiveError) -> Response:
    log.warning("%s", error)  # It names the archive's file, so it is not for visitors.
    return _explain(ServiceUnavailable("The archive is too busy to answer that. Try again soon."))


def _explain(error: HTTPException) -> Response:
    if isinstance(error, NotFound):
        # One wording for all, so that what is private cannot be told from what is not there.
        error.description = "There is nothing at this address, or nothing that is public."
    elif isinstance(error, InternalServerError):
        error.description = "Something went wrong. The operator's log says what."
    headers = [header for header in error.get_headers() if header[0] != "Content-Type"]
    if wants_json():
        return make_response({"error": error.description}, error.code, headers)
    return make_response(render_template("error.html", error=error), error.code, headers)
