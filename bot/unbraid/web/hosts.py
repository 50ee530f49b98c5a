"""Answering only under the names that the operator gave.

Otherwise any site could point its own name at this address, and have a browser read us for it.
Flask's TRUSTED_HOSTS would do, but that it refuses every IPv6 address.
"""

import re
from collections.abc import Callable
from urllib.parse import urlsplit

from flask import Response, request

from unbraid.config import Web

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_REFUSAL = "This archive is not served under that name. Its operator can set web.allowed_hosts.\n"


def host_guard(web: Web) -> Callable[[], Response | None]:
    given = (*_LOOPBACK, web.host, urlsplit(web.base_url or "").netloc, *web.allowed_hosts)
    names = {_without_port(url_host(host)) for host in given if host}

    def guard() -> Response | None:
        if _without_port(request.headers.get("Host", "")) in names:
            return None
        return Response(_REFUSAL, 400, mimetype="text/plain")

    return guard


def url_host(host: str) -> str:
    """An IPv6 address goes in brackets."""
    return f"[{host}]" if host.count(":") > 1 and not host.startswith("[") else host


def _without_port(host: str) -> str:
    return re.sub(r":[0-9]+\Z", "", host).lower()
