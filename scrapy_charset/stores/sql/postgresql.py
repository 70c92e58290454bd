"""PostgreSQL. Values are read and written as their own text, which no driver rounds or rejects."""

from __future__ import annotations

import re
import shlex
from functools import partial
from typing import Any

import sqlalchemy as sa

from .database import (
    LOCK_WAIT,
    Column,
    Database,
    Expression,
    Layout,
    Name,
    Reading,
    Undecodable,
    decoded,
)

# Local to each transaction, so that a pooler's other clients never get them.
_SETTINGS = """SELECT set_config('lock_timeout', '{}s', true),
    set_config('extra_float_digits', '3', true), set_config('DateStyle', 'ISO', true)"""
_TABLES = """SELECT relname, CASE WHEN NOT pg_table_is_visible(c.oid) THEN nspname END
    FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
    WHERE relkind IN ('r', 'p') AND NOT relispartition
        AND nspname !~ '^pg_' AND nspname <> 'information_schema'
        AND NOT EXISTS (SELECT FROM pg_depend
            WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')
    ORDER BY nspname, relname"""
# Each column, with the type that is left once its domains and arrays are taken off.
_COLUMNS = """WITH RECURSIVE layer(number, type, arrays) AS (
        SELECT attnum, atttypid, 0 FROM pg_attribute
        WHERE attrelid = :table AND attnum > 0 AND NOT attisdropped
        UNION ALL
        SELECT number, CASE typtype WHEN 'd' THEN typbasetype ELSE typelem END,
            arrays + (typtype <> 'd')::int
        FROM layer JOIN pg_type t ON t.oid = type WHERE typtype = 'd' OR typcategory = 'A')
    SELECT attname, typname, typcategory::text, arrays, to_jsonb(a) ->> 'attgenerated' <> ''
    FROM layer JOIN pg_type t ON t.oid = type
        JOIN pg_attribute a ON attrelid = :table AND attnum = number
    WHERE typtype <> 'd' AND typcategory <> 'A' ORDER BY number"""
# An update reaches the tables that inherit from this one, too.
_FAMILY = """WITH RECURSIVE family(member) AS (SELECT CAST(:table AS oid)
    UNION SELECT inhrelid FROM pg_inherits JOIN family ON inhparent = member) """
_KEYS = """SELECT attname FROM family JOIN pg_attribute ON attrelid = member
    JOIN pg_constraint ON contype IN ('f', 'p') AND (conrelid = member AND attnum = ANY(conkey)
        OR confrelid = member AND attnum = ANY(confkey))"""
# A rule on UPDATE does what a trigger does.
_UPDATE_TRIGGERS = """SELECT 1 FROM family JOIN pg_trigger ON tgrelid = member
    WHERE NOT tgisinternal AND tgtype & 16 > 0
    UNION ALL SELECT 1 FROM pg_rewrite WHERE ev_class = :table AND ev_type = '2'"""
_HEIRS_COLUMNS = """SELECT DISTINCT attname FROM family JOIN pg_attribute ON attrelid = member
    WHERE attnum > 0 AND NOT attisdropped ORDER BY 1"""

_NATIVE = ("int2", "int4", "int8", "bool")
_WITHOUT_TEXT = re.compile(
    r"uuid|macaddr8?|pg_lsn|geometry|geography|raster|vector|\w+vec"
    r"|(?:int[48]|num|ts|tstz|date)(?:multi)?range"
)
# The encodings that lack some bytes, which the server would refuse to send.
_GAPPED = re.compile(r"SQL_ASCII|WIN\d+|ISO_8859_\d|LATIN3")


