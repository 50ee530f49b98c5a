"""`!faq` and `!fixfaq`: the questions that keep coming back."""

from collections.abc import Iterator

from unbraid.commands import Context, FaqEntry, Query, Reply, UsageError, command
from unbraid.commands.wording import counted, day, parties, quote, size, unlit

_MOST = 30


@command("faq", usage="[WORDS]", examples=["faq", "faq database"])
def faq(ctx: Context, args: str) -> Iterator[str]:
    """The questions that keep coming back, each with how often it was asked and its best answer."""
    found = ctx.reader.faq(Query.parse(args, ctx.now), limit=_MOST)
    since = f" since {day(found.since)}" if found.since else ""
    if not found.entries:
        yield f"No question{' about that' * bool(args)} has been asked by several people{since}."
        return
    yield from (_entry(ctx, entry) for entry in found.entries)
    if found.total > _MOST or since:
        yield f"Those were {len(found.entries)} of {counted(found.total, 'question')}{since}."


@command("fixfaq", usage="THREAD LINE|hide|unhide", examples=["fixfaq t41 2", "fixfaq t41 hide"])
def fixfaq(ctx: Context, args: str) -> Reply:
    """For channel operators: makes a line the answer of a thread's FAQ entry, or hides that."""
    name, _, change = args.partition(" ")
    line, change = ctx.line(name), change.strip().lower()
    if change in ("hide", "unhide"):
        thread = ctx.corrections.hide_faq(line, hidden=change == "hide")
        return (
            f"The FAQ {'now hides' if change == 'hide' else 'again shows'} {thread.name}'s entry."
        )
    if not change.isdigit():
        raise UsageError
    thread = ctx.corrections.answer_faq(line, ctx.line(change))
    return f"The FAQ now answers {thread.name}'s question with line {change}."


def _entry(ctx: Context, entry: FaqEntry) -> str:
    thread = entry.thread
    lead, link, people = f"{entry.times}× {thread.name}", ctx.link(thread), parties(thread)
    room = ctx.width - size(lead + link) - len(" Q:   ")
    answer = "No answer yet."
    if entry.answer:
        role = f"A ({unlit(entry.answer.nick)}): "
        answer = role + quote(entry.answer, room * 2 // 3 - size(role), people)
    return (
        f"{lead} Q: {quote(entry.question, room - size(answer), people)} {answer} {link}".rstrip()
    )
