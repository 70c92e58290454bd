"""A column's values as they are judged and recorded, and the job that finds their changes."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from ...items.running_text import is_running_text
from ...text.binary import are_binary
from ..errors import binary_warning
from ..examiner import Examiner, Job, Place
from ..jsonfiles import edit_document
from ..jsontext import may_be_document
from ..phptext import FALSE_LENGTH, miscounts
from . import arrays
from .database import Column, Undecodable
from .table import Row, Table


class Change(NamedTuple):
    key: Row
    column: str
    before: Any
    after: Any


def plain(column: Column, value: Any) -> Any:
    """An array as lists, and a char(n) without its padding."""
    return _unpadded(
        column, arrays.members_of(value) if column.is_array and type(value) is str else value
    )


def _unpadded(column: Column, value: Any) -> Any:
    if column.is_padded and isinstance(value, list):
        return [_unpadded(column, member) for member in value]
    return value.rstrip(" ") if column.is_padded and isinstance(value, str) else value


def storable(column: Column, value: Any, stored: Any) -> Any:
    """A `plain` value, to take the place of *stored*."""
    return arrays.bounds_of(stored) + arrays.spell(value) if column.is_array else value


def table_jobs(table: Table, names: list[str], where: str) -> Iterator[Job[list[Change]]]:
    columns = [table.columns[name] for name in names]
    for rows in table.batches(names, where):
        yield partial(_examine, rows, len(table.key), columns, table.database.encoding)


def _examine(
    rows: list[Row], key_size: int, columns: list[Column], encoding: str, examiner: Examiner
) -> list[Change]:
    changes, is_suspect = [], examiner.is_suspect
    binary = {c.name for i, c in enumerate(columns, key_size) if are_binary(row[i] for row in rows)}
    for row in rows:
        examiner.rows += 1
        for column, old in zip(columns, row[key_size:], strict=False):
            if type(old) is str:
                if not (is_suspect(old) or old.startswith(("{", "[", '"'))):
                    continue
            elif not isinstance(old, bytes):
                continue
            key = row[:key_size]
            place = Place((column.name,), examiner.rows, key=key or None)
            if isinstance(old, Undecodable):
                named = f" (key {', '.join(map(str, key))})" if key else ""
                reason = f"{column.name} holds bytes that are not {encoding}{named}"
                examiner.malformed(examiner.rows, reason)
            elif isinstance(old, bytes):
                examiner.warnings.add(binary_warning([column.name]))
            elif column.name in binary:
                examiner.visit(old, place, lambda new: "the column holds binary data")
            else:
                before = plain(column, old)
                if (after := _clean(before, column, place, examiner)) != before:
                    changes.append(Change(key, column.name, before, after))
    return changes


def _clean(value: Any, column: Column, place: Place, examiner: Examiner) -> Any:
    if isinstance(value, list):
        place = place._replace(trim=not is_running_text(value))
        return [_clean(member, column, place, examiner) for member in value]
    if value is None:
        return None
    # Its lengths count the column's own bytes, and a repair would make them count UTF-8's.
    if column.charset and miscounts(value):
        return examiner.visit(value, place, lambda new: FALSE_LENGTH)
    # In a text column, one string in quotes is not taken for a document here.
    is_document = column.holds == "json" or (may_be_document(value) and value.lstrip()[0] != '"')
    return edit_document(value, place, examiner) if is_document else examiner.visit(value, place)
