"""A stretch of a file's text, before and after its repair."""

from __future__ import annotations

import zlib
from collections.abc import Iterable
from typing import IO, NamedTuple


class Rewritten(NamedTuple):
    old: (
        str  # joined from the same pieces as `new`, so that a piece lost from one is lost from both
    )
    new: str


def rewritten(old: list[str], new: list[str]) -> Rewritten:
    text = "".join(old)
    return Rewritten(text, text if new == old else "".join(new))


def write_texts(texts: Iterable[Rewritten], file: IO[bytes]) -> tuple[int, int]:
    """Write the new text. Returns the checksums of the old and the new."""
    old_sum = new_sum = 0
    for old, new in texts:
        file.write(data := new.encode())
        old_sum = zlib.crc32(data if old is new else old.encode(), old_sum)
        new_sum = zlib.crc32(data, new_sum)
    return old_sum, new_sum
