"""Cleaning the strings of an Arrow array, however deeply they are nested."""

from __future__ import annotations

from array import array as packed
from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Any

import pyarrow as pa

from ...items.rich_text import is_rich_text
from ...items.running_text import is_running_text
from ..examiner import Examiner, Place
from .enums import is_enum

# The unused entries of a longer dictionary are left, since every batch has all of them again.
_MOST_ENTRIES = 8192

_PlaceOf = Callable[[int], Place]
types = pa.types


def is_text(kind: Any) -> bool:
    return bool(types.is_string(kind) or types.is_large_string(kind) or types.is_string_view(kind))


def is_json(kind: Any) -> bool:
    return getattr(kind, "extension_name", None) == "arrow.json"


def is_list(kind: Any) -> bool:
    return bool(types.is_list(kind) or types.is_large_list(kind) or types.is_fixed_size_list(kind))


def texts_of(array: Any) -> list[Any]:
    """Each a string, None, or bytes that are not UTF-8."""
    try:
        return list(array.to_pylist())
    except UnicodeDecodeError:
        return [data and _decoded(data) for data in array.cast(pa.large_binary()).to_pylist()]


def _decoded(data: bytes) -> str | bytes:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data


def clean_array(array: Any, field: Any, place_of: _PlaceOf, examiner: Examiner) -> Any:
    """The very same array, unless a string in it changes."""
    kind = array.type
    if is_text(kind):
        return _clean_texts(array, place_of, examiner)
    if is_json(kind):
        new = _clean_texts(storage := array.storage, place_of, examiner)
        return array if new is storage else pa.ExtensionArray.from_storage(kind, new)
    if types.is_dictionary(kind) and is_text(kind.value_type):
        return _clean_dictionary(array, kind.ordered or is_enum(field), place_of, examiner)
    if not (types.is_struct(kind) or types.is_map(kind) or is_list(kind)):
        return array
    if array.offset:
        array = pa.concat_arrays([array])
    mask = array.is_null() if array.null_count else None
    if types.is_struct(kind):
        old = [array.field(index) for index in range(kind.num_fields)]
        new = [
            clean_array(member, child, _inside(place_of, child.name), examiner)
            for child, member in zip(kind, old, strict=True)
        ]
        is_same = all(ours is theirs for ours, theirs in zip(new, old, strict=True))
        return array if is_same else pa.StructArray.from_arrays(new, fields=list(kind), mask=mask)
    if types.is_fixed_size_list(kind):
        values, size = array.values, kind.list_size or 1
        inside = _in_lists(place_of, values, range(0, len(values) + 1, size))
        new = clean_array(values, kind.value_field, inside, examiner)
        return array if new is values else type(array).from_arrays(new, type=kind, mask=mask)
    offsets = array.offsets.to_pylist()
    if types.is_map(kind) and is_text(kind.key_type):
        for index, key in enumerate(texts_of(array.keys)):
            if type(key) is str and examiner.is_garbled_name(key):
                examiner.visit_name(key, place_of(bisect_right(offsets, index, 1) - 1))
    values, child = (
        (array.items, kind.item_field) if types.is_map(kind) else (array.values, kind.value_field)
    )
    inside = _in_lists(place_of, None if types.is_map(kind) else values, offsets)
    new = clean_array(values, child, inside, examiner)
    if new is values:
        return array
    members = (array.keys, new) if types.is_map(kind) else (new,)
    return type(array).from_arrays(array.offsets, *members, type=kind, mask=mask)


def _in_lists(place_of: _PlaceOf, members: Any, offsets: Sequence[int]) -> _PlaceOf:
    """A member's place is its list's. The pieces of running text keep their spaces."""

    @lru_cache(1)
    def place_of_list(at: int) -> Place:
        may_be_text = members is not None and at + 1 < len(offsets)
        if may_be_text and _is_one_text(members[offsets[at] : offsets[at + 1]]):
            return place_of(at)._replace(trim=False)
        return place_of(at)

    return lambda index: place_of_list(bisect_right(offsets, index, 1) - 1)


def _is_one_text(members: Any) -> bool:
    if not types.is_struct(members.type):
        return is_text(members.type) and is_running_text(texts_of(members))
    columns = [texts_of(column) for column in members.flatten() if is_text(column.type)]
    return is_rich_text([dict(enumerate(row)) for row in zip(*columns, strict=True)])


def _inside(place_of: _PlaceOf, name: str) -> _PlaceOf:
    return lambda index: (place := place_of(index))._replace(path=(*place.path, name))


def _clean_texts(array: Any, place_of: _PlaceOf, examiner: Examiner) -> Any:
    texts, is_suspect, since = texts_of(array), examiner.is_suspect, len(examiner.edits)
    for index, text in enumerate(texts):
        if text and type(text) is bytes:
            place = place_of(index)
            examiner.malformed(place.row, f"{place.field} holds bytes that are not UTF-8")
        elif text and is_suspect(text):
            texts[index] = examiner.visit(text, place_of(index))
    return array if len(examiner.edits) == since else _like(array, texts)


def _like(array: Any, texts: list[Any]) -> Any:
    """`pa.array` would refuse bytes that are not UTF-8, and import pandas if that is installed."""
    data = [text.encode() if type(text) is str else text or b"" for text in texts]
    offsets = packed("q", accumulate(map(len, data), initial=0))
    buffers = [array.is_valid().buffers()[1], pa.py_buffer(offsets), pa.py_buffer(b"".join(data))]
    return pa.Array.from_buffers(pa.large_string(), len(texts), buffers).cast(array.type)


def _clean_dictionary(array: Any, is_fixed: bool, place_of: _PlaceOf, examiner: Examiner) -> Any:
    """A garbled entry and its right twin become one, and the order of entries is kept.

    Where the entries are part of the column's type, they must be the same in every batch and file.
    """

    def place_alone(index: int) -> Place:
        # An entry serves many lists, so it cannot keep its spaces in only some.
        return place_of(index)._replace(alone=is_fixed, trim=True)

    since, entries = len(examiner.edits), array.dictionary
    _clean_texts(array.dictionary_decode(), place_alone, examiner)
    if is_fixed or len(entries) <= _MOST_ENTRIES:
        cleaned = _clean_texts(entries, lambda index: place_alone(0), examiner.aside())
    elif edits := dict(examiner.edits[since:]):
        cleaned = _like(entries, [edits.get(entry, entry) for entry in texts_of(entries)])
    else:
        return array
    if cleaned is entries:
        return array
    merged = cleaned.dictionary_encode()
    indices = merged.indices.take(array.indices).cast(array.type.index_type)
    return pa.DictionaryArray.from_arrays(indices, merged.dictionary, ordered=array.type.ordered)
