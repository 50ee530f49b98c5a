"""Looking at a watched channel soon after someone speaks, and sending the notes that are due."""

import asyncio
import logging
import time

from unbraid.chat.backend import Backend
from unbraid.chat.joined_channel import JoinedChannel
from unbraid.chat.outbox import Outbox
from unbraid.chat.responder import Responder
from unbraid.chat.session import Session
from unbraid.chat.users import User
from unbraid.commands.request import Message
from unbraid.commands.watches import Match, is_theirs
from unbraid.model import Line

PAUSE = 3.0
"""Seconds for which lines gather, so that one look serves them all."""
SECOND_LOOK = 200.0
"""By then refining has freed a new question that was first taken for part of an older thread."""
_SECOND_LOOKS_APART = 60.0
QUOTE_WITHIN = 30.0

log = logging.getLogger(__name__)


class WatchNotifier:
    """Sends watchers their notes. It hears live lines only, so no import or replay leads to one."""

    def __init__(
        self, network: str, session: Session, responder: Responder, outbox: Outbox, backend: Backend
    ) -> None:
        self._network, self._session = network, session
        self._responder, self._outbox = responder, outbox
        self._host, self._pool = backend.host, backend.pool
        self._unseen: dict[JoinedChannel, float] = {}
        """The time of each channel's first line that awaits a look."""
        self._second_look_from: dict[str, float] = {}
        self._latest = 0.0
        self._closed = False
        self._task: asyncio.Task[None] | None = None

    def heard(self, channel: JoinedChannel, at: float) -> None:
        if self._host.watchlist.is_watched(self._network, channel.name):
            self._latest = at
            self._ask_for_look(channel, at)
            if abs(at - self._second_look_from.get(channel.name, 0)) > _SECOND_LOOKS_APART:
                self._second_look_from[channel.name] = at
                asyncio.get_running_loop().call_later(SECOND_LOOK, self._ask_for_look, channel, at)

    def close(self) -> None:
        self._closed = True
        if self._task:
            self._task.cancel()

    def _ask_for_look(self, channel: JoinedChannel, since: float) -> None:
        self._unseen[channel] = min(since, self._unseen.get(channel, since))
        if not (self._task or self._closed):
            self._task = asyncio.create_task(self._run())

    async def _run(self) -> None:
        while self._unseen:
            await asyncio.sleep(PAUSE)
            for channel in list(self._unseen):
                try:
                    await self._look(channel, self._unseen.pop(channel))
                except Exception:
                    log.exception("%s: could not look for watched words", self._network)
        self._task = None

    async def _look(self, channel: JoinedChannel, since: float) -> None:
        in_sight = [user.key for each in self._session.membership.channels for user in each.members]
        place, look = (self._network, channel.name), self._host.watchlist.look
        job = self._pool.submit(look, *place, since, in_sight, self._latest)
        matches = await asyncio.wrap_future(job)
        if matches is None:
            self._ask_for_look(channel, since)
        for match in matches or ():
            watchers = (u for u in channel.members if is_theirs(match.watch, u.key, u.account))
            if user := next(watchers, None):
                await self._tell(user, channel, match)

    async def _tell(self, user: User, channel: JoinedChannel, match: Match) -> None:
        request = self._responder.request(user, channel, Line(0, self._latest, user.nick))
        note = await asyncio.wrap_future(self._pool.submit(self._host.watch_note, request, match))
        if note is None:
            return
        worded, then = time.monotonic(), request.shared_channels[channel.name]

        def draft() -> str | None:
            # A server that limits new targets can keep a note waiting for minutes.
            now = channel.shared_with(user)
            has_opened = then.closed and (not now.closed or now.last_open != then.last_open)
            if has_opened or not is_theirs(match.watch, user.key, user.account):
                return None
            text = note.quoting if time.monotonic() - worded < QUOTE_WITHIN else note.bare
            return self._responder.address(Message(text, private=True), request, user, "NOTICE")

        self._outbox.put((user.key, "NOTICE", None), [draft], unasked=True)
