"""Recognizing a legacy column that holds UTF-8 bytes.

Its text is sound and only its label is wrong. Repairing the values that fit the label would leave
two encodings in it, and no one conversion could then mend it.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

import sqlalchemy as sa

from ...decoding.resolve import decode
from ...language.encodings import UTF8
from .database import Column, Database, Undecodable, decoded
from .table import BATCH_ROWS, Table

_SAMPLED_VALUES = 100


class Mislabelled(NamedTuple):
    column: str
    charset: str
    utf8_values: int
    other_values: int  # those beyond ASCII that are not UTF-8
    statements: list[str]


@dataclass
class _Census:
    """Of a column's values beyond ASCII."""

    column: Column
    utf8: int = 0
    other: int = 0
    sample: dict[bytes, None] = field(default_factory=dict)

    def add(self, data: bytes) -> None:
        if isinstance(decoded("utf-8", data), Undecodable):
            self.other += 1
            return
        self.utf8 += 1
        if len(self.sample) < _SAMPLED_VALUES:
            self.sample[data] = None

    def is_mostly_utf8(self) -> bool:
        """Right text can be valid by chance, as a column that only says `女` is in GBK."""
        text, label = b"\n".join(self.sample), f"text/plain; charset={self.column.charset}"
        return self.utf8 > self.other and decode(text, label).encoding == UTF8

    def is_pure(self) -> bool:
        return not self.other and (not self.utf8 or self.is_mostly_utf8())


def find_mislabelled(table: Table, names: list[str]) -> list[Mislabelled]:
    """The columns in which most values beyond ASCII are UTF-8."""
    database, found = table.database, []
    for census in filter(_Census.is_mostly_utf8, _take_census(table, names)):
        is_pure = not census.other and (not database.has_one_encoding or _is_all_utf8(database))
        column, cure = census.column, database.conversion(table.identity, census.column, is_pure)
        found.append(Mislabelled(column.name, str(column.charset), census.utf8, census.other, cure))
    return found


def _take_census(table: Table, names: list[str]) -> list[_Census]:
    columns = [c for name in names if (c := table.columns[name]).charset and not c.is_generated]
    if not columns:
        return []
    database, counts = table.database, list(map(_Census, columns))
    query = sa.select(*(database.stored_bytes(table.sql.c[column.name]) for column in columns))
    for row in database.connection.execute(query.execution_options(yield_per=BATCH_ROWS)):
        for census, data in zip(counts, row, strict=True):
            if data and not bytes(data).isascii():
                census.add(bytes(data))
    return counts


@lru_cache(maxsize=1)
def _is_all_utf8(database: Database) -> bool:
    """Where the encoding is the database's, one copy must suit every table, asked for or not."""
    try:
        return all(
            not table.layout.unread
            and all(map(_Census.is_pure, _take_census(table, table.text_columns())))
            for table in (Table(database, name) for name in database.tables())
        )
    except sa.exc.DBAPIError:  # this user may not read them all
        database.connection.rollback()
        return False
