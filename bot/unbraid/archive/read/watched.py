"""Which threads have just come to hold all the words of a query, for many queries at once."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

import msgspec
from msgspec import Struct
from sqlalchemy import func, select

from unbraid.archive.fulltext import ID_MASK, line_index, row_of
from unbraid.archive.read.query import Query, Term
from unbraid.archive.read.visibility import Visibility
from unbraid.archive.schema import lines
from unbraid.archive.values import Entry
from unbraid.text.spans import Span


class WatchMatch(Struct, frozen=True):
    """A thread that holds all of some queries' words since this line."""

    line: int
    held: frozenset[Query]
    """The queries that it holds now."""
    held_before: frozenset[Query]
    """Those of them that it held already."""


def sightings(view: Visibility, queries: Collection[Query], span: Span) -> Iterator[WatchMatch]:
    """For each line said during `span` that completes a query in its thread, in order."""
    wanted = {query: frozenset(query.telling_terms) for query in queries}
    terms = list(frozenset().union(*wanted.values()))
    recent = view.run(select(lines.c.id, lines.c.thread).where(view.during(lines, span))).all()
    found = _terms_by_line(view, terms, [row.id for row in recent])
    start, _ = view.bounds(span)
    for thread in sorted({row.thread for row in recent if row.thread and row.id in found}):
        entries = view.entries(lines.c.thread == thread)
        in_thread = _terms_by_line(view, terms, [entry.line.id for entry in entries])
        yield from (each for at, each in _follow(entries, in_thread, wanted) if at >= start)


def _follow(
    entries: Iterable[Entry], found: dict[int, set[Term]], wanted: dict[Query, frozenset[Term]]
) -> Iterator[tuple[int, WatchMatch]]:
    """Each of one thread's lines that completes a query, with its position."""
    seen: set[Term] = set()
    before: frozenset[Query] = frozenset()
    for entry in entries:
        if fresh := found.get(entry.line.id, set()) - seen:
            seen |= fresh
            held = frozenset(query for query, terms in wanted.items() if terms <= seen)
            if held != before:
                yield entry.position, WatchMatch(entry.line.id, held, before)
            before = held


def _terms_by_line(
    view: Visibility, terms: Sequence[Term], ids: Sequence[int]
) -> dict[int, set[Term]]:
    """The terms in each line from the least of these ids to the greatest, by one statement."""
    found: dict[int, set[Term]] = defaultdict(set)
    if ids:
        expressions = msgspec.json.encode([term.expression for term in terms]).decode()
        asked = func.json_each(expressions).table_valued("key", "value")
        first, last = row_of(view.channel, min(ids)), row_of(view.channel, max(ids))
        rows = line_index.c.rowid.between(first, last)
        chosen = select(asked.c.key, line_index.c.rowid).select_from(asked)
        for row in view.run(chosen.join(line_index, line_index.c.text.match(asked.c.value) & rows)):
            found[row.rowid & ID_MASK].add(terms[row.key])
    return found
