"""Reading a written Parquet file beside its source, to see that only the repairs differ."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa

from ..errors import Unverified
from .arrays import is_list, is_text, texts_of
from .enums import ARROW_SCHEMA

_BATCH_ROWS = 4096
_BITS = {16: pa.int16(), 32: pa.int32(), 64: pa.int64()}
types = pa.types


def fingerprint(edits: Iterable[tuple[str, str]]) -> int:
    """Stands for any number of edits, in any order, within one process."""
    return sum(map(hash, edits))


def compare_types(old: Any, new: Any) -> None:
    """Both as Parquet declares them, and as Arrow reads them."""
    for ours, theirs in zip(old.schema, new.schema, strict=True):
        if _declared(ours) != _declared(theirs):
            raise Unverified(
                f"column {ours.path} is {ours.logical_type} in {ours.physical_type}, and could "
                f"only be written as {theirs.logical_type} in {theirs.physical_type}"
            )
    for ours, theirs in zip(old.schema_arrow, new.schema_arrow, strict=True):
        if not ours.equals(theirs):
            raise Unverified(f"column {ours.name} is {ours.type}, and would become {theirs.type}")
    entries = [{**(file.metadata.metadata or {}), ARROW_SCHEMA: b""} for file in (old, new)]
    if entries[0] != entries[1]:
        raise Unverified("the file's metadata could not be kept")


def _declared(column: Any) -> tuple[Any, ...]:
    kind = json.loads(column.logical_type.to_json())
    for note in ("is_from_converted_type", "force_set_converted_type"):
        kind.pop(note, None)
    if kind.get("isSigned") and kind["bitWidth"] >= 32:  # which goes without saying
        kind = {"Type": "None"}
    # fastparquet states a length for numbers too, which means nothing.
    length = column.length if column.physical_type == "FIXED_LEN_BYTE_ARRAY" else 0
    # A decimal is the same number in any of its physical forms.
    return kind, kind["Type"] == "Decimal" or (column.physical_type, length)


def compare_values(old: Any, new: Any, columns: list[str] | None = None) -> int:
    """Returns the `fingerprint` of the strings that differ. Nothing else may."""
    if old.metadata.num_rows != new.metadata.num_rows:
        raise Unverified(f"{new.metadata.num_rows} of {old.metadata.num_rows} rows were read")
    total = 0
    for ours, theirs in _side_by_side(_batches(old, columns), _batches(new, columns)):
        for name, *arrays in zip(ours.schema.names, ours.columns, theirs.columns, strict=True):
            for before, after in zip(*map(leaves, arrays), strict=True):
                if before.equals(after):
                    continue
                if not is_text(before.type) or len(before) != len(after):
                    raise Unverified(f"the values of column {name} could not be kept")
                pairs = zip(texts_of(before), texts_of(after), strict=True)
                total += fingerprint(pair for pair in pairs if pair[0] != pair[1])
    return total


def _batches(file: Any, columns: list[str] | None) -> Iterator[Any]:
    for group in range(file.num_row_groups):
        yield from file.iter_batches(_BATCH_ROWS, [group], columns, use_threads=False)


def _side_by_side(old: Iterator[Any], new: Iterator[Any]) -> Iterator[tuple[Any, Any]]:
    theirs: Any = ()
    for ours in old:
        at = 0
        while at < len(ours):
            theirs = theirs if len(theirs) else next(new)
            size = min(len(ours) - at, len(theirs))
            yield ours.slice(at, size), theirs.slice(0, size)
            at, theirs = at + size, theirs.slice(size)


def leaves(array: Any) -> Iterator[Any]:
    """Flat arrays that together say all that *array* does."""
    kind = array.type
    if isinstance(array, pa.ExtensionArray):
        yield from leaves(array.storage)
    elif types.is_dictionary(kind):
        yield from leaves(array.dictionary_decode())
    elif types.is_struct(kind):
        yield array.is_valid()
        for member in array.flatten():
            yield from leaves(member)
    elif types.is_map(kind):
        yield from leaves(array.view(pa.list_(kind.field(0))))
    elif is_list(kind):
        yield array.value_lengths()
        yield from leaves(array.flatten())
    else:  # NaN equals nothing, but its bits do
        yield array.view(_BITS[kind.bit_width]) if types.is_floating(kind) else array
