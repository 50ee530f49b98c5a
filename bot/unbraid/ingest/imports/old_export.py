"""Bringing an export of release 0.1.0 up to date, as the migration does an archive.

That release missed some closed periods, so the lines that it imported are judged again. It also
pinned the lines of a thread that was only given a title or a status, and those are freed.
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
from unbraid.ingest.edits.corrections import REGROUPINGS
from unbraid.logs.export import (
    CorrectionRecord,
    Header,
    LineRecord,
    ModeRecord,
    Record,
    StayRecord,
)
from unbraid.text.pseudo_users import without_pseudo_users

_MARGIN = timedelta(seconds=1)


def in_current_form(records: Iterable[Record]) -> Iterator[Record]:
    """The records in today's form. A partial export, which may lack a `+i`, is unchanged."""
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


class _StaysByChannel:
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
    """One old export's records. They wait in a file, as its stays and corrections come last."""
    yield next(records)
    stays, decode = _StaysByChannel(), msgspec.json.Decoder(Record).decode
    placed: set[int] = set()
    with TemporaryFile() as file:
        for record in records:
            file.write(msgspec.json.encode(record) + b"\n")
            if isinstance(record, StayRecord):
                stays.add(record)
            elif isinstance(record, CorrectionRecord) and _is_standing_regrouping(record):
                placed.update(line for line, _, _ in record.before)
        file.seek(0)
        yield from _modes(map(decode, file), stays)
        file.seek(0)
        for record in map(decode, file):
            if isinstance(record, LineRecord):
                inferred = not (record.closed or stays.around(record))
                pinned = record.pinned and record.id in placed
                record = replace(record, inferred=inferred, pinned=pinned)
            yield record


def _is_standing_regrouping(correction: CorrectionRecord) -> bool:
    return correction.action in REGROUPINGS and correction.undone_by is None


def _modes(records: Iterable[Record], stays: _StaysByChannel) -> Iterator[ModeRecord]:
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
