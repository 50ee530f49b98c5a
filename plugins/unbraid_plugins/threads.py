"""`!threads`: what is being talked about."""

from unbraid.commands import ALL_TIME, Context, Reply, Row, Span, Thread, command
from unbraid.commands.wording import age, counted, headline
from unbraid_plugins.weighing import substantial

ACTIVE = 1800.0
"""A thread is active for this many seconds after its last line."""
_MOST = 20
_WHEN_QUIET = 5


@command("threads", usage="[WHEN]", examples=["threads 3h", "threads"], page=1)
def threads(ctx: Context, args: str) -> Reply:
    """The active threads, the latest first: name, title, size, and time since the last line."""
    found = conversations(ctx, ctx.span(args) if args else ALL_TIME)
    if not found:
        return "No threads in that time." if args else "No threads yet."
    active = found if args else [each for each in found if ctx.now - each.last_at <= ACTIVE]
    items = [
        f"{headline(each, 48)} ({counted(each.size, 'line')}, {age(ctx.now - each.last_at)})"
        for each in active or found[:_WHEN_QUIET]
    ]
    return Row(items, "" if active else "Nothing is active. Most recent:")


def conversations(ctx: Context, span: Span = ALL_TIME) -> list[Thread]:
    """The latest threads, without lone remarks unless there is nothing else."""
    return substantial(ctx.reader.threads(span, limit=4 * _MOST))[:_MOST]
