"""Small pieces of SQLite's dialect."""

from collections.abc import Iterable
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, UnaryExpression, func, select
from sqlalchemy.sql.operators import custom_op

_UNARY_PLUS = custom_op[Any]("+", precedence=100)


def unindexed(column: ColumnElement[Any]) -> ColumnElement[Any]:
    """`+column`: the same value, but the planner will not choose an index for it."""
    return UnaryExpression(column, operator=_UNARY_PLUS, type_=column.type)


def among(column: ColumnElement[Any], values: Iterable[object]) -> ColumnElement[bool]:
    """`IN`, with one parameter however many the values are."""
    listed = func.json_each(msgspec.json.encode(list(values)).decode()).table_valued("value")
    return column.in_(select(listed.c.value))
