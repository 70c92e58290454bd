"""Opening what a command names, whatever kind of store it is."""

from __future__ import annotations

import argparse
import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, Any

from ..stores.compression import format_suffix
from ..stores.destination import open_draft
from ..stores.errors import StoreError, Unverified, binary_warning, require
from ..stores.folders import PARTITION, Folder, partitions
from ..stores.formats import text_jobs
from ..stores.locations import store_kind, without_password
from ..stores.rewritten import Rewritten, write_texts
from ..stores.source import Source
from ..stores.suffixes import PYTHON_FEEDS, python_feed
from .parts import Part, Store, naming_errors
from .progress import counting_rows, progress_bar
from .tally import Tally

_TEXT_OPTIONS = ("format", "encoding", "delimiter", "bom")
_SQL_OPTIONS = ("table", "all_tables", "columns", "where", "apply", "undo_file", "may_change")


@contextmanager
def open_parts(name: str, opts: argparse.Namespace) -> Iterator[list[Part]]:
    with naming_errors(without_password(name)):
        kind = store_kind(name)
        _refuse_options(opts, _SQL_OPTIONS * (kind != "sql"), "a database")
        _refuse_options(opts, _TEXT_OPTIONS * bool(kind), "a text file")
        if kind == "sql":
            require("sqlalchemy", "sql", "a database")
            from .tables import open_tables

            with open_tables(name, opts) as parts:
                yield parts
        elif name != "-" and os.path.isdir(name):
            yield _folder_parts(name, opts)
        else:
            yield [Part(name, partial(_open_file, name, opts, {}))]


def _refuse_options(opts: argparse.Namespace, names: Iterable[str], what: str) -> None:
    for name in names:
        if getattr(opts, name, None):
            raise StoreError(f"--{name.replace('_', '-')} is only for {what}")


def _folder_parts(name: str, opts: argparse.Namespace) -> list[Part]:
    folder, parts = Folder(name), []
    for path in folder.data:
        # Polars keeps a partition's column in its files too, where it must agree with the folder.
        file, kept = os.path.join(name, path), dict.fromkeys(partitions(path.parent), PARTITION)
        parts.append(Part(file, partial(_open_file, file, opts, kept), is_alone=False, path=path))
    return [*parts, Part(name, partial(_open_names, folder), is_alone=False, folder=folder)]


@contextmanager
def _open_names(folder: Folder, tally: Tally) -> Iterator[Store]:
    tally.not_read += [f"file {path}" for path in folder.unread]
    if hidden := folder.hidden_data():
        tally.warn(f"{len(hidden)} files under hidden names are not read, such as {hidden[0]}")
    stale = ("Hadoop's checksum files and any _metadata",) * bool(folder.stale())
    yield Store("folder", tally.run([folder.examine_names]), dropped=stale)


@contextmanager
def _open_file(
    name: str, opts: argparse.Namespace, kept: dict[str, str], tally: Tally
) -> Iterator[Store]:
    tally.keep(kept)
    with open_input(name) as stream:
        if (kind := store_kind(name)) is not None:
            yield {"parquet": _open_parquet, "xlsx": _open_workbook}[kind](stream, tally)
            return
        with progress_bar(os.fstat(stream.fileno()).st_size or None, "B") as advance:
            source = Source(stream, opts.encoding, advance)
            if not opts.format and (feed := PYTHON_FEEDS.get(format_suffix(name))):
                raise python_feed(feed)
            kind, jobs, also = text_jobs(source.blocks(), name, opts.format, opts.delimiter)
            write = partial(_write_text, source, source.has_bom or getattr(opts, "bom", False))
            yield Store(kind, tally.run(jobs), write, stream, source, also=also)
        if source.undecodable:
            tally.warn("some bytes fit no encoding and became U+FFFD; try --encoding")


def _write_text(
    source: Source, has_bom: bool, texts: Iterable[Rewritten], file: IO[bytes], name: str
) -> None:
    file.write("\ufeff".encode() * has_bom)
    read, _ = write_texts(texts, file)
    if source.has_legacy_lengths:
        raise StoreError(
            "it is not UTF-8, and holds PHP strings whose stated lengths would be wrong in UTF-8. "
            "Repair them in their database, or serialize them again"
        )
    if read != source.checksum:
        raise Unverified("some of the text went missing")


def _open_parquet(stream: IO[bytes], tally: Tally) -> Store:
    # Arrow's own allocators hold on to memory that has been freed. It chooses when imported.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    require("pyarrow.parquet", "parquet", "a Parquet file")
    from ..stores.parquet.file import Parquet

    parquet = Parquet(stream, tally.task)
    tally.not_read += parquet.unread()
    if binary := parquet.binary_columns():
        tally.warn(binary_warning(binary))

    def outputs() -> Iterator[Any]:
        yield from counting_rows(tally.run(parquet.jobs(), has_lines=False), tally, parquet.rows)
        tally.expect_rows(parquet.rows)

    write = partial(_write_draft, parquet.write)
    return Store("parquet", outputs(), write, stream, dropped=tuple(parquet.dropped()))


def _open_workbook(stream: IO[bytes], tally: Tally) -> Store:
    from ..stores.workbook.file import Workbook

    workbook = Workbook(stream, tally.task)

    def outputs() -> Iterator[Any]:
        yield from tally.run(workbook.jobs())  # its findings have the sheets' own row numbers
        tally.rows = workbook.rows

    dropped = ("valid digital signature",) * workbook.package.is_signed
    return Store("xlsx", outputs(), partial(_write_draft, workbook.write), stream, dropped=dropped)


def _write_draft(
    write: Callable[[Iterable[Any], IO[bytes]], None],
    parts: Iterable[Any],
    file: IO[bytes],
    name: str,
) -> None:
    with open_draft(name) as draft:
        write(parts, draft)
        draft.seek(0)
        shutil.copyfileobj(draft, file)


@contextmanager
def open_input(name: str) -> Iterator[IO[bytes]]:
    try:
        stream = open(sys.stdin.fileno() if name == "-" else name, "rb", closefd=name != "-")  # noqa: SIM115
    except OSError as error:
        raise StoreError(f"cannot read {name}: {error.strerror}") from None
    with stream:
        yield stream
