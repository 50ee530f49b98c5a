"""Turning a row of `lines` into an `Entry`, and back."""

from typing import Any

from msgspec.structs import asdict
from sqlalchemy import ColumnElement, Row

from unbraid.archive.encoding import seconds_of
from unbraid.archive.schema import lines
from unbraid.archive.values import Entry
from unbraid.model import Line, Source, Tag
from unbraid.text.nicks import fold


def entry_of(row: Row[*tuple[Any, ...]]) -> Entry:
    """Of a row with all the table's columns."""
    # Unpacked, as reading by name takes four times as long and a page reads thousands of lines.
    id_, _, at, nick, text, kind, target, account, relay, msgid, reply_to, closed, *rest = row
    command, parent, thread, confidence, source, _, inferred = rest
    line = Line(
        id_,
        seconds_of(at),
        nick,
        text,
        kind,
        target=target,
        account=account,
        relay=relay,
        msgid=msgid,
        reply_to=reply_to,
        closed=closed,
    )
    tag = None if thread is None else Tag(id_, parent, thread, confidence / 100, source)
    return Entry(line, at, tag, command, inferred)


def line_columns(channel: int, entry: Entry) -> dict[str, object]:
    columns = asdict(entry.line)
    columns["channel"], columns["at"] = channel, entry.position
    columns["command"], columns["inferred"] = entry.command, entry.inferred
    columns["nick_key"] = fold(entry.line.nick)
    columns.update(tag_columns(entry.tag))
    return columns


def said_by(nick: str) -> ColumnElement[bool]:
    """The lines of this nick, however it is spelled."""
    return lines.c.nick_key == fold(nick)


def tag_columns(tag: Tag | None) -> dict[str, object]:
    if tag is None:
        return {"parent": None, "thread": None, "confidence": None, "source": Source.LIVE}
    confidence = round(tag.confidence * 100)
    return {
        "parent": tag.parent,
        "thread": tag.thread,
        "confidence": confidence,
        "source": tag.source,
    }
