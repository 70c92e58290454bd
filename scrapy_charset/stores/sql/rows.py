"""Reading and writing one whole row by its key."""

from __future__ import annotations

from collections.abc import Collection
from functools import lru_cache
from typing import Any

import sqlalchemy as sa

from .database import Column, Expression, Undecodable
from .table import Row, Table, load, untyped

Values = dict[str, Any]  # by column


class Rows:
    def __init__(self, table: Table) -> None:
        self._table, self._database, self._connection = table, table.database, table.connection
        self._readings = [table.reading(column) for column in table.columns.values()]
        self._select, self._update = lru_cache(self._build_select), lru_cache(self._build_update)

    def rehearse(self, columns: Collection[str]) -> None:
        """Fail now, not at every row, if this user cannot lock rows or write *columns*."""
        sql, nothing = self._table.sql, sa.text("1 = 0")
        unchanged = {name: sql.c[name] for name in columns}
        self._connection.rollback()
        self._database.start_writing()
        self._connection.execute(sa.select(sql).where(nothing).with_for_update())
        self._connection.execute(sa.update(sql).where(nothing).values(unchanged))
        self._connection.rollback()

    def read(self, key: Row, *, lock: bool) -> list[Values]:
        """With *lock*, a row that another program has locked may be left out."""
        result = self._connection.execute(self._select(_bad_parts(key), lock), _parameters(key))
        rows = load(self._readings, result)
        return [dict(zip(self._table.columns, row, strict=True)) for row in rows]

    def is_whole(self, key: Row, column: Column) -> bool:
        """Is the value's text all that there is to it?"""
        test = self._database.is_whole(column, self._table.sql.c[column.name])
        if test is None:
            return True
        query = sa.select(test).where(*self._this_row(_bad_parts(key)))
        return bool(self._connection.scalar(query, _parameters(key)))

    def write(self, key: Row, values: Values) -> None:
        bound = {f"_value{index}": value for index, value in enumerate(values.values())}
        update = self._update(_bad_parts(key), tuple(values))
        self._connection.execute(update, _parameters(key) | bound)

    def _this_row(self, bad_parts: Row) -> list[Expression]:
        return [
            self._table.sql.c[name] == (self._database.text_of(bad) if bad else untyped(f"_key{i}"))
            for i, (name, bad) in enumerate(zip(self._table.key, bad_parts, strict=True))
        ]

    def _build_select(self, bad_parts: Row, lock: bool) -> sa.Select[Any]:
        labelled = [reading.expression.label(f"_{i}") for i, reading in enumerate(self._readings)]
        query = sa.select(*labelled).where(*self._this_row(bad_parts))
        return query.with_for_update(skip_locked=self._database.can_skip_locked) if lock else query

    def _build_update(self, bad_parts: Row, names: tuple[str, ...]) -> sa.Update:
        table, sql = self._table, self._table.sql
        values: Values = {n: sql.c[n] for n, column in table.columns.items() if column.is_stamp}
        values |= {name: untyped(f"_value{index}") for index, name in enumerate(names)}
        update = sa.update(sql).where(*self._this_row(bad_parts)).values(values)
        # Only where needed, since it also overrules a trigger's harmless INSERT OR IGNORE.
        return update.prefix_with("OR ABORT") if self._database.hides_conflicts else update


def _bad_parts(key: Row) -> Row:
    """No driver can bind these, so they are spelt out in the statement."""
    return tuple(part if isinstance(part, Undecodable) else None for part in key)


def _parameters(key: Row) -> Values:
    return {f"_key{i}": part for i, part in enumerate(key) if not isinstance(part, Undecodable)}
