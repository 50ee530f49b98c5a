"""`!search` and `!similar`: finding what was said before."""

import re

from msgspec.structs import replace

from unbraid.commands import Context, Hit, Query, Reply, Results, Row, UsageError, command
from unbraid.commands.wording import (
    SEPARATOR,
    ago,
    clip,
    counted,
    exchange,
    label,
    parties,
    plain,
    said,
    size,
)
from unbraid.model import Line

CLOSE_MATCH = 0.7
"""The share of a query that a thread must hold to be about it."""
_ON_A_PAGE = 100
_PAGE = re.compile(r"\s+page:([1-9][0-9]{0,5})$")
_CLEARLY_ALIKE = 0.68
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
    page = int(paged[1]) if (paged := _PAGE.search(args)) else 1
    args = _PAGE.sub("", args)
    query = Query.parse(args, ctx.now)
    found = ctx.reader.results(query, limit=_ON_A_PAGE, skip=(page - 1) * _ON_A_PAGE)
    if not found.hits:
        quoted = " What is in quotation marks must be there." * any(t.required for t in query.terms)
        return f"No thread matches that.{quoted}" if page == 1 else "No more threads match that."
    heading, half = _heading(found), (ctx.width - size(SEPARATOR)) // 2
    widths = [half - (size(heading) + 1) // 2] * 2 + [half] * len(found.hits)
    items = [_found(ctx, hit, query, width) for hit, width in zip(found.hits, widths, strict=False)]
    if found.total > page * _ON_A_PAGE:
        items.append(f"Next: {ctx.spell(f'search {args} page:{page + 1}')}")
    return Row(items, heading)


@command("similar", usage="[THREAD]", examples=["similar t41", "similar"])
def similar(ctx: Context, args: str) -> Reply:
    """Earlier answered threads that ask the same thing. Alone: the same as your own thread."""
    thread = ctx.thread(args)
    hits = ctx.reader.similar(thread)
    if not hits:
        return f"No earlier answered thread is like {thread.name}."
    return [_solution(ctx, hit) for hit in hits]


def from_match(line: Line, start: int, room: int) -> Line:
    """A long line without its opening words, if the match at `start` would else be cut off."""
    text = plain(line.text)
    if size(text) < room or size(text[:start]) < room // 2:
        return line
    lead_in = text[max(0, start - _LEAD_IN) : start]
    return replace(line, text="…" + lead_in[lead_in.find(" ") + 1 :] + text[start:])


def _heading(found: Results) -> str:
    count = "at least " * (not found.is_exact) + counted(found.total, "thread")
    if max(hit.coverage for hit in found.hits) < CLOSE_MATCH:
        return f"Partial matches: {count}."
    return f"{count.capitalize()}:" if found.total > 2 else ""


def _found(ctx: Context, hit: Hit, query: Query, width: int) -> str:
    thread = hit.thread
    tail = f" ({ago(thread.last_at, ctx.now)}) {ctx.link(thread)}".rstrip()
    room = width - size(tail) - size(label(thread)) - 1
    start = next((start for start, _ in query.spans_in(plain(hit.line.text))), 0)
    return f"{label(thread)} {said(from_match(hit.line, start, room), room, parties(thread))}{tail}"


def _solution(ctx: Context, hit: Hit) -> str:
    thread = hit.thread
    tail = f"({ago(thread.last_at, ctx.now)}) {ctx.link(thread)}".rstrip()
    lead = "Perhaps " * (hit.coverage < _CLEARLY_ALIKE) + label(thread)
    quoted = exchange(thread, ctx.width - size(lead + tail) - 2)
    return f"{lead} {quoted or clip(thread.title, _TITLE)} {tail}"
