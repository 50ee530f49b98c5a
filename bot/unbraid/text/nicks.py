"""Comparing nicks, and finding one in a line."""

import re
import unicodedata

from unbraid.text.formatting import strip_formatting, visible

_WORD = re.compile(r"[\w{}|`^-]+")
_LINK_OR_PATH = re.compile(r"\w[/\\]|/[\w~.]|:\\|^~|\w@\w|\w\.[a-z]{2,4}\b", re.IGNORECASE)


def fold(nick: str) -> str:
    """The spelling that all forms of a nick share. Compare and index it; never show it.

    Case is ignored as Unicode and as IRC's rfc1459 mapping define it, so `Émile` is `émile` and
    `ana[m]` is `ana{m}`. So are the invisible characters that bridges put into nicks.
    """
    if not nick.isascii():
        nick = unicodedata.normalize("NFC", visible(nick))
    return nick.casefold().replace("[", "{").replace("]", "}").replace("\\", "|").replace("~", "^")


def same_nick(one: str, other: str) -> bool:
    return fold(one) == fold(other)


def mentions(text: str, nick: str) -> bool:
    """Whether the text has the nick as a word of its own, outside links, paths and addresses."""
    wanted = fold(nick)
    return any(
        wanted in _WORD.findall(fold(chunk)) or wanted == fold(chunk.strip("@:,.;!?()[]"))
        for chunk in strip_formatting(text).split()
        if not _LINK_OR_PATH.search(chunk) or same_nick(chunk.strip("@:,"), nick)
    )
