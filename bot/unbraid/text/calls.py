"""Telling a command to the bot from chat, for live lines and imported ones alike."""

import re
from collections.abc import Container, Iterable

from msgspec import Struct

from unbraid.config import ChannelDefaults
from unbraid.text.formatting import strip_formatting
from unbraid.text.nicks import same_nick

# What is copied from one of the bot's replies can hold these.
_INVISIBLE = re.compile("[\u200b\u2060\ufeff]")


class Call(Struct, frozen=True):
    """A command's name and arguments, as typed."""

    name: str
    args: str


def command_in(
    text: str, settings: ChannelDefaults, bot_nick: str, commands: Container[str]
) -> Call | None:
    """The call, if a message in a channel is one of `commands` and that is enabled there."""
    call = parse_in_channel(text, settings.prefix, bot_nick)
    return call if call and call.name in commands and call.name not in settings.disabled else None


def parse_in_channel(text: str, prefix: str, bot_nick: str) -> Call | None:
    """`!name args` or `botnick: name args`, whether or not there is such a command."""
    text = strip_formatting(text)
    if text.startswith(prefix):
        rest = text[len(prefix) :]
        return None if rest[:1].isspace() else split_call(rest)
    end = len(bot_nick)
    if end and text[end : end + 1] in (":", ",") and same_nick(text[:end], bot_nick):
        return split_call(text[end + 1 :].lstrip().removeprefix(prefix))
    return None


def parse_in_private(text: str, prefixes: Iterable[str], bot_nick: str) -> Call | None:
    """As in a channel, but the prefix may be left out."""
    calls = (parse_in_channel(text, prefix, bot_nick) for prefix in prefixes)
    return next(filter(None, calls), None) or split_call(strip_formatting(text))


def split_call(text: str) -> Call | None:
    words = _INVISIBLE.sub("", text).split(maxsplit=1)
    return Call(words[0].lower(), "".join(words[1:]).strip()) if words else None
