"""The one place that decides what an asker may read."""

import re
from collections.abc import Collection
from contextlib import ExitStack

from msgspec import Struct

from unbraid.archive import Archive, ChannelReader, Thread
from unbraid.commands.reply import Refusal
from unbraid.commands.request import Request, SharedChannel
from unbraid.config import Settings, same_name
from unbraid.model import thread_name
from unbraid.text.calls import Call

OUTSIDER = "I can only tell you about a channel that we are both in."
# `#123` is likelier an issue that someone is searching for.
_CHANNEL = re.compile(r"[#&](?!\d+$)\S+")


class ChannelChoice(Struct, frozen=True):
    """The channel that a call is about, and its remaining arguments."""

    channel: str | None
    args: str
    """Without the channel's name."""
    guessed: bool = False


def choose_channel(request: Request, call: Call, optional: bool, last: str | None) -> ChannelChoice:
    """The channel that a call is about, which the asker is in.

    In a channel it is always that one. In private it is the one named, or else the only one that
    they are in, or else the `last` that they asked about.
    """
    named, rest = _split_channel(
        call.args, [request.channel] if request.channel else request.shared_channels
    )
    joined = list(request.shared_channels)
    if request.channel:
        choice = ChannelChoice(request.channel, rest if named == request.channel else call.args)
    elif named:
        choice, optional = ChannelChoice(named, rest), False
    elif len(joined) <= 1:
        choice = ChannelChoice(next(iter(joined), None), rest)
    elif last in joined or optional:
        choice = ChannelChoice(last, rest, guessed=True)
    else:
        raise Refusal(f"Which channel? Name it first, as in: {call.name} {joined[0]} {rest}")
    if choice.channel in request.shared_channels:
        return choice
    if optional:
        return ChannelChoice(None, choice.args)
    raise Refusal(OUTSIDER)


def _split_channel(args: str, joined: Collection[str]) -> tuple[str | None, str]:
    """The channel that the arguments start or end with, and the rest of them.

    Only the asker's own channels are looked at, so the result says nothing of any other.
    """
    first, _, after = args.partition(" ")
    before, _, last = args.rpartition(" ")
    for word, rest in ((first, after), (last, before)):
        for channel in joined:
            if same_name(channel, word):
                return channel, rest.strip()
    return (first, after.strip()) if _CHANNEL.fullmatch(first) else (None, args)


class Access(ExitStack):
    """One request's view of one channel that the asker is in, or of none. Use it in a `with`."""

    def __init__(
        self, archive: Archive, request: Request, channel: str | None, settings: Settings
    ) -> None:
        super().__init__()
        self.channel = channel if channel in request.shared_channels else None
        self.settings = settings.channel(request.network, channel or "")
        self.is_current = True
        """Whether the archive holds all that was said there before the request."""
        self._archive, self._request, self._all_settings = archive, request, settings
        self._reader: ChannelReader | None = None

    @property
    def shared_channel(self) -> SharedChannel:
        if self.channel is None:
            raise Refusal(OUTSIDER)
        return self._request.shared_channels[self.channel]

    @property
    def reader(self) -> ChannelReader:
        """What the asker may see. It opens on first use, as a snapshot delays an erasure."""
        if self._reader is None:
            opening = self._archive.reader(
                self._request.network,
                self.channel or "",
                closed="current" if self.shared_channel.closed else "none",
                last_open=self.shared_channel.last_open,
                horizon=self.settings.horizon(self._request.at, lookback=True),
                settings=self._all_settings,
            )
            self._reader = self.enter_context(opening)
        return self._reader

    @property
    def conditions(self) -> tuple[bool, int] | None:
        """A value that changes when the channel opens or closes, or any of its lines is erased."""
        return (self.shared_channel.closed, self.reader.revision) if self.channel else None

    def thread(self, line: int) -> Thread:
        """The thread that holds this line. One that the asker may not read does not exist."""
        if thread := self.reader.thread(line):
            return thread
        raise Refusal(f"There is no thread {thread_name(line)} here.")

    def refresh(self) -> None:
        """Let go of the snapshot, so that the next read sees what has been written since."""
        self._reader = None
        self.close()
