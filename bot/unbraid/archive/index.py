"""The full-text indexes: one of all lines, and one of solved threads' questions and answers.

The second keeps an old solution findable however much has been said since. Neither stores text, so
removing a line needs the very text that was added: a change to `indexed` needs a migration.
"""

import re
from collections.abc import Iterable

from sqlalchemy import Connection, column, insert, literal_column, table

from unbraid.archive.prepared import Prepared
from unbraid.model import Line

_ID_BITS = 40
ID_MASK = (1 << _ID_BITS) - 1

# Its own copy of the colour codes, since what was indexed must never change with the text layer.
_COLOURS = re.compile(r"\x03(\d\d?(,\d\d?)?)?|\x04([0-9a-fA-F]{6})?|[\x02\x0f\x11\x16\x1d-\x1f]")
UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\uff66-\uff9f"
_APART = re.compile(f"[{UNSPACED}\u2600-\u27bf\U0001f000-\U0003ffff]")


def indexed(text: str) -> str:
    """Scripts without spaces go in one character to a word, and are found as phrases."""
    if not text.isprintable():
        text = _COLOURS.sub("", text)
    return text if text.isascii() else _APART.sub(r" \g<0> ", text)


def row_of(channel: int, line: int) -> int:
    """Each channel has its own range of rows, which a search seeks to directly."""
    return channel << _ID_BITS | line


class Index:
    def __init__(self, name: str) -> None:
        self.table = table(name, column(name), column("rowid"), column("text"))
        self._control = self.table.c[name]
        self._add = Prepared(insert(self.table), ["rowid", "text"])
        self._remove = Prepared(
            insert(self.table).values({name: literal_column("'delete'")}), ["rowid", "text"]
        )

    def add(self, connection: Connection, channel: int, lines: Iterable[Line]) -> None:
        self._add.run_many(connection, _rows(channel, lines))

    def remove(self, connection: Connection, channel: int, lines: Iterable[Line]) -> None:
        self._remove.run_many(connection, _rows(channel, lines))

    def rewrite(self, connection: Connection) -> None:
        """A removed word stays in the index, marked as removed, until this."""
        connection.execute(insert(self.table).values({self._control: "optimize"}))

    def verify(self, connection: Connection) -> None:
        connection.execute(insert(self.table).values({self._control: "integrity-check"}))


def _rows(channel: int, lines: Iterable[Line]) -> list[tuple[int, str]]:
    base = row_of(channel, 0)
    return [(base + line.id, indexed(line.text)) for line in lines]


LINES = Index("line_index")
SOLUTIONS = Index("solution_index")
