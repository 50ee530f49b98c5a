"""Ranking threads for a query: the indexes nominate lines, and the likeliest threads are read."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cache

from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import func, select

from unbraid.archive.fulltext import ALL_LINES, SOLVED_LINES
from unbraid.archive.read.candidates import NEWEST_MATCHES, Candidates
from unbraid.archive.read.query import Query, Term
from unbraid.archive.read.visibility import Visibility
from unbraid.archive.schema import lines, threads
from unbraid.archive.sql import among, unindexed
from unbraid.archive.values import Entry, Hit, Thread
from unbraid.model import Line, Status
from unbraid.text.spans import Span

_LINES_PLACED = 100
_SPARE_THREADS = 8
_CHARACTERS_READ = 3000
_USUAL_SIZE = 5
_QUESTION_WEIGHT = 1.0
_LINE_WEIGHT = 0.4
_STATUS_WEIGHT = {Status.CHAT: 0.9, Status.OPEN: 0.9, Status.ANSWERED: 1.0, Status.SOLVED: 1.25}
_SHORT_QUESTION = 4
_LEAST_LIKENESS = 0.15
_BEYOND_CHANCE = 1.5
"""Words this rare together, with 1 for the rarest word there can be, are shared for a reason."""
_FILLER = frozenset(
    """a about after all also am an and any anybody anyone are as at be been but by can could did
    do does for from get got guys had has have hello help here hey hi how i idea if im in is it its
    just know me my of on or please so some someone that the there this to u was way we what when
    where which who why will with would you your""".split()  # noqa: SIM905
)
_ASKING = frozenset(
    """advice anymore ask happen ideas issue issues like looking need now problem problems possible
    question seem seems should solution sorry still tell thanks thing tried try trying use using
    want wondering wrong""".split()  # noqa: SIM905
)


class _Lead(Struct):
    """What the indexes say of one thread. Terms are given as bits."""

    status: Status
    line: int
    """The line that holds most of the query."""
    in_line: int
    in_question: int = 0
    anywhere: int = 0


class _Scale:
    """Weighs a set of the query's terms, given as bits, as a share of the whole query."""

    def __init__(self, weights: dict[Term, float], weight_of_rarest: float) -> None:
        self.terms = list(weights)
        self.shares = [weight / sum(weights.values()) for weight in weights.values()]
        self.required = sum(1 << bit for bit, term in enumerate(weights) if term.required)
        self.patterns = [term.pattern for term in weights]
        self._rarity = sum(weights.values()) / weight_of_rarest
        self.share = cache(self._share)

    def _share(self, bits: int) -> float:
        return sum(share for bit, share in enumerate(self.shares) if bits >> bit & 1)

    def bits_in(self, text: str) -> int:
        text = text.lower()
        return sum(1 << bit for bit, pattern in enumerate(self.patterns) if pattern.search(text))

    def likeness(self, text: str) -> float:
        """The share of the query in `text`, less if chance could have put those words together."""
        share = self.share(self.bits_in(text))
        return share * min(1, share * self._rarity / _BEYOND_CHANCE) ** 2

    def score(self, lead: _Lead, body: float) -> float:
        """`body` is how far the thread as a whole is about the query, from 0 to 1."""
        body += _QUESTION_WEIGHT * self.share(lead.in_question)
        body += _LINE_WEIGHT * self.share(lead.in_line)
        return body * _STATUS_WEIGHT[lead.status]


def rank(view: Visibility, query: Query, statuses: Collection[Status], limit: int) -> list[Hit]:
    """Matching threads, the best first."""
    return _rank(view, query, statuses, limit)[1]


def _rank(
    view: Visibility,
    query: Query,
    statuses: Collection[Status],
    limit: int,
    own_lines: Collection[int] = (),
) -> tuple[_Scale, list[Hit]]:
    telling = [term for term in query.terms if term.required or not _is_filler(term)]
    candidates = Candidates(view, query)
    scale = _Scale(candidates.weigh(telling or query.terms, own_lines), candidates.rarity(0))
    indexes = [SOLVED_LINES] if Status.SOLVED in statuses else []
    # Where lines are few, a solved thread can be found by any of them.
    if set(statuses) != {Status.SOLVED} or candidates.size < 1000 * NEWEST_MATCHES:
        indexes.append(ALL_LINES)
    nominated = [candidates.nominate(index, scale.terms) for index in indexes]
    leads = _place(view, query.span, statuses, scale, nominated, max(_LINES_PLACED, 3 * limit))

    def promise(thread: int) -> tuple[float, int]:
        return scale.score(leads[thread], scale.share(leads[thread].anywhere) / 2), thread

    best = sorted(leads, key=promise, reverse=True)[: limit + _SPARE_THREADS]
    hits = _read(view, scale, {thread: leads[thread] for thread in best})
    return scale, sorted(hits, key=lambda hit: (-hit.score, -hit.thread.last_at))[:limit]


