"""`!help` and `!more`: finding one's way."""

from unbraid.commands import Context, Reply, UsageError, command
from unbraid.commands.wording import usage


@command("help", usage="[COMMAND]", examples=["help search", "help"], anywhere=True)
def help_(ctx: Context, args: str) -> Reply:
    """Lists the commands, or explains one."""
    commands = ctx.bot.commands
    if not args:
        return (
            f"I sort the chat into threads. Try {ctx.spell('help COMMAND')} for any of: "
            f"{', '.join(commands)}. They work in private too."
        )
    chosen = commands.get(args.lower().removeprefix(ctx.settings.prefix))
    if chosen is None:
        raise UsageError
    return f"{chosen.description} {usage(chosen, ctx.spell, examples=2)}"


@command("more", examples=["more"], anywhere=True)
def more(ctx: Context, args: str) -> Reply:
    """Goes on with my last reply to you."""
    return ctx.unread() or "There is no more."
