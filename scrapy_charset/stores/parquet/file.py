"""A Parquet file, row group by row group. The schema, metadata and compression are kept."""

from __future__ import annotations

import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from ..errors import StoreError, Unverified
from ..examiner import Examiner, Job, Place, Task
from .arrays import clean_array, is_json, is_list, is_text
from .comparing import compare_types, compare_values, fingerprint, leaves
from .enums import ARROW_SCHEMA, with_clean_categories
from .footer import Footer

_BATCH_ROWS = 8192
# A row group that holds more than this is split, so that memory stays bounded.
LARGEST_GROUP = 32 * 1024 * 1024
_OLD_LZ4 = "UNKNOWN"  # Hadoop's, which pyarrow reads but can neither name nor write
_CODECS = {"UNCOMPRESSED": "NONE", "LZ4_RAW": "LZ4", _OLD_LZ4: "SNAPPY"}


class _Part(NamedTuple):
    group: int
    batch: Any
    edits: list[tuple[str, str]]


@contextmanager
def _as_store_errors() -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, ValueError) as error:
        raise StoreError(f"the Parquet data cannot be read or written ({error})") from None


def _open(stream: IO[bytes], int96_unit: str = "ns") -> Any:
    return pq.ParquetFile(
        stream,
        buffer_size=1024 * 1024,
        pre_buffer=False,
        coerce_int96_timestamp_unit=int96_unit,
        page_checksum_verification=True,
    )


class Parquet:
    def __init__(self, stream: IO[bytes], task: Task) -> None:
        self._stream, self._task = stream, task
        with _as_store_errors():
            self._file = _open(stream)
            self._footer = Footer(stream)
            self._columns = list(self._file.schema)
            self._int96 = [c.path for c in self._columns if c.physical_type == "INT96"]
            self._unit = "us" if self._int96 and not self._has_nanoseconds() else "ns"
            self._file = _open(stream, self._unit)
        metadata = self._file.metadata
        self._groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
        self.rows: int = metadata.num_rows

    def _has_nanoseconds(self) -> bool:
        """Else INT96 is read in microseconds, in which a date before 1677 does not wrap around."""
        fine, coarse = (
            (
                leaf
                for batch in _open(self._stream, unit).iter_batches(columns=self._int96)
                for column in batch.columns
                for leaf in leaves(column)
                if pa.types.is_timestamp(leaf.type)
            )
            for unit in ("ns", "us")
        )
        pairs = zip(fine, coarse, strict=True)
        return not all(ns.equals(us.cast(ns.type, safe=False)) for ns, us in pairs)

    def unread(self) -> list[str]:
        """The columns that may hold text in a form that is not read."""
        opaque = [c for c in self._columns if c.logical_type.type in ("ENUM", "BSON")]
        return [
            *(f"column {column.path}, of type {column.logical_type}" for column in opaque),
            *(
                f"the unshredded part of column {name}, a Variant"
                for name in self._footer.variants()
            ),
            *(
                text
                for field in self._file.schema_arrow
                for text in _unread(field.name, field.type)
            ),
        ]

    def binary_columns(self) -> list[str]:
        plain = (c for c in self._columns if c.logical_type.type == "NONE")
        return [column.path for column in plain if column.physical_type == "BYTE_ARRAY"]

    def dropped(self) -> list[str]:
        """What the output will lack. No reader's results depend on these."""
        is_sorted = any(group.sorting_columns for group in self._groups)
        lost = {
            "bloom filters": self._footer.has_bloom_filters(),
            "old LZ4 codec (Snappy takes its place)": any(
                group.column(index).compression == _OLD_LZ4
                for group in self._groups[:1]
                for index in range(group.num_columns)
            ),
            "declared sort order": is_sorted and not self._lasting_order(),
        }
        return [name for name, is_lost in lost.items() if is_lost]

    def _lasting_order(self) -> Any:
        """The declared sort order, unless repairing text could upset it."""
        orders = {tuple(map(repr, group.sorting_columns)) for group in self._groups}
        order = self._groups[0].sorting_columns if len(orders) == 1 else ()
        kinds = {self._columns[column.column_index].physical_type for column in order}
        return None if "BYTE_ARRAY" in kinds else order or None

    def jobs(self) -> Iterator[Job[_Part | None]]:
        yield partial(_look_at_names, [column.path for column in self._columns])
        with _as_store_errors():
            for group in range(len(self._groups)):
                for batch in self._file.iter_batches(_BATCH_ROWS, [group], use_threads=False):
                    yield partial(_rewrite, group, batch)

    def write(self, parts: Iterable[_Part | None], draft: IO[bytes]) -> None:
        """Write the file, read it back and compare it."""
        with _as_store_errors():
            _refuse_categories_in_pages(self._file)
            options, metadata = self._options(), self._file.metadata.metadata or {}
            if ARROW_SCHEMA in metadata:
                examiner = Examiner(self._task, {})
                metadata[ARROW_SCHEMA] = with_clean_categories(metadata[ARROW_SCHEMA], examiner)
            # A type that cannot be kept shows without any rows.
            self._write((), io.BytesIO(), options, metadata)
            edits = self._write(filter(None, parts), draft, options, metadata)
            if compare_values(self._file, _open(draft, self._unit)) != edits:
                raise Unverified("the output's text is not the input's with its repairs")
            if self._int96:  # in either unit, some values would be changed unseen
                other = "us" if self._unit == "ns" else "ns"
                compare_values(_open(self._stream, other), _open(draft, other), self._int96)

    def _write(
        self, parts: Iterable[_Part], file: IO[bytes], options: dict[str, Any], metadata: Any
    ) -> int:
        edits = current = size = 0
        batches: list[Any] = []
        with pq.ParquetWriter(file, self._file.schema_arrow, **options) as writer:

            def flush() -> None:
                if batches:
                    table = pa.Table.from_batches(batches)
                    writer.write_table(table, row_group_size=len(table))
                    batches.clear()

            for part in parts:
                if part.group != current or size > LARGEST_GROUP:
                    flush()
                    current, size = part.group, 0
                batches.append(part.batch)
                size += part.batch.nbytes
                edits += fingerprint(part.edits)
            flush()
            writer.add_key_value_metadata(metadata)
        self._footer.lend_types(file)
        compare_types(self._file, _open(file, self._unit))
        return edits

    def _options(self) -> dict[str, Any]:
        decimals = {c.physical_type for c in self._columns if c.logical_type.type == "DECIMAL"}
        options = {
            "use_deprecated_int96_timestamps": bool(self._int96),
            "use_compliant_nested_type": not any(".list.item" in c.path for c in self._columns),
            "store_decimal_as_integer": bool(decimals & {"INT32", "INT64"}),
            "data_page_version": "1.0",  # fastparquet misreads Arrow's 2.0
            "store_schema": False,  # the input's own is copied
        }
        # Older writers name the levels of a list otherwise, so ask what the paths will be.
        pq.ParquetWriter(empty := io.BytesIO(), self._file.schema_arrow, **options).close()
        paths = [column.path for column in _open(empty).schema]
        chunks = {
            path: group.column(i) for group in self._groups[:1] for i, path in enumerate(paths)
        }
        codecs = {path: _CODECS.get(c.compression, c.compression) for path, c in chunks.items()}
        return {
            **options,
            "compression": codecs or "NONE",
            "use_dictionary": [path for path, c in chunks.items() if c.has_dictionary_page],
            "write_statistics": [
                path
                for index, (path, chunk) in enumerate(chunks.items())
                if chunk.is_stats_set and not self._may_hold_nan(index)
            ],
            "write_page_index": any(chunk.has_offset_index for chunk in chunks.values()),
            "sorting_columns": self._lasting_order(),
        }

    def _may_hold_nan(self, column: int) -> bool:
        """Arrow's bounds pass over NaN, so DuckDB and Spark would skip rows that have it."""
        if self._columns[column].physical_type not in ("FLOAT", "DOUBLE"):
            return False
        found = (group.column(column).statistics for group in self._groups)
        return not all(
            stats and (stats.min <= stats.max if stats.has_min_max else not stats.num_values)
            for stats in found
        )


