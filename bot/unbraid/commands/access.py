"""The one place that decides what an asker may read."""

from contextlib import ExitStack
from types import TracebackType
from typing import Self

from msgspec import Struct

from unbraid.archive import Archive, ChannelReader
from unbraid.commands.parsing import split_channel
from unbraid.commands.reply import Refusal
from unbraid.commands.request import Request, SharedChannel
from unbraid.config import ChannelDefaults, Settings
from unbraid.text.calls import Call

OUTSIDER = "I can only tell you about a channel that we are both in."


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
    named, rest = split_channel(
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


class Access:
    """One request's view of one channel that the asker is in, or of none."""

    def __init__(
        self,
        archive: Archive,
        request: Request,
        channel: str | None,
        settings: ChannelDefaults,
        all_settings: Settings,
    ) -> None:
        self.channel = channel if channel in request.shared_channels else None
        self.settings = settings
        self.is_current = True
        """Whether the archive holds all that was said there before the request."""
        self._archive, self._request, self._all_settings = archive, request, all_settings
        self._stack = ExitStack()
        self._reader: ChannelReader | None = None

    @property
    def shared_channel(self) -> SharedChannel:
        if self.channel is None:
            raise Refusal(OUTSIDER)
        return self._request.shared_channels[self.channel]

    @property
    def reader(self) -> ChannelReader:
        """Opened on first use, since a snapshot keeps an erasure from finishing."""
        if self._reader is None:
            opening = self._archive.reader(
                self._request.network,
                self.channel or "",
                closed="current" if self.shared_channel.closed else "none",
                last_open=self.shared_channel.last_open,
                horizon=self.settings.horizon(self._request.at, lookback=True),
                settings=self._all_settings,
            )
            self._reader = self._stack.enter_context(opening)
        return self._reader

    @property
    def conditions(self) -> tuple[bool, int] | None:
        """Changes when the channel opens or closes, and when any of its lines is erased."""
        return (self.shared_channel.closed, self.reader.revision) if self.channel else None

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        """The archive gets to see an error, and rewords its own."""
        self._stack.__exit__(kind, error, traceback)

    def refresh(self) -> None:
        """Let go of the snapshot, so that the next read sees what has been written since."""
        self._reader = None
        self._stack.close()
