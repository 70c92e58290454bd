"""Recognizing a legacy column that holds UTF-8 bytes.

Its text is sound and only its label is wrong. Repairing the values that fit the label would leave
two encodings in it, and no one conversion could then mend it.
"""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

import sqlalchemy as sa

from .database import Undecodable, decoded
from .table import BATCH_ROWS, Table


class Mislabelled(NamedTuple):
    column: str
    charset: str
    utf8_values: int
    other_values: int  # those beyond ASCII that are not UTF-8
    statements: list[str]


def find_mislabelled(table: Table, names: list[str]) -> list[Mislabelled]:
    """The columns in which most values beyond ASCII are UTF-8."""
    columns = [c for name in names if (c := table.columns[name]).charset and not c.is_generated]
    if not columns:
        return []
    database, counts = table.database, Counter[tuple[int, bool]]()
    query = sa.select(*(database.stored_bytes(table.sql.c[column.name]) for column in columns))
    for row in database.connection.execute(query.execution_options(yield_per=BATCH_ROWS)):
        for index, data in enumerate(row):
            if data and not bytes(data).isascii():
                counts[index, not isinstance(decoded("utf-8", data), Undecodable)] += 1
    found = [(c, counts[i, True], counts[i, False]) for i, c in enumerate(columns)]
    found = [(column, utf8, other) for column, utf8, other in found if utf8 > other]
    # Where the encoding is the database's, one copy must suit all of its columns.
    is_mixed = database.has_one_encoding and any(not is_utf8 for _, is_utf8 in counts)
    return [
        Mislabelled(
            column.name,
            str(column.charset),
            utf8,
            other,
            database.conversion(table.identity, column, is_pure=not (other or is_mixed)),
        )
        for column, utf8, other in found
    ]
