"""What we must know of an engine. This is the little that SQLAlchemy can tell of any."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import sqlalchemy as sa

LOCK_WAIT = 10  # seconds

Expression = sa.ColumnElement[Any]


class Name(NamedTuple):
    table: str
    schema: str | None  # None for the connection's own

    def __str__(self) -> str:
        return f"{self.schema}.{self.table}" if self.schema else self.table


class Undecodable(bytes):
    """What a text column holds that is not text. It is reported, and left alone."""

    def __eq__(self, other: object) -> bool:
        """To SQLite, it is not the BLOB that has the same bytes."""
        return type(other) is Undecodable and super().__eq__(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = bytes.__hash__


def decoded(encoding: str, data: Any) -> str | Undecodable:
    try:
        return str(data, encoding)
    except UnicodeDecodeError:
        return Undecodable(data)


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    # "fixed" is text inside a type with rules of its own, such as an enum: it is only read.
    holds: Literal["text", "json", "fixed", "bytes", "unknown", None]
    is_array: bool = False
    is_padded: bool = False  # with spaces that mean nothing
    is_generated: bool = False
    is_stamp: bool = False  # would an update set it to the present?
    charset: str | None = None  # None if it is Unicode


class Reading(NamedTuple):
    """How to select a value so that nothing of it is lost, and it finds its row again."""

    expression: Expression
    load: Callable[[Any], Any] | None = None  # for what is not NULL


class Layout(NamedTuple):
    columns: list[Column]
    key: list[str]
    linked: set[str]  # the columns that refer to other rows, or that other rows refer to
    has_triggers: bool = False
    has_transactions: bool = True
    hides_columns: bool = False  # from this user
    unread: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


class Database:
    encoding = "UTF-8"
    can_skip_locked = False
    has_one_encoding = False
    hides_conflicts = False  # may SQLite settle one by deleting a row, or skipping ours?

    def __init__(self, connection: sa.Connection) -> None:
        self.connection = connection
        self.inspector = sa.inspect(connection)

    def rows(self, query: str, **values: Any) -> list[Any]:
        return list(self.connection.execute(sa.text(query), values))

    def tables(self) -> list[Name]:
        return [Name(table, None) for table in self.inspector.get_table_names()]

    def find(self, name: str) -> Name | None:
        """A dot may be part of the table's name, or follow its schema's."""
        dots = [index for index, char in enumerate(name) if char == "."]
        for found in [Name(name, None), *(Name(name[i + 1 :], name[:i]) for i in reversed(dots))]:
            if self.has_table(found):
                is_own = found.schema == self.inspector.default_schema_name
                return (
                    Name(found.table, None)
                    if is_own and self.has_table(Name(found.table, None))
                    else found
                )
        return None

    def has_table(self, name: Name) -> bool:
        return self.inspector.has_table(*name)

    def layout(self, name: Name) -> Layout:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of column types that SQLAlchemy does not know
            columns = [_reflected(column) for column in self.inspector.get_columns(*name)]
        linked = set()
        for schema in {None, *self.inspector.get_schema_names()}:
            for (_, owner), links in self.inspector.get_multi_foreign_keys(schema).items():
                for link in links:
                    if owner.lower() == name.table.lower():
                        linked.update(link["constrained_columns"])
                    if link["referred_table"].lower() == name.table.lower():
                        linked.update(link["referred_columns"])
        key = self.inspector.get_pk_constraint(*name)["constrained_columns"]
        return Layout(columns, key, linked)

    def reading(self, column: Column, sql: Expression) -> Reading:
        return Reading(sql)

    def position(self, column: Column, sql: Expression) -> Reading:
        """Of a key, so that `>` agrees with ORDER BY."""
        return self.reading(column, sql)

    def is_whole(self, column: Column, sql: Expression) -> Expression | None:
        """A test that writing back the text that was read would give the same value."""
        return None

    def is_misread(self, column: Column, sql: Expression) -> Expression | None:
        """A test that the server hides bytes that are not text, where it does not refuse them."""
        return None

    def stored_bytes(self, sql: Expression) -> Expression:
        """Of a column with a `charset`."""
        raise NotImplementedError

    def conversion(self, name: Name, column: Column, is_pure: bool) -> list[str]:
        """What turns a column with a `charset` into Unicode, or nothing if that takes a person.

        *is_pure* if all of it is UTF-8.
        """
        raise NotImplementedError

    def text_of(self, data: Undecodable) -> Expression:
        """A text with these very bytes."""
        raise NotImplementedError

    def stored_key(self, column: Column, value: Any) -> Any:
        """A key as an undo file of any release spelt it."""
        return value

    def start_writing(self) -> None:
        """The first step of a transaction that changes rows."""

    def locks_rows(self, layout: Layout) -> bool:
        query: sa.Select[Any] = (
            sa.select(sa.column("a")).select_from(sa.table("t")).with_for_update()
        )
        return layout.has_transactions and "FOR UPDATE" in str(query.compile(self.connection))

    def is_lock_timeout(self, error: sa.exc.DBAPIError) -> bool:
        return False

    def is_unfit_value(self, error: sa.exc.DBAPIError) -> bool:
        return isinstance(error, sa.exc.DataError)


def _reflected(column: Any) -> Column:
    kind = column["type"]
    kinds: list[tuple[Any, Any]] = [
        (sa.Enum, "fixed"),
        (sa.String, "text"),
        (sa.JSON, "json"),
        (sa.LargeBinary | sa.BINARY | sa.VARBINARY, "bytes"),
        (sa.types.NullType, "unknown"),
    ]
    holds = next((holds for cls, holds in kinds if isinstance(kind, cls)), None)
    is_padded, is_generated = isinstance(kind, sa.CHAR | sa.NCHAR), bool(column.get("computed"))
    return Column(column["name"], type(kind).__name__, holds, False, is_padded, is_generated)