class PostgreSQL(Database):
    can_skip_locked = has_one_encoding = True

    def __init__(self, connection: sa.Connection) -> None:
        super().__init__(connection)
        settings = _SETTINGS.format(LOCK_WAIT)
        sa.event.listen(connection, "begin", lambda begun: begun.exec_driver_sql(settings).close())
        name = self.rows("SHOW server_encoding")[0][0]
        self._charset = name if re.match("LATIN|WIN|ISO|KOI", name) else None
        self._codec = None
        if _GAPPED.fullmatch(name):
            self.encoding = "UTF-8" if name == "SQL_ASCII" else name
            self._codec = self.encoding.replace("WIN", "cp")

    def tables(self) -> list[Name]:
        return [Name(*row) for row in self.rows(_TABLES)]

    def layout(self, name: Name) -> Layout:
        quote = self.connection.dialect.identifier_preparer.quote_identifier
        spelt = ".".join(quote(part).replace("%%", "%") for part in reversed(name) if part)
        table, is_filtered = self.rows(
            "SELECT CAST(own AS oid), row_security_active(own) FROM CAST(:name AS regclass) own",
            name=spelt,
        )[0]
        columns = [self._column(*row) for row in self.rows(_COLUMNS, table=table)]
        has_triggers = bool(self.rows(_FAMILY + _UPDATE_TRIGGERS, table=table))
        own = {column.name for column in columns}
        unseen = ", ".join(
            name for (name,) in self.rows(_FAMILY + _HEIRS_COLUMNS, table=table) if name not in own
        )
        warning = (
            f"the tables that inherit from it also have {unseen}, and what triggers do to those "
            "is not checked. To have it checked, repair those tables first"
        )
        return Layout(
            columns,
            self.inspector.get_pk_constraint(*name)["constrained_columns"],
            {row[0] for row in self.rows(_FAMILY + _KEYS, table=table)},
            has_triggers=has_triggers,
            unread=("any rows that row-level security hides from this user",) * is_filtered,
            warnings=(warning,) if unseen and has_triggers else (),
        )

    def _column(
        self, name: str, kind: str, category: str, arrays: int, is_generated: bool
    ) -> Column:
        holds: Any = None
        if kind == "bytea":
            holds = "bytes"
        elif category == "S" or kind in ("json", "jsonb"):
            holds = "fixed" if arrays > 1 else "text" if category == "S" else "json"
        elif category in "ECRU" and not _WITHOUT_TEXT.fullmatch(kind):
            holds = "fixed"  # an enum, a composite, a range, or an extension's type
        spelt, is_padded = kind + "[]" * arrays, kind == "bpchar"
        is_array = bool(arrays) and holds in ("text", "json")
        return Column(
            name, spelt, holds, is_array, is_padded, bool(is_generated), charset=self._charset
        )

    def reading(self, column: Column, sql: Expression) -> Reading:
        if column.type in _NATIVE:
            return Reading(sql)
        if column.type == "bytea":
            return Reading(sql, bytes)
        if self._codec:
            return Reading(self.stored_bytes(sql), partial(decoded, self._codec))
        return Reading(sa.cast(sql, sa.Text))

    def stored_bytes(self, sql: Expression) -> Expression:
        return sa.func.convert_to(sa.cast(sql, sa.Text), sa.literal_column("'SQL_ASCII'"))

    def conversion(self, name: Name, column: Column, is_pure: bool) -> list[str]:
        """The encoding is the whole database's, so the cure is a copy."""
        old = self.rows("SELECT current_database()")[0][0]
        old, new = shlex.quote(old), shlex.quote(f"{old}_utf8")
        dump = f"pg_dump --encoding=UTF8 {old}"
        if is_pure:  # under SQL_ASCII the server sends bytes as they are, and checks none
            relabel = shlex.quote("1,/^SET client_encoding/s/SQL_ASCII/UTF8/")
            dump = f"pg_dump --encoding=SQL_ASCII {old} | sed {relabel}"
        return [
            f"createdb --template=template0 --encoding=UTF8 --locale=C.UTF-8 {new}",
            f"{dump} | psql --quiet --set=ON_ERROR_STOP=1 {new}",
        ]

    def text_of(self, data: Undecodable) -> Expression:
        return sa.literal_column(f"convert_from(decode('{data.hex()}', 'hex'), 'SQL_ASCII')")

    def start_writing(self) -> None:
        # So that what deferred triggers do to a row is done before it is read back.
        self.connection.exec_driver_sql("SET CONSTRAINTS ALL IMMEDIATE")

    def is_lock_timeout(self, error: sa.exc.DBAPIError) -> bool:
        return "55P03" in (
            getattr(error.orig, "sqlstate", None),
            getattr(error.orig, "pgcode", None),
        )
