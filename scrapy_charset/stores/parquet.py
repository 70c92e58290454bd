"""Parquet, row group by row group. The schema, metadata and compression are kept."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from .errors import StoreError
from .examiner import Examiner, Job, Place

_BATCH_ROWS = 8192
# A row group that holds more than this is split, so that memory stays bounded.
LARGEST_GROUP = 32 * 1024 * 1024
_CODECS = {"UNCOMPRESSED": "NONE", "LZ4_RAW": "LZ4"}

_Part = tuple[int, Any]  # a row group's number, and a batch of its rows
_RowOf = Callable[[int], int]


@contextmanager
def _as_export_errors() -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, UnicodeDecodeError) as error:
        raise StoreError(f"the Parquet data cannot be read or written ({error})") from None


class Parquet:
    def __init__(self, stream: IO[bytes]) -> None:
        with _as_export_errors():
            self._file = pq.ParquetFile(stream, buffer_size=1024 * 1024, pre_buffer=False)
            self._columns = list(self._file.schema)
            if any(column.physical_type == "INT96" for column in self._columns):
                # In nanoseconds, as is the default, a date before 1677 would wrap around.
                self._file = pq.ParquetFile(
                    stream, coerce_int96_timestamp_unit=_int96_unit(self._file)
                )

    def jobs(self) -> Iterator[Job[_Part]]:
        with _as_export_errors():
            for group in range(self._file.num_row_groups):
                for batch in self._file.iter_batches(_BATCH_ROWS, [group], use_threads=False):
                    yield partial(_rewrite, group, batch)

    def write(self, parts: Iterable[_Part], file: IO[bytes]) -> None:
        with (
            _as_export_errors(),
            pq.ParquetWriter(file, self._file.schema_arrow, **self._options()) as writer,
        ):
            batches: list[Any] = []
            current = size = 0

            def flush() -> None:
                if batches:
                    table = pa.Table.from_batches(batches)
                    writer.write_table(table, row_group_size=len(table))
                    batches.clear()

            for group, batch in parts:
                if group != current or size > LARGEST_GROUP:
                    flush()
                    current, size = group, 0
                batches.append(batch)
                size += batch.nbytes
            flush()
            metadata = self._file.metadata.metadata or {}
            writer.add_key_value_metadata(
                {k: v for k, v in metadata.items() if k != b"ARROW:schema"}
            )

    def _options(self) -> dict[str, Any]:
        metadata = self._file.metadata
        group = metadata.row_group(0) if metadata.num_row_groups else None
        chunks = [group.column(index) for index in range(group.num_columns)] if group else []
        return {
            "compression": {
                c.path_in_schema: _CODECS.get(c.compression, c.compression) for c in chunks
            }
            or "NONE",
            "use_dictionary": [
                chunk.path_in_schema for chunk in chunks if chunk.has_dictionary_page
            ],
            "use_deprecated_int96_timestamps": any(
                c.physical_type == "INT96" for c in self._columns
            ),
            "use_compliant_nested_type": not any(".list.item" in c.path for c in self._columns),
            "store_schema": b"ARROW:schema" in (metadata.metadata or {}),
        }


def _int96_unit(file: Any) -> str:
    """Spark, Hive and Impala write these in microseconds; only Arrow writes nanoseconds."""
    return "ns" if b"ARROW:schema" in (file.metadata.metadata or {}) else "us"


def _rewrite(group: int, batch: Any, examiner: Examiner) -> _Part:
    with _as_export_errors():
        columns = [
            _clean(column, (field.name,), lambda index: index + 1, examiner)
            for field, column in zip(batch.schema, batch.columns, strict=True)
        ]
    examiner.rows = batch.num_rows
    examiner.findings.sort(key=lambda finding: finding.place.row)
    return group, pa.RecordBatch.from_arrays(columns, schema=batch.schema)


def _clean(array: Any, path: tuple[str, ...], row_of: _RowOf, examiner: Examiner) -> Any:
    """The very same array, unless a string in it changes."""
    kind, types = array.type, pa.types
    if types.is_string(kind) or types.is_large_string(kind) or types.is_string_view(kind):
        old = array.to_pylist()
        new = _clean_texts(old, path, row_of, examiner)
        return array if new == old else pa.array(new, kind)
    if types.is_dictionary(kind):
        return _clean_dictionary(array, path, row_of, examiner)
    if not kind.num_fields:
        return array
    if array.offset:
        array = pa.concat_arrays([array])
    mask = array.is_null() if array.null_count else None
    if types.is_struct(kind):
        old = [array.field(index) for index in range(kind.num_fields)]
        new = [_clean(c, (*path, f.name), row_of, examiner) for f, c in zip(kind, old, strict=True)]
        is_same = all(ours is theirs for ours, theirs in zip(new, old, strict=True))
        return array if is_same else pa.StructArray.from_arrays(new, fields=list(kind), mask=mask)
    if types.is_fixed_size_list(kind):
        values = array.values
        new = _clean(values, path, lambda index: row_of(index // kind.list_size), examiner)
        return array if new is values else type(array).from_arrays(new, type=kind, mask=mask)
    if not (types.is_list(kind) or types.is_large_list(kind) or types.is_map(kind)):
        return array
    ends = array.offsets.to_pylist()[1:]
    values = array.items if types.is_map(kind) else array.values  # a map's keys are never changed
    new = _clean(values, path, lambda index: row_of(bisect_right(ends, index)), examiner)
    if new is values:
        return array
    members = (array.keys, new) if types.is_map(kind) else (new,)
    return type(array).from_arrays(array.offsets, *members, type=kind, mask=mask)


def _clean_texts(
    texts: Sequence[str | None], path: tuple[str, ...], row_of: _RowOf, examiner: Examiner
) -> list[str | None]:
    is_suspect = examiner.is_suspect
    return [
        examiner.visit(text, Place(path, row_of(index))) if text and is_suspect(text) else text
        for index, text in enumerate(texts)
    ]


def _clean_dictionary(array: Any, path: tuple[str, ...], row_of: _RowOf, examiner: Examiner) -> Any:
    """A garbled value and its right twin become one entry, and the order of entries is kept."""
    decoded = array.dictionary_decode()
    cleaned = _clean(decoded, path, row_of, examiner)
    if cleaned is decoded:
        return array
    new = dict(zip(decoded.to_pylist(), cleaned.to_pylist(), strict=True))
    entries = [new.get(entry, entry) for entry in array.dictionary.to_pylist()]
    places = {entry: place for place, entry in enumerate(dict.fromkeys(entries))}
    indices = pa.array([places[entry] for entry in entries], array.type.index_type).take(
        array.indices
    )
    dictionary = pa.array(list(places), array.type.value_type)
    return pa.DictionaryArray.from_arrays(indices, dictionary, ordered=array.type.ordered)
