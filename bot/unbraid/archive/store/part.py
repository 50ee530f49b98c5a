"""What the parts of a `ChannelStore` have in common."""

from collections.abc import Mapping, Sequence

from sqlalchemy import Connection, Executable


class StorePart:
    """One channel's rows of some tables. Times are positions, unless they are floats."""

    def __init__(self, connection: Connection, channel: int) -> None:
        self._connection, self._channel = connection, channel
        self._run = connection.execute

    def _run_for_each(self, statement: Executable, rows: Sequence[Mapping[str, object]]) -> None:
        if rows:
            self._run(statement, rows)
