"""What pyarrow does not show or keep of a Parquet footer, which is in Thrift's compact protocol.

https://github.com/apache/parquet-format/blob/master/src/main/thrift/parquet.thrift
https://github.com/apache/thrift/blob/master/doc/specs/thrift-compact-protocol.md
"""

from __future__ import annotations

import io
import os
from typing import IO, Any

_MAGIC = b"PAR1"
_TAIL_SIZE = 8
# Thrift's types.
_TRUE, _FALSE, _BYTE, _DOUBLE, _BINARY, _LIST, _SET, _STRUCT = 1, 2, 3, 7, 8, 9, 10, 12
# The numbers of fields, in FileMetaData, in SchemaElement, and on the way to a bloom filter.
_SCHEMA, _ROW_GROUPS = 2, 4
_TYPE, _LENGTH, _REPETITION, _NAME, _CHILDREN, _LOGICAL_TYPE = 1, 2, 3, 4, 5, 10
_CHUNKS, _CHUNK_METADATA, _BLOOM_FILTER = 1, 3, 14
_VARIANT = 16


class _Struct(dict[int, Any]):
    span: slice


class Footer:
    """That of a file which pyarrow has already opened, and so found sound."""

    def __init__(self, file: IO[bytes]) -> None:
        file.seek(-_TAIL_SIZE, os.SEEK_END)
        size = int.from_bytes(file.read(4), "little")
        self._start = file.seek(-_TAIL_SIZE - size, os.SEEK_END)
        self._data = file.read(size)
        self._fields = _struct(io.BytesIO(self._data))

    def has_bloom_filters(self) -> bool:
        chunks = (chunk for group in self._fields[_ROW_GROUPS] for chunk in group[_CHUNKS])
        return any(_BLOOM_FILTER in chunk.get(_CHUNK_METADATA, ()) for chunk in chunks)

    def variants(self) -> list[str]:
        return [
            element[_NAME].decode(errors="replace")
            for element in self._fields[_SCHEMA]
            if _VARIANT in element.get(_LOGICAL_TYPE, ())
        ]

    def lend_types(self, file: IO[bytes]) -> None:
        """Declare each column of *file* as ours is declared, if it is stored alike.

        Arrow has no type for an INTERVAL, say, and writes its twelve bytes as plain binary.
        """
        other = Footer(file)
        ours, theirs = self._fields[_SCHEMA][1:], other._fields[_SCHEMA][1:]  # without the root
        if list(map(_position, ours)) != list(map(_position, theirs)):
            # Older writers nest a list otherwise, but the columns still come in the same order.
            ours, theirs = (
                [e for e in elements if not e.get(_CHILDREN)] for elements in (ours, theirs)
            )
        data = bytearray(other._data)
        for old, new in reversed(list(zip(ours, theirs, strict=True))):
            if _position(old) == _position(new) and _storage(old) == _storage(new):
                data[new.span] = self._data[old.span]
        file.seek(other._start)
        file.write(data + len(data).to_bytes(4, "little") + _MAGIC)
        file.truncate()


def _position(element: _Struct) -> tuple[Any, ...]:
    return element[_NAME], element.get(_REPETITION), element.get(_CHILDREN, 0)


def _storage(element: _Struct) -> tuple[Any, ...]:
    return element.get(_TYPE), element.get(_LENGTH, 0)


def _struct(stream: IO[bytes]) -> _Struct:
    fields, start, number = _Struct(), stream.tell(), 0
    while header := stream.read(1)[0]:
        step, kind = divmod(header, 16)
        number = number + step if step else _value(stream, None)
        fields[number] = kind == _TRUE if kind in (_TRUE, _FALSE) else _value(stream, kind)
    fields.span = slice(start, stream.tell())
    return fields


def _value(stream: IO[bytes], kind: int | None) -> Any:
    if kind == _STRUCT:
        return _struct(stream)
    if kind in (_LIST, _SET):
        size, kind = divmod(stream.read(1)[0], 16)
        return [_value(stream, kind) for _ in range(_unsigned(stream) if size == 15 else size)]
    if kind in (_TRUE, _FALSE, _BYTE, _DOUBLE):
        return stream.read(8 if kind == _DOUBLE else 1)
    number = _unsigned(stream)
    return stream.read(number) if kind == _BINARY else (number >> 1) ^ -(number & 1)


def _unsigned(stream: IO[bytes]) -> int:
    number = shift = 0
    while (byte := stream.read(1)[0]) > 127:
        number, shift = number | (byte - 128) << shift, shift + 7
    return number | byte << shift
