"""The queries that commands, the terminal and the web pages share."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import TYPE_CHECKING

from unbraid.archive.encoding import storable
from unbraid.archive.read import meetings, overview, watched
from unbraid.archive.read.calendar import CalendarQueries
from unbraid.archive.read.faq.values import Faq
from unbraid.archive.read.minutes import Meeting, Note
from unbraid.archive.read.query import Query
from unbraid.archive.read.subject import Subject
from unbraid.archive.read.threads import ThreadQueries
from unbraid.archive.read.topics import TopicQueries
from unbraid.archive.read.visibility import Visibility
from unbraid.archive.values import (
    ChannelName,
    Entry,
    Hit,
    OpenQuestion,
    Results,
    SharedLink,
    Thread,
)
from unbraid.config import Settings
from unbraid.model import Digest, Line, Status
from unbraid.text.bots import Feed
from unbraid.text.meetbot import Verb
from unbraid.text.spans import ALL_TIME, Span

if TYPE_CHECKING:
    from unbraid.archive.read.meaning import Meaning

_COUNTED_THREADS = 2000
_NO_QUERY = Query()
_ANSWERED = (Status.ANSWERED, Status.SOLVED)


class ChannelReader(ThreadQueries, TopicQueries, CalendarQueries):
    """Reads one channel. Whatever its holder may not see is simply not there."""

    def __init__(self, name: ChannelName, view: Visibility, settings: Settings | None) -> None:
        self.network, self.channel = name.network, name.channel
        self._view, self._settings = view, settings

    # Search. Its modules need NumPy, which is slow to import and which other queries do without.

    def search(
        self, query: Query, *, statuses: Collection[Status] = tuple(Status), limit: int = 10
    ) -> list[Hit]:
        """The first hits of `results`."""
        return self.results(query, statuses=statuses, limit=limit, count=False).hits

    def results(
        self,
        query: Query,
        *,
        statuses: Collection[Status] = tuple(Status),
        limit: int = 10,
        skip: int = 0,
        count: bool = True,
    ) -> Results:
        """A page of the matching threads by relevance. Filters alone list the newest."""
        from unbraid.archive.read import search

        wanted = search.Wanted(statuses, skip, limit, count)
        if query.terms:
            return search.by_relevance(self._view, self._meaning(), query, wanted)
        if query.nick:
            return search.by_speaker(self._view, query, wanted)
        if query == _NO_QUERY:
            return Results([], 0, is_exact=True)
        most = max(skip + limit + 1, _COUNTED_THREADS * count)
        ids = self._thread_ids(query.span, statuses, most)
        page = self._view.threads(ids[skip : skip + limit])
        first = self._view.lines(thread.id for thread in page)
        hits = [Hit(thread, thread.question or first[thread.id], 0, 1) for thread in page]
        return Results(hits, len(ids), is_exact=len(ids) < most)

    def similar(
        self, thread: Thread, limit: int = 5, *, statuses: Collection[Status] = _ANSWERED
    ) -> list[Hit]:
        """Earlier answered or solved threads that ask the same thing. None, if none is close."""
        from unbraid.archive.read.similar import similar

        opening = [entry.line for entry in self.lines_of(thread.id, limit=8)]
        return similar(self._view, self._meaning(), thread, opening, statuses, limit)

    def faq(
        self, query: Query = _NO_QUERY, *, hidden: bool = False, limit: int = 20, skip: int = 0
    ) -> Faq:
        """The questions that keep coming back, or those of them that hold the query's words."""
        from unbraid.archive.read.faq.entries import faq

        return faq(self._view, self._meaning(), query, hidden, skip, limit)

    def about(self, subject: Subject, limit: int = 1000) -> list[Entry]:
        """The last lines that name a ticket or a link, oldest first."""
        from unbraid.archive.read.references import about

        return about(self._view, subject, limit)

    def links(self, span: Span = ALL_TIME, limit: int = 50) -> list[SharedLink]:
        """The links that people shared, each once, the newest first."""
        from unbraid.archive.read.references import links

        return links(self._view, span, limit)

    def _meaning(self) -> "Meaning":
        from unbraid.archive.read.meaning import Meaning

        settings = self._settings or Settings()
        return Meaning(self._view, settings.channel(self.network, self.channel).refines, settings)

    # What happened during a span

    def digests(self, span: Span, limit: int) -> list[Digest]:
        """Of the threads with a line in `span`, the `limit` worthiest, and as many of feeds'."""
        return overview.digests(self._view, span, limit)

    def announcements(self, span: Span) -> tuple[dict[tuple[str, Feed], int], list[int]]:
        """Counts of most of them, by nick and kind, and the threads that hold the rest."""
        return overview.announcements(self._view, span)

    def lines_by_thread(self, ids: Iterable[int], span: Span) -> dict[int, list[Line]]:
        """What was said in these threads during `span`, in order."""
        return overview.lines_by_thread(self._view, ids, span)

    def retitled(self, ids: Iterable[int]) -> set[int]:
        """Those of the threads whose title a person gave."""
        return overview.retitled(self._view, ids)

    def tally(self, span: Span) -> Counter[Status]:
        """How many threads with a line in `span` have each status. A lone remark is none."""
        return overview.tally(self._view, span)

    def open_questions(self, span: Span, limit: int) -> list[OpenQuestion]:
        """Of the latest that were asked during `span`, newcomers' first, then the newest."""
        return overview.open_questions(self._view, span, limit)

    def sightings(self, queries: Collection[Query], span: Span) -> list[watched.WatchMatch]:
        """The lines of `span` with which a thread came to hold all the words of some query."""
        return list(watched.sightings(self._view, queries, span))

    # Meetings

    def notes(self, span: Span, verbs: Collection[Verb]) -> Iterator[Note]:
        """What was noted with these commands, in a meeting or outside one, the newest first."""
        return meetings.notes(self._view, span, verbs)

    def notes_outside_meetings(self, span: Span) -> Iterator[Note]:
        return meetings.notes_outside_meetings(self._view, span)

    def meetings(self, span: Span) -> Iterator[Meeting]:
        """Those that start during `span`, the newest first."""
        return meetings.meetings(self._view, span)

    def meeting(self, line: int) -> Meeting | None:
        """The meeting that holds this line."""
        return meetings.meeting_holding(self._view, storable(line))
