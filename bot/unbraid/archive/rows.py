"""Turning a row of `lines` into an `Entry`, and back."""

from collections.abc import Callable
from operator import itemgetter
from typing import Any

from msgspec.structs import asdict
from sqlalchemy import ColumnElement, Row

from unbraid.archive.encoding import seconds_of
from unbraid.archive.schema import lines
from unbraid.archive.values import Entry
from unbraid.model import Line, Source, Tag
from unbraid.text.nicks import fold
from unbraid.text.relays import author_in


def _picker(*names: str) -> Callable[[tuple[Any, ...]], Any]:
    """Takes the named columns from a row, several times as quickly as the row's attributes do."""
    return itemgetter(*map(lines.c.keys().index, names))


_LINE = _picker(*(name for name in Line.__struct_fields__ if name in lines.c))
_TAG = _picker("parent", "thread", "confidence", "source")
_MARKS = _picker("command", "inferred")


def entry_of(row: Row[*tuple[Any, ...]]) -> Entry:
    """Of a row with all the table's columns."""
    values = tuple(row)
    line, position, *rest = _LINE(values)
    parent, thread, confidence, source = _TAG(values)
    tag = None if thread is None else Tag(line, parent, thread, confidence / 100, source)
    return Entry(Line(line, seconds_of(position), *rest), position, tag, *_MARKS(values))


def line_columns(channel: int, entry: Entry) -> dict[str, object]:
    columns = asdict(entry.line)
    columns["channel"], columns["at"] = channel, entry.position
    columns["command"], columns["inferred"] = entry.command, entry.inferred
    columns["nick_key"] = fold(entry.line.nick)
    columns["author_key"] = author_key(entry.line.text)
    columns.update(tag_columns(entry.tag))
    return columns


def said_by(nick: str) -> ColumnElement[bool]:
    """The lines of this nick, however it is spelled."""
    return lines.c.nick_key == fold(nick)


def passed_on_for(nick: str) -> ColumnElement[bool]:
    """The lines with which a bridge that is not listed, or somebody quoting, gives their words."""
    return lines.c.author_key == fold(nick)


def author_key(text: str) -> str | None:
    author = author_in(text)
    return author and fold(author)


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
