"""Looking channels up: by name, by a line of theirs, or all of them."""

import sqlite3

from unbraid.archive.encoding import storable
from unbraid.archive.values import ChannelName

_NAMED = "channels JOIN networks ON networks.id = channels.network"


def channel_names(database: sqlite3.Connection) -> list[ChannelName]:
    rows = database.execute(f"SELECT networks.name, channels.name FROM {_NAMED}")
    return sorted(ChannelName(*row) for row in rows)


def find_channel(database: sqlite3.Connection, name: ChannelName) -> int:
    """Its id; or 0, under which nothing is stored."""
    row = database.execute(
        f"SELECT channels.id FROM {_NAMED} WHERE networks.name = ? AND channels.name = ?",
        (name.network, name.channel),
    ).fetchone()
    return int(row[0]) if row else 0


def channel_of(database: sqlite3.Connection, line: int) -> ChannelName | None:
    """Where the line is, or was before it was erased."""
    row = database.execute(
        f"""SELECT networks.name, channels.name FROM {_NAMED} WHERE channels.id IN (
            SELECT channel FROM lines WHERE id = :line
            UNION SELECT channel FROM tombstones WHERE id = :line)""",
        {"line": storable(line)},
    ).fetchone()
    return ChannelName(*row) if row else None
