"""Reading a command sent in private, and which channel a command is about."""

import re
from collections.abc import Collection, Iterable

from unbraid.config import same_name
from unbraid.text.calls import Call, parse_in_channel, split_call
from unbraid.text.formatting import strip_formatting

# `#123` is likelier an issue that someone is searching for.
_CHANNEL = re.compile(r"[#&](?!\d+$)\S+")


def parse_in_private(text: str, prefixes: Iterable[str], bot_nick: str) -> Call | None:
    """As in a channel, but the prefix may be left out."""
    calls = (parse_in_channel(text, prefix, bot_nick) for prefix in prefixes)
    return next(filter(None, calls), None) or split_call(strip_formatting(text))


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
