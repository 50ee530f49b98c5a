"""One channel as the bot hears it: its lines, its replayed history, and when the bot was there."""

from collections.abc import Callable, Sequence
from itertools import groupby

from msgspec import Struct

from unbraid.archive import ChannelName, ChannelStore, Store
from unbraid.archive.values import Stay
from unbraid.config import ChannelDefaults
from unbraid.ingest.edits.privacy import blank_lines, erase_lines
from unbraid.ingest.imports.duplicates import Duplicates
from unbraid.ingest.live.gaps import mark_filled
from unbraid.ingest.own_replies import OwnReplies
from unbraid.ingest.recorder import Arrival, Recorder


class Heard(Arrival, frozen=True, gc=False):
    """A line from the connection, and whether the server was replaying it from its history."""

    replayed: bool = False


class Presence(Struct, frozen=True):
    """A moment at which the bot was in the channel, or was last known to be."""

    at: float
    nick: str | None
    """The bot's nick; None once it has left."""


class UnrecordedJoin(Struct, frozen=True):
    """A join by a bot that was killed before it stored anything of the channel."""

    at: float


class Filled(Struct, frozen=True):
    """A gap, or its later part, whose lines have all come from the server's history."""

    start: float
    end: float


class Redaction(Struct, frozen=True):
    """The server's word that a message was taken back."""

    msgid: str


class Change(Struct, frozen=True):
    """A change to the archive that must come before later lines. It may be made more than once."""

    make: Callable[[Store], None]
    when_committed: Callable[[], None] | None = None


Item = Heard | Presence | UnrecordedJoin | Filled | Redaction | Change


class _OpenStay(Struct, frozen=True):
    id: int
    nick: str


class LiveChannel:
    """Writes one channel's items. Tell it whether each transaction was committed."""

    def __init__(self, name: ChannelName, settings: ChannelDefaults) -> None:
        self.name = name
        self.has_redacted = False
        """Whether the last `write` erased or blanked a stored line."""
        self._settings = settings
        self._recorder: Recorder | None = None
        self._channel: ChannelStore
        self._stay: _OpenStay | None = None
        self._committed_stay: _OpenStay | None = None
        self._replay = Duplicates()
        self._replayed_until = 0.0
        self._tagging = True
        self._is_first_commit = True

    def write(self, store: Store, items: Sequence[Item]) -> None:
        if self._recorder is None:
            self._channel = store.channel(self.name, create=True)
            self._recorder = Recorder(self._settings)
        channel = store.channel_again(self._channel)
        self._recorder.tagging, self.has_redacted = self._tagging, False
        for replayed, group in groupby(items, lambda item: getattr(item, "replayed", None)):
            run = list(group)
            heard = [item for item in run if isinstance(item, Heard)]
            if replayed:
                self._write_replay(channel, self._recorder, heard)
            elif heard:
                self._recorder.record(channel, heard)
                if self._stay:
                    channel.presence.prolong(self._stay.id, heard[-1].line.at)
            else:
                self._write_notes(store, channel, run)

    @property
    def has_stay(self) -> bool:
        return self._committed_stay is not None

    def committed(self) -> bool:
        """Returns whether lines may be untagged. At first, an earlier run may have left some."""
        assert self._recorder is not None
        untagged = self._recorder.has_untagged or self._is_first_commit or not self._tagging
        self._committed_stay, self._tagging = self._stay, True
        self._recorder.has_untagged = self._is_first_commit = False
        return untagged

    def rolled_back(self, suspect_tags: bool) -> None:
        """With `suspect_tags` the next try threads nothing, so no algorithm can block the lines."""
        self._tagging = not suspect_tags
        self._recorder, self._stay, self._replay = None, self._committed_stay, Duplicates()

    def _write_replay(
        self, channel: ChannelStore, recorder: Recorder, heard: Sequence[Heard]
    ) -> None:
        """A replay that goes back in time is another replay, which may repeat the first."""
        own_replies = OwnReplies(channel.presence.stays())
        heard = [item for item in heard if item.line not in own_replies]
        start = 0
        for index, item in enumerate(heard):
            if item.line.at < self._replayed_until - 1:
                recorder.record(channel, heard[start:index], self._replay)
                start, self._replay = index, Duplicates()
            self._replayed_until = item.line.at
        recorder.record(channel, heard[start:], self._replay)

    def _write_notes(self, store: Store, channel: ChannelStore, items: Sequence[Item]) -> None:
        for item in items:
            match item:
                case Presence():
                    self._note(channel, item)
                case Change(make):
                    make(store)
                case Filled(start, end):
                    mark_filled(channel, start, end)
                case UnrecordedJoin(at) if not channel.presence.stays():
                    channel.presence.add(Stay("", at, at))  # A gap needs a stay before it.
        if msgids := [item.msgid for item in items if isinstance(item, Redaction)]:
            self._redact(channel, msgids)

    def _redact(self, channel: ChannelStore, msgids: Sequence[str]) -> None:
        entries = channel.lines.by_msgid(msgids)
        self.has_redacted |= bool(entries)
        if self._tagging:
            erase_lines(channel, entries, self._settings)
        else:
            blank_lines(channel, entries)

    def _note(self, channel: ChannelStore, presence: Presence) -> None:
        if self._stay:
            channel.presence.prolong(self._stay.id, presence.at)
        if presence.nick is None:
            self._stay, self._replay = None, Duplicates()
            if self._recorder:
                self._recorder.lose_sight()
        elif self._stay is None or self._stay.nick != presence.nick:
            stay = channel.presence.add(Stay(presence.nick, presence.at, presence.at))
            self._stay = _OpenStay(stay, presence.nick)
