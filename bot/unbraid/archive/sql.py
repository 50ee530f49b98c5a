"""Column types, and small pieces of SQLite's dialect."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

import msgspec
from sqlalchemy import (
    ColumnElement,
    Dialect,
    Function,
    Integer,
    Row,
    Text,
    TypeDecorator,
    UnaryExpression,
    bindparam,
    literal_column,
    select,
)
from sqlalchemy.sql.operators import custom_op

from unbraid.archive.encoding import position_of, seconds_of

_Value = TypeVar("_Value", bound=msgspec.Struct)
_UNARY_PLUS = custom_op[Any]("+", precedence=100)
_EACH_VALUE = select(literal_column("value", Integer))


class Coded(TypeDecorator[Any]):
    """One of a fixed list of values, stored as its place in the list."""

    impl, cache_ok = Integer, True

    def __init__(self, values: Sequence[object]) -> None:
        super().__init__()
        self.values = values

    def process_bind_param(self, value: object, dialect: Dialect) -> int:
        return self.values.index(value)

    def process_result_value(self, value: Any, dialect: Dialect) -> object:
        return self.values[value]


class Seconds(TypeDecorator[float]):
    """A time, stored like a line's position so that the two can be compared."""

    impl, cache_ok = Integer, True

    def process_bind_param(self, value: Any, dialect: Dialect) -> int:
        return position_of(value)

    def process_result_value(self, value: Any, dialect: Dialect) -> float:
        return seconds_of(value)


class Json(TypeDecorator[Any]):
    """A value of the given type, stored as JSON."""

    impl, cache_ok = Text, True

    def __init__(self, shape: Any) -> None:
        super().__init__()
        self.shape = shape

    def process_bind_param(self, value: object, dialect: Dialect) -> str:
        return msgspec.json.encode(value).decode()

    def process_result_value(self, value: Any, dialect: Dialect) -> object:
        return msgspec.json.decode(value, type=self.shape)


def unindexed(column: ColumnElement[Any]) -> ColumnElement[Any]:
    """`+column`: the same value, but the planner will not choose an index for it."""
    return UnaryExpression(column, operator=_UNARY_PLUS, type_=column.type)


def among(column: ColumnElement[Any], values: Iterable[object]) -> ColumnElement[bool]:
    """`IN`, with one parameter however many the values are."""
    return column.in_(_EACH_VALUE.select_from(each_of(values)))


def each_of(values: Iterable[object]) -> Function[Any]:
    """The values as a table, in its column `value`."""
    return Function("json_each", bindparam(None, msgspec.json.encode([*values]).decode(), Text()))


def joinable(bits: bytes) -> bytes:
    """Nearly the same, with no zero byte, at which an older SQLite's `group_concat` would cut."""
    return bits.replace(b"\0", b"\1")


def by_name(kind: type[_Value], row: Row[*tuple[Any, ...]], **others: object) -> _Value:
    """A value whose fields are `others`, and for the rest the row's columns of the same names."""
    values = dict(zip(row._fields, row, strict=True)) | others
    return kind(**{name: values[name] for name in kind.__struct_fields__})
