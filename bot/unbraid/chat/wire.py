"""IRC's line format, both ways."""

import re
from functools import lru_cache

from irc.message import Tag
from msgspec import Struct

MAX_BYTES = 510
"""The longest line that a server takes or passes on, without its tags and its CR LF."""

_BREAKS = re.compile("[\r\n\0]")


class Event(Struct, frozen=True, gc=False):
    """One line of the protocol."""

    command: str
    params: list[str]
    source: str
    """`nick!user@host`, a server's name, or empty."""
    tags: dict[str, str]

    @property
    def nick(self) -> str:
        return _nick_in(self.source)


@lru_cache(maxsize=2048)
def _nick_in(source: str) -> str:
    """Cached so that the lines in a backlog share their nicks, which saves an eighth of it."""
    return source.partition("!")[0].partition("@")[0]


def parse(line: str) -> Event:
    """Split any text into an event, whose command is empty if the text has none.

    The `irc` library's parser also splits at underline codes and no-break spaces, so it takes
    one channel's name for another's.
    """
    tags: dict[str, str] = {}
    source = ""
    if line[:1] == "@":
        head, _, line = line.partition(" ")
        for item in head[1:].split(";"):
            key, _, value = item.partition("=")
            tags[key] = (Tag.parse(item)["value"] or "") if "\\" in value else value
        line = line.lstrip(" ")
    if line[:1] == ":":
        source, _, line = line[1:].partition(" ")
    middle, has_text, text = line.partition(" :")
    params = middle.split(" ")
    if "" in params:
        params = list(filter(None, params))
    command = params.pop(0) if params else ""
    if has_text:
        params.append(text)
    return Event(command.upper(), params, source, tags)


def one_line(text: str, limit: int = MAX_BYTES) -> str:
    """Make text safe to send: nothing in it ends the line, and it is cut between characters."""
    return _BREAKS.sub(" ", text).encode(errors="replace")[:limit].decode(errors="ignore")
