"""Running the few statements that every line needs, without SQLAlchemy's work on each call.

That work was a fifth of the CPU time of a line that comes alone. All other SQL goes through
`Connection.execute`.
"""

import sqlite3
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from operator import itemgetter
from types import NoneType
from typing import Any, NamedTuple

from sqlalchemy import Boolean, Connection, Dialect, Insert, Select, Update
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.types import TypeEngine

from unbraid.archive.connections import driver_of
from unbraid.archive.sql import Coded

Parameters = Mapping[str, object]

# This changes no value. Without it the driver searches for an adapter at every NULL.
sqlite3.register_adapter(NoneType, lambda _: None)


class _Compiled(NamedTuple):
    sql: str
    pick: Callable[[Parameters], Any]
    """Gives the parameters' values, in the order in which the SQL takes them."""
    constants: dict[str, object]
    """Values that the statement itself gives to some of them."""
    converters: list[tuple[int, Callable[[Any], object]]]
    """By a parameter's place, how its column's type stores a value."""

    def values(self, row: Parameters) -> list[object]:
        given = {**self.constants, **row} if self.constants else row
        values = [*self.pick(given)]
        for place, convert in self.converters:
            values[place] = convert(values[place])
        return values


class Prepared:
    """A statement that is compiled at its first use. Every use must name the same parameters."""

    def __init__(self, statement: Insert | Update | Select[*tuple[Any, ...]]) -> None:
        self._statement = statement
        self._compiled: _Compiled | None = None

    def run(self, connection: Connection, rows: Sequence[Parameters]) -> None:
        """Run it once for each row."""
        if rows:
            compiled = self._compiled or self._compile(connection, rows[0])
            driver_of(connection).executemany(compiled.sql, map(compiled.values, rows))

    def one(self, connection: Connection, parameters: Parameters) -> dict[str, Any]:
        """A query's only row, with its values as they are stored."""
        compiled = self._compiled or self._compile(connection, parameters)
        cursor = driver_of(connection).execute(compiled.sql, compiled.values(parameters))
        [row] = cursor
        return {column[0]: value for column, value in zip(cursor.description, row, strict=True)}

    def _compile(self, connection: Connection, example: Parameters) -> _Compiled:
        dialect = connection.dialect
        compiled = self._statement.compile(dialect=dialect, column_keys=list(example))
        assert isinstance(compiled, SQLCompiler)
        names = compiled.positiontup or []
        assert len(names) > 1, "for one name, itemgetter gives no tuple"
        binds = [compiled.binds[name] for name in names]
        converters = (_converter(bind.type, dialect) for bind in binds)
        self._compiled = _Compiled(
            compiled.string,
            itemgetter(*names),
            {name: b.value for name, b in zip(names, binds, strict=True) if not b.required},
            [(place, convert) for place, convert in enumerate(converters) if convert],
        )
        return self._compiled


def _converter(kind: TypeEngine[Any], dialect: Dialect) -> Callable[[Any], object] | None:
    convert = kind.dialect_impl(dialect).bind_processor(dialect)
    has_few_values = isinstance(kind, Boolean | Coded)
    return cache(convert) if convert and has_few_values else convert
