"""One channel as the bot hears it: its lines, its replayed history, and when the bot was there."""

from collections.abc import Sequence
from itertools import groupby

from msgspec import Struct
from sqlalchemy import Connection

from unbraid.archive import ChannelName, catalog
from unbraid.archive.store.corrections import Ledger
from unbraid.archive.values import Stay
from unbraid.config import ChannelDefaults
from unbraid.ingest.imports.duplicates import Duplicates
from unbraid.ingest.recorder import Arrival, Recorder


class Heard(Arrival, frozen=True, gc=False, tag=0, array_like=True, omit_defaults=True):
    replayed: bool = False


class Presence(Struct, frozen=True, tag=1, array_like=True):
    at: float
    nick: str | None
    """The bot's nick; None once it has left."""


Item = Heard | Presence


class _Visit(Struct, frozen=True):
    stay: int
    nick: str


class LiveChannel:
    def __init__(self, name: ChannelName, settings: ChannelDefaults, server: str | None) -> None:
        self.name = name
        self._settings, self._server = settings, server
        self._recorder: Recorder | None = None
        self._visit: _Visit | None = None
        self._committed_visit: _Visit | None = None
        self._replay = Duplicates()
        self._replayed_until = 0.0
        self._tagging = True

    def write(self, connection: Connection, items: Sequence[Item]) -> None:
        if self._recorder is None:
            self._recorder = Recorder(catalog.ensure_channel(connection, self.name), self._settings)
            if self._server:  # so that no other server takes this network for an imported one
                catalog.note_server(connection, self.name.network, self._server)
        self._recorder.tagging = self._tagging
        ledger = Ledger(connection, self._recorder.channel)
        for replayed, group in groupby(items, lambda item: getattr(item, "replayed", None)):
            run = list(group)
            heard = [item for item in run if isinstance(item, Heard)]
            if replayed:
                self._write_replay(connection, self._recorder, heard)
            elif heard:
                self._recorder.record(connection, heard)
                if self._visit:
                    ledger.prolong_stay(self._visit.stay, heard[-1].line.at)
            for item in run:
                if isinstance(item, Presence):
                    self._note(ledger, item)

    def committed(self) -> bool:
        """Returns whether lines were left untagged."""
        assert self._recorder is not None
        self._committed_visit, self._tagging = self._visit, True
        untagged, self._recorder.has_untagged = self._recorder.has_untagged, False
        return untagged

    def rolled_back(self, suspect_tags: bool) -> None:
        """With `suspect_tags` the next try stores the lines untagged, so they cannot be blocked."""
        self._tagging = not suspect_tags
        if self._recorder:
            self._recorder.close()
        self._recorder, self._visit, self._replay = None, self._committed_visit, Duplicates()

    def _write_replay(
        self, connection: Connection, recorder: Recorder, heard: Sequence[Heard]
    ) -> None:
        """A replay that goes back in time is another replay, which may repeat the first."""
        start = 0
        for index, item in enumerate(heard):
            if item.line.at < self._replayed_until - 1:
                recorder.record(connection, heard[start:index], self._replay)
                start, self._replay = index, Duplicates()
            self._replayed_until = item.line.at
        recorder.record(connection, heard[start:], self._replay)

    def _note(self, ledger: Ledger, presence: Presence) -> None:
        if self._visit:
            ledger.prolong_stay(self._visit.stay, presence.at)
        if presence.nick is None:
            self._visit, self._replay = None, Duplicates()
        elif self._visit is None or self._visit.nick != presence.nick:
            stay = ledger.add_stay(Stay(presence.nick, presence.at, presence.at))
            self._visit = _Visit(stay, presence.nick)
