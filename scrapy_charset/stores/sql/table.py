"""One table: its key, its text columns, and its rows in batches.

Values are read and bound as the driver has them, so that no type of SQLAlchemy's converts them.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import sqlalchemy as sa

from ..errors import StoreError
from .database import Column, Database, Expression, Name, Reading, Undecodable

BATCH_ROWS = 2000

Row = tuple[Any, ...]


def untyped(name: str | None, value: Any = None) -> sa.BindParameter[Any]:
    return sa.bindparam(name, value, sa.types.NullType())


def find_table(database: Database, name: str | None) -> Table:
    if found := name and database.find(name):
        return Table(database, found, name)
    known = ", ".join(map(str, database.tables()[:30])) or "none"
    fault = f"there is no table {name}" if name else "name a table with --table"
    raise StoreError(f"{fault}. The tables are: {known}. --all-tables takes them all")


def load(readings: Sequence[Reading], rows: Any) -> list[Row]:
    loaded = list(map(list, rows))
    for index, (_, convert) in enumerate(readings):
        if convert:
            for row in loaded:
                row[index] = None if row[index] is None else convert(row[index])
    return list(map(tuple, loaded))


class Table:
    def __init__(self, database: Database, identity: Name, name: str | None = None) -> None:
        self.database, self.connection = database, database.connection
        self.identity, self.name = identity, name or str(identity)
        self.layout = database.layout(identity)
        self.key = self.layout.key
        self.columns = {column.name: column for column in self.layout.columns}
        self.sql = sa.table(identity.table, *map(sa.column, self.columns), schema=identity.schema)

    def text_columns(self) -> list[str]:
        return [name for name, c in self.columns.items() if c.holds in ("text", "json", "fixed")]

    def objection(self, name: str) -> str | None:
        """Why a column is never changed."""
        if not (column := self.columns.get(name)):
            return "does not exist"
        if name in self.key or name in self.layout.linked:
            return "is a key, and keys are never changed"
        if column.is_generated:
            return "is generated"
        if column.holds == "fixed":
            return f"is of type {column.type}, which has rules of its own"
        return None if column.holds in ("text", "json") else "holds no text"

    def require_key(self) -> None:
        if not self.key:
            raise StoreError(
                f"table {self.name} has no primary key, so its rows cannot be told apart. "
                "Add one, and run this again. Nothing was changed"
            )

    def reading(self, column: Column) -> Reading:
        return self.database.reading(column, self.sql.c[column.name])

    def bound(self, value: Any) -> Expression:
        return (
            self.database.text_of(value) if isinstance(value, Undecodable) else untyped(None, value)
        )

    def _select(self, columns: Sequence[Any], where: str) -> sa.Select[Any]:
        query = sa.select(*columns).select_from(self.sql)
        return query.where(sa.text(where.replace(":", "\\:"))) if where else query

    def check(self, where: str) -> None:
        """Fail now if the condition is wrong, or the table is not ours to read."""
        self.connection.execute(
            self._select([sa.literal_column("1")], where).where(sa.text("1 = 0"))
        )

    def count(self, where: str) -> int:
        count = int(self.connection.scalar(self._select([sa.func.count()], where)) or 0)
        self.connection.rollback()
        return count

    def count_misread(self, name: str, where: str) -> int:
        if (test := self.database.is_misread(self.columns[name], self.sql.c[name])) is None:
            return 0
        return int(self.connection.scalar(self._select([sa.func.count()], where).where(test)) or 0)

    def batches(self, columns: list[str], where: str) -> Iterator[list[Row]]:
        """Each row is its key, then *columns*, and perhaps more."""
        readings = [self.reading(self.columns[name]) for name in [*self.key, *columns]]
        readings += [self.database.position(self.columns[n], self.sql.c[n]) for n in self.key]
        query = self._select([r.expression.label(f"_{i}") for i, r in enumerate(readings)], where)
        keys = [self.sql.c[name] for name in self.key]
        if not keys:
            with self.connection.execute(query.execution_options(yield_per=BATCH_ROWS)) as result:
                yield from (load(readings, rows) for rows in result.partitions())
            return
        # SQLite lets a key be NULL. Such rows cannot be addressed, and are read last.
        addressed = sa.and_(*(key.is_not(None) for key in keys))
        yield from self._by_key(query.where(addressed), readings)
        if self.connection.dialect.name == "sqlite":
            yield load(readings, self.connection.execute(query.where(~addressed)))

    def _by_key(self, query: sa.Select[Any], readings: list[Reading]) -> Iterator[list[Row]]:
        """No snapshot or lock is held between batches."""
        keys = [self.sql.c[name] for name in self.key]
        last: Row = ()
        while True:
            rows: list[Row] = []
            for rest in self._after(query, keys, last):
                rows += load(readings, self.connection.execute(rest.limit(BATCH_ROWS - len(rows))))
                if len(rows) == BATCH_ROWS:
                    break
            self.connection.rollback()
            if rows and rows[-1][-len(keys) :] == last:
                return  # the key does not lead on, and the count will show it
            if rows:
                yield rows
            if len(rows) < BATCH_ROWS:
                return
            last = rows[-1][-len(keys) :]

    def _after(
        self, query: sa.Select[Any], keys: Sequence[Expression], last: Row
    ) -> Iterator[sa.Select[Any]]:
        """The rows after *last*, as plain ranges: MariaDB scans the table to compare tuples."""
        if not last:
            yield query.order_by(*keys)
        for depth in reversed(range(len(last))):
            same = [
                key == self.bound(value) for key, value in zip(keys[:depth], last, strict=False)
            ]
            yield query.where(*same, keys[depth] > self.bound(last[depth])).order_by(*keys[depth:])
