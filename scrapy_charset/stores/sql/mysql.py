"""MySQL and MariaDB."""

from __future__ import annotations

import datetime
import re
from functools import partial
from typing import Any, NamedTuple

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

_TABLES = """SELECT TABLE_NAME FROM information_schema.TABLES WHERE TABLE_SCHEMA = DATABASE()
    AND TABLE_TYPE IN ('BASE TABLE', 'SYSTEM VERSIONED') ORDER BY 1"""
_OWN = "TABLE_SCHEMA = :schema AND TABLE_NAME = :table"
_COLUMNS = f"""SELECT COLUMN_NAME, DATA_TYPE, EXTRA, CHARACTER_SET_NAME
    FROM information_schema.COLUMNS WHERE {_OWN} ORDER BY ORDINAL_POSITION"""
_INDEXES = f"""SELECT COLUMN_NAME, INDEX_NAME, NON_UNIQUE, INDEX_TYPE, SUB_PART
    FROM information_schema.STATISTICS WHERE {_OWN} ORDER BY SEQ_IN_INDEX"""
_LINKED = f"""SELECT COLUMN_NAME FROM information_schema.KEY_COLUMN_USAGE
    WHERE {_OWN} AND REFERENCED_TABLE_NAME IS NOT NULL
    UNION ALL SELECT REFERENCED_COLUMN_NAME FROM information_schema.KEY_COLUMN_USAGE
    WHERE REFERENCED_TABLE_SCHEMA = :schema AND REFERENCED_TABLE_NAME = :table"""
_UPDATE_TRIGGERS = """SELECT 1 FROM information_schema.TRIGGERS WHERE EVENT_MANIPULATION = 'UPDATE'
    AND EVENT_OBJECT_SCHEMA = :schema AND EVENT_OBJECT_TABLE = :table"""
_LACKS_TRANSACTIONS = f"""SELECT 1 FROM information_schema.TABLES
    JOIN information_schema.ENGINES USING (ENGINE) WHERE {_OWN} AND TRANSACTIONS = 'NO'"""
_SEES_EVERY_TABLE = """SELECT 1 FROM information_schema.USER_PRIVILEGES
    WHERE PRIVILEGE_TYPE IN ('INSERT', 'UPDATE', 'REFERENCES')"""

_HOLDS: dict[str, Any] = {
    **dict.fromkeys(("char", "varchar", "tinytext", "text", "mediumtext", "longtext"), "text"),
    **dict.fromkeys(("binary", "varbinary", "tinyblob", "blob", "mediumblob", "longblob"), "bytes"),
    "json": "json",
    "enum": "fixed",
    "set": "fixed",
}
# Two bytes for one may not fit the type that a column has.
_WIDER = {"tinytext": "text", "text": "mediumtext", "mediumtext": "longtext"}
_DEFINITION = re.compile(
    r" (?P<type>\w+)(?P<size>\(\d+\))?(?: CHARACTER SET \w+)?(?: COLLATE \w+)?(?P<rest>.*?),?"
)
_PYTHON_DAYS = re.compile(r"(-?\d+) days?, (\d+):(\d+):([\d.]+)")
_LOCK_TIMEOUT, _INCORRECT_STRING, _DENIED = 1205, 1366, (1142, 1143)
_HIDDEN_COLUMNS = (
    "this user cannot see every column, so nothing keeps the others from changing, as an "
    "ON UPDATE timestamp would. Use one with rights to the whole table"
)


class _IndexPart(NamedTuple):
    column: str
    index_name: str
    repeats: int  # may values do so?
    kind: str
    prefix: int | None  # how much of the column it holds


