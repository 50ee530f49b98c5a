"""`!watch` and `!unwatch`: a private note when a thread is about some words."""

from unbraid.commands import Context, Reply, Row, command


@command("watch", usage="[WORDS]", examples=["watch database locked", "watch"], private=True)
def watch(ctx: Context, args: str) -> Reply:
    """Sends you a private note when a new thread has all these words. Alone: what you watch."""
    if not args:
        return _listed(ctx)
    ctx.watches.add(args)
    account = ctx.asker.account
    lasting = (
        f"whenever you are there as {account}"
        if account
        else "until you or I leave, as you are not logged in to an account"
    )
    return (
        f"I will tell you of new threads about {args} in {ctx.channel}, {lasting}. "
        f"To stop: {ctx.spell('unwatch')} {args}"
    )


@command("unwatch", usage="[WORDS]", examples=["unwatch uploads"], private=True)
def unwatch(ctx: Context, args: str) -> Reply:
    """Ends your watch for these words. Alone: all your watches in the channel."""
    if dropped := ctx.watches.remove(args):
        return Row(dropped, f"In {ctx.channel} you no longer watch:")
    return ["You do not watch those words.", _listed(ctx)] if args else _listed(ctx)


def _listed(ctx: Context) -> str | Row:
    if words := ctx.watches.words():
        return Row(words, f"In {ctx.channel} you watch:")
    return f"You watch nothing in {ctx.channel}. To start: {ctx.spell('watch WORDS')}"
