"""Polars lists an Enum's categories in the Arrow schema, and reads any other value as null."""

from __future__ import annotations

import base64
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from ..errors import StoreError
from ..examiner import Examiner, Place

ARROW_SCHEMA = b"ARROW:schema"
_KEYS = (b"_PL_ENUM_VALUES", b"_PL_ENUM_VALUES2")


def is_enum(field: Any) -> bool:
    return any(key in _KEYS for key in field.metadata or ())


def with_clean_categories(stored: bytes, examiner: Examiner) -> bytes:
    """The Arrow schema, as a Parquet footer holds it."""
    schema = pa.ipc.read_schema(pa.py_buffer(base64.b64decode(stored)))
    fields = [_clean(field, (field.name,), examiner) for field in schema]
    if not examiner.edits:
        return stored
    return base64.b64encode(pa.schema(fields, schema.metadata).serialize())


def _clean(field: Any, path: tuple[str, ...], examiner: Examiner) -> Any:
    kind, types = field.type, pa.types
    if types.is_struct(kind):
        kind = pa.struct([_clean(child, (*path, child.name), examiner) for child in kind])
    elif types.is_map(kind):
        kind = pa.map_(kind.key_field, _clean(kind.item_field, path, examiner), kind.keys_sorted)
    elif types.is_large_list(kind):
        kind = pa.large_list(_clean(kind.value_field, path, examiner))
    elif types.is_list(kind) or types.is_fixed_size_list(kind):
        kind = pa.list_(_clean(kind.value_field, path, examiner), getattr(kind, "list_size", -1))
    elif types.is_dictionary(kind) and field.metadata:
        place, metadata = Place(path, 0, alone=True), field.metadata
        for key, value in metadata.items():
            if key in _KEYS:
                names = dict.fromkeys(
                    examiner.visit(name, place).encode() for name in _split(value)
                )
                metadata[key] = b"".join(b"%d;%s" % (len(name), name) for name in names)
            elif _is_garbled(value.decode(errors="replace"), place, examiner.aside()):
                raise StoreError(
                    f"the metadata of column {place.field} holds garbled text in a form that is "
                    "not known here, and would no longer match. Name it in CHARSET_SKIP_FIELDS"
                )
        return field.with_metadata(metadata)
    return field.with_type(kind)


def _is_garbled(text: str, place: Place, examiner: Examiner) -> bool:
    examiner.visit(text, place)
    return any(finding.cleaned.layers for finding in examiner.findings)


def _split(value: bytes) -> Iterator[str]:
    """Each name follows its length in bytes and a semicolon."""
    at = 0
    while at < len(value):
        start = value.index(b";", at) + 1
        at = start + int(value[at : start - 1])
        yield value[start:at].decode()
