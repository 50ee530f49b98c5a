"""Declaring a command, and what it may answer."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from msgspec import Struct

from unbraid.errors import UnbraidError

if TYPE_CHECKING:
    from unbraid.commands.context import Context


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


class Command(Struct, frozen=True, kw_only=True):
    name: str
    run: Callable[[Context, str], Reply]
    description: str
    usage: str
    examples: tuple[str, ...]
    private: bool
    anywhere: bool
    page: int | None


def command(
    name: str,
    *,
    usage: str = "",
    examples: Sequence[str] = (),
    private: bool = False,
    anywhere: bool = False,
    page: int | None = None,
) -> Callable[[Callable[[Context, str], Reply]], Command]:
    """Make a function a command. The first paragraph of its docstring is its help.

    `usage` names the arguments; a command without it takes none. `examples` are whole commands,
    less the prefix. A `private` command never answers in the channel. One that works `anywhere`
    also runs for someone who is in no channel. `page` is the most lines to say before `!more`.
    """

    def declare(run: Callable[[Context, str], Reply]) -> Command:
        return Command(
            name=name,
            run=run,
            description=" ".join((inspect.getdoc(run) or "").partition("\n\n")[0].split()),
            usage=usage,
            examples=tuple(examples),
            private=private,
            anywhere=anywhere,
            page=page,
        )

    return declare
