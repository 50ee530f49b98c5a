"""`!threads`: what is being talked about."""

from collections.abc import Sequence

from unbraid.commands import ALL_TIME, Context, Reply, Row, Span, Thread, command
from unbraid.commands.wording import age, counted, headline
from unbraid.model import Status

ACTIVE = 1800.0
"""A thread is active for this many seconds after its last line."""
_MOST = 20
_WHEN_QUIET = 5
_DISCUSSED = 0.4
"""The least worth of an announcement that people went on to talk about."""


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
    """The latest threads in which people talk."""
    return substantial(ctx.reader.threads(span, limit=4 * _MOST))[:_MOST]


def substantial(threads: Sequence[Thread]) -> list[Thread]:
    """Without lone remarks and announcements that nobody took up, unless there is nothing else."""
    talk = [t for t in threads if t.status is not Status.CHAT or (t.size > 1 and not _unheeded(t))]
    return talk or list(threads)


def _unheeded(thread: Thread) -> bool:
    return thread.feed and thread.worth < _DISCUSSED
