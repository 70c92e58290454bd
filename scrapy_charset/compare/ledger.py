"""What one run put out, page by page. It is on disk, so memory does not grow with the crawl."""

from __future__ import annotations

import hashlib
import pickle
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from ..recording.changes import Change
from .runs import Misreading

Sort = Literal["item", "request", "error"]
NO_PAGE = 0  # for what `start()` yields

_MOST_SOURCES = 20
_SCHEMA = """
CREATE TABLE IF NOT EXISTS outputs (page, sort, output);
CREATE INDEX IF NOT EXISTS by_page ON outputs (page, sort);
CREATE TABLE IF NOT EXISTS cleanings (after, before, change, PRIMARY KEY (after, before));
"""


class Value(NamedTuple):
    type: str
    text: str


class Output(NamedTuple):
    url: str | None
    fields: dict[str, Value]  # by path
    misreading: Misreading | None = None  # of the page that it came from


def connect(path: Path) -> sqlite3.Connection:
    """Nothing here outlives the command, so nothing waits for the disk."""
    db = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
    db.executescript("PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF;")
    return db


def digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()


class Ledger:
    def __init__(self, folder: Path) -> None:
        self._db = connect(folder / "ledger")
        self._db.executescript(_SCHEMA + "BEGIN;")

    def close(self) -> None:
        self._db.commit()
        self._db.close()

    def add(self, page: int, sort: Sort, output: Output) -> None:
        self._db.execute("INSERT INTO outputs VALUES (?, ?, ?)", (page, sort, pickle.dumps(output)))

    def pages(self) -> Iterator[int]:
        return (
            page for (page,) in self._db.execute("SELECT DISTINCT page FROM outputs ORDER BY 1")
        )

    def outputs(self, page: int, sort: Sort) -> list[Output]:
        query = "SELECT output FROM outputs WHERE page = ? AND sort = ? ORDER BY rowid"
        return [pickle.loads(stored) for (stored,) in self._db.execute(query, (page, sort))]

    def add_cleaning(self, change: Change) -> None:
        row = (digest(change.after), digest(change.before), pickle.dumps(change))
        self._db.execute("INSERT OR IGNORE INTO cleanings VALUES (?, ?, ?)", row)

    def cleanings(self, after: str, likely_before: str) -> list[Change]:
        """The plugin's changes that gave this text."""
        query = "SELECT change FROM cleanings WHERE after = ?"
        exact = self._db.execute(f"{query} AND before = ?", (digest(after), digest(likely_before)))
        rows = exact.fetchall() or self._db.execute(
            f"{query} LIMIT {_MOST_SOURCES}", (digest(after),)
        )
        return [pickle.loads(stored) for (stored,) in rows]
