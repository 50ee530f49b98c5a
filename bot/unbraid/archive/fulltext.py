"""The full-text indexes: one of all lines, and one of solved threads' questions and answers.

The second keeps an old solution findable however much has been said since. Neither stores text, so
removing a line needs the very text that was added: a change to `indexed` needs a migration.
"""

import re
from collections.abc import Iterable

from sqlalchemy import Connection, Insert, column, insert, table

from unbraid.model import Line

_ID_BITS = 40
ID_MASK = (1 << _ID_BITS) - 1

# Its own copy of the colour codes, since what was indexed must never change with the text layer.
_COLOURS = re.compile(r"\x03(\d\d?(,\d\d?)?)?|\x04([0-9a-fA-F]{6})?|[\x02\x0f\x11\x16\x1d-\x1f]")
# A pattern with these ranges takes milliseconds to compile, so none is until it is needed.
UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\uff66-\uff9f"
_APART = f"[{UNSPACED}\u2600-\u27bf\U0001f000-\U0003ffff]"


def indexed(text: str) -> str:
    """Scripts without spaces go in one character to a word, and are found as phrases."""
    if not text.isprintable():
        text = _COLOURS.sub("", text)
    return text if text.isascii() else re.sub(_APART, r" \g<0> ", text)


def row_of(channel: int, line: int) -> int:
    """Each channel has its own range of rows, which a search seeks to directly."""
    return channel << _ID_BITS | line


class Index:
    """One FTS5 table. It takes its commands through a column that has the table's own name."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.table = table(name, column(name), column("rowid"), column("text"))
        self._insert = insert(self.table)

    def add(self, connection: Connection, channel: int, lines: Iterable[Line]) -> None:
        self._write(connection, self._insert, channel, lines)

    def remove(self, connection: Connection, channel: int, lines: Iterable[Line]) -> None:
        self._write(connection, self._insert.values({self.name: "delete"}), channel, lines)

    def rewrite(self, connection: Connection) -> None:
        """A removed word stays in the index, marked as removed, until this."""
        connection.execute(self._insert, {self.name: "optimize"})

    def verify(self, connection: Connection) -> None:
        connection.execute(self._insert, {self.name: "integrity-check"})

    def _write(
        self, connection: Connection, statement: Insert, channel: int, lines: Iterable[Line]
    ) -> None:
        # FTS5 flushes its buffer whenever a row comes out of order.
        ordered = sorted(lines, key=lambda line: line.id)
        if rows := [{"rowid": row_of(channel, x.id), "text": indexed(x.text)} for x in ordered]:
            connection.execute(statement, rows)


ALL_LINES = Index("line_index")
SOLVED_LINES = Index("solution_index")
