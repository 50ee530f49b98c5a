"""`!show`: one conversation without the others."""

from collections.abc import Iterator
from datetime import UTC, datetime

from unbraid.commands import Context, command
from unbraid.commands.wording import counted, day, headline
from unbraid.model import Kind, Line

_MOST = 200


@command("show", usage="[THREAD|LINE]", examples=["show t41", "show"], private=True)
def show(ctx: Context, args: str) -> Iterator[str]:
    """Sends you a thread's lines in private. A line's number starts it from that line."""
    thread = ctx.thread(args)
    entries = ctx.reader.lines_of(thread.id)
    ids = [entry.line.id for entry in entries]
    start = ids.index(int(args)) if args.isdigit() and int(args) in ids else 0
    lines = [entry.line for entry in entries[start : start + _MOST]]
    today = day(lines[0].at)
    facts = f"{counted(thread.size, 'line')} in {ctx.channel}, {today} UTC"
    yield f"{headline(thread, 120)} ({facts}) {ctx.link(thread)}"
    # Operators need the numbers to split and move lines, and the asker to name the one that helped.
    numbered = ctx.is_operator or (thread.question is not None and ctx.asker.wrote(thread.question))
    for line in lines:
        date, today = f"{day(line.at)} " * (day(line.at) != today), day(line.at)
        number = f" [{line.id}]" * numbered
        yield f"{date}{datetime.fromtimestamp(line.at, UTC):%H:%M}{number} {_as_logged(line)}"
    if rest := ids[start + _MOST :]:
        yield f"For the other {counted(len(rest), 'line')}: {ctx.spell(f'show {rest[0]}')}"


def _as_logged(line: Line) -> str:
    return (
        f"* {line.nick} {line.text}" if line.kind is Kind.ACTION else f"<{line.nick}> {line.text}"
    )
