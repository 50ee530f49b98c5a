"""The archive as records that `Restorer` takes back."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict

from unbraid.archive import ChannelName, ChannelStore, Entry, Store
from unbraid.archive.encoding import seconds_of
from unbraid.logs import export
from unbraid.model import Source, thread_name
from unbraid.text.spans import ALL_TIME, Span


def records(
    store: Store, names: Sequence[ChannelName], span: Span, shareable: bool
) -> Iterator[export.Record]:
    """Lines alone if `shareable`, without the closed periods; the same for part of the time."""
    whole = span == ALL_TIME and not shareable
    channels = {name: store.channel(name) for name in names}
    last_ids = (channel.state().last_id for channel in channels.values())
    yield export.Header(export.FORMAT, next(last_ids, 0) if whole else None, has_end=True)
    networks = {name.network: name for name in names}.values() if whole else ()
    for name in networks:
        for server in store.catalog.servers_of(name.network):
            yield _record(export.ServerRecord, name, server)
    for name, channel in channels.items():
        reader = store.reader(name, "none" if shareable else "all")
        # The modes come first, so that no line is open for even part of a restore.
        for mark in channel.modes.marks() if whole else ():
            at = _moment(seconds_of(mark.position))
            yield export.ModeRecord(name.network, name.channel, at, mark.sign)
        yield from (_line_record(name, entry, shareable) for entry in reader.stream(span))
        if whole:
            yield from _notes(name, channel)
    # Opt-outs and erasures come last, as they bar only what arrives after them.
    for name in networks:
        opt_outs = channels[name].opt_outs
        yield from (_record(export.OptOutRecord, name, each) for each in opt_outs.all())
        yield from (_record(export.ErasureRecord, name, each) for each in opt_outs.erasures())
    yield export.End()


def _line_record(name: ChannelName, entry: Entry, shareable: bool) -> export.LineRecord:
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
        refined=tag is not None and tag.source is Source.REFINED,
        command=entry.command,
        closed=line.closed,
        target=line.target,
        account=line.account,
        relay=line.relay,
        msgid=line.msgid,
        reply_to=line.reply_to,
        # A shareable export has the end of each closed period but not its start.
        inferred=entry.inferred and not shareable,
    )


def _notes(name: ChannelName, stored: ChannelStore) -> Iterator[export.Record]:
    for line, heir in stored.lines.tombstones().items():
        yield export.TombstoneRecord(name.network, name.channel, line, heir)
    for each in stored.corrections.all():
        yield _record(export.CorrectionRecord, name, each, at=_moment(each.at))
    for watch in stored.watches.all():
        yield _record(export.WatchRecord, name, watch, at=_moment(watch.at))
    for stay in stored.presence.stays():
        start, until = _moment(stay.start), _moment(stay.until)
        yield _record(export.StayRecord, name, stay, start=start, until=until)


def _record(
    kind: type[export.Note], name: ChannelName, value: Struct, **others: Any
) -> export.Note:
    """A record whose fields are `others`, and for the rest the value's of the same names."""
    fields = asdict(name) | asdict(value) | others
    return kind(**{field: fields[field] for field in kind.__struct_fields__})


def _moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
