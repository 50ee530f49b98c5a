"""Turning a row of `lines` into an `Entry`, and back."""

from typing import Any

from msgspec.structs import asdict
from sqlalchemy import ColumnElement, Row

from unbraid.archive.encoding import seconds_of
from unbraid.archive.schema import lines
from unbraid.archive.values import Entry
from unbraid.model import Line, Source, Tag
from unbraid.text.nicks import fold


def entry_of(row: Row[Any]) -> Entry:
    # Spelled out, as `by_name` takes twice as long and a page reads thousands of lines.
    line = Line(
        id=row.id,
        at=seconds_of(row.at),
        nick=row.nick,
        text=row.text,
        kind=row.kind,
        target=row.target,
        account=row.account,
        relay=row.relay,
        msgid=row.msgid,
        reply_to=row.reply_to,
        closed=row.closed,
    )
    if row.thread is None:
        return Entry(line, row.at, None, row.command, row.inferred)
    tag = Tag(row.id, row.parent, row.thread, row.confidence / 100, row.source)
    return Entry(line, row.at, tag, row.command, row.inferred)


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
