"""`!optout`, `!optin` and `!forgetme`: a person's say over their own lines."""

from unbraid.commands import Context, Reply, UsageError, command
from unbraid.commands.wording import counted


@command("optout", examples=["optout"], private=True, anywhere=True)
def optout(ctx: Context, args: str) -> Reply:
    """Stops me from logging you, in every channel of this network."""
    ctx.own_lines.opt_out()
    nick, account = ctx.asker.nick, ctx.asker.account
    if account:
        scope = f"the account {account} or the nick {nick}. {ctx.spell('optin')} undoes this."
    else:
        scope = (
            f"the nick {nick}, or any that you change to before you leave. You are not logged in "
            f"to an account, so once you have left, only {_operator(ctx)} can undo it."
        )
    return f"From now on I log nothing from {scope} To erase earlier lines: {ctx.spell('forgetme')}"


@command("optin", examples=["optin"], private=True, anywhere=True)
def optin(ctx: Context, args: str) -> Reply:
    """Lets me log you again, after you opted out."""
    was_out = ctx.own_lines.is_opted_out()
    if ctx.own_lines.opt_in():
        return "I log your lines again from now on." if was_out else "I log your lines."
    return (
        "This nick stays opted out, as I cannot tell that it was you who asked. "
        f"Log in to the account that you had then, or ask {_operator(ctx)}."
    )


@command("forgetme", usage="[confirm]", examples=["forgetme"], private=True, anywhere=True)
def forgetme(ctx: Context, args: str) -> Reply:
    """Erases your lines from my log of this network, for good, once you confirm it."""
    if args.lower() not in ("", "confirm", "yes"):
        raise UsageError
    the_rest = f"For lines that I cannot tell are yours, ask {_operator(ctx)}."
    if args and (erased := ctx.own_lines.forget()):
        pending = "" if erased.scrubbed else " Their last traces will leave the file shortly."
        logging = f" To stop me logging new ones: {ctx.spell('optout')}"
        logging *= not ctx.own_lines.is_opted_out()
        return f"Erased {counted(erased.lines, 'line')}.{pending} {the_rest}{logging}"
    count, watches = ctx.own_lines.ask_to_forget(), ctx.watches.count_everywhere()
    if not (count or watches):
        return f"I have no line that I can tell is yours: a nick alone proves nothing. {the_rest}"
    minutes = ctx.own_lines.confirm_within / 60
    account = f"under the account {ctx.asker.account}, and " * bool(ctx.asker.account)
    too = f" It also erases your {watches} watch{'es' * (watches > 1)}." * bool(watches)
    return (
        f"This erases {counted(count, 'line')} for good: what you said {account}since I last saw "
        f"you arrive.{too} {the_rest} To go ahead, say within {minutes:.0f} minutes: "
        f"{ctx.spell('forgetme confirm')}"
    )


def _operator(ctx: Context) -> str:
    return f"my operator ({ctx.bot.operator})" if ctx.bot.operator else "my operator"
