"""`scrapy charset undo`: putting back every value that `repair --apply` changed."""

from __future__ import annotations

import argparse
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from scrapy.commands import ScrapyCommand

from ..config import Config
from ..stores.errors import StoreError, require
from ..stores.locations import without_password
from .opening import open_input
from .output import Refusals, print_json

if TYPE_CHECKING:
    from ..stores.sql.table import Change

_BATCH_SIZE = 500


def run(opts: argparse.Namespace, config: Config, command: ScrapyCommand) -> int:
    require("sqlalchemy", "sql", "a database")
    from ..stores.sql import undo
    from ..stores.sql.connecting import connect
    from ..stores.sql.table import Table
    from ..stores.sql.updates import DONE_BEFORE, Updater

    refusals = Refusals()
    restored = as_they_were = 0
    with open_input(opts.file) as file:
        header = undo.read_header(file)
        with connect(opts.database) as connection:
            table = Table(connection, header["table"])
            if table.key != header["key"]:
                raise StoreError(f"the key of table {table.name} is no longer {header['key']}")
            updater = Updater(table)
            reversals = undo.Reversals(file)
            for batch in _batches(reversals):
                refused = updater.apply(batch, lambda current: None)
                restored += len(batch) - len(refused)
                as_they_were += sum(reason == DONE_BEFORE for _, reason in refused)
                refusals.add(pair for pair in refused if pair[1] != DONE_BEFORE)
    result = {
        "version": 1,
        "database": without_password(opts.database),
        "table": table.name,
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


def _batches(changes: Iterable[Change]) -> Iterator[list[Change]]:
    """A value that was changed twice is put back in two transactions."""
    batch: dict[str, Change] = {}
    for change in changes:
        place = repr(change[:2])
        if place in batch or len(batch) == _BATCH_SIZE:
            yield list(batch.values())
            batch = {}
        batch[place] = change
    yield list(batch.values())
