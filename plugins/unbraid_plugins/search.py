"""`!search` and `!similar`: finding what was said before."""

from msgspec.structs import replace

from unbraid.commands import Context, Hit, Query, Reply, Row, UsageError, command
from unbraid.commands.wording import SEPARATOR, ago, clip, exchange, label, parties, said, size
from unbraid.model import Line

CLOSE_MATCH = 0.7
"""The share of a query that a thread must hold to be about it."""
_MOST = 8
_CLEARLY_ALIKE = 0.4
_LEAD_IN, _TITLE = 25, 120


@command(
    "search",
    usage='WORDS ["A PHRASE"] [from:NICK] [since:WHEN] [until:WHEN]',
    examples=["search database locked", 'search "journal_mode" from:marla since:2w'],
)
def search(ctx: Context, args: str) -> Reply:
    """Finds threads by what was said in them: the best match first, and solved ones ahead."""
    if not args:
        raise UsageError
    query = Query.parse(args, ctx.now)
    hits = ctx.reader.search(query, limit=_MOST)
    if not hits:
        return "No thread matches that."
    close = max(hit.coverage for hit in hits) >= CLOSE_MATCH
    return Row([_found(ctx, hit, query) for hit in hits], "" if close else "Partial matches:")


@command("similar", usage="[THREAD]", examples=["similar t41", "similar"])
def similar(ctx: Context, args: str) -> Reply:
    """Earlier solved threads that ask the same thing. Alone: the same as your own thread."""
    thread = ctx.thread(args)
    hits = ctx.reader.similar(thread)
    if not hits:
        return f"No earlier solved thread is like {thread.name}."
    return [_solution(ctx, hit) for hit in hits]


def _found(ctx: Context, hit: Hit, query: Query) -> str:
    thread = hit.thread
    tail = f" ({ago(thread.last_at, ctx.now)}) {ctx.link(thread)}".rstrip()
    room = (ctx.width - size(SEPARATOR)) // 2 - size(tail)
    room -= size(label(thread)) + 1
    return (
        f"{label(thread)} {said(_from_match(hit.line, query, room), room, parties(thread))}{tail}"
    )


def _from_match(line: Line, query: Query, room: int) -> Line:
    """A long line without its opening words, if the match would else be cut off."""
    start = next((start for start, _ in query.spans_in(line.text)), 0)
    if size(line.text) < room or size(line.text[:start]) < room // 2:
        return line
    lead_in = line.text[max(0, start - _LEAD_IN) : start]
    return replace(line, text="…" + lead_in[lead_in.find(" ") + 1 :] + line.text[start:])


def _solution(ctx: Context, hit: Hit) -> str:
    thread = hit.thread
    tail = f"({ago(thread.last_at, ctx.now)}) {ctx.link(thread)}".rstrip()
    lead = "Perhaps " * (hit.coverage < _CLEARLY_ALIKE) + label(thread)
    quoted = exchange(thread, ctx.width - size(lead + tail) - 2)
    return f"{lead} {quoted or clip(thread.title, _TITLE)} {tail}"
