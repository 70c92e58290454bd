"""`scrapy charset undo`: putting back every value that `repair --apply` changed."""

from __future__ import annotations

import argparse
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from scrapy.commands import ScrapyCommand

from ..config import Config
from ..stores.errors import StoreError, require
from ..stores.locations import without_password
from . import complain
from .opening import open_input
from .output import Refusals, print_json

if TYPE_CHECKING:
    from ..stores.sql.database import Database
    from ..stores.sql.updates import Updater
    from ..stores.sql.values import Change

_BATCH_SIZE = 500


def run(opts: argparse.Namespace, config: Config, command: ScrapyCommand) -> int:
    require("sqlalchemy", "sql", "a database")
    from ..stores.sql.connecting import connect
    from ..stores.sql.undo import Reversals
    from ..stores.sql.updates import DONE_BEFORE

    refusals = Refusals()
    restored = as_they_were = 0
    with open_input(opts.file) as file:
        reversals = Reversals(file)
        tables = reversals.header.tables
        with connect(opts.database) as database:
            updaters = _updaters(database, tables)
            for table, batch in _batches(reversals):
                if isinstance(updater := updaters[table], StoreError):
                    refused = [(change, str(updater)) for change in batch]
                else:
                    refused = updater.put_back(batch)
                restored += len(batch) - len(refused)
                as_they_were += sum(reason == DONE_BEFORE for _, reason in refused)
                refusals.table = table if len(tables) > 1 else None
                refusals.add(pair for pair in refused if pair[1] != DONE_BEFORE)
    for table, updater in updaters.items():
        if not isinstance(updater, StoreError) and updater.also_changed:
            complain(f"table {table}: {updater.describe_also_changed()}")
    result = {
        "version": 1,
        "database": without_password(opts.database),
        "table": next(iter(tables)) if len(tables) == 1 else None,
        "tables": list(tables),
        "restored_values": restored,
        "unchanged_values": as_they_were,
        "unreadable_lines": reversals.unreadable,
        **refusals.summary(),
    }
    if opts.json:
        print_json(result)
        return int(bool(refusals.count))
    print(f"Restored {restored} values; {as_they_were} were already as they had been.")
    if reversals.unreadable:
        print(f"Lines passed over, as a killed run leaves them: {reversals.unreadable}")
    if refusals.count:
        print(f"NOT RESTORED: {refusals.count} values, for the reasons above.")
    return int(bool(refusals.count))


def _updaters(database: Database, keys: dict[str, list[str]]) -> dict[str, Updater | StoreError]:
    """A table that is gone does not keep the others from being put back."""
    from ..stores.sql.table import find_table
    from ..stores.sql.updates import Updater

    updaters: dict[str, Updater | StoreError] = {}
    for name, key in keys.items():
        try:
            table = find_table(database, name)
            if table.key != key:
                raise StoreError(f"the key of table {name} is no longer {key}")
            # Triggers that ran for the repair must not stand in the way of undoing it.
            updaters[name] = Updater(table, may_change=table.columns)
        except StoreError as error:
            updaters[name] = error
    errors = [found for found in updaters.values() if isinstance(found, StoreError)]
    if len(errors) == len(updaters):
        raise errors[0]
    return updaters


def _batches(changes: Iterable[tuple[str, Change]]) -> Iterator[tuple[str, list[Change]]]:
    """A value that was changed twice is put back in two transactions."""
    batch: dict[str, Change] = {}
    current = ""
    for table, change in changes:
        place = repr(change[:2])
        if batch and (table != current or place in batch or len(batch) == _BATCH_SIZE):
            yield current, list(batch.values())
            batch = {}
        current, batch[place] = table, change
    if batch:
        yield current, list(batch.values())
