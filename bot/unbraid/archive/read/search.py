"""Search: every thread that matches a query, in an order that does not depend on the page.

Matching lines are ranked from the index alone, and then looked up in batches until the page is
full. The threads of the first batch are those that `ranking` takes a close look at.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np

from unbraid.archive.encoding import STATUSES
from unbraid.archive.read import ranking
from unbraid.archive.read.evidence import Words
from unbraid.archive.read.meaning import Meaning
from unbraid.archive.read.postings import Ids, columns, lines_from, shown_threads, threads_of
from unbraid.archive.read.query import Query
from unbraid.archive.read.visibility import Visibility
from unbraid.archive.schema import threads
from unbraid.archive.values import Hit, Results
from unbraid.model import Status

FIRST_BATCH = 2000
COUNTED_LINES = 20_000
"""Where more lines match, not all their threads are counted."""


@dataclass(frozen=True)
class Wanted:
    """Which of the matching threads to give."""

    statuses: Collection[Status]
    skip: int
    limit: int
    count: bool
    """Whether to read on past the page, so as to count the others."""

    def codes(self) -> list[int]:
        return [STATUSES.index(status) for status in self.statuses]


def by_relevance(view: Visibility, meaning: Meaning, query: Query, wanted: Wanted) -> Results:
    """The threads that hold one of the query's words, and all of its phrases."""
    words = Words(view, query)
    ranked = words.ranked_lines()
    scores: dict[int, float] = {}
    read, lowest = 0, np.inf
    for batch in _batches(ranked, scores, wanted):
        found = words.in_lines(batch)
        if words.has_several_phrases:
            found = words.in_threads(found.thread)
        if read:
            score = ranking.by_words(found)
        else:
            score = ranking.with_close_look(view, words, meaning, query, found)
        passes = np.flatnonzero(found.has_phrases & np.isin(found.status, wanted.codes()))
        order = passes[np.lexsort((-found.thread[passes], -score[passes]))]
        capped = score[order].clip(max=lowest)
        for thread, each in zip(found.thread[order].tolist(), capped.tolist(), strict=True):
            scores.setdefault(thread, each)
        read, lowest = read + len(batch), score.min(initial=lowest)
    page = list(scores)[wanted.skip :][: wanted.limit]
    whole = words.in_threads(np.array(page, np.int64))
    row = {thread: number for number, thread in enumerate(whole.thread.tolist())}
    quotes = view.lines(whole.best_line.tolist())
    hits = [
        Hit(t, quotes[whole.best_line[row[t.id]]], scores[t.id], float(whole.coverage[row[t.id]]))
        for t in view.threads(page)
    ]
    return Results(hits, len(scores), is_exact=read == len(ranked))


def by_speaker(view: Visibility, query: Query, wanted: Wanted) -> Results:
    """The threads in which the query's nick spoke, each with their last line, the newest first."""
    ids, positions = lines_from(view, query.nick or "", query.span)
    latest: dict[int, int] = {}
    read = 0
    for batch in _batches(ids[np.argsort(-positions)], latest, wanted):
        line, thread = threads_of(view, batch)
        thread_of = dict(zip(line.tolist(), thread.tolist(), strict=True))
        # A thread that may be seen holds no line that may not.
        of_status = shown_threads(view, thread).where(threads.c.status.in_(wanted.statuses))
        given = set(columns(view, of_status)[0].tolist())
        for last in batch.tolist():
            if thread_of.get(last) in given:
                latest.setdefault(thread_of[last], last)
        read += len(batch)
    page = view.threads(list(latest)[wanted.skip :][: wanted.limit])
    quotes = view.lines(latest[thread.id] for thread in page)
    hits = [Hit(thread, quotes[latest[thread.id]], 0, 1) for thread in page]
    return Results(hits, len(latest), is_exact=read == len(ids))


def _batches(ids: Ids, found: Collection[int], wanted: Wanted) -> Iterator[Ids]:
    """Ever longer runs of the lines, until `found` has a thread beyond the page."""
    counting = wanted.count and len(ids) <= COUNTED_LINES
    start, end = 0, FIRST_BATCH
    while start < len(ids) and (counting or len(found) <= wanted.skip + wanted.limit):
        yield ids[start:end]
        start, end = end, 3 * end
