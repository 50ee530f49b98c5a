"""Importing a set of files: which channel each belongs to, and what became of its lines."""

import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from datetime import UTC, date, tzinfo
from pathlib import Path
from typing import IO

from msgspec import Struct

from unbraid.archive import Archive, ChannelName
from unbraid.archive.connections import ArchiveError
from unbraid.archive.store.catalog import DEFAULT_NETWORK
from unbraid.archive.values import ModeMark
from unbraid.config import ChannelText, Name, Settings, check
from unbraid.cores import usable_cores
from unbraid.errors import UnbraidError
from unbraid.ingest.imports.alignment import SLACK
from unbraid.ingest.imports.importer import Importer, Progress
from unbraid.ingest.imports.modes_ahead import note_ahead, withdraw
from unbraid.ingest.imports.restorer import Restorer
from unbraid.ingest.recorder import Outcome
from unbraid.logs import Log, NotALog, Tally, find_logs
from unbraid.logs.export import Export, is_export
from unbraid.logs.paths import channel_in, network_in
from unbraid.logs.playback import without_playback
from unbraid.logs.source import LogFile, copy_of, is_pipe, open_source
from unbraid.model import Line
from unbraid.tagging.process import TaggerProcess

LARGE = 1_000_000
"""From so many bytes on, a second process saves an import more time than it takes to start."""
_FUTURE = 2 * 86_400


class Hints(Struct, frozen=True):
    """What the operator said about the logs."""

    network: str | None = None
    channel: str | None = None
    zone: tzinfo | None = None
    day: date | None = None
    closed: bool | None = None
    encoding: str | None = None


class FileReport(Outcome, kw_only=True):
    """One file. `new`, `duplicate`, `withheld`, `skipped` and `unread` add up to its rows."""

    file: str
    format: str | None = None
    network: str | None = None
    channel: str | None = None
    zone: str | None = None
    skipped: int = 0
    unread: int = 0
    first_unread: tuple[int, str] | None = None
    clock_behind: int = 0
    """Seconds, if its lines matched stored ones at clearly other times."""
    corrections_left_out: int = 0
    warnings: tuple[str, ...] = ()
    passed_over: str | None = None
    """Why a file found in a folder was not taken for a channel's log."""
    error: str | None = None

    def count(self, tally: Tally) -> None:
        self.skipped, self.unread = tally.skipped, tally.unread
        self.first_unread = tally.first_unread
        self.warnings = tuple(tally.warnings.values())


class _NoChannel(UnbraidError):  # noqa: N818
    """The log may be a private conversation, or a server's window."""