class MySQL(Database):
    def __init__(self, connection: sa.Connection) -> None:
        super().__init__(connection)
        dialect: Any = connection.dialect
        self.can_skip_locked = dialect.server_version_info >= (
            (10, 6) if dialect.is_mariadb else (8, 0, 1)
        )
        connection.exec_driver_sql(
            f"SET innodb_lock_wait_timeout = {LOCK_WAIT}, lock_wait_timeout = {LOCK_WAIT}"
        )
        self._quote = dialect.identifier_preparer.quote_identifier

    def tables(self) -> list[Name]:
        return [Name(row[0], None) for row in self.rows(_TABLES)]

    def _about(self, name: Name, query: str) -> list[Any]:
        schema = name.schema or self.inspector.default_schema_name
        return self.rows(query, schema=schema, table=name.table)

    def layout(self, name: Name) -> Layout:
        columns = [_column(*row) for row in self._about(name, _COLUMNS)]
        parts = self._index_parts(name)
        key = [part.column for part in parts if part.index_name == "PRIMARY"]
        named = {row[0].lower() for row in self._about(name, _LINKED)}
        linked = {column.name for column in columns if column.name.lower() in named}
        unique = {part.column for part in parts if not int(part.repeats)} - {*key, *linked}
        at_risk = [
            column.name for column in columns if column.name in unique and column.holds == "text"
        ]
        warning = (
            "this user cannot see foreign keys in tables that it has no rights to. Make sure that "
            f"none refers to {', '.join(at_risk)}"
        )
        warnings = [warning] if at_risk and not self.rows(_SEES_EVERY_TABLE) else []
        if hides_columns := self._hides_columns(name):
            warnings.append(_HIDDEN_COLUMNS)
        return Layout(
            columns,
            key,
            linked,
            has_triggers=bool(self._about(name, _UPDATE_TRIGGERS)),
            has_transactions=not self._about(name, _LACKS_TRANSACTIONS),
            hides_columns=hides_columns,
            warnings=tuple(warnings),
        )

    def _index_parts(self, name: Name) -> list[_IndexPart]:
        return [_IndexPart(*row) for row in self._about(name, _INDEXES)]

    def _hides_columns(self, name: Name) -> bool:
        """A user with rights to only some columns is not told of the others."""
        try:
            self.connection.exec_driver_sql(f"SELECT * FROM {self._spell(name)} LIMIT 0", ())
        except sa.exc.DBAPIError as error:
            if _code(error) not in _DENIED:
                raise
            return True
        return False

    def _spell(self, name: Name) -> str:
        return ".".join(self._quote(part) for part in reversed(name) if part)

    def reading(self, column: Column, sql: Expression) -> Reading:
        if column.holds in ("text", "json", "fixed"):  # as bytes, since a driver stops at bad ones
            return Reading(_using(_using(sql, "utf8mb4"), "binary"), partial(decoded, "utf-8"))
        if column.type in ("date", "datetime", "timestamp", "time"):
            return Reading(sa.cast(sql, sa.CHAR))
        if column.type == "float":  # or only six digits are sent
            return Reading(sql.op("+")(sa.literal_column("0e0")))
        return Reading(_as_number(sql) if column.type == "bit" else sql)

    def position(self, column: Column, sql: Expression) -> Reading:
        """An ENUM sorts by its number, but compares with a string by its name."""
        return Reading(_as_number(sql)) if column.holds == "fixed" else self.reading(column, sql)

    def is_whole(self, column: Column, sql: Expression) -> Expression | None:
        if column.holds == "json":  # it can hold dates and decimals, which its text does not tell
            return sql == sa.func.json_extract(_using(sql, "utf8mb4"), sa.literal_column("'$'"))
        return _converts_back(sql, column.charset) if column.charset else None

    def is_misread(self, column: Column, sql: Expression) -> Expression | None:
        if not column.charset or column.charset == "latin1":  # which lacks no byte
            return None
        has_mark = sa.func.instr(_using(_using(sql, "utf8mb4"), "binary"), "?") > 0
        return has_mark & ~_converts_back(sql, column.charset)

    def stored_bytes(self, sql: Expression) -> Expression:
        return _using(sql, "binary")

    def conversion(self, name: Name, column: Column, is_pure: bool) -> list[str]:
        # Its choices, or the other end of its foreign key, would have to change with it.
        layout = self.layout(name)
        if column.holds == "fixed" or column.name in layout.linked or layout.hides_columns:
            return []
        table = self._spell(name)
        created = self.connection.exec_driver_sql(f"SHOW CREATE TABLE {table}", ()).one()[1]
        table, quoted = table.replace("%%", "%"), self._quote(column.name).replace("%%", "%")
        own = re.search(
            rf'^  [`"]?{re.escape(quoted[1:-1])}[`"]?{_DEFINITION.pattern}$', created, re.M
        )
        assert own
        # The table's own options hold the collation of a column that names none.
        collation = re.search(r"COLLATE[ =](\w+)", own[0] + created[created.rindex("\n)") :])
        tells_case = bool(collation and collation[1].endswith(("_bin", "_cs")))
        charset = " CHARACTER SET utf8mb4" + " COLLATE utf8mb4_bin" * tells_case
        kind, size = own["type"], own["size"] or ""
        parts = [part for part in self._index_parts(name) if part.column == column.name]
        unique = (part.index_name for part in parts if not (int(part.repeats) or tells_case))
        # Binary columns can have no full-text index. A second step that fails leaves one binary.
        if is_pure and all(part.kind != "FULLTEXT" for part in parts):
            if any(self._would_merge(name, layout, index) for index in unique):
                return []
            steps = [
                f"varbinary{size}" if size else kind.replace("text", "blob"),
                kind + size + charset,
            ]
        else:
            steps = [_WIDER.get(kind, kind) + size + charset]
        return [f"ALTER TABLE {table} MODIFY {quoted} {step}{own['rest']};" for step in steps]

    def _would_merge(self, name: Name, layout: Layout, index: str) -> bool:
        """Would rows be equal in this index once converted, as `MÃ¼ller` and `Muller` would?"""
        legacy = {column.name for column in layout.columns if column.charset}
        query = sa.select(sa.func.count()).select_from(sa.table(name.table, schema=name.schema))
        for part in self._index_parts(name):
            if part.index_name == index and part.column:  # an expression has none
                old: Expression = sa.column(part.column)
                new = _converted(old) if part.column in legacy else old
                indexed = sa.func.left(new, part.prefix) if part.prefix else new
                query = query.where(old.is_not(None)).group_by(indexed)
        return bool(self.connection.scalar(query.having(sa.func.count() > 1).limit(1)))

    def text_of(self, data: Undecodable) -> Expression:
        return sa.literal_column(f"_utf8mb4 X'{data.hex()}'")

    def stored_key(self, column: Column, value: Any) -> Any:
        if column.type == "bit" and isinstance(value, bytes):
            return int.from_bytes(value, "big")
        if column.type == "time" and (parts := _PYTHON_DAYS.fullmatch(value)):
            days, hours, minutes, seconds = map(float, parts.groups())
            span = datetime.timedelta(days, seconds, minutes=minutes, hours=hours)
            whole_hours, rest = divmod(abs(span), datetime.timedelta(hours=1))
            return f"{'-' * (days < 0)}{whole_hours}{str(rest)[1:]}"
        return value

    def is_lock_timeout(self, error: sa.exc.DBAPIError) -> bool:
        return _code(error) == _LOCK_TIMEOUT

    def is_unfit_value(self, error: sa.exc.DBAPIError) -> bool:
        return super().is_unfit_value(error) or _code(error) == _INCORRECT_STRING


