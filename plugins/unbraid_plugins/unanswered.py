"""`!unanswered`: the questions that still wait."""

from unbraid.commands import ALL_TIME, Context, Reply, Row, command
from unbraid.commands.wording import age, quote, unlit
from unbraid.model import Status

_MOST = 12
_DAY = 86_400


@command("unanswered", usage="[SINCE]", examples=["unanswered 2d", "unanswered"])
def unanswered(ctx: Context, args: str) -> Reply:
    """Questions that nobody has answered, with their age. Askers who are still here come first."""
    span = ctx.since(args) if args else ALL_TIME
    threads = ctx.reader.threads(span, statuses=[Status.OPEN], limit=_MOST)
    if not args:
        threads = [thread for thread in threads if thread.last_at > threads[0].last_at - _DAY]
    waiting = []
    for thread in threads:
        question = thread.question or ctx.reader.lines_of(thread.id, limit=1)[0].line
        nick = question.nick if question.relay else ctx.reader.current_nick(question)
        where = "relayed" if question.relay else "here" if ctx.is_here(nick) else "gone"
        facts = f"{unlit(nick)}, {where}, {age(ctx.now - question.at)}"
        text = f"{thread.name} ({facts}) {quote(question, 130)}"
        waiting.append((where == "gone", -question.at, text))
    return Row([text for *_, text in sorted(waiting)]) if waiting else "No question is waiting."
