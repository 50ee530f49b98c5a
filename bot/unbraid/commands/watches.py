"""Watches: who waits for which words, and the threads that they should hear of."""

import secrets
from collections.abc import Callable, Collection
from functools import lru_cache
from typing import TypeVar

from msgspec import Struct

from unbraid.archive import Archive, ChannelName, Query
from unbraid.archive.read.query import QueryError
from unbraid.archive.store.watches import Watch, Watches
from unbraid.commands.access import Access
from unbraid.commands.reply import Refusal
from unbraid.commands.request import Request
from unbraid.commands.safe_text import plain
from unbraid.config import Settings, same_name
from unbraid.ingest.live.writer_thread import WriterThread
from unbraid.text.spans import Span

MOST_FOR_ONE = 5
MOST_IN_CHANNEL = 500
MOST_TERMS, LONGEST = 6, 80
_PATIENCE = 2.0
_RUN = secrets.token_hex(8)
"""Users' keys start again with each run of the bot."""
_Result = TypeVar("_Result")


class Match(Struct, frozen=True):
    """A watch whose words a thread has come to hold, and the line that completed them."""

    watch: Watch
    line: int


def is_theirs(watch: Watch, key: int, account: str | None) -> bool:
    return watch.account == account if watch.account else watch.visit == _visit(key)


class Watchlist:
    """All channels' watches. The archive holds them; this remembers only where there are any."""

    def __init__(self, archive: Archive, writer: WriterThread, settings: Settings) -> None:
        self._archive, self._writer = archive, writer
        names = [(net.name, each.name) for net in settings.networks for each in net.channels]
        self._watched = {name for name in names if self.stored(*name)}

    def is_watched(self, network: str, channel: str) -> bool:
        """Whether the channel has any watch. It returns at once."""
        return (network, channel) in self._watched

    def stored(self, network: str, channel: str) -> list[Watch]:
        with self._archive.reading() as store:
            return store.channel(ChannelName(network, channel)).watches.all()

    def on_network(self, network: str) -> list[Watch]:
        with self._archive.reading() as store:
            names = (name for name in store.catalog.channels() if same_name(name.network, network))
            return [watch for name in names for watch in store.channel(name).watches.all()]

    def change(self, network: str, channel: str, job: Callable[[Watches], _Result]) -> _Result:
        def run() -> _Result:
            with self._archive.writing(_PATIENCE) as store:
                watches = store.channel(ChannelName(network, channel), create=True).watches
                result, remain = job(watches), watches.all()
            (self._watched.add if remain else self._watched.discard)((network, channel))
            return result

        return self._writer.call(run)

    def look(
        self, network: str, channel: str, since: float, in_sight: Collection[int], now: float
    ) -> list[Match] | None:
        """The matches among the lines from `since` on; None if they are not stored yet.

        `in_sight` are the keys of all whom the bot can see `now`. Others' visits are over.
        """
        stored, visits = self.stored(network, channel), set(map(_visit, in_sight))
        over = {w for w in stored if w.visit and w.visit not in visits and w.at <= now}
        if over or not stored:
            self.change(network, channel, lambda watches: watches.remove(over))
        queries = {w: query for w in stored if w not in over and (query := _readable(w.words))}
        if not queries:
            return []
        with (
            self._writer.caught_up(network, channel) as is_current,
            self._archive.reader(network, channel, closed="all") as reader,
        ):
            if not is_current:
                return None
            sightings = reader.sightings(set(queries.values()), Span(since))
        matches = []
        for seen in sightings:
            # Whoever watches other words of this thread has had their note, perhaps in another run.
            told = {(w.account, w.visit) for w, q in queries.items() if q in seen.held_before}
            due = (w for w, q in queries.items() if q in seen.held)
            matches += [Match(w, seen.line) for w in due if (w.account, w.visit) not in told]
        return matches


class OwnWatches:
    """A command's way to the asker's own watches."""

    def __init__(self, watchlist: Watchlist, request: Request, access: Access) -> None:
        self._watchlist, self._request, self._access = watchlist, request, access
        self._place = request.network, access.channel or ""

    def words(self) -> list[str]:
        """What they watch in this channel, the oldest first."""
        return [watch.words for watch in self._own(self._watchlist.stored(*self._place))]

    def count_everywhere(self) -> int:
        """How many they have on this network."""
        return len(self._own(self._watchlist.on_network(self._request.network)))

    def add(self, words: str) -> None:
        """Watch for these words, in place of any watch for the same."""
        asker, words = self._request.asker, " ".join(plain(words).split())
        if self._access.channel is None or self._request.relayed:
            raise Refusal("I can watch only for a member of the channel.")
        if "search" in self._access.settings.disabled:
            raise Refusal(
                f"Searching is turned off for {self._access.channel}, so watching is too."
            )
        query, visit = _query_of(words), None if asker.account else _visit(asker.key)

        def job(watches: Watches) -> None:
            watches.remove(w for w in self._own(watches.all()) if _is_same(w, query))
            if len(self._own(watches.all())) >= MOST_FOR_ONE:
                raise Refusal(f"You have {MOST_FOR_ONE} watches here, which is the most. Drop one.")
            if len(watches.all()) >= MOST_IN_CHANNEL:
                raise Refusal("This channel has as many watches as I can keep.")
            watches.add(Watch(words, self._request.at, asker.nick, asker.account, visit))

        self._watchlist.change(*self._place, job)

    def remove(self, words: str = "") -> list[str]:
        """Drop the watch for these words, or else all in this channel. Returns what was dropped."""
        query = _query_of(words) if words else None

        def job(watches: Watches) -> list[str]:
            chosen = [w for w in self._own(watches.all()) if not query or _is_same(w, query)]
            watches.remove(chosen)
            return [watch.words for watch in chosen]

        return self._watchlist.change(*self._place, job) if self._access.channel else []

    def _own(self, watches: list[Watch]) -> list[Watch]:
        asker = self._request.asker
        theirs = [watch for watch in watches if is_theirs(watch, asker.key, asker.account)]
        return [] if self._request.relayed else theirs


def _visit(key: int) -> str:
    return f"{_RUN}-{key}"


def _query_of(words: str) -> Query:
    query = Query.parse(words, 0)
    if query.nick or query.span != Span():
        raise Refusal('A watch takes words and "phrases", but no from:, since: or until:.')
    if len(words) > LONGEST or len(query.telling_terms) > MOST_TERMS:
        raise Refusal(f"A watch takes at most {MOST_TERMS} words and {LONGEST} characters.")
    if all(term.is_filler for term in query.terms):
        raise Refusal("Nearly every thread has those words. Choose a rarer one.")
    return query


@lru_cache(maxsize=4 * MOST_IN_CHANNEL)
def _readable(words: str) -> Query | None:
    """The words' query; None for words that `!watch` would refuse, as an edited export may hold."""
    try:
        return _query_of(words)
    except (Refusal, QueryError):
        return None


def _is_same(watch: Watch, query: Query) -> bool:
    watched = _readable(watch.words)
    return watched is not None and set(watched.telling_terms) == set(query.telling_terms)