class FileImport:
    """One run of `unbraid import`."""

    def __init__(
        self,
        archive: Archive,
        settings: Settings,
        paths: Sequence[Path],
        hints: Hints,
        dry_run: bool,
    ) -> None:
        check("--channel", hints.channel, ChannelText)
        check("--network", hints.network, Name)
        self._archive, self._settings, self._hints = archive, settings, hints
        self._importer = Importer(archive, settings, dry_run)
        self._marks_ahead: dict[Path, list[ModeMark]] = {}
        self._named = set(paths)
        self._files = list(find_logs(paths))
        self._networks_in_paths = {name.lower() for name in map(network_in, self._files) if name}
        self._paths_name_channels = any(map(channel_in, self._files))
        several = hints.channel and len(self._files) > 1
        self._channels = (
            {name.lower() for name in map(_own_channel, self._files) if name} if several else set()
        )
        self.size = sum(path.stat().st_size for path in self._files if path.is_file()) or None

    @property
    def channels(self) -> list[ChannelName]:
        return self._importer.channels

    def run(self, advance: Callable[[int], None]) -> Iterator[FileReport]:
        """Import the files, telling `advance` the bytes done. A bad one stops only itself."""
        with ExitStack() as stack:
            if (self.size or 0) >= LARGE and not self._importer.dry_run and usable_cores() > 1:
                self._importer.taggers = stack.enter_context(closing(TaggerProcess()))
            copies = {p: stack.enter_context(copy_of(p)) for p in self._files if is_pipe(p)}
            if self._hints.closed is None and not self._importer.dry_run:
                for path in self._files:
                    self._read_modes_ahead(path, copies.get(path))
            yield from self._import_each(copies, advance)

    def _import_each(
        self, copies: dict[Path, IO[bytes]], advance: Callable[[int], None]
    ) -> Iterator[FileReport]:
        done = 0
        for path in self._files:
            report = FileReport(file=str(path))
            try:
                with open_source(path, self._hints.encoding, copies.get(path)) as source:
                    read = self._restore if is_export(source.head) else self._add_log
                    read(source, report, lambda: advance(done + source.position))  # noqa: B023
                    done += source.size or 0
            except ArchiveError:
                raise
            except UnbraidError as error:
                if path not in self._named and _is_no_channels_log(path, error):
                    report.passed_over = str(error)
                else:
                    report.error = f"{path}: {error}" if report.format else str(error)
            yield report

    def _read_modes_ahead(self, path: Path, copy: IO[bytes] | None) -> None:
        try:
            with open_source(path, self._hints.encoding, copy) as source:
                if is_export(source.head):
                    return
                log = Log(source, zone=self._hints.zone, day=self._hints.day)
                if log.may_close_or_open():
                    name = ChannelName(self._network(log), self._channel(log, source))
                    self._marks_ahead[path] = note_ahead(self._importer, name, self._lines(log))
        except ArchiveError:
            raise
        except UnbraidError:
            pass  # It is reported when the file has its turn.

    def _lines(self, log: Log) -> Iterator[Line]:
        return without_playback(_believable(log), log.zone or self._hints.zone or UTC, log.tally)

    def _restore(self, source: LogFile, report: FileReport, progress: Progress) -> None:
        if self._hints.closed is not None:
            raise UnbraidError(f"{source.name} says itself which of its lines are closed")
        if source.encoding:
            raise UnbraidError(f"{source.name} is an export, and takes no --encoding")
        export, restorer = Export(source), Restorer(self._importer, report, progress)
        report.format = export.format
        export.refuse_if_cut()
        restorer.restore(record for _, record in export.records())
        report.count(export.tally)
        report.corrections_left_out = restorer.corrections_left_out

    def _add_log(self, source: LogFile, report: FileReport, progress: Progress) -> None:
        hints = self._hints
        log = Log(source, zone=hints.zone, day=hints.day)
        if log.format == "empty":
            report.format, report.skipped = log.format, sum(1 for _ in source.rows())
            return
        name = ChannelName(self._network(log), self._channel(log, source))
        report.format, report.network, report.channel = log.format, name.network, name.channel
        report.zone = str(log.zone) if log.zone else None
        lines = self._lines(log)
        offset = self._importer.add_log(name, lines, report, hints.closed, progress, log.zone)
        if marks := self._marks_ahead.pop(source.path, None):
            withdraw(self._importer, name, marks)
        report.count(log.tally)
        if report.first_unread and not report.new + report.duplicate + report.withheld:
            cause = log.tally.warnings.get("encoding", f"the first is {report.first_unread[1]}")
            raise UnbraidError(f"no line could be read; {cause[:200]}")
        report.clock_behind = round(offset) if abs(offset) > SLACK else 0

    def _channel(self, log: Log, source: LogFile) -> str:
        """The log's channel. `--channel` may rename one, but never takes in others or a query."""
        given = self._hints.channel
        if log.channel:
            return given if given and len(self._channels) <= 1 else log.channel
        if len(self._files) > 1 and (
            self._paths_name_channels or _is_named_after_a_speaker(source)
        ):
            raise _NoChannel(f"{source.name} names no channel; if it is one's, import it alone")
        if given:
            return given
        raise UnbraidError(f"{source.name} does not say which channel it is from; give --channel")

    def _network(self, log: Log) -> str:
        given = self._hints.network
        if given and (len(self._networks_in_paths) <= 1 or not log.network):
            return given
        if log.network:
            return log.network
        with self._archive.reading() as store:
            known = store.catalog.networks()
        known = known or [network.name for network in self._settings.networks]
        if len(known) > 1:
            raise UnbraidError(f"give --network, as there are several: {', '.join(known)}")
        return known[0] if known else DEFAULT_NETWORK


def _is_no_channels_log(path: Path, error: UnbraidError) -> bool:
    """Whether to pass the file over. One that is named after a channel must be readable."""
    return isinstance(error, _NoChannel) or (
        isinstance(error, NotALog) and not (path.name.startswith("#") and ".log" in path.suffixes)
    )


def _own_channel(path: Path) -> str | None:
    if path.is_file():
        with suppress(UnbraidError), open_source(path) as source:
            return Log(source, need_date=False).channel
    return None


def _is_named_after_a_speaker(source: LogFile) -> bool:
    """Whether the file has the name of someone who speaks in it, as a private log does."""
    speaking = re.compile(rf"[<\t\])] *{re.escape(source.path.stem)}[>\t:!]", re.IGNORECASE)
    return any(map(speaking.search, source.head))


def _believable(log: Log) -> Iterator[Line]:
    """The lines less any with a wild date, which would spoil the channel's order for good."""
    latest = time.time() + _FUTURE
    for line in log.lines():
        if 0 <= line.at <= latest:
            yield line
        else:
            log.tally.count_unread(line.id, "(dated before 1970, or in the future)")
