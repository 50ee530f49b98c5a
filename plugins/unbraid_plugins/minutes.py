"""`!decisions` and `!actions`: what was noted with MeetBot's commands."""

from collections.abc import Iterable
from itertools import islice

from unbraid.commands import (
    ALL_TIME,
    DECISIONS,
    Context,
    Note,
    Reply,
    Row,
    UsageError,
    Verb,
    command,
)
from unbraid.commands.wording import ago, clip, size, unlit
from unbraid.model import thread_name

_MOST = 20


@command("decisions", usage="[SINCE]", examples=["decisions", "decisions 2w"])
def decisions(ctx: Context, args: str) -> Reply:
    """What was noted with #agreed, in a meeting or outside one, the latest first."""
    notes = ctx.reader.notes(ctx.since(args) if args else ALL_TIME, DECISIONS)
    when = " in that time" * bool(args)
    return (
        _listed(ctx, notes) or f"No decision was noted{when}. Start a line with #agreed for that."
    )


@command("actions", usage="[NICK]", examples=["actions", "actions marla"])
def actions(ctx: Context, args: str) -> Reply:
    """What was noted with #action, the latest first. With a nick: those that name that person."""
    if len(args.split()) > 1:
        raise UsageError
    nick, notes = args.strip("@:,"), ctx.reader.notes(ALL_TIME, [Verb.ACTION])
    whose = f" for {unlit(nick)}" * bool(nick)
    return (
        _listed(ctx, (note for note in notes if not nick or note.falls_to(nick)))
        or f"No action was noted{whose}. Start a line with #action for that."
    )


def _listed(ctx: Context, notes: Iterable[Note]) -> Row | None:
    items = [_item(ctx, note) for note in islice(notes, _MOST)]
    return Row(items) if items else None


def _item(ctx: Context, note: Note) -> str:
    # Any line's number names its thread, even before the line has been threaded.
    lead = thread_name(note.thread or note.line.id) + " rejected:" * (note.verb is Verb.REJECTED)
    tail = f"({unlit(note.line.nick)}, {ago(note.line.at, ctx.now)})"
    return f"{lead} {clip(note.text, ctx.width - size(lead + tail) - 2)} {tail}"
