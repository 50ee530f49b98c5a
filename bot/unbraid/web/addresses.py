"""The pages' addresses, and channels' names in them.

`#python` is `python`. Other signs are written as `~` and their code, as proxies and browsers
rewrite `%2F` and `..`: `##c` is `~23~23c`, and `#a/b` is `a~2Fb`.
"""

import re
from datetime import date
from urllib.parse import urlencode

from flask import current_app, redirect, request, url_for
from werkzeug import Response

from unbraid.archive import ChannelName, ChannelReader
from unbraid.config import same_name

CHANNEL = "/c/<network>/<channel>"
"""How the routes of a channel's pages begin."""
_SIGN = re.compile(r"^\.|[^\w.\-]")


def channel_url(
    endpoint: str, name: ChannelName | ChannelReader, **values: str | int | None
) -> str:
    network, channel = _escaped(name.network), _channel_part(name.channel)
    return url_for(endpoint, network=network, channel=channel, **values)  # type: ignore[arg-type]


def week_url(name: ChannelName | ChannelReader, day: date) -> str:
    """The report of the week that holds this day."""
    year, week, _ = day.isocalendar()
    return channel_url("week.show", name, week=f"{year:04}-W{week:02}")


def root_url() -> str:
    """The archive's whole address, for links that are read elsewhere."""
    return str(current_app.config["BASE_URL"] or request.url_root).rstrip("/")


def match_url(line: int, words: str) -> str:
    """The line in its thread's page, with the words of a search marked."""
    return url_for("thread.show", line=line, q=words, _anchor=f"l{line}")


def to_thread(thread: int) -> Response:
    """Not a permanent redirect: a correction may move the line to another thread."""
    return redirect(url_for("thread.show", line=thread, format=request.args.get("format")))


def address_with(**values: str | int | None) -> str:
    """The query of this page's address with some values changed. None removes one."""
    changed = request.args.to_dict() | values
    return "?" + urlencode({name: value for name, value in changed.items() if value is not None})


def is_address_of(name: ChannelName, network: str, channel: str) -> bool:
    return same_name(_escaped(name.network), network) and same_name(
        _channel_part(name.channel), channel
    )


def _channel_part(channel: str) -> str:
    if re.match(r"#\w", channel):
        return _escaped(channel[1:])
    return _escaped(channel)


def _escaped(name: str) -> str:
    return _SIGN.sub(lambda sign: "".join(f"~{byte:02X}" for byte in sign[0].encode()), name)
