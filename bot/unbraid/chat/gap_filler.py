"""Filling the archive's gaps from a server's or a bouncer's history, with CHATHISTORY."""

import asyncio
import logging
from collections import Counter
from collections.abc import Hashable
from typing import NamedTuple

from unbraid.archive.as_json import iso
from unbraid.chat.backend import Backend
from unbraid.chat.clock import stamp_of
from unbraid.chat.joined_channel import JoinedChannel
from unbraid.chat.outbox import Outbox
from unbraid.chat.session import Session
from unbraid.chat.wire import Event
from unbraid.errors import UnbraidError
from unbraid.ingest.live.gaps import Gap
from unbraid.text.nicks import fold

LARGEST_PAGE = 1000
PAGE_TIMEOUT = 120.0
_USUAL_PAGE = 50
_MILLISECOND = 0.001
_NEEDED = frozenset({"draft/chathistory", "batch"})

log = logging.getLogger(__name__)


class _NoHistoryError(Exception):
    """The server will not, or cannot, give the page that was asked for."""


class _Stamped(NamedTuple):
    at: float
    event: Event


class _Page:
    """The answer to one request, while it arrives."""

    def __init__(self, channel: JoinedChannel) -> None:
        self.channel = channel
        self.batches: list[str] = []
        """Its own batch, and then those nested in it."""
        self.events: list[_Stamped] = []
        self.ended = asyncio.Event()
        self.failure = ""


