"""`!catchup`: what happened while the asker was away."""

from collections.abc import Iterator

from unbraid.commands import Context, Entry, Span, Thread, command
from unbraid.commands.wording import age, ago, counted, exchange, label, said, size
from unbraid.digest import highlights
from unbraid.model import Kind, thread_name
from unbraid_plugins.gaps import missing
from unbraid_plugins.weighing import notable, tally

_FOR_A_NEWCOMER = 86_400.0
_JUST_BACK = 300.0
"""What someone does this soon before asking, such as saying hello, is part of coming back."""
_TIMEOUT = 300.0
"""How long a server may take to notice that a connection has died."""
_LEAVING = (Kind.PART, Kind.QUIT)
_MENTIONS = 20
_THREADS_WEIGHED = 300
_THREADS = 15
_LINES_READ = 100
_QUOTED = 300


@command("catchup", usage="[SINCE]", examples=["catchup 8h", "catchup"], private=True)
def catchup(ctx: Context, args: str) -> Iterator[str]:
    """In private: what you missed since you left or last spoke. Lines meant for you come first."""
    own = ctx.own_entries()
    span, since = _absence(ctx, args, own)
    nicks = {ctx.asker.nick, *(entry.line.nick for entry in own)}
    threads = ctx.reader.threads(span, limit=_THREADS_WEIGHED)
    mentions = _mentions(ctx, nicks, span)
    count = "over " * (len(threads) == _THREADS_WEIGHED) + tally(threads) if threads else "nothing"
    for_you = f", {counted(len(mentions), 'line')} for you" * bool(mentions)
    yield " ".join([f"In {ctx.channel} {since}: {count}{for_you}.", *missing(ctx, span)])
    for entry in mentions:
        where = f"{thread_name(entry.tag.thread)}, " if entry.tag else ""
        lead = f"For you ({where}{ago(entry.line.at, ctx.now)}): "
        yield lead + said(entry.line, ctx.width - size(lead), nicks)
    for thread in notable(threads)[:_THREADS]:
        yield _describe(ctx, thread, span)


def _absence(ctx: Context, args: str, own: list[Entry]) -> tuple[Span, str]:
    """The time to cover, and what to call it."""
    if args:
        span = ctx.since(args)
        return span, f"in the last {age(ctx.now - (span.start or 0))}"
    signs = [e.line for e in own if e.threadable or e.line.kind in _LEAVING]
    if not signs:
        return Span(ctx.now - _FOR_A_NEWCOMER), "in the last day"
    earlier = (line for line in signs if line.kind in _LEAVING or ctx.now - line.at > _JUST_BACK)
    last = next(earlier, signs[0])
    unnoticed = _TIMEOUT if last.kind is Kind.QUIT and "timeout" in last.text.lower() else 0
    did = "left" if last.kind in _LEAVING else "last spoke"
    return Span(last.at + 1e-6 - unnoticed), f"since you {did} {ago(last.at, ctx.now)}"


def _mentions(ctx: Context, nicks: set[str], span: Span) -> list[Entry]:
    found = {
        entry.position: entry
        for nick in nicks
        for entry in ctx.reader.addressed_to(nick, span, _MENTIONS)
        if entry.threadable and entry.line.nick not in nicks
    }
    return [found[position] for position in sorted(found)[-_MENTIONS:]]


def _describe(ctx: Context, thread: Thread, span: Span) -> str:
    tail = f"({counted(thread.size, 'line')}, {ago(thread.last_at, ctx.now)}) {ctx.link(thread)}"
    room = min(_QUOTED, ctx.width - size(label(thread) + tail) - 3)
    if thread.question:
        return f"{label(thread)} {exchange(thread, room)} {tail}"
    skip = max(0, thread.size - _LINES_READ)
    lines = [entry.line for entry in ctx.reader.lines_of(thread.id, skip=skip)]
    news = [line for line in lines if line.at >= (span.start or 0)] or lines
    speakers = {line.nick for line in lines}
    telling = highlights(news, 2) or news[:1]
    quotes = " ".join(said(line, room // len(telling), speakers) for line in telling)
    return f"{label(thread)} {quotes} {tail}"
