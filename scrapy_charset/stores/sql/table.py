"""One table: its key, its text columns, and its rows in batches.

Values are read and bound as the driver has them, so that no type of SQLAlchemy's converts them.
"""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import sqlalchemy as sa

from ..errors import StoreError
from ..examiner import Examiner, Job, Place
from ..jsonfiles import edit_document
from .connecting import Undecodable

BATCH_ROWS = 2000


class Change(NamedTuple):
    key: tuple[Any, ...]
    column: str
    before: Any
    after: Any


def untyped(name: str) -> sa.BindParameter[Any]:
    return sa.bindparam(name, type_=sa.types.NullType())


class Table:
    def __init__(self, connection: sa.Connection, name: str | None) -> None:
        self.connection = connection
        inspector = sa.inspect(connection)
        schema, _, bare = (name or "").rpartition(".")
        if name and (not schema or inspector.has_table(name)):
            schema, bare = "", name
        if not name or not inspector.has_table(bare, schema or None):
            known = ", ".join(inspector.get_table_names()[:30]) or "none"
            fault = f"there is no table {name}" if name else "name a table with --table"
            raise StoreError(f"{fault}. The tables are: {known}")
        self.name, where = name, (bare, schema or None)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of column types that SQLAlchemy does not know
            self._columns = {column["name"]: column for column in inspector.get_columns(*where)}
            self.key: list[str] = inspector.get_pk_constraint(*where)["constrained_columns"]
            self._all_keys = {*self.key, *_foreign_keys(inspector, *where)}
        self.sql = sa.table(bare, *map(sa.column, self._columns), schema=schema or None)

    def text_columns(self, wanted: Sequence[str] | None) -> list[str]:
        usable = [name for name in self._columns if not self._objection(name)]
        for name in wanted or ():
            if name not in usable:
                raise StoreError(
                    f"column {name} {self._objection(name)}. There are: {', '.join(usable)}"
                )
        if not usable:
            raise StoreError(f"table {self.name} has no text columns besides its keys")
        return list(dict.fromkeys(wanted or usable))

    def _objection(self, name: str) -> str | None:
        if name not in self._columns:
            return "does not exist"
        if name in self._all_keys:
            return "is a key, and keys are never changed"
        if self._columns[name].get("computed"):
            return "is generated"
        kind = self._columns[name]["type"]
        kind = getattr(kind, "item_type", None) or getattr(kind, "data_type", kind)  # array, domain
        is_choice = isinstance(kind, sa.Enum) or type(kind).__name__ == "SET"
        is_text = isinstance(kind, sa.String | sa.JSON) and not is_choice
        # Any column of SQLite can hold text.
        return None if is_text or self.connection.dialect.name == "sqlite" else "holds no text"

    def is_json(self, name: str) -> bool:
        return isinstance(self._columns[name]["type"], sa.JSON)

    def value(self, name: str) -> sa.ColumnElement[Any]:
        """JSON is read as its text, so that numbers and key order survive."""
        as_text = self.is_json(name) and self.connection.dialect.name == "postgresql"
        return sa.cast(self.sql.c[name], sa.Text) if as_text else self.sql.c[name]

    def stamps(self) -> list[str]:
        """MySQL's columns that an update would set to the present."""
        return [n for n, c in self._columns.items() if "ON UPDATE" in str(c.get("default")).upper()]

    def require_key(self) -> None:
        if not self.key:
            raise StoreError(
                f"table {self.name} has no primary key, so its rows cannot be told apart. "
                "Add one, and run this again. Nothing was changed"
            )

    def _select(self, columns: Sequence[Any], where: str | None) -> sa.Select[Any]:
        query = sa.select(*columns).select_from(self.sql)
        return query.where(sa.text("(" + where.replace(":", "\\:") + "\n)")) if where else query

    def count(self, where: str | None) -> int:
        return int(self.connection.scalar(self._select([sa.func.count()], where)) or 0)

    def jobs(self, columns: list[str], where: str | None) -> Iterator[Job[list[Change]]]:
        documents = frozenset(filter(self.is_json, columns))
        for rows in self._batches(columns, where):
            yield partial(_examine, rows, len(self.key), columns, documents)

    def _batches(self, columns: list[str], where: str | None) -> Iterator[list[tuple[Any, ...]]]:
        keys = [self.sql.c[name] for name in self.key]
        query = self._select([*keys, *map(self.value, columns)], where)
        if not keys:
            result = self.connection.execute(query.execution_options(yield_per=BATCH_ROWS))
            yield from (list(map(tuple, rows)) for rows in result.partitions())
            return
        # SQLite lets a key be NULL. Such rows cannot be addressed, and are read last.
        addressed = sa.and_(*(key.is_not(None) for key in keys))
        first = query.where(addressed).order_by(*keys).limit(BATCH_ROWS)
        later = first.where(_after(keys))
        last: tuple[Any, ...] = ()
        while True:
            values = {f"last{index}": value for index, value in enumerate(last)}
            rows = list(map(tuple, self.connection.execute(later if last else first, values)))
            self.connection.rollback()  # hold no snapshot or lock between batches
            if rows:
                yield rows
            if len(rows) < BATCH_ROWS:
                break
            last = rows[-1][: len(keys)]
        if self.connection.dialect.name == "sqlite":
            yield list(map(tuple, self.connection.execute(query.where(~addressed))))


def _foreign_keys(inspector: sa.Inspector, table: str, schema: str | None) -> Iterator[str]:
    """The columns that refer to other rows, or that other rows refer to."""
    for (_, owner), constraints in inspector.get_multi_foreign_keys(schema).items():
        for constraint in constraints:
            yield from constraint["constrained_columns"] if owner == table else ()
            yield from (
                constraint["referred_columns"] if constraint["referred_table"] == table else ()
            )


def _after(keys: Sequence[sa.ColumnElement[Any]], index: int = 0) -> sa.ColumnElement[bool]:
    """Spelt out, since MariaDB scans the whole table for a comparison of tuples."""
    key, last = keys[index], untyped(f"last{index}")
    if index == len(keys) - 1:
        return key > last
    return sa.and_(key >= last, sa.or_(key > last, _after(keys, index + 1)))


def _examine(
    rows: list[tuple[Any, ...]],
    key_size: int,
    columns: list[str],
    documents: frozenset[str],
    examiner: Examiner,
) -> list[Change]:
    changes, is_suspect = [], examiner.is_suspect
    for row in rows:
        examiner.rows += 1
        for column, old in zip(columns, row[key_size:], strict=True):
            if type(old) is str:
                is_json = column in documents or old.startswith(('{"', '["', "[{"))
                if not (is_json or is_suspect(old)):
                    continue
            elif not isinstance(old, list | Undecodable):
                continue
            key = row[:key_size]
            place = Place((column,), examiner.rows, key=key or None)
            if isinstance(old, Undecodable):
                examiner.malformed(examiner.rows, f"{column} holds bytes that are not UTF-8")
                continue
            new = (
                edit_document(old, place, examiner)
                if type(old) is str and is_json
                else _clean(old, place, examiner)
            )
            if new != old:
                changes.append(Change(key, column, old, new))
    return changes


def _clean(value: Any, place: Place, examiner: Examiner) -> Any:
    if isinstance(value, list):
        return [_clean(member, place, examiner) for member in value]
    return examiner.visit(value, place) if isinstance(value, str) else value
