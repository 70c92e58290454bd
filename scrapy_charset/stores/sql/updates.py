"""Changing values, each only if it is still what was read, and only if nothing else changes."""

from __future__ import annotations

import time
from collections.abc import Callable, Collection, Sequence

import sqlalchemy as sa

from ..errors import StoreError
from .connecting import describe
from .database import LOCK_WAIT
from .rows import Rows, Values
from .table import Row, Table
from .values import Change, plain, storable

DONE_BEFORE = "it has that value already"
LOCKED = "another program has locked its row; run this again later"
_UNFIT = "the column's character set or type cannot hold the result"
_MOST_TIMEOUTS = 3
# Locked rows get a second try. Only so many of those are worth a pause.
_PAUSE, _MOST_PAUSES = 0.5, 10

Refused = list[tuple[Change, str]]


class _Mismatch(Exception):
    """A row was read back, and is not what it should be."""


class Updater:
    def __init__(self, table: Table, may_change: Collection[str] = ()) -> None:
        """Triggers are allowed to alter the columns in *may_change*."""
        table.require_key()
        self._table, self._database, self._connection = table, table.database, table.connection
        self.rows = Rows(table)
        keys = {*table.key, *table.layout.linked}
        self._generated = {n for n, column in table.columns.items() if column.is_generated} - keys
        self._may_change = set(may_change) - keys
        self._timeouts = self._pauses = 0
        self.also_changed: set[str] = set()

    def apply(self, changes: Sequence[Change], record: Callable[[list[Change]], None]) -> Refused:
        """Returns the changes that were not made, each with the reason.

        *record* gets each change that still applies, with its row locked, before it is made.
        """
        refused = self._apply(changes, record)
        locked = [change for change, reason in refused if reason == LOCKED]
        if locked and self._pauses < _MOST_PAUSES:
            self._pauses += 1
            time.sleep(_PAUSE)
        return [pair for pair in refused if pair[1] != LOCKED] + self._apply(locked, record)

    def put_back(self, changes: Sequence[Change]) -> Refused:
        """`apply`, for what an undo file holds."""
        if names := {change.column for change in changes}.intersection(self._table.columns):
            self.rows.rehearse(names)
        keys = [self._table.columns[name] for name in self._table.key]
        spell = self._database.stored_key
        respelt = [change._replace(key=tuple(map(spell, keys, change.key))) for change in changes]
        return self.apply(respelt, lambda current: None)

    def describe_also_changed(self) -> str:
        names = ", ".join(sorted(self.also_changed))
        return f"triggers also changed {names}, which `undo` does not put back"

    def _apply(self, changes: Sequence[Change], record: Callable[[list[Change]], None]) -> Refused:
        """All in one transaction, or else each in its own: no savepoint survives every failure."""
        recorded: set[int] = set()

        def record_once(current: list[Change]) -> None:
            if fresh := [change for change in current if id(change) not in recorded]:
                record(fresh)
                recorded.update(map(id, fresh))

        if len(changes) > 1:
            refused, failure = self._transaction(changes, record_once)
            if not failure:
                return refused
        refused = []
        for change in changes:
            objections, failure = self._transaction([change], record_once)
            refused += [(change, failure)] if failure else objections
        return refused

    def _transaction(
        self, changes: Sequence[Change], record: Callable[[list[Change]], None]
    ) -> tuple[Refused, str | None]:
        """The changes that no longer apply, and what kept the others from being made."""
        self._connection.rollback()
        try:
            self._database.start_writing()
            rows, refused = self._lock(changes)
            record([change for _, edits in rows.values() for change in edits])
            if len(changes) > 1 and not self._table.layout.has_transactions:
                return refused, "a failure among several could not be taken back"
            also_changed = self._write(rows)
            self._connection.commit()
        except (_Mismatch, sa.exc.DBAPIError, UnicodeError) as error:
            return [], self._reason(error)
        self._timeouts = 0
        self.also_changed |= also_changed
        return refused, None

    def _reason(self, error: Exception) -> str:
        if getattr(error, "connection_invalidated", False):
            raise error
        self._connection.rollback()
        # After a failed COMMIT, SQLAlchemy takes the transaction for ended, and SQLite does not.
        self._connection.connection.rollback()
        if isinstance(error, _Mismatch):
            return str(error)
        if not isinstance(error, sa.exc.DBAPIError) or self._database.is_unfit_value(error):
            return f"{_UNFIT} ({describe(error)})"
        if self._database.is_lock_timeout(error):
            if (timeouts := self._timeouts + 1) == _MOST_TIMEOUTS:
                raise StoreError(
                    f"another program has kept table {self._table.name} locked for "
                    f"{timeouts * LOCK_WAIT} seconds. Run this again later, and it is continued"
                )
            self._timeouts = timeouts
            return LOCKED
        if isinstance(error, sa.exc.IntegrityError):
            return f"it would break a unique or other rule ({describe(error)})"
        return f"the database refused it ({describe(error)})"

    def _lock(
        self, changes: Sequence[Change]
    ) -> tuple[dict[Row, tuple[Values, list[Change]]], Refused]:
        """Values are compared here, since a collation may ignore case, accents or spaces."""
        by_row: dict[Row, list[Change]] = {}
        for change in changes:
            by_row.setdefault(change.key, []).append(change)
        rows, refused = {}, []
        for key, edits in by_row.items():
            found = [] if None in key else self.rows.read(key, lock=True)
            fault = None if len(found) == 1 else self._absence(key, len(found))
            reasons = [(change, fault or self._objection(change, found[0])) for change in edits]
            refused += [(change, reason) for change, reason in reasons if reason]
            if current := [change for change, reason in reasons if not reason]:
                rows[key] = found[0], current
        return rows, refused

    def _absence(self, key: Row, count: int) -> str:
        if None in key:
            return "its key is NULL"
        if count:
            return "several rows have its key"
        return LOCKED if self.rows.read(key, lock=False) else "it was changed or deleted meanwhile"

    def _objection(self, change: Change, row: Values) -> str | None:
        if not (column := self._table.columns.get(change.column)):
            return "its column no longer exists"
        found = plain(column, row[column.name])
        if found != plain(column, change.before):
            is_done = found == plain(column, change.after)
            return DONE_BEFORE if is_done else "it was changed or deleted meanwhile"
        if not self.rows.is_whole(change.key, column):
            return "it holds something that its text does not show, which would be lost"
        return None

    def _write(self, rows: dict[Row, tuple[Values, list[Change]]]) -> set[str]:
        """Returns the other columns that triggers changed, as they were allowed to."""
        columns = self._table.columns
        for key, (old, edits) in rows.items():
            self.rows.write(
                key, {c.column: storable(columns[c.column], c.after, old[c.column]) for c in edits}
            )
        # Only now, since a trigger on one row can change another.
        also_changed = set()
        for key, (old, edits) in rows.items():
            try:
                also_changed |= self._compare(old, edits, self.rows.read(key, lock=True))
            except _Mismatch:
                if not self._table.layout.has_transactions:
                    self.rows.write(key, {change.column: old[change.column] for change in edits})
                raise
        return also_changed

    def _compare(self, old: Values, edits: list[Change], found: list[Values]) -> set[str]:
        if len(found) != 1:
            raise _Mismatch("a trigger would delete its row or change its key")
        (new,), columns = found, self._table.columns
        for change in edits:
            # A lenient server stores ? for what a column cannot hold, or cuts it short.
            column = columns[change.column]
            if plain(column, new[column.name]) != plain(column, change.after):
                raise _Mismatch(
                    _UNFIT + ", or a trigger overrules it" * self._table.layout.has_triggers
                )
        others = {name for name in columns if old[name] != new[name]} - self._generated
        others -= {change.column for change in edits}
        if names := ",".join(sorted(others - self._may_change)):
            is_key = not others.isdisjoint([*self._table.key, *self._table.layout.linked])
            advice = (
                ", and keys are never changed"
                if is_key
                else f" (allow that with --may-change {names})"
            )
            raise _Mismatch(f"{names} would change too{advice}")
        return others
