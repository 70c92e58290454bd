"""The tables and columns that a command's options choose."""

from __future__ import annotations

import argparse
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import Any, NoReturn

from ..stores.errors import StoreError, binary_warning
from ..stores.locations import without_password
from ..stores.sql.charsets import find_mislabelled
from ..stores.sql.connecting import as_store_errors, connect
from ..stores.sql.table import Table, find_table
from ..stores.sql.values import table_jobs
from .parts import Part, Store
from .progress import counting_rows
from .tally import NO_KEY, Tally


@contextmanager
def open_tables(location: str, opts: argparse.Namespace) -> Iterator[list[Part]]:
    with connect(location) as database:
        shown, tables, parts = without_password(location), [], []
        if opts.all_tables and opts.table:
            raise StoreError("give --table or --all-tables, not both")
        for name in database.tables() if opts.all_tables else ():
            try:
                with as_store_errors(database.connection.engine.url):
                    tables.append(Table(database, name))
            except StoreError as error:  # a scan goes on with the others
                database.connection.rollback()
                parts.append(Part(shown, partial(_fail, error), str(name), is_alone=False))
        if not opts.all_tables:
            named = (find_table(database, name) for name in opts.table or [None])
            tables = list({table.identity: table for table in named}.values())
        tables = _with_text(tables, opts)
        is_alone = len(tables) == 1 and not opts.all_tables
        yield parts + [Part(shown, partial(_open, t, opts), t.name, is_alone) for t in tables]


def _fail(error: StoreError, tally: Tally) -> NoReturn:
    raise error


def _with_text(tables: list[Table], opts: argparse.Namespace) -> list[Table]:
    for name in opts.columns or ():
        objections = [table.objection(name) for table in tables]
        if all(objections):
            cause = next((o for o in objections if o != "does not exist"), "does not exist")
            usable = {c: None for table in tables for c in table.columns if not table.objection(c)}
            raise StoreError(f"column {name} {cause}. There are: {', '.join(usable)}")
    with_text = [table for table in tables if _columns(table, opts)]
    for table in tables if not opts.all_tables else ():
        if table not in with_text:
            which = "none of those columns" if opts.columns else "no text columns"
            raise StoreError(f"table {table.name} has {which}")
    if not with_text:
        raise StoreError("there is no table with text columns")
    return with_text


def _columns(table: Table, opts: argparse.Namespace) -> list[str]:
    readable = table.text_columns()
    return [name for name in dict.fromkeys(opts.columns or readable) if name in readable]


@contextmanager
def _open(table: Table, opts: argparse.Namespace, tally: Tally) -> Iterator[Store]:
    connection, is_repair = table.connection, opts.action == "repair"
    with as_store_errors(connection.engine.url):
        connection.rollback()  # whatever became of the table before
        where = " AND ".join(f"({condition}\n)" for condition in opts.where or () if condition)
        table.check(where)
        names = _columns(table, opts)
        _name_unread(table, names, opts, tally)
        tally.not_read += [
            f"{count} values in {name}, whose bytes are not {table.columns[name].charset}"
            for name in names
            if (count := table.count_misread(name, where))
        ]
        kept = {name: f"it {why}" for name in names if (why := table.objection(name))}
        for found in find_mislabelled(table, names):
            tally.mislabelled[found.column] = found._asdict()
        if is_repair:
            kept |= dict.fromkeys(tally.mislabelled, "the column must be converted")
            if opts.apply and opts.all_tables and not table.key:
                kept = dict.fromkeys(names, NO_KEY)
        tally.keep(kept)
        changeable = tuple(name for name in names if name not in kept)
        if is_repair and changeable:
            for warning in table.layout.warnings:
                tally.warn(warning)
        outputs = _outputs(table, names, where, tally, is_preview=is_repair and not opts.apply)
        with closing(outputs):  # a preview leaves its cursor open
            yield Store(connection.dialect.name, outputs, table=table, columns=changeable)


def _name_unread(table: Table, names: list[str], opts: argparse.Namespace, tally: Tally) -> None:
    tally.not_read += table.layout.unread
    if table.layout.hides_columns and not opts.columns:
        tally.not_read.append("the columns that this user has no rights to")
    left_out = [name for name in table.text_columns() if name not in (*names, *table.key)]
    if left_out := left_out + [name for name in names if name in tally.task.skip_fields]:
        tally.warn(f"as asked, these columns are not read: {', '.join(left_out)}")
    columns = [] if opts.columns else table.columns.values()
    tally.not_read += [
        f"column {c.name}, of an unknown type" for c in columns if c.holds == "unknown"
    ]
    if binary := [c.name for c in columns if c.holds == "bytes" and c.name not in table.key]:
        tally.warn(binary_warning(binary))


def _outputs(
    table: Table, names: list[str], where: str, tally: Tally, *, is_preview: bool
) -> Generator[Any]:
    # A preview mostly stops early, and so need not wait for a count.
    counted = None if is_preview else table.count(where)
    yield from counting_rows(
        tally.run(table_jobs(table, names, where), has_lines=False), tally, counted
    )
    # Rows may have been deleted meanwhile. But those that were repaired may have left *where*.
    if counted is None or (tally.rows < counted and not where):
        counted = table.count(where)
    tally.expect_rows(counted)
