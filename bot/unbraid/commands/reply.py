"""What a command may answer: text, rows of items, a refusal, or its usage."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from unbraid.errors import UnbraidError


class Row(Struct, frozen=True):
    """Short items that share lines, as many to a line as fit."""

    items: Sequence[str]
    heading: str = ""


Reply = str | Row | Iterable[str | Row]
"""Each string or row starts a new line. The host wraps, pages and sends them."""


class Refusal(UnbraidError):  # noqa: N818
    """Raise it to answer with its message instead."""


class UsageError(Exception):
    """Raise it to answer with the command's line of usage."""


class CommandHelp(Struct, frozen=True, kw_only=True):
    """What `!help` and a line of usage say of a command."""

    name: str
    description: str
    usage: str
    examples: tuple[str, ...]
