"""The two notices that an operator can have the bot send without being asked."""

from unbraid.archive import Archive, ChannelName, Hit
from unbraid.commands.context import Context
from unbraid.commands.disclosure import choices, notice
from unbraid.commands.public_lock import is_served_publicly
from unbraid.commands.request import Request
from unbraid.commands.wording import ago, exchange
from unbraid.config import Settings
from unbraid.model import Status
from unbraid.text.spans import Span

_STRONG_COVERAGE = 0.77
_SHORTEST_QUESTION = 15
_QUOTED = 260
_PATIENCE = 2.0


def is_newcomer(archive: Archive, request: Request) -> bool:
    """Whether the archive has never seen them in the channel, or their greeting never came."""
    channel, asker, before = request.channel or "", request.asker, Span(end=request.at)
    with archive.reader(request.network, channel, closed="all") as reader:
        by_account = asker.account and reader.latest(before, account=asker.account)
        if not (by_account or reader.latest(before, nick=asker.nick)):
            return True
    with archive.reading() as store:
        return store.channel(ChannelName(request.network, channel)).greetings.is_owed(asker.nick)


def owe_greeting(archive: Archive, request: Request, owed: bool) -> None:
    name = ChannelName(request.network, request.channel or "")
    with archive.writing(_PATIENCE) as store:
        store.channel(name, create=True).greetings.set_owed(request.asker.nick, owed)


def greeting(archive: Archive, settings: Settings, request: Request) -> str:
    channel = request.channel or ""
    rules = settings.channel(request.network, channel)
    text = notice(channel, rules, settings.operator, is_served_publicly(archive.path))
    return f"{text} {choices(request.bot_nick)}"


def may_be_question(text: str) -> bool:
    """Whether the line is long enough to be worth looking up in the archive."""
    return len(text.encode(errors="replace")) >= _SHORTEST_QUESTION


def is_strong(hit: Hit) -> bool:
    """Whether it is a close enough match to trouble someone with."""
    return hit.coverage >= _STRONG_COVERAGE


def hint(ctx: Context, said: str) -> str:
    """A pointer to a solved thread, if the asker has just asked much the same; else ""."""
    thread = ctx.own_thread(ctx.now)
    if not (thread and thread.question and thread.question.text == said):
        return ""
    for hit in ctx.reader.similar(thread, limit=1, statuses=[Status.SOLVED]):
        if is_strong(hit):
            solved = hit.thread
            where = ctx.link(solved) or ctx.spell(f"show {solved.name}")
            lead = (
                f"Something like that was solved in {ctx.channel} {ago(solved.last_at, ctx.now)}:"
            )
            return " ".join([lead, exchange(solved, _QUOTED), "See", where])
    return ""