def _refuse_categories_in_pages(file: Any) -> None:
    """fastparquet takes a dictionary page for the categories, and misreads one that Arrow wrote."""
    if "fastparquet" in file.metadata.created_by:
        for column in (file.schema_arrow.pandas_metadata or {}).get("columns", ()):
            if column["pandas_type"] == "categorical":
                raise StoreError(
                    f"fastparquet's categories, as in column {column['name']}, cannot be kept. "
                    "Read it with fastparquet, and write it with pyarrow first"
                )


def _unread(name: str, kind: Any, *, is_opaque: bool = False) -> Iterator[str]:
    """Text inside a type that `clean_array` does not enter."""
    if is_text(kind) and is_opaque:
        yield f"column {name}, whose Arrow type may give its text a meaning"
    elif isinstance(kind, pa.BaseExtensionType):
        yield from _unread(name, kind.storage_type, is_opaque=is_opaque or not is_json(kind))
    else:
        is_entered = pa.types.is_struct(kind) or pa.types.is_map(kind) or is_list(kind)
        for index in range(kind.num_fields):
            yield from _unread(name, kind.field(index).type, is_opaque=is_opaque or not is_entered)


def _look_at_names(names: list[str], examiner: Examiner) -> None:
    for name in names:
        examiner.visit_name(name, Place(("(header)",), 0))


def _place(name: str, index: int) -> Place:
    return Place((name,), index + 1)


def _rewrite(group: int, batch: Any, examiner: Examiner) -> _Part:
    with _as_store_errors():
        columns = [
            clean_array(column, field, partial(_place, field.name), examiner)
            for field, column in zip(batch.schema, batch.columns, strict=True)
        ]
    examiner.rows = batch.num_rows
    examiner.findings.sort(key=lambda finding: finding.place.row)
    examiner.faults.sort()
    return _Part(group, pa.RecordBatch.from_arrays(columns, schema=batch.schema), examiner.edits)
