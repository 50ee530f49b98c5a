"""Carrying people's requests to the commands, and the replies back to the right person."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from functools import partial

from unbraid.chat.backend import Backend
from unbraid.chat.joined_channel import JoinedChannel
from unbraid.chat.outbox import Outbox, Receipt
from unbraid.chat.session import Session
from unbraid.chat.users import User
from unbraid.chat.wire import MAX_BYTES, one_line
from unbraid.commands.request import Asker, Message, Request
from unbraid.model import Line
from unbraid.text.nicks import fold

# The server puts our mask before each line that it passes on, and can change it at any time.
_LONGEST_MASK = len(":!@ ") + 12 + 64
_LONGEST_NICK = 32
MAX_PENDING = 100
"""Requests that may wait for a thread at once."""
MAX_GREETINGS, MAX_HINTS = 5000, 25
"""Likewise for notices that nobody asked for. They use one thread, so answers never wait."""

Job = Callable[[Request], Sequence[Message]]

log = logging.getLogger(__name__)


class Responder:
    """Runs requests in threads, in order for each user, and queues the replies."""

    def __init__(self, network: str, session: Session, outbox: Outbox, backend: Backend) -> None:
        self._network = network
        self._session = session
        self._outbox = outbox
        self._backend = backend
        self._tasks: set[asyncio.Task[None]] = set()
        self._unasked: set[asyncio.Task[None]] = set()
        self._unasked_turn = asyncio.Lock()
        self._latest: dict[int, asyncio.Task[None]] = {}

    def answer(self, user: User, channel: JoinedChannel | None, line: Line) -> None:
        host, request = self._backend.host, self.request(user, channel, line)
        host.note_command(request)
        if len(self._tasks) < MAX_PENDING and host.admit(request):
            self._start(host.answer, request, user)

    def greet(self, user: User, channel: JoinedChannel, line: Line) -> None:
        """Tell a newcomer that the channel is logged, and the host whether that reached them."""
        host, request = self._backend.host, self.request(user, channel, line)

        def receipt(delivered: bool) -> None:
            self._start_unasked(partial(host.note_greeting, delivered=delivered), request, user)

        if len(self._unasked) < MAX_GREETINGS:
            self._start_unasked(host.greeting, request, user, receipt)

    def hint(self, user: User, channel: JoinedChannel, line: Line) -> None:
        if len(self._unasked) < MAX_HINTS:
            self._start_unasked(self._backend.host.hint, self.request(user, channel, line), user)

    def follow(self, user: User, channel: JoinedChannel, line: Line) -> None:
        """Pass on a change of nick, however busy we are, if an opt-out may have to follow it."""
        host = self._backend.host
        if user.found_here or host.follows(user.key):
            host.renamed(self.request(user, channel, line))

    def close(self) -> None:
        for task in self._tasks | self._unasked:
            task.cancel()

    def request(self, user: User, channel: JoinedChannel | None, line: Line) -> Request:
        """The line, with all that is known now of who said it."""
        channels = self._session.membership.channels_of(user)
        shared_channels = {
            each.name: each.shared_with(user) for each in channels if not each.ignores(user.mask)
        }
        asker = user.snapshot()
        if line.relay:
            asker = Asker(user.key, line.nick, user.mask)
            # A relay bot must be a member. The nick that RELAYMSG makes up never is.
            is_inside = channel and (channel.name in shared_channels or line.nick == user.nick)
            shared_channels = (
                {channel.name: channel.shared_with(None)} if channel and is_inside else {}
            )
        return Request(
            network=self._network,
            channel=channel.name if channel else None,
            text=line.text if channel else _with_configured_names(line.text, channels),
            at=line.at,
            asker=asker,
            shared_channels=shared_channels,
            bot_nick=self._session.nick,
            budget=min(
                self._budget(user.nick), self._budget(channel.name_on_server if channel else "")
            ),
            relayed=bool(line.relay),
        )

    def _start(self, job: Job, request: Request, user: User) -> None:
        """Run the job in the pool, after that person's earlier ones, and send what it gives."""
        earlier = self._latest.get(user.key)

        async def run() -> None:
            if earlier:
                await earlier
            await self._run(job, request, user, "PRIVMSG")

        task = asyncio.create_task(run())
        self._tasks.add(task)
        self._latest[user.key] = task
        task.add_done_callback(partial(self._forget, user.key))

    def _start_unasked(
        self, job: Job, request: Request, user: User, receipt: Receipt | None = None
    ) -> None:
        async def run() -> None:
            async with self._unasked_turn:
                await self._run(job, request, user, "NOTICE", receipt)

        task = asyncio.create_task(run())
        self._unasked.add(task)
        task.add_done_callback(self._unasked.discard)

    def _forget(self, key: int, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if self._latest.get(key) is task:
            del self._latest[key]

    async def _run(
        self,
        job: Job,
        request: Request,
        user: User,
        verb: str,
        receipt: Receipt | None = None,
    ) -> None:
        try:
            messages = await asyncio.wrap_future(self._backend.pool.submit(job, request))
        except Exception:
            log.exception("%s: could not answer a request", self._network)
            return
        if not messages:
            return
        drafts = [partial(self.address, message, request, user, verb) for message in messages]
        # Only what goes to one place must keep its order, so a short answer can pass a long one.
        key = (user.key, verb, None if messages[0].private else request.channel)
        if not self._outbox.put(key, drafts, unasked=verb == "NOTICE", receipt=receipt):
            log.warning("%s: too much is waiting to be sent; cut a reply short", self._network)

    def address(self, message: Message, request: Request, user: User, verb: str) -> str | None:
        """The line to send, as things stand when its turn comes."""
        membership = self._session.membership
        if request.channel and not message.private:
            joined = membership.by_configured_name(request.channel)
            target, deliverable = joined.name_on_server if joined else "", joined is not None
        else:
            target = user.nick
            # What they asked for may come from any channel that they were in.
            still_in = {channel.name for channel in membership.channels_of(user)}
            deliverable = still_in >= request.shared_channels.keys() and not (
                user.gone or request.relayed
            )
        text = one_line(message.text.replace("\x01", ""), self._budget(target))
        return f"{verb} {target} :{text}" if deliverable and text.strip() else None

    def _budget(self, target: str) -> int:
        target_size = max(len(target.encode()), _LONGEST_NICK)
        nick_size = len(self._session.nick.encode())
        return MAX_BYTES - _LONGEST_MASK - nick_size - len("PRIVMSG  :") - target_size


def _with_configured_names(text: str, channels: Sequence[JoinedChannel]) -> str:
    """A private request, with each renamed channel called what the commands know it as."""
    names = {
        fold(each.name_on_server): each.name
        for each in channels
        if each.name_on_server != each.name
    }
    return " ".join(names.get(fold(word), word) for word in text.split(" "))
