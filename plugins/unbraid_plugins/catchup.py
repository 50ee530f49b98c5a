"""`!catchup`: what happened while the asker was away."""

from unbraid.commands import Context, Entry, Reply, Row, Span, command, is_bot
from unbraid.commands.wording import SEPARATOR, age, ago, counted, said, size
from unbraid.model import Kind, thread_name
from unbraid.reports.news import news_of
from unbraid.text.nicks import mentions
from unbraid_plugins.gaps import missing
from unbraid_plugins.retelling import MOST_THREADS, feed_items, first_page, tally

_FOR_A_NEWCOMER = 86_400.0
_JUST_BACK = 300.0
"""What someone does this soon before asking, such as saying hello, is part of coming back."""
_TIMEOUT = 300.0
"""How long a server may take to notice that a connection has died."""
_LEAVING = (Kind.PART, Kind.QUIT)
_MENTIONS = 20
_MENTIONS_WEIGHED = 60
_TELLING = 40
"""A line of this many characters says something, unlike "ah, right"."""
_LINES_FOR_MENTIONS = 3
"""Of the first page. The rest of it is for what happened."""


@command("catchup", usage="[SINCE]", examples=["catchup 8h", "catchup"], private=True)
def catchup(ctx: Context, args: str) -> Reply:
    """In private: what you missed since you left or last spoke. Lines meant for you come first."""
    own = ctx.own_entries()
    span, since = _absence(ctx, args, own)
    nicks = {ctx.asker.nick, *(entry.line.nick for entry in own)}
    news, addressed = news_of(ctx.reader, span, MOST_THREADS), _mentions(ctx, own, nicks, span)
    count = tally(ctx, span) or ("no conversation" if news.threads or news.feeds else "nothing")
    for_you = f", {counted(len(addressed[:_MENTIONS]), 'line')} for you" * bool(addressed)
    if len(addressed) > _MENTIONS:
        for_you = f", over {_MENTIONS} lines for you"
    heading = " ".join([f"In {ctx.channel} {since}: {count}{for_you}.", *missing(ctx, span)])

    to_a_line = 1 if len(addressed) <= _LINES_FOR_MENTIONS else 2
    shown = to_a_line * _LINES_FOR_MENTIONS
    first = _for_you(ctx, addressed[:shown], nicks, (ctx.width - size(SEPARATOR)) // to_a_line)
    others = _for_you(ctx, addressed[shown:_MENTIONS], nicks, ctx.width)
    opening = [Row([heading, *feed_items(news.feeds)]), first]
    told = {entry.line.id for entry in addressed[:shown]}
    threads = [each for each in news.threads if {quote.line.id for quote in each.quotes} - told]
    page, rest = first_page(ctx, threads, ctx.lines_left(opening))
    return [*opening, *page, others, *rest]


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


def _mentions(ctx: Context, own: list[Entry], nicks: set[str], span: Span) -> list[Entry]:
    """Replies and mentions. First come those not yet answered that name the asker and say most."""
    spoke_at = {entry.tag.thread: entry.position for entry in reversed(own) if entry.tag}

    def urgency(entry: Entry) -> tuple[bool, bool, int, int]:
        answered = entry.tag is not None and entry.position < spoke_at.get(entry.tag.thread, 0)
        return not answered, is_named(entry), min(len(entry.line.text), _TELLING), entry.position

    def is_named(entry: Entry) -> bool:
        return any(mentions(entry.line.text, nick) for nick in nicks)

    found = {
        entry
        for nick in nicks
        for entry in ctx.reader.addressed_to(nick, span, _MENTIONS_WEIGHED)
        if entry.threadable and entry.line.nick not in nicks
        if is_named(entry) or not is_bot(entry.line.nick)
    }
    return sorted(found, key=urgency, reverse=True)


def _for_you(ctx: Context, entries: list[Entry], nicks: set[str], width: int) -> Row:
    items = []
    for entry in sorted(entries, key=lambda entry: entry.position):
        where = f"{thread_name(entry.tag.thread)}, " if entry.tag else ""
        lead = f"For you ({where}{ago(entry.line.at, ctx.now)}): "
        items.append(lead + said(entry.line, width - size(lead), nicks))
    return Row(items)
