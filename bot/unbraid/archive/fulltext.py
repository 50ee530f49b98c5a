"""The full-text index of all spoken lines, and the form in which text goes into it.

It stores no text, so removing a line needs the very text that was added: a change to `indexed`
needs a migration.
"""

import re
from collections.abc import Iterable
from unicodedata import ucd_3_2_0

from sqlalchemy import Connection, column, insert, table

from unbraid.archive.prepared import Prepared
from unbraid.model import Line

_ID_BITS = 40
ID_MASK = (1 << _ID_BITS) - 1

# Its own copy of the colour codes, since what was indexed must never change with the text layer.
_COLOURS = re.compile(r"\x03(\d\d?(,\d\d?)?)?|\x04([0-9a-fA-F]{6})?|[\x02\x0f\x11\x16\x1d-\x1f]")
# A pattern with these ranges takes milliseconds to compile, so none is until it is needed.
UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\uff66-\uff9f"
_APART = f"[{UNSPACED}\u2600-\u27bf\U0001f000-\U0003ffff]"

PLUS_PLUS, SHARP = "\ue000", "\ue001"
"""Stand-ins for `++` and `#` in a name. FTS5 takes characters for private use as letters."""
_LETTER_PLUS_PLUS = re.compile(r"(?<![^\W_])([A-Za-z])\+\+")
_WORD_PLUS_PLUS = re.compile(r"(?<=[A-Za-z])\+\+")
_LETTER_SHARP = re.compile(r"(?<![^\W_])([A-Za-z])#(?![A-Za-z])")

# FTS5 takes its commands through a column that has the table's own name.
line_index = table("line_index", column("line_index"), column("rowid"), column("text"))
_INSERT = insert(line_index)
_ADD, _REMOVE = Prepared(_INSERT), Prepared(_INSERT.values(line_index="delete"))


def indexed(text: str) -> str:
    """The text as it is indexed and searched for.

    Scripts without spaces go in one character to a word, and are found as phrases. `c++` and `c#`
    are words of their own, while `notepad++` is also found as `notepad`.
    """
    if not text.isprintable():
        text = _COLOURS.sub("", text)
    if not text.isascii():
        # A fixed version of Unicode, so that a newer Python gives the same result.
        text = re.sub(_APART, r" \g<0> ", ucd_3_2_0.normalize("NFKC", text.replace("™", " ")))
    if "++" in text:
        text = _LETTER_PLUS_PLUS.sub(rf"\1{PLUS_PLUS} ", text)
        text = _WORD_PLUS_PLUS.sub(f" {PLUS_PLUS} ", text)
    return _LETTER_SHARP.sub(rf"\1{SHARP} ", text) if "#" in text else text


def row_of(channel: int, line: int) -> int:
    """Each channel has its own range of rows, which a search seeks to directly."""
    return channel << _ID_BITS | line


def add(connection: Connection, channel: int, lines: Iterable[Line]) -> None:
    _ADD.run(connection, _rows(channel, lines))


def remove(connection: Connection, channel: int, lines: Iterable[Line]) -> None:
    _REMOVE.run(connection, _rows(channel, lines))


def rewrite(connection: Connection) -> None:
    """A removed word stays in the index, marked as removed, until this."""
    connection.execute(_INSERT, {"line_index": "optimize"})


def verify(connection: Connection) -> None:
    connection.execute(_INSERT, {"line_index": "integrity-check"})


def _rows(channel: int, lines: Iterable[Line]) -> list[dict[str, object]]:
    # FTS5 flushes its buffer whenever a row comes out of order.
    ordered = sorted(lines, key=lambda line: line.id)
    return [{"rowid": row_of(channel, x.id), "text": indexed(x.text)} for x in ordered]
