"""`!status`: what the bot is, what it keeps, and how it is doing."""

from importlib.metadata import version

from unbraid.commands import Context, Reply, Span, command
from unbraid.commands.disclosure import choices, notice, run_by
from unbraid.commands.wording import counted
from unbraid_plugins.gaps import missing

_VERSION = f"(unbraid {version('unbraid')})"
_WEEK = 7 * 86_400


@command("status", examples=["status"], anywhere=True)
def status(ctx: Context, args: str) -> Reply:
    """Says what I log and for how long, who runs me, and whether I have missed anything."""
    if ctx.channel:
        about = notice(ctx.channel, ctx.settings, ctx.bot.operator, ctx.bot.all_public)
    else:
        about = (
            f"I am a bot. I log the channels that I am in, and keep the logs {ctx.bot.retention}. "
            + run_by(ctx.bot.operator)
        )
    health = [*_holdings(ctx), *missing(ctx, Span(ctx.now - _WEEK)), _VERSION]
    return [f"{about} {choices(ctx.bot.nick)}", " ".join(health)]


def _holdings(ctx: Context) -> list[str]:
    if not (days := ctx.reader.days() if ctx.channel else []):
        return []
    lines = counted(sum(day.lines for day in days), "line")
    asked = counted(sum(day.asked for day in days), "question")
    solved = sum(day.solved for day in days)
    return [f"You can search {lines} since {days[0].day}: {asked}, {solved:,} solved."]
