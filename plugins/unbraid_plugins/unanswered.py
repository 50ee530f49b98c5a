"""`!unanswered`: the questions that still wait."""

from unbraid.commands import Context, Reply, Row, Span, command
from unbraid.commands.bullet_layout import in_quotes
from unbraid.commands.wording import age, unlit
from unbraid.model import Status, thread_name
from unbraid.reports.bullets import Quote, Role
from unbraid.reports.news import is_doubtful, waiting_questions

_MOST = 12
_WEIGHED = 2 * _MOST
_LONGEST = 130
_DAY = 86_400


@command("unanswered", usage="[SINCE]", examples=["unanswered 2d", "unanswered"])
def unanswered(ctx: Context, args: str) -> Reply:
    """Requests that nobody has answered: newcomers' first, then those of people still here."""
    span = ctx.since(args) if args else _day_to_latest(ctx)
    waiting = []
    for each in waiting_questions(ctx.reader, span, _WEIGHED):
        question = each.line
        nick = question.nick if question.relay else ctx.reader.current_nick(question)
        where = "relayed" if question.relay else "here" if ctx.is_here(nick) else "gone"
        facts = f"{unlit(nick)}, {'new, ' * each.by_newcomer}{where}, {age(ctx.now - question.at)}"
        asked = in_quotes(Quote.of(question, Role.QUESTION), _LONGEST, each.title)
        text = f"{thread_name(each.thread)} ({facts}) {asked}"
        waiting.append(
            (not each.by_newcomer, is_doubtful(each), where == "gone", -question.at, text)
        )
    listed = [text for *_, text in sorted(waiting)[:_MOST]]
    return Row(listed) if listed else "No question is waiting."


def _day_to_latest(ctx: Context) -> Span:
    """From a day before the latest open question was asked."""
    latest = ctx.reader.threads(statuses=[Status.OPEN], limit=1)
    return Span((latest[0].at if latest else ctx.now) - _DAY)
