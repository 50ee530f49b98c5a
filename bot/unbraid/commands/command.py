"""The `@command` decorator, and the value that it makes."""

import inspect
from collections.abc import Callable, Sequence

from unbraid.commands.context import Context
from unbraid.commands.reply import CommandHelp, Reply


class Command(CommandHelp, frozen=True, kw_only=True):
    """A command's function, with its help and its options."""

    run: Callable[[Context, str], Reply]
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
