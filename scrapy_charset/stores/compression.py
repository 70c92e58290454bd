"""The compression that Scrapy's feed plugins write."""

from __future__ import annotations

import bz2
import gzip
import lzma
import re
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import PurePath
from typing import Any, NamedTuple

SIGNATURE_SIZE = 10
DAMAGED = (EOFError, OSError, zlib.error, lzma.LZMAError)


class Packing(NamedTuple):
    name: str
    signature: bytes  # a regular expression
    read: Callable[[Any], Any]
    write: Callable[[Any], Any]


PACKINGS = {
    ".gz": Packing(
        "gzip", rb"\x1f\x8b\x08", gzip.open, partial(gzip.GzipFile, "", "wb", 6, mtime=0)
    ),
    ".bz2": Packing(
        "bz2", rb"BZh[1-9](?:1AY&SY|\x17rE8P\x90)", bz2.open, partial(bz2.open, mode="wb")
    ),
    ".xz": Packing("xz", rb"\xfd7zXZ\0", lzma.open, partial(lzma.open, mode="wb")),
    ".lzma": Packing(
        "lzma", rb"\]\0\0", lzma.open, partial(lzma.open, mode="wb", format=lzma.FORMAT_ALONE)
    ),
}


def packing_of(head: bytes) -> Packing | None:
    return next((kind for kind in PACKINGS.values() if re.match(kind.signature, head)), None)


def packing_named(name: str) -> Packing | None:
    return PACKINGS.get(PurePath(name).suffix.lower())


def format_suffix(name: str) -> str:
    """For `a.CSV.gz`, "csv"."""
    path = PurePath(name.lower())
    return PurePath(path.stem if packing_named(name) else path).suffix.lstrip(".")
