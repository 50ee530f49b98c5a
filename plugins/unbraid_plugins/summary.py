"""`!summary`: a thread, a topic, a person or a stretch of time, in its own words."""

from unbraid.commands import Context, Refusal, Reply, Row, Span, Thread, UsageError, command
from unbraid.commands.bullet_layout import quoted
from unbraid.commands.wording import (
    SEPARATOR,
    ago,
    counted,
    headline,
    label,
    people,
    size,
    unlit,
)
from unbraid.model import Status
from unbraid.reports.news import news_of, summary_of
from unbraid_plugins.retelling import MOST_THREADS, brief_items, feed_items, first_page, tally
from unbraid_plugins.threads import ACTIVE, conversations, substantial

_LINES_READ = 400
_HEIGHT = 2
_NAMED_BY_QUESTION = 24
"""A thread of more lines may have left its question behind, and is given its title too."""
_INSTANT = 1e-6


@command(
    "summary",
    usage="[THREAD|TOPIC|NICK|WHEN]",
    examples=["summary t41", "summary 2h", "summary", "summary quill", "summary s1"],
)
def summary(ctx: Context, args: str) -> Reply:
    """What was said and how it ended, in quotes. Alone: your thread, or else the latest."""
    if not args:
        thread = ctx.own_thread(ctx.now - ACTIVE) or next(iter(conversations(ctx)), None)
        return _of_thread(ctx, thread) if thread else "No threads yet."
    refusal: Exception = UsageError()
    for reading in (_by_thread, _by_topic, _by_span):
        try:
            return reading(ctx, args)
        except UsageError:
            continue
        except Refusal as missing:
            refusal = missing  # `t800` may yet be somebody's nick
    return _by_nick(ctx, args, refusal)


def _of_thread(ctx: Context, thread: Thread) -> list[str]:
    """In two lines at most: the first holds the label, and the last ends with the facts."""
    lines = [entry.line for entry in ctx.reader.lines_of(thread.id, limit=_LINES_READ)]
    bullet = summary_of(thread, lines)
    facts = [f"{counted(thread.size, 'line')}, {ago(thread.last_at, ctx.now)}", ctx.link(thread)]
    lead = label(thread) if thread.size <= _NAMED_BY_QUESTION else headline(thread)
    if thread.status is Status.CHAT or not thread.question:
        lead = f"{headline(thread)} ({people(bullet.people)})".removesuffix(" ()")
        said = " ".join(quote.text for quote in bullet.best(2))
        shared = [link for link in bullet.links if size(link) < ctx.width // 4]
        facts = [*[link for link in shared if link not in said][:1], *facts]
    tail = "".join(SEPARATOR + fact for fact in facts if fact)
    return quoted(lead, bullet, tail, ctx.width, _HEIGHT)


def _by_thread(ctx: Context, args: str) -> Reply:
    return _of_thread(ctx, ctx.thread(args))


def _by_topic(ctx: Context, args: str) -> Reply:
    topic = ctx.topic(args)
    if not topic.size:
        return f"Nothing has been said in {topic.name}."
    facts = f"{ago(topic.at, ctx.now)}, {counted(topic.size, 'line')}; {people(topic.people)}"
    heading = f"{topic.name} {topic.title} ({facts}) {ctx.link(topic)}".strip()
    return _retold(ctx, heading, Span(topic.at, topic.last_at + _INSTANT))


def _by_span(ctx: Context, args: str) -> Reply:
    if args.isdecimal():  # A thread's number, though it may look like a year.
        raise UsageError
    span = ctx.span(args)
    count = tally(ctx, span)
    if count or ctx.reader.digests(span, limit=1):
        return _retold(ctx, count or "No conversation", span)
    latest = conversations(ctx)
    hint = f" The latest thread was {ago(latest[0].last_at, ctx.now)}." if latest else ""
    return f"Nothing was said in that time.{hint}"


def _retold(ctx: Context, heading: str, span: Span) -> Reply:
    news = news_of(ctx.reader, span, MOST_THREADS)
    feeds = feed_items(news.feeds)
    if not ctx.private and len(news.threads) > 1:
        return Row([heading, *brief_items(ctx, news.threads), *feeds])
    opening = Row([heading, *feeds])
    page, rest = first_page(ctx, news.threads, ctx.lines_left(opening))
    return [opening, *page, *rest]


def _by_nick(ctx: Context, args: str, refusal: Exception) -> Reply:
    nick = args.lstrip("@").rstrip(":,")
    threads = ctx.reader.threads(nick=nick, limit=MOST_THREADS)
    if not threads:
        raise refusal
    latest, *others = substantial(threads)
    if not others:
        return _of_thread(ctx, latest)
    return [
        *_of_thread(ctx, latest),
        Row([headline(t) for t in others[:4]], f"Also with {unlit(nick)}:"),
    ]
