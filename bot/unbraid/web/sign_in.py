"""Signing the operator in and out."""

import hmac
import re
import secrets
from collections.abc import Callable
from urllib.parse import parse_qs, quote, urlencode, urlsplit

from flask import Flask, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug import Response

from unbraid.config import Web
from unbraid.web.parameters import wants_json

_WRONG_TOKEN = "That is not the token. Unless the settings fix it, it changes at every start."
_OWN_PAGE = re.compile(r"/(?![/\\])[!-~]*")
"""Browsers take `//` and `/\\` to begin another site's name."""


class SignIn:
    """Knows the token, and the cookies of the browsers that are signed in."""

    def __init__(self, web: Web, token: str, anything_public: Callable[[], bool]) -> None:
        self._base_url = urlsplit(web.base_url or "")
        self._token = token
        self._anything_public = anything_public
        self._cookies: set[str] = set()

    def install(self, app: Flask) -> None:
        app.before_request(self._take_token_from_link)
        app.add_url_rule("/sign-in", "sign_in", self._sign_in, methods=["GET", "POST"])
        app.add_url_rule("/sign-out", "sign_out", self._sign_out, methods=["POST"])
        app.context_processor(
            lambda: {"is_operator": self.is_operator, "wanted_page": _wanted_page()}
        )

    @property
    def is_operator(self) -> bool:
        scheme, _, given = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() == "bearer" and self._is_token(given):
            return True
        return request.cookies.get(_cookie_name()) in self._cookies

    def _is_token(self, given: str) -> bool:
        return hmac.compare_digest(given.strip().encode(), self._token.encode())

    def _take_token_from_link(self) -> ResponseReturnValue | None:
        """Swap it for a cookie at once, so that it is in no address that might be passed on."""
        if "token" not in request.args or request.endpoint in (None, "static"):
            return None
        if self._is_token(request.args["token"]):
            return self._admit()
        if self.is_operator or self._anything_public():
            return _to_wanted_page()
        return _refuse()

    def _sign_in(self) -> ResponseReturnValue:
        if request.method != "POST":
            return render_template("sign_in.html")
        given = request.form.get("token", "")
        in_pasted_link = parse_qs(given.partition("?")[2]).get("token", [])
        return self._admit() if any(map(self._is_token, [given, *in_pasted_link])) else _refuse()

    def _admit(self) -> Response:
        self._cookies.discard(request.cookies.get(_cookie_name(), ""))
        self._cookies.add(cookie := secrets.token_urlsafe())
        base, response = self._base_url, _to_wanted_page()
        response.set_cookie(
            _cookie_name(),
            cookie,
            path=request.script_root or "/",
            secure=base.scheme == "https" and base.hostname == urlsplit(request.url).hostname,
            httponly=True,
            samesite="Lax",
        )
        return response

    def _sign_out(self) -> Response:
        self._cookies.discard(request.cookies.get(_cookie_name(), ""))
        response = redirect(url_for("channel.index"), 303)
        response.delete_cookie(_cookie_name(), path=request.script_root or "/")
        return response


def _cookie_name() -> str:
    """Browsers share cookies between ports, so two archives on one host need two names."""
    return f"unbraid-{request.environ['SERVER_PORT']}"


def _wanted_page() -> str:
    """Where signing in should lead, as a path from the archive's root and without the token."""
    if request.endpoint in ("sign_in", "sign_out"):
        page = request.args.get("next", "")
    else:
        rest = urlencode({name: value for name, value in request.args.items() if name != "token"})
        page = f"{quote(request.path)}?{rest}".rstrip("?")
    return page if _OWN_PAGE.fullmatch(page) else "/"


def _to_wanted_page() -> Response:
    return redirect(request.script_root + _wanted_page(), 303)


def _refuse() -> ResponseReturnValue:
    if wants_json():
        abort(403, _WRONG_TOKEN)
    return render_template("sign_in.html", problem=_WRONG_TOKEN), 403
