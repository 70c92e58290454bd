"""`repair --apply`: changing tables in place, with one undo file for them all."""

from __future__ import annotations

import argparse
import os
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial

from ..stores.errors import StoreError
from ..stores.locations import is_url, without_password
from ..stores.sql.connecting import as_store_errors
from ..stores.sql.undo import UndoFile
from ..stores.sql.updates import DONE_BEFORE, Updater
from .output import Refusals
from .parts import Store, naming_errors
from .tally import Tally


class Applier:
    """Every table is checked before the first is changed."""

    def __init__(self, opts: argparse.Namespace, stores: Sequence[tuple[Store, Tally]]) -> None:
        self._opts = opts
        self._keys = {s.table.name: s.table.key for s, _ in stores if s.table}
        self._updaters: dict[Tally, Updater] = {}
        known = {name for store, _ in stores if store.table for name in store.table.columns}
        if unknown := set(opts.may_change or ()) - known:
            raise StoreError(f"--may-change: column {min(unknown)} does not exist")
        for store, tally in stores:
            if store.columns:
                with _about(store, tally):
                    self._updaters[tally] = self._prepare(store, tally)

    def _prepare(self, store: Store, tally: Tally) -> Updater:
        assert store.table
        table, may_change = store.table, self._opts.may_change or ()
        updater = Updater(table, may_change)
        if table.layout.has_triggers and not (table.layout.has_transactions or may_change):
            raise StoreError(
                f"table {table.name} has triggers but no transactions, so nothing that they do "
                "could be taken back. Accept that by naming the columns they set in --may-change"
            )
        updater.rows.rehearse(store.columns)
        if not table.database.locks_rows(table.layout):
            tally.warn("rows cannot be locked on this engine, so stop other writers first")
        if table.layout.has_triggers:
            tally.warn("its triggers run. What they do to other rows is neither checked nor undone")
        return updater

    def open_undo_file(self) -> closing[UndoFile]:
        location = self._opts.file
        database = without_password(location) if is_url(location) else os.path.abspath(location)
        return closing(UndoFile(self._opts.undo_file, database, self._keys))

    def apply(self, store: Store, tally: Tally, undo: UndoFile, refusals: Refusals) -> None:
        assert store.table
        name, updater = store.table.name, self._updaters.get(tally)
        tally.columns = undo.columns.get(name, {})
        with _about(store, tally):
            for batch in store.outputs:
                if updater:
                    refused = updater.apply(batch, partial(undo.record, name, tally.columns))
                    refusals.add(pair for pair in refused if pair[1] != DONE_BEFORE)
        if updater and updater.also_changed:
            tally.warn(updater.describe_also_changed())


@contextmanager
def _about(store: Store, tally: Tally) -> Iterator[None]:
    assert store.table
    with naming_errors(tally.name), as_store_errors(store.table.connection.engine.url):
        yield
