"""The undo file: a header line, then one JSON line for each value, on disk before it changes.

It is only ever appended to. So it may name changes that a killed run never committed, and a
line that the kill cut short was never acted on.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from typing import IO, Any

from ...text.evidence import vouched_again
from ..errors import StoreError
from ..examiner import Columns
from .table import Change, Table

FORMAT, VERSION = "scrapy-charset-undo", 1
_BLOCK_SIZE = 64 * 1024
_LONGEST_HEADER = 64 * 1024


def read_header(file: IO[bytes]) -> dict[str, Any]:
    file.seek(0)
    header = _parse(file.readline(_LONGEST_HEADER))
    if header.get("format") != FORMAT:
        raise StoreError(f"{file.name} is not an undo file, and is never overwritten")
    if header.get("version") != VERSION:
        raise StoreError(f"{file.name} needs a newer scrapy-charset: its version is not {VERSION}")
    return header


class UndoFile:
    def __init__(self, path: str, table: Table, database: str) -> None:
        """A file from an earlier run on the same table is continued."""
        try:
            self._file = open(path, "a+b", opener=lambda p, flags: os.open(p, flags, 0o600))  # noqa: SIM115
        except OSError as error:
            raise StoreError(f"cannot write {path}: {error.strerror}") from None
        header = {
            "format": FORMAT,
            "version": VERSION,
            "database": database,
            "table": table.name,
            "key": table.key,
        }
        # What earlier runs learnt from rows that they have since repaired.
        self.columns: Columns = {}
        if not self._file.seek(0, os.SEEK_END):
            self._append([header])
            _sync_folder(path)
            return
        if (found := read_header(self._file)) != header:
            raise StoreError(
                f"{path} belongs to table {found.get('table')} of {found.get('database')}, "
                "and is never overwritten; choose another"
            )
        for line in self._file:
            if line.startswith(b'{"columns"') and (entry := _parse(line)):
                self.columns = {
                    field: vouched_again(shown) for field, shown in entry["columns"].items()
                }
        self._file.seek(-1, os.SEEK_END)
        if self._file.read(1) != b"\n":
            self._file.write(b"\n")

    def record(self, columns: Columns, changes: list[Change]) -> None:
        entries = [{**change._asdict(), "key": list(map(_spell, change.key))} for change in changes]
        if columns != self.columns:
            entries.insert(0, {"columns": {field: list(shown) for field, shown in columns.items()}})
            self.columns = columns
        self._append(entries)

    def _append(self, entries: list[dict[str, Any]]) -> None:
        self._file.writelines(json.dumps(entry).encode() + b"\n" for entry in entries)
        self._file.flush()
        os.fsync(self._file.fileno())

    def close(self) -> None:
        self._file.close()


class Reversals:
    """The changes turned round, the latest first."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.unreadable = 0

    def __iter__(self) -> Iterator[Change]:
        for entry in map(_parse, filter(None, _lines_backwards(self._file))):
            self.unreadable += not entry
            if entry.keys() >= set(Change._fields):
                key = tuple(map(_unspell, entry["key"]))
                yield Change(key, entry["column"], entry["after"], entry["before"])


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
        return {"hex": bytes(value).hex()}
    return value if isinstance(value, int | float | str) else str(value)


def _unspell(value: Any) -> Any:
    return bytes.fromhex(value["hex"]) if isinstance(value, dict) else value


def _sync_folder(path: str) -> None:
    """A new file survives a power cut only once its folder does."""
    if os.name == "posix":
        folder = os.open(os.path.dirname(os.path.abspath(path)), os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
