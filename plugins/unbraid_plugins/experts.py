"""`!experts`: who has answered such questions."""

from collections import defaultdict

from unbraid.archive import Hit, Query
from unbraid.commands import Context, Reply, Row, UsageError, command
from unbraid.commands.wording import unlit
from unbraid.model import Status

_THREADS = 20
_PEOPLE = 5
_SHOWN = 3
_LEAST_COVERAGE = 0.5
_WORTH = {Status.SOLVED: 1.0, Status.ANSWERED: 0.3}


@command("experts", usage="WORDS", examples=["experts database"])
def experts(ctx: Context, args: str) -> Reply:
    """Who has solved or answered questions about that, with the threads that show it."""
    query = Query.parse(args, ctx.now)
    if not query.terms:
        raise UsageError
    record: dict[str, list[Hit]] = defaultdict(list)
    spelling: dict[str, str] = {}
    for hit in ctx.reader.search(query, statuses=_WORTH.keys(), limit=_THREADS):
        question, answer = hit.thread.question, hit.thread.answer
        if hit.coverage >= _LEAST_COVERAGE and question and answer and answer.nick != question.nick:
            nick = answer.nick if answer.relay else ctx.reader.current_nick(answer)
            record[spelling.setdefault(nick.lower(), nick)].append(hit)
    ranked = sorted(record, key=lambda nick: -sum(map(_worth, record[nick])))
    if not ranked:
        return "Nobody here has answered a question about that."
    return Row([_credit(ctx, nick, record[nick]) for nick in ranked[:_PEOPLE]])


def _worth(hit: Hit) -> float:
    return hit.score * _WORTH[hit.thread.status]


def _credit(ctx: Context, nick: str, hits: list[Hit]) -> str:
    threads = [hit.thread for hit in sorted(hits, key=_worth, reverse=True)]
    deeds = []
    for status in _WORTH:
        if names := [thread.name for thread in threads if thread.status is status]:
            others = f" +{len(names) - _SHOWN}" * (len(names) > _SHOWN)
            deeds.append(f"{status} {' '.join(names[:_SHOWN])}{others}")
    return f"{unlit(nick)}{' (here)' * ctx.is_here(nick)} {', '.join(deeds)} {ctx.link(threads[0])}"
