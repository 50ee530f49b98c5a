"""Who is asking, and what they may read."""

import hmac
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from urllib.parse import urlencode, urlsplit

from flask import Flask, abort, current_app, redirect, render_template, request, url_for
from werkzeug import Response

from unbraid.archive import Archive, ChannelName, ChannelReader
from unbraid.config import Settings
from unbraid.web.addresses import is_address_of

_WRONG_TOKEN = "That is not the token. Unless the settings fix it, it changes at every start."


@dataclass(frozen=True)
class Gate:
    """The pages' only way to the archive."""

    archive: Archive
    settings: Settings
    token: str
    all_public: bool

    def install(self, app: Flask) -> None:
        app.extensions["gate"] = self
        app.before_request(self._take_token_from_link)
        app.add_url_rule("/sign-in", "sign_in", self._sign_in, methods=["GET", "POST"])
        app.add_url_rule("/sign-out", "sign_out", self._sign_out, methods=["POST"])
        app.context_processor(lambda: {"is_operator": self.is_operator})

    @property
    def is_operator(self) -> bool:
        scheme, _, given = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() == "bearer" and _same(given, self.token):
            return True
        return _same(request.cookies.get(self._cookie_name, ""), self._cookie_value)

    def is_public(self, name: ChannelName) -> bool:
        return self.all_public or self.settings.channel(name.network, name.channel).public

    def readers(self) -> Iterator[ChannelReader]:
        """Each channel that the visitor may know of."""
        for name in filter(self._admits, self.archive.channels()):
            with self._reader(name) as reader:
                if self._shows(reader):
                    yield reader

    def channel(self, network: str, channel: str) -> AbstractContextManager[ChannelReader]:
        """The channel at this address. Aborts alike if it is private and if there is none."""
        names = (n for n in self.archive.channels() if is_address_of(n, network, channel))
        return self._open(next(names, None))

    def channel_of(self, line: int) -> AbstractContextManager[ChannelReader]:
        return self._open(self.archive.channel_of(line))

    @contextmanager
    def _open(self, name: ChannelName | None) -> Iterator[ChannelReader]:
        if name is None or not self._admits(name):
            abort(404)
        with self._reader(name) as reader:
            if not self._shows(reader):
                abort(404)
            yield reader

    def _admits(self, name: ChannelName) -> bool:
        return self.is_public(name) or self.is_operator

    def _shows(self, reader: ChannelReader) -> bool:
        """The very name of a channel that was always invite-only is not the public's business."""
        return self.is_operator or reader.last_day() is not None

    def _reader(self, name: ChannelName) -> AbstractContextManager[ChannelReader]:
        if self.is_operator:
            return self.archive.reader(name.network, name.channel, closed="all")
        settings = self.settings.channel(name.network, name.channel)
        limits = [days for days in (settings.lookback_days, settings.retention_days) if days]
        horizon = time.time() - min(limits) * 86_400 if limits else None
        return self.archive.reader(name.network, name.channel, closed="none", horizon=horizon)

    # Signing in

    @property
    def _cookie_name(self) -> str:
        """Browsers share cookies between ports, so two archives on one host need two names."""
        return f"unbraid-{request.environ['SERVER_PORT']}"

    @property
    def _cookie_value(self) -> str:
        return hmac.new(self.token.encode(), b"cookie", "sha256").hexdigest()

    def _take_token_from_link(self) -> Response | None:
        """Swap it for a cookie at once, so that it is in no address that might be passed on."""
        if "token" not in request.args or request.endpoint in (None, "static"):
            return None
        rest = urlencode({name: value for name, value in request.args.items() if name != "token"})
        page = url_for(str(request.endpoint), **request.view_args or {})
        return self._admit_operator(request.args["token"], f"{page}?{rest}".rstrip("?"))

    def _sign_in(self) -> str | Response:
        if request.method == "POST":
            return self._admit_operator(request.form.get("token", ""), url_for("channel.index"))
        return render_template("sign_in.html")

    def _admit_operator(self, token: str, page: str) -> Response:
        if not _same(token.strip(), self.token):
            abort(403, _WRONG_TOKEN)
        base = urlsplit(self.settings.web.base_url or "")
        response = redirect(page, 303)
        response.set_cookie(
            self._cookie_name,
            self._cookie_value,
            path=request.script_root or "/",
            secure=base.scheme == "https" and base.hostname == urlsplit(request.url).hostname,
            httponly=True,
            samesite="Lax",
        )
        return response

    def _sign_out(self) -> Response:
        response = redirect(url_for("channel.index"), 303)
        response.delete_cookie(self._cookie_name, path=request.script_root or "/")
        return response


def gate() -> Gate:
    found: Gate = current_app.extensions["gate"]
    return found


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(), secret.encode())
