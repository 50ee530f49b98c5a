"""The archive as records that `Restorer` takes back."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from msgspec.structs import astuple
from sqlalchemy import Connection

from unbraid.archive import ChannelName, ChannelReader, Entry, catalog
from unbraid.archive.prepared import driver_of
from unbraid.archive.store.channel import ChannelWriter
from unbraid.archive.store.corrections import Ledger
from unbraid.archive.store.opt_outs import Wishes
from unbraid.logs import export
from unbraid.model import thread_name
from unbraid.text.spans import ALL_TIME, Span


def records(
    connection: Connection, names: Sequence[ChannelName], span: Span, shareable: bool
) -> Iterator[export.Record]:
    """Lines alone if `shareable`, without the closed periods; the same for part of the time."""
    whole = span == ALL_TIME and not shareable
    channels = {name: catalog.find_channel(connection, name) for name in names}
    last_ids = (ChannelWriter(connection, channel).state()[2] for channel in channels.values())
    yield export.Header(export.FORMAT, next(last_ids, 0) if whole else None)
    for name, channel in channels.items():
        reader = ChannelReader(driver_of(connection), name, "none" if shareable else "all", None)
        yield from (_line_record(name, entry) for entry in reader.stream(span))
        if whole:
            yield from _ledger_records(name, Ledger(connection, channel))
    # Wishes come last, as they bar only what arrives after them.
    for name in {name.network: name for name in names}.values() if whole else ():
        wishes, place = Wishes(connection, channels[name]), astuple(name)
        yield from (export.OptOutRecord(*place, *astuple(wish)) for wish in wishes.opt_outs())
        yield from (export.ErasureRecord(*place, *astuple(wish)) for wish in wishes.erasures())


def _line_record(name: ChannelName, entry: Entry) -> export.LineRecord:
    line, tag = entry.line, entry.tag
    return export.LineRecord(
        name.network,
        name.channel,
        line.id,
        _moment(line.at),
        line.kind,
        line.nick,
        line.text,
        thread=thread_name(tag.thread) if tag else None,
        parent=tag.parent if tag else None,
        confidence=tag.confidence if tag else 1.0,
        pinned=entry.pinned,
        command=entry.command,
        closed=line.closed,
        target=line.target,
        account=line.account,
        relay=line.relay,
        msgid=line.msgid,
        reply_to=line.reply_to,
    )


def _ledger_records(name: ChannelName, ledger: Ledger) -> Iterator[export.Record]:
    network, channel = name.network, name.channel
    for line, heir in ledger.tombstones().items():
        yield export.TombstoneRecord(network, channel, line, heir)
    for c in ledger.corrections():
        yield export.CorrectionRecord(
            network,
            channel,
            _moment(c.at),
            c.author,
            c.action,
            c.line,
            c.value,
            c.before,
            c.undone_by,
        )
    for stay in ledger.stays():
        yield export.StayRecord(
            network, channel, stay.nick, _moment(stay.start), _moment(stay.until)
        )


def _moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
