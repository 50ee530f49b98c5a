"""The commands with which a channel's operators mend its threads."""

from unbraid.commands import Context, Reply, Thread, UsageError, command
from unbraid.commands.wording import counted, headline
from unbraid.model import thread_name


@command("merge", usage="THREAD THREAD", examples=["merge t41 t1"])
def merge(ctx: Context, args: str) -> Reply:
    """For channel operators: makes two threads one. Both names go on working."""
    return f"Merged: {_describe(ctx.corrections.merge(*_two_lines(ctx, args)))}"


@command("split", usage="LINE", examples=["split 43"])
def split(ctx: Context, args: str) -> Reply:
    """For channel operators: makes a line and its replies a thread. Show gives lines' numbers."""
    return f"Split off: {_describe(ctx.corrections.split(ctx.line(args)))}"


@command("move", usage="LINE THREAD", examples=["move 43 t1"])
def move(ctx: Context, args: str) -> Reply:
    """For channel operators: moves one line to another thread. Show gives lines' numbers."""
    return f"Moved to {_describe(ctx.corrections.move(*_two_lines(ctx, args)))}"


@command("retitle", usage="THREAD TITLE", examples=["retitle t41 Locked database on NFS"])
def retitle(ctx: Context, args: str) -> Reply:
    """For channel operators: gives a thread a title."""
    name, _, title = args.partition(" ")
    if not title:
        raise UsageError
    return f"Retitled: {_describe(ctx.corrections.retitle(ctx.line(name), title))}"


@command("undo", examples=["undo"])
def undo(ctx: Context, args: str) -> Reply:
    """For channel operators: takes back the channel's last correction."""
    undone = ctx.corrections.undo()
    what = "change of status" if undone.action == "settle" else undone.action
    return f"Undid the {what} of {thread_name(undone.line)}."


def _two_lines(ctx: Context, args: str) -> tuple[int, int]:
    first, _, second = args.partition(" ")
    return ctx.line(first), ctx.line(second.strip())


def _describe(thread: Thread) -> str:
    return f"{headline(thread, 120)} ({counted(thread.size, 'line')})"