class GapFiller:
    """Asks for one page at a time, and passes its events to the session as history."""

    def __init__(self, network: str, session: Session, outbox: Outbox, backend: Backend) -> None:
        self._network = network
        self._session = session
        self._outbox = outbox
        self._backend = backend
        self._turn = asyncio.Lock()
        self._tasks: set[asyncio.Task[None]] = set()
        self._page: _Page | None = None

    def start(self, channel: JoinedChannel) -> None:
        """The bot's return to the channel is on its way to the archive."""
        if self._session.features.capabilities >= _NEEDED:
            task = asyncio.create_task(self._fill_all(channel))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)

    def takes(self, event: Event) -> bool:
        """Whether the event is part of the page that is awaited, and so not the session's."""
        page = self._page
        if page is None or page.ended.is_set():
            return False
        is_inside = event.tags.get("batch") in page.batches
        match event.command, event.params:
            case "BATCH", [reference, *rest] if reference.startswith("+"):
                is_inside |= not page.batches and self._opens(page, rest)
                if is_inside:
                    page.batches.append(reference[1:])
            case "BATCH", [reference, *_] if page.batches[:1] == [reference[1:]]:
                page.ended.set()
            case ("FAIL", ["CHATHISTORY", *_]) | ("421", [_, "CHATHISTORY", *_]):
                page.failure = event.params[-1] or event.command
                page.ended.set()
            case _ if is_inside and (stamp := stamp_of(event)):
                page.events.append(_Stamped(stamp, event))
                if len(page.events) > 10 * LARGEST_PAGE:
                    page.failure = "it sent far more than was asked for"
                    page.ended.set()
        return is_inside

    def close(self) -> None:
        for task in self._tasks:
            task.cancel()

    def _opens(self, page: _Page, words: list[str]) -> bool:
        """Whether a batch's type and parameters are those of the page."""
        channel = self._session.membership.channel("".join(words[1:2]))
        return words[:1] == ["chathistory"] and channel is page.channel

    async def _fill_all(self, channel: JoinedChannel) -> None:
        async with self._turn:
            try:
                for gap in await self._gaps(channel):
                    await self._fill(channel, gap)
            except (_NoHistoryError, UnbraidError) as error:
                log.warning("%s: a gap in %s stays open: %s", self._network, channel.name, error)

    async def _gaps(self, channel: JoinedChannel) -> list[Gap]:
        writer, pool = self._backend.writer, self._backend.pool
        while True:
            asking = pool.submit(writer.gaps_to_fill, self._network, channel.name)
            if (gaps := await asyncio.wrap_future(asking)) is not None:
                return gaps
            await asyncio.sleep(1)

    async def _fill(self, channel: JoinedChannel, gap: Gap) -> None:
        # What was said after our JOIN has come live.
        is_latest = gap.end + _MILLISECOND >= channel.joined_at
        end = max(channel.live_since, gap.end) if is_latest else gap.latest
        first, joined = await self._replay(channel, gap, end)
        if joined > gap.start and self._session.features.is_soju:
            first = joined  # Only the bouncer's joins reach the channel, so it was away as well.
        elif first <= gap.start or not gap.follows_chat or await self._reaches(channel, gap.start):
            first = gap.start
        if first < gap.end:
            self._backend.writer.filled(self._network, channel.name, first, gap.end)
        if first > gap.start:
            log.info(
                "%s: the history of %s does not reach a gap's start", self._network, channel.name
            )

    async def _replay(self, channel: JoinedChannel, gap: Gap, end: float) -> tuple[float, float]:
        """Pass on all of the gap's events up to `end`.

        Gives the time of the first, or else `end`, and that of the bot's last JOIN, or else 0.
        """
        types = self._session.features.tokens.get("MSGREFTYPES", "timestamp").split(",")
        first, joined, reference = end, 0.0, _timestamp(gap.earliest - _MILLISECOND)
        passed: Counter[Hashable] = Counter()
        while page := await self._ask(channel, "AFTER", reference, self._limit):
            first, last = min(first, page[0].at), page[-1]
            repeated, is_new = passed.copy(), False
            for at, event in page:
                repeated[_identity(event)] -= 1
                if repeated[_identity(event)] < 0:
                    is_new = True
                    if at <= end:
                        self._session.lines.replay(channel, event)
                        if event.command == "JOIN" and fold(event.nick) in gap.own_nicks:
                            joined = at
            if not is_new and len(page) >= self._limit:
                raise _NoHistoryError("more lines share one time than a page holds")
            if last.at > end or not is_new:
                break
            # A time is exclusive, so the last millisecond is asked for again.
            reference = _timestamp(last.at - _MILLISECOND)
            passed = Counter(_identity(event) for at, event in page if at == last.at)
            if "msgid" in types and (msgid := last.event.tags.get("msgid")):
                reference = f"msgid={msgid}"
        return first, joined

    async def _reaches(self, channel: JoinedChannel, moment: float) -> bool:
        """Whether the history goes back that far. Servers keep only so much, and do not say so."""
        try:
            return bool(await self._ask(channel, "BEFORE", _timestamp(moment), 1))
        except _NoHistoryError:
            return self._is_in(channel)

    async def _ask(
        self, channel: JoinedChannel, direction: str, reference: str, limit: int
    ) -> list[_Stamped]:
        if not self._is_in(channel):
            raise _NoHistoryError("the bot has left")
        page = self._page = _Page(channel)
        request = f"CHATHISTORY {direction} {channel.name_on_server} {reference} {limit}"
        self._outbox.put("CHATHISTORY", [lambda: request])
        try:
            await asyncio.wait_for(page.ended.wait(), PAGE_TIMEOUT)
        except TimeoutError:
            page.failure = "the server did not answer"
        finally:
            self._page = None
        if page.failure or not self._is_in(channel):
            raise _NoHistoryError(page.failure or "the bot has left")
        return sorted(page.events, key=lambda each: each.at)

    def _is_in(self, channel: JoinedChannel) -> bool:
        return self._session.membership.channel(channel.name_on_server) is channel

    @property
    def _limit(self) -> int:
        tokens = self._session.features.tokens
        stated = tokens.get("CHATHISTORY") or tokens.get("draft/CHATHISTORY", "")
        return min(int(stated) or LARGEST_PAGE, LARGEST_PAGE) if stated.isdecimal() else _USUAL_PAGE


def _timestamp(at: float) -> str:
    return f"timestamp={iso(round(at, 3))}"


def _identity(event: Event) -> Hashable:
    return event.tags["time"], event.tags.get("msgid"), event.source, event.command, *event.params
