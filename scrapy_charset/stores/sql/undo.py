"""The undo file: a header line, then one JSON line for each value, on disk before it changes.

It is only ever appended to. So it may name changes that a killed run never committed, and a
line that the kill cut short was never acted on.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

from ...text.evidence import vouched_again
from ..errors import StoreError
from ..examiner import Columns
from .database import Undecodable
from .values import Change

FORMAT = "scrapy-charset-undo"
ONE_TABLE, SEVERAL_TABLES = 1, 2  # the versions. In the second, each line names its table
_BLOCK_SIZE = 64 * 1024
_LONGEST_HEADER = 16 * 1024 * 1024


class Header(NamedTuple):
    version: int
    database: str
    tables: dict[str, list[str]]  # each with its key

    def table_of(self, entry: dict[str, Any]) -> str:
        return str(entry.get("table") or next(iter(self.tables)))


def read_header(file: IO[bytes]) -> Header:
    file.seek(0)
    entry = _parse(file.readline(_LONGEST_HEADER))
    if entry.get("format") != FORMAT:
        raise StoreError(f"{file.name} is not an undo file, and is never overwritten")
    if (version := entry.get("version")) not in (ONE_TABLE, SEVERAL_TABLES):
        raise StoreError(f"{file.name} needs a newer scrapy-charset: its version is {version}")
    tables = {entry["table"]: entry["key"]} if version == ONE_TABLE else entry["tables"]
    return Header(version, entry["database"], tables)


class UndoFile:
    def __init__(self, path: str, database: str, tables: dict[str, list[str]]) -> None:
        """A file from an earlier run on these tables is continued."""
        try:
            self._file = open(path, "a+b", opener=lambda p, flags: os.open(p, flags, 0o600))  # noqa: SIM115
        except OSError as error:
            raise StoreError(f"cannot write {path}: {error.strerror}") from None
        # By table, what earlier runs learnt from rows that they have since repaired.
        self.columns: dict[str, Columns] = {}
        if self._file.seek(0, os.SEEK_END):
            self._continue(database, tables)
        else:
            self._start(database, tables)
            _sync_folder(path)

    def _start(self, database: str, tables: dict[str, list[str]]) -> None:
        self._version = ONE_TABLE if len(tables) == 1 else SEVERAL_TABLES
        header: dict[str, Any] = {"format": FORMAT, "version": self._version, "database": database}
        if self._version == ONE_TABLE:
            ((header["table"], header["key"]),) = tables.items()
        else:
            header["tables"] = tables
        self._append([header])

    def _continue(self, database: str, tables: dict[str, list[str]]) -> None:
        header = read_header(self._file)
        if header.database != database or not tables.items() <= header.tables.items():
            raise StoreError(
                f"{self._file.name} belongs to table {', '.join(header.tables)} of "
                f"{header.database}, and is never overwritten; choose another"
            )
        self._version = header.version
        for line in self._file:
            if line.startswith(b'{"columns"') and (entry := _parse(line)):
                self.columns[header.table_of(entry)] = {
                    field: vouched_again(shown) for field, shown in entry["columns"].items()
                }
        self._file.seek(-1, os.SEEK_END)
        if self._file.read(1) != b"\n":
            self._file.write(b"\n")

    def record(self, table: str, columns: Columns, changes: list[Change]) -> None:
        entries = [{**change._asdict(), "key": list(map(_spell, change.key))} for change in changes]
        if columns != self.columns.get(table, {}):
            entries.insert(0, {"columns": {field: list(shown) for field, shown in columns.items()}})
            self.columns[table] = columns
        named = {"table": table} if self._version == SEVERAL_TABLES else {}
        self._append([entry | named for entry in entries])

    def _append(self, entries: list[dict[str, Any]]) -> None:
        self._file.writelines(json.dumps(entry).encode() + b"\n" for entry in entries)
        self._file.flush()
        os.fsync(self._file.fileno())

    def close(self) -> None:
        self._file.close()


class Reversals:
    """The changes turned round, the latest first, each with its table."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.header = read_header(file)
        self.unreadable = 0

    def __iter__(self) -> Iterator[tuple[str, Change]]:
        for entry in map(_parse, filter(None, _lines_backwards(self._file))):
            if not entry.keys() >= set(Change._fields):
                self.unreadable += entry.keys().isdisjoint(("format", "columns"))
            else:
                key = tuple(map(_unspell, entry["key"]))
                change = Change(key, entry["column"], entry["after"], entry["before"])
                yield self.header.table_of(entry), change


def _lines_backwards(file: IO[bytes]) -> Iterator[bytes]:
    at, rest = file.seek(0, os.SEEK_END), b""
    while at:
        size = min(at, max(_BLOCK_SIZE, len(rest)))
        at = file.seek(at - size)
        rest, *lines = (file.read(size) + rest).split(b"\n")
        yield from reversed(lines)
    yield rest


def _parse(line: bytes) -> dict[str, Any]:
    try:
        entry = json.loads(line)
    except ValueError:
        return {}
    return entry if isinstance(entry, dict) else {}


def _spell(value: Any) -> Any:
    """A database reads a UUID, a decimal or a date back from its text."""
    if isinstance(value, bytes | memoryview):
        return {"hex": bytes(value).hex(), **({"text": True} if type(value) is Undecodable else {})}
    return value if isinstance(value, int | float | str) else str(value)


def _unspell(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return (Undecodable if value.get("text") else bytes).fromhex(value["hex"])


def _sync_folder(path: str) -> None:
    """A new file survives a power cut only once its folder does."""
    if os.name == "posix":
        folder = os.open(os.path.dirname(os.path.abspath(path)), os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