def _column(name: str, kind: str, extra: str, charset: str | None) -> Column:
    return Column(
        name,
        kind,
        _HOLDS.get(kind),
        is_padded=kind == "char",
        is_generated=bool(re.search("VIRTUAL|STORED|PERSISTENT", extra)),
        is_stamp="on update" in extra.lower(),
        charset=charset if charset and not charset.startswith(("utf", "ucs")) else None,
    )


def _using(sql: Expression, charset: str) -> Expression:
    return sa.func.convert(sql.op("USING", precedence=0)(sa.literal_column(charset)))


def _converts_back(sql: Expression, charset: str) -> Expression:
    """A byte that the character set lacks is read as ?."""
    return _using(sql, "binary") == _using(_using(_using(sql, "utf8mb4"), charset), "binary")


def _converted(sql: Expression) -> Expression:
    """What a legacy value says: as UTF-8 if it is that, and else as it is labelled."""
    data = _using(sql, "binary")
    relabelled = _using(data, "utf8mb4")
    is_utf8 = _using(relabelled, "binary") == data
    return sa.case((is_utf8, relabelled), else_=_using(sql, "utf8mb4"))


def _as_number(sql: Expression) -> Expression:
    return sql.op("|")(sa.literal_column("0"))


def _code(error: sa.exc.DBAPIError) -> object:
    return next(iter(getattr(error.orig, "args", ())), None)
