"""SQLite, where any column can hold text, and text can hold any bytes."""

from __future__ import annotations

import re
from functools import partial
from typing import Any

import sqlalchemy as sa

from ..errors import StoreError
from .database import LOCK_WAIT, Column, Database, Expression, Layout, Name, Undecodable, decoded

_HIDDEN, _GENERATED = 1, (2, 3)
# A full-text index that has no text of its own, and the table whose text it indexes.
_CONTENT = re.compile(
    r"""\bUSING\s+fts\d\s*\(.*\bcontent\s*=\s*["'`[]?(.*?)["'`\]]?\s*[,)]""", re.I | re.S
)
_HIDES_CONFLICTS = re.compile(r"\bREPLACE\b(?!\s*\()|\bCONFLICT\s+IGNORE\b", re.I)


class SQLite(Database):
    def __init__(self, connection: sa.Connection) -> None:
        super().__init__(connection)
        driver: Any = connection.connection.driver_connection
        driver.isolation_level = None  # transactions are begun by hand, with the lock
        driver.text_factory = partial(decoded, "utf-8")
        connection.exec_driver_sql(f"PRAGMA busy_timeout = {LOCK_WAIT * 1000}").close()
        virtual = self.rows("SELECT name, sql FROM sqlite_master WHERE sql LIKE 'CREATE VIRTUAL%'")
        self._indexed = {
            name: content[1].lower() for name, sql in virtual if (content := _CONTENT.search(sql))
        }
        self._views = self.rows("SELECT name, sql FROM sqlite_master WHERE type = 'view'")
        # Where a full-text index keeps its data. SQLite goes by the name, which may be a user's.
        unused = {f"{index}_content".lower() for index in self._indexed}
        listed = connection.exec_driver_sql("PRAGMA table_list")  # since SQLite 3.37
        self._shadows = {
            row.name
            for row in (listed if listed.returns_rows else ())
            if row.type == "shadow" and row.name.lower() not in unused
        }
        schema = self.rows("SELECT sql FROM sqlite_master WHERE sql IS NOT NULL")
        texts = (sql.decode("latin-1") if isinstance(sql, bytes) else sql for (sql,) in schema)
        self.hides_conflicts = any(map(_HIDES_CONFLICTS.search, texts))

    def tables(self) -> list[Name]:
        indexes = {*self._shadows, *self._indexed}
        return [name for name in super().tables() if name.table not in indexes]

    def has_table(self, name: Name) -> bool:
        return name.schema in (None, "main") and super().has_table(name)

    def find(self, name: str) -> Name | None:
        """Names match in any case."""
        found = super().find(name)
        query = "SELECT name FROM sqlite_master WHERE name = :table COLLATE NOCASE"
        rows = self.rows(query, table=found.table) if found else ()
        return Name(rows[0][0], None) if rows else found

    def layout(self, name: Name) -> Layout:
        if name.table in self._shadows:
            raise StoreError(f"table {name} is part of an index, which a repair would spoil")
        query = "SELECT name, type, pk, hidden FROM pragma_table_xinfo(:table)"
        rows = [row for row in self.rows(query, table=name.table) if row.hidden != _HIDDEN]
        columns = [
            Column(
                column,
                kind,
                "json" if "JSON" in kind.upper() else "text",
                is_generated=hidden in _GENERATED,
            )
            for column, kind, _, hidden in rows
        ]
        linked = self.rows(
            """SELECT own.name FROM pragma_table_xinfo(:table) AS own,
                sqlite_master AS owner, pragma_foreign_key_list(owner.name) AS link
            WHERE owner.type = 'table' AND (
                owner.name = :table AND link."from" = own.name COLLATE NOCASE
                OR link."table" = :table COLLATE NOCASE AND link."to" = own.name COLLATE NOCASE)""",
            table=name.table,
        )
        triggers = self.rows(
            """SELECT sql FROM sqlite_master WHERE type = 'trigger'
            AND tbl_name = :table COLLATE NOCASE AND sql LIKE '%UPDATE%'""",
            table=name.table,
        )
        mentions = re.compile(rf"(?<!\w){re.escape(name.table)}(?!\w)", re.I).search
        sources = {name.table, *(view for view, sql in self._views if mentions(str(sql)))}
        quote = self.connection.dialect.identifier_preparer.quote
        key = [row.name for row in sorted(rows, key=lambda row: row.pk) if row.pk]
        warnings = tuple(
            f"no trigger keeps the full-text index {index} in step. After a repair or an undo, "
            f"run: INSERT INTO {quote(index)}({quote(index)}) VALUES ('rebuild')"
            for index, content in self._indexed.items()
            if content in map(str.lower, sources)
            and not any(index.lower() in row.sql.lower() for row in triggers)
        )
        return Layout(columns, key, {row[0] for row in linked}, bool(triggers), warnings=warnings)

    def text_of(self, data: Undecodable) -> Expression:
        # Without the `||`, the cast would make the key's numbers compare as text.
        return sa.literal_column(f"(CAST(X'{data.hex()}' AS TEXT) || '')")

    def start_writing(self) -> None:
        self.connection.exec_driver_sql("BEGIN IMMEDIATE")

    def locks_rows(self, layout: Layout) -> bool:
        return True  # with the whole database

    def is_lock_timeout(self, error: sa.exc.DBAPIError) -> bool:
        return "is locked" in str(error.orig)
