"""Telling a command from chat, and which channel it is about."""

import re
from collections.abc import Collection, Iterable

from msgspec import Struct

from unbraid.config import same_name
from unbraid.text.formatting import strip_formatting

# What is copied from one of the bot's replies can hold these.
_INVISIBLE = re.compile("[\u200b\u2060\ufeff]")
# `#123` is likelier an issue that someone is searching for.
_CHANNEL = re.compile(r"[#&](?!\d+$)\S+")


class Call(Struct, frozen=True):
    """A command's name and arguments, as typed."""

    name: str
    args: str


def parse_in_channel(text: str, prefix: str, bot_nick: str) -> Call | None:
    """`!name args` or `botnick: name args`, whether or not there is such a command."""
    text = strip_formatting(text)
    if text.startswith(prefix):
        rest = text[len(prefix) :]
        return None if rest[:1].isspace() else _call(rest)
    end = len(bot_nick)
    if text[end : end + 1] in (":", ",") and same_name(text[:end], bot_nick):
        return _call(text[end + 1 :].lstrip().removeprefix(prefix))
    return None


def parse_in_private(text: str, prefixes: Iterable[str], bot_nick: str) -> Call | None:
    """As in a channel, but the prefix may be left out."""
    calls = (parse_in_channel(text, prefix, bot_nick) for prefix in prefixes)
    return next(filter(None, calls), None) or _call(strip_formatting(text))


def split_channel(args: str, joined: Collection[str]) -> tuple[str | None, str]:
    """The channel that the arguments start or end with, and the rest of them.

    Only the asker's own channels are looked at, so the result says nothing of any other.
    """
    first, _, after = args.partition(" ")
    before, _, last = args.rpartition(" ")
    for word, rest in ((first, after), (last, before)):
        for channel in joined:
            if same_name(channel, word):
                return channel, rest.strip()
    return (first, after.strip()) if _CHANNEL.fullmatch(first) else (None, args)


def _call(text: str) -> Call | None:
    words = _INVISIBLE.sub("", text).split(maxsplit=1)
    return Call(words[0].lower(), "".join(words[1:]).strip()) if words else None