def similar(view: Visibility, thread: Thread, opening: Sequence[Line], limit: int) -> list[Hit]:
    """Earlier solved threads whose question is like this one and what the asker added to it.

    Their `coverage` is the likeness of the questions alone.
    """
    question = thread.question or opening[0]
    added = [line.text for line in opening if line.nick == question.nick and line != question]
    people = {term for line in opening for term in Query.like(line.nick).terms}

    def subject(text: str) -> list[Term]:
        terms = (term for term in Query.like(text).terms if term not in people)
        return [term for term in terms if not _is_filler(term) and term.words[0] not in _ASKING]

    terms = subject(question.text)
    if len(terms) < _SHORT_QUESTION:
        terms += subject(" ".join(added[:2]))
    query = Query(tuple(dict.fromkeys(terms)), span=Span(end=thread.at))
    own_lines = [line.id for line in (question, *opening)]
    scale, hits = _rank(view, query, [Status.SOLVED], limit + _SPARE_THREADS, own_lines)
    alike = [
        replace(hit, coverage=scale.likeness((hit.thread.question or hit.line).text))
        for hit in hits
        if hit.thread.id != thread.id
    ]
    alike.sort(key=lambda hit: -hit.score * hit.coverage)
    return [hit for hit in alike if hit.coverage >= _LEAST_LIKENESS][:limit]


def mentions(view: Visibility, nick: str, span: Span, limit: int) -> list[Entry]:
    """The newest lines in `span` that name `nick`."""
    terms = Query.like(nick).terms[:1]
    ids = Candidates(view, Query(span=span)).newest(ALL_LINES, terms) if terms else []
    named = re.compile(rf"(?<![\w|]){re.escape(nick)}(?![\w|])", re.IGNORECASE)
    found = view.entries(among(lines.c.id, ids), view.within(lines, span), newest_first=True)
    return [entry for entry in found if named.search(entry.line.text)][:limit]


def _is_filler(term: Term) -> bool:
    return term.words[0] in _FILLER and all(len(word) <= 2 for word in term.words[1:])


def _place(
    view: Visibility,
    span: Span,
    statuses: Collection[Status],
    scale: _Scale,
    nominated: Sequence[dict[int, int]],
    wanted: int,
) -> dict[int, _Lead]:
    """The threads of each index's best lines. It takes more lines while filters leave too few."""
    held: dict[int, int] = defaultdict(int)
    for found in nominated:
        for line, bits in found.items():
            held[line] |= bits

    def worth(line: int) -> tuple[bool, float, int]:
        return held[line] & scale.required > 0, scale.share(held[line]), line

    ranked = [sorted(found, key=worth, reverse=True) for found in nominated]
    placing = (
        select(lines.c.id, lines.c.thread, threads.c.status, threads.c.question)
        .join(threads, threads.c.id == unindexed(lines.c.thread))
        .where(view.within(lines, span), view.shown(threads))
        .where(unindexed(threads.c.status).in_(statuses))
    )
    leads: dict[int, _Lead] = {}
    for start in range(0, len(held), wanted):
        batch = {line for ids in ranked for line in ids[start : start + wanted]}
        rows = view.run(placing.where(among(lines.c.id, batch)))
        for line, thread, status, question in sorted(rows, key=lambda row: worth(row.id))[::-1]:
            lead = leads.setdefault(thread, _Lead(status, line, held[line]))
            lead.anywhere |= held[line]
            lead.in_question |= held[line] if line == question else 0
        if len(leads) >= wanted // 3:
            break
    return {
        t: lead for t, lead in leads.items() if lead.anywhere & scale.required or not scale.required
    }


def _read(view: Visibility, scale: _Scale, leads: dict[int, _Lead]) -> list[Hit]:
    """Score each thread on all of its text, where words may stand in different lines."""
    whole = func.substr(func.group_concat(lines.c.text, "\n"), 1, _CHARACTERS_READ)
    chosen = select(lines.c.thread, whole).where(among(lines.c.thread, leads), view.shown(lines))
    texts: dict[int, str] = dict(view.run(chosen.group_by(lines.c.thread)).all())
    quotes = view.lines(lead.line for lead in leads.values())
    hits = []
    for thread in view.threads(leads):
        lead, text = leads[thread.id], texts[thread.id].lower()
        lead.in_line |= scale.bits_in(quotes[lead.line].text)
        lead.in_question |= scale.bits_in(thread.question.text if thread.question else thread.title)
        known = lead.anywhere | lead.in_line
        counts = [
            max(len(pattern.findall(text)), known >> bit & 1)
            for bit, pattern in enumerate(scale.patterns)
        ]
        present = sum(1 << bit for bit, count in enumerate(counts) if count)
        if scale.required & ~present:
            continue
        # BM25's saturation: a long thread needs more mentions to count as being about a word.
        length = 0.4 + 0.6 * thread.size / _USUAL_SIZE
        body = sum(share * n / (n + length) for share, n in zip(scale.shares, counts, strict=True))
        coverage = scale.share(present)
        hits.append(Hit(thread, quotes[lead.line], scale.score(lead, body) * coverage, coverage))
    return hits
