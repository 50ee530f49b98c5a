"""`!about` and `!links`: following a ticket or a link through the log."""

from collections.abc import Iterator, Sequence

from unbraid.commands import (
    ALL_TIME,
    Context,
    Entry,
    SharedLink,
    Subject,
    Thread,
    UsageError,
    command,
    is_automatic,
)
from unbraid.commands.wording import (
    ago,
    clip,
    counted,
    day,
    headline,
    parties,
    said,
    size,
    unlit,
)
from unbraid.model import Line
from unbraid_plugins.search import from_match

_MOST_LINES = 250
_MOST_LINKS = 100
_LEAST_REASON = 3
"""A line with fewer words beside its link does not say why it was shared."""
_LEAST_QUOTE = 60


@command("about", usage="TICKET|LINK", examples=["about #4103", "about ORB-17"])
def about(ctx: Context, args: str) -> Iterator[str]:
    """What was said about a ticket or a link, with the feeds' news of it, oldest first."""
    subject = Subject.parse(args)
    if subject is None:
        raise UsageError
    found = ctx.reader.about(subject, _MOST_LINES + 1)
    if len(found) > _MOST_LINES:
        yield f"These are the last {_MOST_LINES} mentions. {ctx.spell('search')} finds them all."
    entries = found[-_MOST_LINES:]
    if not entries:
        yield "Nobody has mentioned that here."
    untold = {t.id: t for t in ctx.reader.threads_by_id(e.tag.thread for e in entries if e.tag)}
    announced = set()  # A feed repeats a commit for each branch, and a title for each link.
    for entry in entries:
        line, when = entry.line, day(entry.line.at)
        if is_automatic(line):
            if (when, line.text) not in announced:
                yield f"{when} {_quote(line, subject, ctx.width - size(when) - 1)}"
            announced.add((when, line.text))
        elif entry.tag and (thread := untold.pop(entry.tag.thread, None)):
            yield _discussion(ctx, thread, entry, subject)


@command("links", usage="[WHEN]", examples=["links", "links 2w"])
def links(ctx: Context, args: str) -> Iterator[str]:
    """The links that people shared, the newest first, each with who gave it and why."""
    found = ctx.reader.links(ctx.span(args) if args else ALL_TIME, _MOST_LINKS + 1)
    if not found:
        yield f"Nobody shared a link {'then' if args else 'here yet'}."
    yield from (_shared(ctx, link) for link in found[:_MOST_LINKS])
    if len(found) > _MOST_LINKS:
        earlier = ctx.spell(f"links {day(found[-1].line.at)}")
        yield f"Those were the newest {counted(_MOST_LINKS, 'link')}. Before them: {earlier}"


def _discussion(ctx: Context, thread: Thread, first: Entry, subject: Subject) -> str:
    """The thread's first mention of the subject, and how the thread ended."""
    lead, link = f"{day(first.line.at)} {headline(thread)} —", ctx.link(thread)
    room = ctx.width - size(lead + link) - 2
    end = thread.outcome or thread.answer
    ending = ""
    if end and end != first.line and end.at >= first.line.at and not is_automatic(end):
        ending = f" → {said(end, room // 2, parties(thread))}"
    quoted = _quote(first.line, subject, room - size(ending), parties(thread))
    return f"{lead} {quoted}{ending} {link}".rstrip()


def _quote(line: Line, subject: Subject, room: int, to: Sequence[str] = ()) -> str:
    return said(from_match(line, subject.place_in(line.text) or 0, room), room, to)


def _shared(ctx: Context, link: SharedLink) -> str:
    line, thread = link.line, link.thread
    lead = f"{link.url} — {unlit(line.nick)}, {ago(line.at, ctx.now)}, in"
    reason = " ".join("…" if "://" in word else word for word in line.text.split())
    reason = reason.removeprefix("… ").removesuffix(" …")
    if len(reason.split()) < _LEAST_REASON:
        return f"{lead} {headline(thread)}"
    room = max(_LEAST_QUOTE, ctx.width - size(lead + headline(thread)) - len(' : ""'))
    return f'{lead} {headline(thread)}: "{clip(reason, room)}"'
