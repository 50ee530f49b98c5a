"""Finding the lines that name a person, a ticket or a link."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, islice

from sqlalchemy import select

from unbraid.archive.read.postings import Postings
from unbraid.archive.read.query import Term, words_of
from unbraid.archive.read.subject import Subject
from unbraid.archive.read.visibility import Visibility
from unbraid.archive.schema import lines
from unbraid.archive.sql import among, unindexed
from unbraid.archive.values import Entry, SharedLink
from unbraid.text import nicks
from unbraid.text.bots import bots_among, is_automatic
from unbraid.text.links import links_in
from unbraid.text.spans import ALL_TIME, Span

_READ_AT_ONCE = 150


def mentions(view: Visibility, nick: str, span: Span, limit: int) -> list[Entry]:
    """The newest lines in `span` that name `nick`."""
    if not (words := tuple(words_of(nick))):
        return []
    named = _newest_first(view, Term(words).expression, span, partial(nicks.mentions, nick=nick))
    return list(islice(chain.from_iterable(named), limit))


def about(view: Visibility, subject: Subject, limit: int) -> list[Entry]:
    """The newest lines that name the subject, oldest first."""
    named = _newest_first(view, subject.expression, ALL_TIME, subject.is_named_in)
    return list(islice(chain.from_iterable(named), limit))[::-1]


def links(view: Visibility, span: Span, limit: int) -> list[SharedLink]:
    """The links that people shared last in `span`, newest first. Those of bots are left out."""
    shares: dict[str, SharedLink] = {}
    for batch in _newest_first(view, "http OR https", span):
        bots = bots_among(entry.line for entry in batch)
        by_people = [
            (entry.line, entry.tag.thread)
            for entry in batch
            if entry.tag
            and not is_automatic(entry.line)
            and nicks.fold(entry.line.nick) not in bots
        ]
        # A thread that began before the reader's horizon is not among these.
        threads = {thread.id: thread for thread in view.threads({t for _, t in by_people})}
        for line, thread in by_people:
            for url in links_in(line.text) if thread in threads else ():
                shares.setdefault(url, SharedLink(url, line, threads[thread]))
        if len(shares) >= limit:
            break
    return list(shares.values())[:limit]


def _newest_first(
    view: Visibility, expression: str, span: Span, is_wanted: Callable[[str], object] = bool
) -> Iterator[list[Entry]]:
    """Batches of the lines that match and are wanted, as far back as the caller reads."""
    for part in view.parts_backwards(span):
        ids = Postings(view, part).candidates(expression).tolist()
        those = (among(lines.c.id, ids), view.within(lines, part), view.shown(lines))
        chosen = select(lines.c.id, lines.c.text).where(*those)
        rows = view.run(chosen.order_by(unindexed(lines.c.at).desc())).all()
        wanted = (line for line, text in rows if is_wanted(text))
        while batch := list(islice(wanted, _READ_AT_ONCE)):
            yield view.entries(among(lines.c.id, batch), newest_first=True)
