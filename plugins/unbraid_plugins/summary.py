"""`!summary`: a thread, a topic, a person or a stretch of time, in its own words."""

from unbraid.archive import Thread
from unbraid.commands import Context, Refusal, Reply, Row, UsageError, command
from unbraid.commands.layout import SEPARATOR, size
from unbraid.commands.wording import ago, counted, exchange, headline, label, people, said, unlit
from unbraid.digest import highlights, links
from unbraid_plugins.threads import ACTIVE, conversations
from unbraid_plugins.weighing import notable, substantial, tally

_LINES_READ = 400
_MOST_THREADS = 12
_THREADS_WEIGHED = 300


@command(
    "summary",
    usage="[THREAD|TOPIC|NICK|WHEN]",
    examples=["summary t41", "summary 2h", "summary", "summary quill", "summary s1"],
)
def summary(ctx: Context, args: str) -> Reply:
    """What was asked and what answered it, in quotes. Alone: your thread, or else the latest."""
    if not args:
        thread = ctx.own_thread(ctx.now - ACTIVE) or next(iter(conversations(ctx)), None)
        return of_thread(ctx, thread) if thread else "No threads yet."
    refusal: Exception = UsageError()
    for reading in (_by_thread, _by_topic, _by_span):
        try:
            return reading(ctx, args)
        except UsageError:
            continue
        except Refusal as missing:
            refusal = missing  # `t800` may yet be somebody's nick
    return _by_nick(ctx, args, refusal)


def of_thread(ctx: Context, thread: Thread) -> Row:
    facts = [f"{counted(thread.size, 'line')}, {ago(thread.last_at, ctx.now)}"]
    facts += filter(None, [ctx.link(thread)])
    first = ctx.width - size(label(thread)) - 1
    last = ctx.width - size(SEPARATOR.join(["", *facts]))
    if thread.question:
        return Row([*exchange(thread, first, last), *facts], label(thread))
    lines = [entry.line for entry in ctx.reader.lines_of(thread.id, limit=_LINES_READ)]
    speakers = {line.nick for line in lines}
    shared = [link for link in links(lines)[:2] if size(link) < last // 3]
    room = last - size(SEPARATOR.join(["", *shared]))
    telling = highlights(lines, 3)
    limits = [first] if len(telling) == 1 else [first // 2 - 2, first // 2 - 2, room]
    quotes = [said(line, limit, speakers) for line, limit in zip(telling, limits, strict=False)]
    shared = [link for link in shared if not any(link in quote for quote in quotes)]
    return Row([*quotes, *shared, *facts], label(thread))


def _by_thread(ctx: Context, args: str) -> Reply:
    return of_thread(ctx, ctx.thread(args))


def _by_topic(ctx: Context, args: str) -> Reply:
    topic = ctx.topic(args)
    threads = ctx.reader.threads_by_id(topic.threads[:_THREADS_WEIGHED])
    facts = f"{counted(topic.size, 'line')}, {ago(topic.last_at, ctx.now)}; {people(topic.people)}"
    heading = f"{topic.name} {topic.title} ({facts}) {ctx.link(topic)}".strip()
    return Row([heading, *map(_brief, notable(threads)[:_MOST_THREADS])])


def _by_span(ctx: Context, args: str) -> Reply:
    span = ctx.span(args)
    threads = ctx.reader.threads(span, limit=_THREADS_WEIGHED)
    if not threads:
        latest = conversations(ctx)
        hint = f" The latest thread was {ago(latest[0].last_at, ctx.now)}." if latest else ""
        return f"Nothing was said in that time.{hint}"
    lead = "The latest " * (len(threads) == _THREADS_WEIGHED) + tally(threads)
    return Row([_brief(each) for each in notable(threads)[:_MOST_THREADS]], f"{lead}:")


def _by_nick(ctx: Context, args: str, refusal: Exception) -> Reply:
    nick = args.lstrip("@").rstrip(":,")
    threads = ctx.reader.threads(nick=nick, limit=_MOST_THREADS)
    if not threads:
        raise refusal
    latest, *others = substantial(threads)
    if not others:
        return of_thread(ctx, latest)
    return [
        of_thread(ctx, latest),
        Row([headline(t) for t in others[:4]], f"Also with {unlit(nick)}:"),
    ]


def _brief(thread: Thread) -> str:
    return f"{headline(thread)} ({counted(thread.size, 'line')})"
