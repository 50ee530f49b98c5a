"""Owning up to what the log lacks."""

from unbraid.commands import Context, Span
from unbraid.commands.wording import age, ago, counted


def missing(ctx: Context, span: Span) -> list[str]:
    """A sentence on the bot's absences during `span`, and one on lines that it cannot yet store."""
    sentences = []
    if gaps := ctx.reader.gaps(span) if ctx.channel else []:
        total = age(max(1, sum(back - left for left, back in gaps)))
        times = f"{counted(len(gaps), 'time')}, for {total} in all" if gaps[1:] else f"for {total}"
        last = ago(gaps[-1][1], ctx.now)
        sentences.append(f"I was away {times} (back {last}), so my log may have a gap.")
    if ctx.bot.in_trouble:
        sentences.append("I cannot write to my archive just now, so the latest lines are on hold.")
    return sentences
