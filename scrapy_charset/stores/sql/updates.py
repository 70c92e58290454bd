"""Changing values, each only if it is still what was read, and only if it is stored exactly."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import sqlalchemy as sa

from .connecting import describe
from .table import Change, Table, untyped

DONE_BEFORE = "it has that value already"


class _Refused(Exception):
    pass


class Updater:
    def __init__(self, table: Table) -> None:
        table.require_key()
        self._table, self._connection = table, table.connection
        self._statements = cache(self._build)

    def _build(self, column: str) -> tuple[sa.Select[Any], sa.Update]:
        table, sql = self._table, self._table.sql
        row = [sql.c[name] == untyped(f"_key{index}") for index, name in enumerate(table.key)]
        values: dict[str, Any] = {name: sql.c[name] for name in table.stamps()}
        update = sa.update(sql).where(*row).values({**values, column: untyped("_value")})
        # A constraint that says ON CONFLICT REPLACE would delete the other row.
        update = update.prefix_with("OR ABORT", dialect="sqlite")
        return sa.select(table.value(column)).where(*row).with_for_update(), update

    def apply(
        self, changes: Sequence[Change], before_writing: Callable[[list[Change]], None]
    ) -> list[tuple[Change, str]]:
        """One transaction. Returns the changes that were not made, each with the reason.

        The rows are locked and compared here, not in SQL, where a collation may ignore case,
        accents or trailing spaces. *before_writing* gets the changes that still apply.
        """
        if not changes:
            return []
        self._connection.rollback()
        with self._connection.begin():
            if self._connection.dialect.name == "sqlite":
                self._connection.exec_driver_sql("BEGIN IMMEDIATE")
            reasons = [(change, self._objection(change)) for change in changes]
            current = [change for change, reason in reasons if not reason]
            before_writing(current)
            if self._write(current):  # then find which of them it was
                reasons += [(change, self._write([change])) for change in current]
        return [(change, reason) for change, reason in reasons if reason]

    def _read(self, change: Change) -> list[Any]:
        return list(self._connection.scalars(self._statements(change.column)[0], _key(change)))

    def _objection(self, change: Change) -> str | None:
        if None in change.key:
            return "its key is NULL"
        found = self._read(change)
        if found == [change.before]:
            return None
        return DONE_BEFORE if found == [change.after] else "it was changed or deleted meanwhile"

    def _write(self, changes: list[Change]) -> str | None:
        """All of them or none. Returns what went wrong."""
        try:
            with self._connection.begin_nested():
                for change in changes:
                    update = self._statements(change.column)[1]
                    self._connection.execute(update, {**_key(change), "_value": change.after})
                    # A lenient server stores ? for what a column cannot hold, or cuts it short.
                    if (stored := self._read(change)) != [change.after]:
                        if stored != [change.before]:  # a table without transactions keeps it
                            self._connection.execute(
                                update, {**_key(change), "_value": change.before}
                            )
                        raise _Refused("the column's character set or type cannot hold the result")
        except _Refused as refusal:
            return str(refusal)
        except sa.exc.IntegrityError as error:
            return f"it would break a unique or other constraint ({describe(error)})"
        except (sa.exc.DBAPIError, UnicodeError) as error:
            if not _is_about_the_value(error):
                raise
            return f"the column's character set or type cannot hold the result ({describe(error)})"
        return None


def _key(change: Change) -> dict[str, Any]:
    return {f"_key{index}": value for index, value in enumerate(change.key)}


def _is_about_the_value(error: Exception) -> bool:
    mysql_code = next(iter(getattr(getattr(error, "orig", None), "args", ())), None)
    # MySQL: an incorrect string value, and a failed CHECK.
    return isinstance(error, sa.exc.DataError | UnicodeError) or mysql_code in (1366, 3819, 4025)
