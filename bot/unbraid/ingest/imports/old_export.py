"""Adding to an export of release 0.1.0 what today's exports say of closed periods.

That release missed some, so the lines that it imported are judged again, as in a migration.
"""

from bisect import bisect_right, insort
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import timedelta
from itertools import groupby
from tempfile import TemporaryFile

import msgspec
from msgspec.structs import replace

from unbraid.ingest.closed_periods.sources import changes_in
from unbraid.ingest.closed_periods.timeline import Sighting
from unbraid.logs.export import Header, LineRecord, ModeRecord, Record, StayRecord
from unbraid.text.pseudo_users import without_pseudo_users

_MARGIN = timedelta(seconds=1)


def in_current_form(records: Iterable[Record]) -> Iterator[Record]:
    """A partial export passes unchanged, as it may lack the starts of its closed periods."""
    header: Header | None = None

    def old_header(record: Record) -> Header | None:
        nonlocal header
        header = record if isinstance(record, Header) else header
        return header if header and header.last_id is not None and not header.has_end else None

    for is_old, group in groupby(records, old_header):
        if is_old:
            yield from _upgraded(group)
        else:
            yield from group


class _Stays:
    """When the bot was in each channel."""

    def __init__(self) -> None:
        self._in: dict[tuple[str, str], list[StayRecord]] = defaultdict(list)

    def add(self, stay: StayRecord) -> None:
        insort(self._in[stay.network, stay.channel], stay, key=lambda each: each.start)

    def around(self, line: LineRecord) -> StayRecord | None:
        stays = self._in[line.network, line.channel]
        begun = bisect_right(stays, line.at, key=lambda each: each.start)
        return stays[begun - 1] if begun and line.at <= stays[begun - 1].until + _MARGIN else None


def _upgraded(records: Iterator[Record]) -> Iterator[Record]:
    """The stays come after the lines that they explain, so the records wait in a file."""
    yield next(records)
    stays, decode = _Stays(), msgspec.json.Decoder(Record).decode
    with TemporaryFile() as file:
        for record in records:
            file.write(msgspec.json.encode(record) + b"\n")
            if isinstance(record, StayRecord):
                stays.add(record)
        file.seek(0)
        yield from _modes(map(decode, file), stays)
        file.seek(0)
        for record in map(decode, file):
            if isinstance(record, LineRecord) and not (record.closed or stays.around(record)):
                record = replace(record, inferred=True)
            yield record


def _modes(records: Iterable[Record], stays: _Stays) -> Iterator[ModeRecord]:
    """Each change of mode, and how the bot found the channel and left it."""
    lines = (record for record in records if isinstance(record, LineRecord))
    for stay, heard in groupby(lines, stays.around):
        for number, line in enumerate(heard):
            for mark in changes_in([(each, 0) for each in without_pseudo_users([line.line(0)])]):
                yield ModeRecord(line.network, line.channel, line.at, mark.sign)
            if stay and not number:
                yield _sighting(line)
        if stay:
            yield _sighting(line)


def _sighting(line: LineRecord) -> ModeRecord:
    seen = Sighting.CLOSED if line.closed else Sighting.OPEN
    return ModeRecord(line.network, line.channel, line.at, seen)
