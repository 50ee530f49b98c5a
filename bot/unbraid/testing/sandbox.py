"""The bot without its connection: the real archive, pipeline and host, driven by a test."""

import time
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from msgspec.structs import replace

from unbraid import config
from unbraid.archive import Archive
from unbraid.commands import Command
from unbraid.commands.host import CommandHost
from unbraid.commands.request import Asker, Message, NickPeriod, Request, SharedChannel
from unbraid.commands.watches import is_theirs
from unbraid.ingest.imports.log_filter import LogFilter
from unbraid.ingest.live.writer_thread import WriterThread
from unbraid.ingest.masks import Masks
from unbraid.model import Kind, Line

NETWORK = "sandbox"
BOT = "unbraid"
_PAUSE = 5.0
_keys = count(1)


@dataclass
class _Visitor:
    account: str | None
    nick_periods: list[NickPeriod]
    key: int = field(default_factory=lambda: next(_keys))
    channels: dict[str, bool] = field(default_factory=dict)
    """Whether they are an operator, for each channel that they are in."""


class Sandbox:
    """People come, talk and ask; each step takes five seconds of the sandbox's own time.

    `commands` are offered besides the installed ones. Other keywords are settings, as in a file's
    `[defaults]`; `settings` is the rest of such a file. Where a method is given no channel, it
    means the first.
    """

    def __init__(
        self,
        *commands: Command,
        channels: Iterable[str] = ("#test",),
        settings: Mapping[str, Any] = {},
        **defaults: Any,
    ) -> None:
        self.channels = list(channels)
        self.now = float(int(time.time()) - 3600)
        """Add to it to let time pass."""
        self.budget = 380
        """The bytes that fit in a message."""
        self.closed: set[str] = set()
        """The channels that are invite-only or keyed."""
        self.notes: list[tuple[str, str]] = []
        """Each note that a watcher was sent: their nick, and its text."""
        self._people: dict[str, _Visitor] = {}
        with ExitStack() as stack:
            folder = Path(stack.enter_context(TemporaryDirectory()))
            listed = [{"name": name} for name in self.channels]
            network = {"name": NETWORK, "server": "localhost", "channels": listed}
            table = {"archive": "archive.db", "defaults": defaults, "networks": [network]}
            self.settings = config.parse(table | dict(settings), folder)
            self.archive = stack.enter_context(Archive.open(self.settings.archive, create=True))
            self.writer = WriterThread(self.archive, self.settings)
            stack.callback(self.writer.close)
            self.host = CommandHost(self.archive, self.writer, self.settings, commands)
            for channel in self.channels:
                self.writer.claim(NETWORK, channel)
                self.writer.present(NETWORK, channel, BOT, self.now)
            self.writer.start()
            self._stack = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def join(
        self, nick: str, channel: str = "", *, account: str | None = None, operator: bool = False
    ) -> list[Message]:
        """Enter the channel. Returns the newcomer's notice, if there is one."""
        channel = channel or self.channels[0]
        self.now += _PAUSE
        self._enter(nick, channel, account).channels[channel] = operator
        self._record(nick, channel, "", Kind.JOIN)
        if not self.settings.channel(NETWORK, channel).greet:
            return []
        request = self.request(nick, "", channel)
        if notice := self.host.greeting(request):
            self.host.note_greeting(request, delivered=True)
        return notice

    def part(self, nick: str, channel: str = "") -> None:
        """Once they have left their last channel, whoever uses the nick is someone else."""
        channel = channel or self.channels[0]
        self.now += _PAUSE
        self._record(nick, channel, "", Kind.PART)
        del self._people[nick].channels[channel]
        if not self._people[nick].channels:
            del self._people[nick]

    def rename(self, nick: str, new: str) -> None:
        self.now += _PAUSE
        for channel in self._people[nick].channels:
            self._record(nick, channel, new, Kind.NICK)
        self.host.renamed(self.request(nick, new, None))
        person = self._people[new] = self._people.pop(nick)
        held = NickPeriod(nick, person.nick_periods[-1].start, self.now)
        person.nick_periods[-1:] = held, NickPeriod(new, self.now)

    def say(self, nick: str, text: str, channel: str = "") -> list[Message]:
        """Say a line in the channel, as a member. Returns what the bot sends in turn."""
        channel = channel or self.channels[0]
        self.now += _PAUSE
        self._enter(nick, channel)
        rules = self.settings.channel(NETWORK, channel)
        [line] = LogFilter(rules).heard([self._line(nick, channel, text, Kind.MESSAGE)])
        if any(map(Masks(rules.ignore).match, (nick, line.nick))):
            return []
        is_command = self.host.is_command(NETWORK, channel, line.text, BOT)
        self.writer.hear(NETWORK, channel, line, is_command)
        request = self.request(nick, line.text, channel)
        if line.relay:
            asker = Asker(request.asker.key, line.nick, request.asker.mask)
            here = {channel: replace(request.shared_channels[channel], is_operator=False)}
            request = replace(request, asker=asker, shared_channels=here, relayed=True)
        if is_command:
            self.host.note_command(request)
            return self.send(request)
        self._tell_watchers(channel)
        return self.host.hint(request) if rules.hint_similar and not line.relay else []

    def ask(self, nick: str, text: str, channel: str = "") -> str:
        """As `say`, with the reply as one text: a line for each message."""
        return _joined(self.say(nick, text, channel))

    def whisper(self, nick: str, text: str) -> str:
        """Ask in private. Whoever has not joined or spoken is an outsider."""
        self.now += _PAUSE
        request = self.request(nick, text, None)
        self.host.note_command(request)
        return _joined(self.send(request))

    def request(self, nick: str, text: str, channel: str | None) -> Request:
        """What the connection would tell the host now, for a test to alter and `send`."""
        person = self._people.setdefault(nick, _Visitor(None, []))
        shared_channels = {
            name: SharedChannel(is_operator, name in self.closed, self._members(name))
            for name, is_operator in person.channels.items()
        }
        asker = Asker(person.key, nick, f"{nick}!*@*", person.account, tuple(person.nick_periods))
        return Request(NETWORK, channel, text, self.now, asker, shared_channels, BOT, self.budget)

    def send(self, request: Request) -> list[Message]:
        self.settle()
        return self.host.answer(request) if self.host.admit(request) else []

    def settle(self) -> None:
        """Wait until every line is in the archive, however slow the machine."""
        while self.writer.waiting and not self.writer.trouble:
            self.writer.drain(0.5)

    def _tell_watchers(self, channel: str) -> None:
        if not self.host.watchlist.is_watched(NETWORK, channel):
            return
        self.settle()
        in_sight = [person.key for person in self._people.values()]
        for match in self.host.watchlist.look(NETWORK, channel, self.now, in_sight, self.now) or ():
            for nick, person in self._people.items():
                if is_theirs(match.watch, person.key, person.account) and (
                    note := self.host.watch_note(self.request(nick, "", channel), match)
                ):
                    self.notes.append((nick, note.quoting))

    def _enter(self, nick: str, channel: str, account: str | None = None) -> _Visitor:
        person = self._people.get(nick)
        if person is None or not person.channels:
            person = self._people[nick] = _Visitor(account, [NickPeriod(nick, self.now)])
        person.channels.setdefault(channel, False)
        return person

    def _members(self, channel: str) -> frozenset[str]:
        return frozenset(nick for nick, who in self._people.items() if channel in who.channels)

    def _record(self, nick: str, channel: str, text: str, kind: Kind) -> None:
        self.writer.hear(NETWORK, channel, self._line(nick, channel, text, kind))

    def _line(self, nick: str, channel: str, text: str, kind: Kind) -> Line:
        account, closed = self._people[nick].account, channel in self.closed
        return Line(0, self.now, nick, text, kind, account=account, closed=closed)


def _joined(messages: Iterable[Message]) -> str:
    return "\n".join(message.text for message in messages)
