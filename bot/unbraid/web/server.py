"""Serving the pages from background threads."""

import logging
import secrets
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlencode, urlsplit

from waitress import wasyncore
from waitress.server import BaseWSGIServer, create_server

from unbraid.archive import Archive
from unbraid.config import Settings, Web
from unbraid.errors import UnbraidError
from unbraid.web.app import create_app
from unbraid.web.hosts import url_host

_SHORTEST_TOKEN = 16
_IDLE_SECONDS = 30
_LARGEST_REQUEST = 64 * 1024


@contextmanager
def serving(archive: Archive, settings: Settings, *, public: bool = False) -> Iterator[str]:
    """Serve while the block runs. Yields the operator's link, which holds the token.

    `public` marks every channel public. Port 0 takes any free port.
    """
    web = settings.web
    token = _token(web)
    prefix = urlsplit(web.base_url or "").path.rstrip("/")
    # A queue behind a burst of requests is no news for the operator's log.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    sockets: dict[int, Any] = {}
    with _listen(web) as listener:
        app = create_app(archive, settings, token, public=public)
        for name in app.jinja_env.list_templates():
            app.jinja_env.get_template(name)  # Or each page's first visitor would wait for that.
        server = create_server(
            app,
            map=sockets,
            sockets=[listener],
            url_prefix=prefix,
            ident="unbraid",
            max_request_header_size=_LARGEST_REQUEST,
            max_request_body_size=_LARGEST_REQUEST,
            channel_timeout=_IDLE_SECONDS,
        )
        assert isinstance(server, BaseWSGIServer)
        with _running(server, sockets):
            yield f"http://{_authority(web, listener)}{prefix}/?{urlencode({'token': token})}"


@contextmanager
def _running(server: BaseWSGIServer, sockets: dict[int, Any]) -> Iterator[None]:
    """Waitress's own `run` cannot be stopped from another thread, and wakes every second."""
    stop = threading.Event()

    def attend() -> None:
        while not stop.is_set():
            wasyncore.loop(_IDLE_SECONDS, use_poll=True, map=sockets, count=1)

    thread = threading.Thread(target=attend, name="web", daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.task_dispatcher.shutdown()
        stop.set()
        server.pull_trigger()
        thread.join()
        wasyncore.close_all(sockets)


def _token(web: Web) -> str:
    token = web.token.reveal().strip() if web.token else secrets.token_urlsafe(24)
    if len(token) < _SHORTEST_TOKEN:
        raise UnbraidError(f"web.token must have at least {_SHORTEST_TOKEN} characters")
    return token


def _listen(web: Web) -> socket.socket:
    family = socket.AF_INET6 if ":" in web.host else socket.AF_INET
    try:
        return socket.create_server((web.host, web.port), family=family)
    except (OSError, UnicodeError, TypeError) as error:
        reason = getattr(error, "strerror", None) or "not an address"
        raise UnbraidError(
            f"cannot serve on {url_host(web.host)}:{web.port}: {reason.partition(' (while')[0]}"
        ) from None


def _authority(web: Web, listener: socket.socket) -> str:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(web.host, web.host)
    return f"{url_host(host)}:{listener.getsockname()[1]}"
