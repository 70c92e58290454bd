"""The files or tables that a command works on, before and after they are opened."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from ..stores.compression import Packing
from ..stores.errors import StoreError
from ..stores.folders import Folder
from ..stores.source import Source
from .tally import Tally

if TYPE_CHECKING:
    from ..stores.sql.table import Table


@dataclass
class Store:
    format: str
    outputs: Iterator[Any]  # taking them does the work
    # Takes the outputs, and writes them to a file that has the name given.
    write: Callable[[Iterable[Any], IO[bytes], str], None] | None = None
    stream: IO[bytes] | None = None
    source: Source | None = None
    table: Table | None = None
    columns: tuple[str, ...] = ()  # those of the table that may be changed
    also: tuple[str, ...] = ()  # other names for its format
    dropped: tuple[str, ...] = ()  # what a copy of it lacks

    @property
    def encoding(self) -> str:
        return " and ".join(self.source.encodings if self.source else ()) or "utf-8"

    @property
    def packing(self) -> Packing | None:
        return self.source.packing if self.source else None


@dataclass
class Part:
    """One file or table of what a command names."""

    file: str
    opener: Callable[[Tally], AbstractContextManager[Store]]
    table: str | None = None
    is_alone: bool = True
    folder: Folder | None = None  # if the part is a folder's own names
    path: Path | None = None  # if it is a file in a folder

    @property
    def name(self) -> str:
        return f"{self.file}, table {self.table}" if self.table and not self.is_alone else self.file

    @property
    def identity(self) -> dict[str, str]:
        return {"file": self.file, **({"table": self.table} if self.table else {})}

    @contextmanager
    def open(self, tally: Tally) -> Iterator[Store]:
        with naming_errors(self.name), self.opener(tally) as store:
            yield store


class _Named(StoreError):
    pass


@contextmanager
def naming_errors(name: str) -> Iterator[None]:
    try:
        yield
    except _Named:
        raise
    except StoreError as error:
        raise _Named(f"{name}: {error}") from None
