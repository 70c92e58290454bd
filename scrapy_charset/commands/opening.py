"""Opening what a command names, whatever kind of store it is."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import IO, TYPE_CHECKING, Any

from ..stores.errors import StoreError, require
from ..stores.formats import text_jobs
from ..stores.locations import store_kind, without_password
from ..stores.source import Source
from . import complain
from .tally import Tally

if TYPE_CHECKING:
    from ..stores.sql.table import Table

_TEXT_OPTIONS = ("format", "encoding", "delimiter", "bom")
_SQL_OPTIONS = ("table", "columns", "where", "apply", "undo_file")


@dataclass
class Store:
    format: str
    outputs: Iterator[Any]  # taking them does the work
    stream: IO[bytes] | None = None
    write: Callable[[Iterable[Any], IO[bytes]], None] | None = None
    source: Source | None = None
    table: Table | None = None

    @property
    def encoding(self) -> str:
        return " and ".join(self.source.encodings if self.source else ()) or "utf-8"


@contextmanager
def open_store(name: str, opts: argparse.Namespace, tally: Tally) -> Iterator[Store]:
    try:
        with ExitStack() as stack:
            kind = store_kind(name)
            _refuse_options(opts, _SQL_OPTIONS * (kind != "sql"), "a database")
            _refuse_options(opts, _TEXT_OPTIONS * bool(kind), "a text file")
            if kind == "sql":
                yield _open_table(name, opts, tally, stack)
            else:
                yield (store := _open_file(name, kind, opts, tally, stack))
                if store.source and store.source.undecodable:
                    complain(
                        f"{name}: some bytes fit no encoding and became U+FFFD; try --encoding"
                    )
    except StoreError as error:
        raise StoreError(f"{without_password(name)}: {error}") from None


def _refuse_options(opts: argparse.Namespace, names: Iterable[str], what: str) -> None:
    for name in names:
        if getattr(opts, name, None):
            raise StoreError(f"--{name.replace('_', '-')} is only for {what}")


def _open_table(name: str, opts: argparse.Namespace, tally: Tally, stack: ExitStack) -> Store:
    require("sqlalchemy", "sql", "a database")
    from ..stores.sql.connecting import connect
    from ..stores.sql.table import Table

    table = Table(stack.enter_context(connect(name)), opts.table)
    jobs = table.jobs(table.text_columns(opts.columns), opts.where)
    outputs = tally.run(jobs, has_lines=False)
    total = table.count(opts.where) if sys.stderr.isatty() else None
    return Store(table.connection.dialect.name, _counting(outputs, tally, total), table=table)


def _open_file(
    name: str, kind: str | None, opts: argparse.Namespace, tally: Tally, stack: ExitStack
) -> Store:
    stream = stack.enter_context(open_input(name))
    if kind == "parquet":
        require("pyarrow.parquet", "parquet", "a Parquet file")
        from ..stores.parquet import Parquet

        parquet = Parquet(stream)
        return Store(kind, _counting(tally.run(parquet.jobs()), tally, None), stream, parquet.write)
    if kind == "xlsx":
        from ..stores.workbook import Workbook

        workbook = Workbook(stream, tally.task.skip_fields)

        def outputs() -> Iterator[Any]:
            yield from tally.run(workbook.jobs())  # its findings have the sheets' own row numbers
            tally.rows = workbook.rows

        return Store(kind, outputs(), stream, workbook.write)
    size = os.fstat(stream.fileno()).st_size or None
    source = Source(stream, opts.encoding, stack.enter_context(_progress_bar(size, "B")))
    kind, jobs = text_jobs(source.blocks(), name, opts.format, opts.delimiter)
    has_bom = source.has_bom or getattr(opts, "bom", False)
    return Store(kind, tally.run(jobs), stream, partial(_write_text, has_bom), source)


def _write_text(has_bom: bool, parts: Iterable[str], file: IO[bytes]) -> None:
    file.write("\ufeff".encode() * has_bom)
    for part in parts:
        file.write(part.encode())


def _counting(outputs: Iterator[Any], tally: Tally, total: int | None) -> Iterator[Any]:
    with _progress_bar(total, " rows") as advance:
        shown = 0
        for output in outputs:
            advance(tally.rows - shown)
            shown = tally.rows
            yield output


@contextmanager
def open_input(name: str) -> Iterator[IO[bytes]]:
    try:
        stream = open(sys.stdin.fileno() if name == "-" else name, "rb", closefd=name != "-")  # noqa: SIM115
    except OSError as error:
        raise StoreError(f"cannot read {name}: {error.strerror}") from None
    with stream:
        yield stream


@contextmanager
def _progress_bar(total: int | None, unit: str) -> Iterator[Callable[[int], object]]:
    if not sys.stderr.isatty():
        yield lambda size: None
        return
    from tqdm import tqdm

    with tqdm(total=total, unit=unit, unit_scale=True, leave=False) as bar:
        yield bar.update
