"""`!experts`: who has answered such questions."""

from collections import defaultdict
from itertools import islice

from unbraid.commands import Context, Hit, Query, Reply, Row, UsageError, command, is_automatic
from unbraid.commands.wording import unlit
from unbraid.model import Line, Status
from unbraid_plugins.search import CLOSE_MATCH

_THREADS = 50
_PEOPLE = 5
_SHOWN = 3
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
        if answer := _answer(hit, query):
            nick = answer.nick if answer.relay else ctx.reader.current_nick(answer)
            record[spelling.setdefault(nick.lower(), nick)].append(hit)
    ranked = sorted(record, key=lambda nick: -sum(map(_worth, record[nick])))
    people = list(islice((nick for nick in ranked if not ctx.reader.is_program(nick)), _PEOPLE))
    if not people:
        return "Nobody here has answered a question about that."
    return Row([_credit(ctx, nick, record[nick]) for nick in people])


def _answer(hit: Hit, query: Query) -> Line | None:
    """A person's answer to someone else, where the subject did not just come up in passing."""
    question, answer = hit.thread.question, hit.thread.answer
    if not (question and answer) or answer.nick == question.nick or is_automatic(answer):
        return None
    on_topic = hit.coverage >= CLOSE_MATCH and query.spans_in(f"{question.text}\n{answer.text}")
    return answer if on_topic else None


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
