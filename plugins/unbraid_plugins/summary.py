"""`!summary`: a thread, a topic, a person or a stretch of time, in its own words."""

from unbraid.commands import Context, Refusal, Reply, Row, Thread, UsageError, command
from unbraid.commands.wording import (
    SEPARATOR,
    ago,
    answer_of,
    counted,
    headline,
    label,
    people,
    question_of,
    said,
    size,
    unlit,
)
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


def _of_thread(ctx: Context, thread: Thread) -> Row:
    """In two lines at most: the first holds the label, and the last ends with the facts."""
    facts = [f"{counted(thread.size, 'line')}, {ago(thread.last_at, ctx.now)}", ctx.link(thread)]
    ending = "".join(SEPARATOR + fact for fact in facts if fact)
    first, last = ctx.width - size(label(thread)) - 1, ctx.width - size(ending)
    if thread.question and thread.answer:
        parts = [question_of(thread, first), answer_of(thread, last)]
    elif thread.question:
        parts = [question_of(thread, first - size(ending))]
    else:
        parts = _discussion(ctx, thread, first, last)
    return Row([*parts[:-1], parts[-1] + ending], label(thread))


def _discussion(ctx: Context, thread: Thread, first: int, last: int) -> list[str]:
    """Two telling lines in `first` bytes, then a third and the links in `last`."""
    lines = [entry.line for entry in ctx.reader.lines_of(thread.id, limit=_LINES_READ)]
    speakers = {line.nick for line in lines}
    shared = [link for link in links(lines) if size(link) < last // 3][:2]
    *opening, closing = highlights(lines, 3) or lines[:1]
    room = last - size(SEPARATOR.join(["", *shared]))
    quotes = [said(line, first // len(opening) - size(SEPARATOR), speakers) for line in opening]
    quotes.append(said(closing, room, speakers))
    return [*quotes, *(link for link in shared if not any(link in quote for quote in quotes))]


def _by_thread(ctx: Context, args: str) -> Reply:
    return _of_thread(ctx, ctx.thread(args))


def _by_topic(ctx: Context, args: str) -> Reply:
    topic = ctx.topic(args)
    if not topic.size:
        return f"Nothing has been said in {topic.name}."
    threads = ctx.reader.threads_by_id(topic.threads[:_THREADS_WEIGHED])
    facts = f"{ago(topic.at, ctx.now)}, {counted(topic.size, 'line')}; {people(topic.people)}"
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
        return _of_thread(ctx, latest)
    return [
        _of_thread(ctx, latest),
        Row([headline(t) for t in others[:4]], f"Also with {unlit(nick)}:"),
    ]


def _brief(thread: Thread) -> str:
    return f"{headline(thread)} ({counted(thread.size, 'line')})"
