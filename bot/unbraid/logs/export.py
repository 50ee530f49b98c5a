"""Our own export: JSON Lines, each a record that names its type."""

from collections import deque
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from unbraid.errors import UnbraidError
from unbraid.logs.source import LogFile
from unbraid.logs.tally import Tally
from unbraid.model import Kind, Line, Source, Tag

FORMAT = 1
Moment = Annotated[datetime, Meta(tz=True)]
Id = Annotated[int, Meta(ge=1, lt=2**36)]
_RECOGNISED_WITHIN = 5
_LONGEST_ROW = 2**27
"""In characters. A correction lists each line that it moved, in about twenty."""


class Header(Struct, tag="unbraid", omit_defaults=True):
    """The first record of an export."""

    format: int
    last_id: Annotated[int, Meta(ge=0, lt=2**36)] | None = None
    """Given if whole channels follow, whose ids and threads can then be kept."""
    has_end: bool = False
    """Whether an `End` follows the records. The exports of release 0.1.0 have none."""


class End(Struct, tag="end"):
    """The last record, without which an export is known to have been cut short."""


class _Placed(Struct, omit_defaults=True):
    """A record about one channel. Its other fields are those of the archive's value."""

    network: str
    channel: str


class LineRecord(_Placed, tag="line"):
    id: Id
    at: Moment
    kind: Kind
    nick: str
    text: str
    thread: Annotated[str, Meta(pattern=r"\At\d{1,11}\Z")] | None = None
    parent: Id | None = None
    confidence: Annotated[float, Meta(ge=0, le=1)] = 1.0
    pinned: bool = False
    refined: bool = False
    command: bool = False
    closed: bool = False
    target: str | None = None
    account: str | None = None
    relay: str | None = None
    msgid: str | None = None
    reply_to: str | None = None
    inferred: bool = False
    """Whether `closed` follows from the modes, so that a later import may correct it."""

    def line(self, id: int) -> Line:
        extras = self.target, self.account, self.relay, self.msgid, self.reply_to, self.closed
        return Line(id, self.at.timestamp(), self.nick, self.text, self.kind, *extras)

    def tag(self, shift: int) -> Tag | None:
        """The line's tag, if it has one, with `shift` added to every id."""
        if self.thread is None:
            return None
        parent = self.parent and self.parent + shift
        source = Source.REFINED if self.refined else Source.LIVE
        source = Source.PERSON if self.pinned else source
        return Tag(self.id + shift, parent, int(self.thread[1:]) + shift, self.confidence, source)


class TombstoneRecord(_Placed, tag="tombstone"):
    id: Id
    heir: Id | None = None


class CorrectionRecord(_Placed, tag="correction"):
    at: Moment
    author: str
    action: str
    line: Id
    value: str
    before: list[tuple[Id, Id | None, bool]]
    undone_by: str | None = None


class StayRecord(_Placed, tag="stay"):
    nick: str
    start: Moment
    until: Moment


class ModeRecord(_Placed, tag="modes"):
    at: Moment
    sign: Annotated[str, Meta(pattern=r"\A(foreseen )?(hearsay )?(([+-][ik])+|[a-z ]+)\Z")]


class ServerRecord(_Placed, tag="server"):
    host: str
    port: Annotated[int, Meta(ge=0, lt=2**16)]
    own_name: str = ""
    network_name: str = ""


class WatchRecord(_Placed, tag="watch"):
    words: str
    at: Moment
    nick: str
    account: str | None = None


class OptOutRecord(_Placed, tag="opt-out"):
    identity: bytes
    owner: bytes | None = None


class ErasureRecord(_Placed, tag="erasure"):
    identity: bytes
    start: float
    until: float
    checksum: int | None = None


Note = (
    TombstoneRecord
    | CorrectionRecord
    | StayRecord
    | WatchRecord
    | ModeRecord
    | ServerRecord
    | OptOutRecord
    | ErasureRecord
)
Record = Header | LineRecord | Note | End
_decode = msgspec.json.Decoder(Record).decode


def is_export(head: Sequence[str]) -> bool:
    rows = [row for row in head if row.strip()][:_RECOGNISED_WITHIN]
    return any(_parse(row) for row in rows)


def _parse(row: str) -> Record | None:
    try:
        record: Record = _decode(row)
    except (msgspec.DecodeError, UnicodeError):
        return None
    return record


class Export:
    """A file that `unbraid export` wrote."""

    format = "unbraid"
    dated = True

    def __init__(self, source: LogFile) -> None:
        self._source = source
        self.tally = Tally()

    def refuse_if_cut(self) -> None:
        """Look at the file's end before anything is restored."""
        rows = filter(str.strip, self._source.read_again(_LONGEST_ROW))
        first = next(rows)
        [last] = deque(rows, maxlen=1) or [first]
        header, final = _parse(first), _parse(last)
        has_end = isinstance(header, Header) and header.has_end
        if not isinstance(final, End) if has_end else final is None and last.startswith("{"):
            raise self._cut_short("nothing was imported")

    def _cut_short(self, result: str) -> UnbraidError:
        return UnbraidError(
            f"the export is cut short, and so lacks its opt-outs and erasures; {result}"
        )

    def records(self) -> Iterator[tuple[int, Record]]:
        """The records, each with its row's number from 1. Raises at the end of a cut export."""
        awaits_end = False
        for number, row in enumerate(self._source.rows(_LONGEST_ROW), 1):
            record = _parse(row)
            if isinstance(record, Header):
                if record.format > FORMAT:
                    raise UnbraidError(f"{self._source.name} was exported by a newer unbraid")
                if awaits_end:
                    break
                awaits_end = record.has_end
            elif isinstance(record, End):
                awaits_end = False
            if isinstance(record, LineRecord):
                self.tally.read += 1
            elif record or not row.strip():
                self.tally.skipped += 1
            else:
                self.tally.count_unread(number, row)
            if record:
                yield number, record
        if awaits_end:
            raise self._cut_short("import the whole one to complete what was read")

    def lines(self) -> Iterator[Line]:
        """The export as one channel's log."""
        place = None
        for number, record in self.records():
            if isinstance(record, LineRecord):
                place = place or (record.network, record.channel)
                if place != (record.network, record.channel):
                    raise UnbraidError(f"{self._source.name} holds several channels; export one")
                yield record.line(number)
