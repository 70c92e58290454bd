"""A file or standard input as blocks of text: unpacked, decoded, and cut between lines or words."""

from __future__ import annotations

import codecs
import io
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain
from typing import IO

from ..decoding import result
from ..decoding.binary import is_binary
from ..decoding.declarations import find_bom, find_meta
from ..decoding.resolve import MAX_RECOVERY_SIZE, resolve
from ..decoding.structure import guess_escaped, guess_wide
from ..language.encodings import UTF8, WIDE, is_seven_bit
from .compression import DAMAGED, SIGNATURE_SIZE, packing_of
from .errors import StoreError
from .phptext import counts_legacy_bytes
from .suffixes import python_feed

BLOCK_SIZE = 512 * 1024
LONGEST_LINE = 400 * 1024
# No encoding has these bytes inside a character.
_BETWEEN_WORDS = (b" ", b",", b">", b'"')
# How a feed's first item starts.
_PYTHON_FEEDS = {
    "pickle": re.compile(rb"\x80[\x02-\x05][\x95}\](c]|\(dp\d+\n|\}q\0"),
    "marshal": re.compile(
        rb"[{\xfb](?:[zZ\xda\xfa][\0-\x1f]|[\xda\xfa].[ -~]|[stu\xf3-\xf5].\0\0\0)", re.S
    ),
}
_JSON_START = re.compile(rb'[\s\[]*\{\s*"|\s*\[')


class _Counted(io.RawIOBase):
    """Reports progress, and lets the first bytes of a pipe be looked at."""

    def __init__(self, stream: IO[bytes], progress: Callable[[int], object]) -> None:
        self._stream = stream
        self._progress = progress
        self.head = stream.read(SIGNATURE_SIZE)

    def read(self, size: int = -1) -> bytes:
        head, self.head = self.head[:size], self.head[size:]
        data = head + self._stream.read(size - len(head))
        self._progress(len(data))
        return data


class Source:
    def __init__(
        self, stream: IO[bytes], forced: str | None, progress: Callable[[int], object]
    ) -> None:
        self._raw = _Counted(stream, progress)
        self.packing = packing_of(self._raw.head)
        self._stream = self.packing.read(self._raw) if self.packing else self._raw
        self._forced = forced
        self._first = self._read()
        for name, start in _PYTHON_FEEDS.items():
            if start.match(self._first):
                raise python_feed(name)
        self.checksum = 0  # of the text so far
        self._bom, _, end = find_bom(self._first)
        self._first = self._first[end:]
        self.has_bom = self._bom is not None
        self.encodings: list[str] = []  # in the order met; ASCII adds none
        self.undecodable = self.has_legacy_lengths = False
        declared = find_meta(self._first, "xml") if self._first.lstrip()[:5] == b"<?xml" else None
        self._label = self._bom or (declared.encoding if declared else None)

    def _read(self) -> bytes:
        if not self.packing:
            return self._raw.read(BLOCK_SIZE)
        try:
            data: bytes = self._stream.read(BLOCK_SIZE)
            # bz2 and lzma stop without a word at an appended stream that they cannot read.
            if not data and self._raw.read(1):
                raise EOFError("other data follows it")
        except DAMAGED as error:
            raise StoreError(
                f"the {self.packing.name} data is damaged or cut short ({error})"
            ) from None
        return data

    def blocks(self) -> Iterator[str]:
        chunks: Iterator[bytes] = chain([self._first], iter(self._read, b""))
        wide = self._wide_encoding()
        if wide:
            self.encodings.append(wide)
            chunks = self._as_utf8(chunks, wide)
        elif is_binary(self._first) and not _JSON_START.match(self._first):
            raise StoreError("this is not a text file, nor Parquet, .xlsx or SQLite")
        for block in _cut(chunks):
            text = block.decode() if wide else self._decode(block)
            self.checksum = zlib.crc32(text.encode(), self.checksum)
            yield text

    def _as_utf8(self, chunks: Iterator[bytes], encoding: str) -> Iterator[bytes]:
        decoder = codecs.getincrementaldecoder(encoding)()
        for chunk in chain(chunks, [b""]):
            try:
                yield decoder.decode(chunk, final=not chunk).encode()
            except UnicodeDecodeError:
                decoder.errors, self.undecodable = "replace", True
                yield decoder.decode(chunk, final=not chunk).encode()

    def _wide_encoding(self) -> str | None:
        if self._bom in WIDE and (self._forced is None or self._forced in WIDE):
            return self._bom
        if self._forced:
            return self._forced if self._forced in WIDE else None
        return guess_wide(self._first)

    def _decode(self, block: bytes) -> str:
        if block.isascii() and not (self._forced or guess_escaped(block)):
            return block.decode()
        if not self._forced and not block.isascii() and self._label in (None, UTF8):
            with suppress(UnicodeDecodeError):
                text, self._label = block.decode(), UTF8
                self._note(UTF8)
                return text
        # What earlier blocks were in is this block's label, and is checked like any other.
        label = f"; charset={self._label}" if self._label and not is_seven_bit(self._label) else ""
        may_mix = len(block) <= MAX_RECOVERY_SIZE
        decoded = resolve(block, "text/plain" + label, forced=self._forced, may_mix=may_mix)
        self._note(decoded.mixed_with, decoded.encoding)
        self._label = decoded.encoding if decoded.source != "fallback" else self._label
        self.undecodable |= result.REPLACEMENT_CHARS in decoded.problems
        self.has_legacy_lengths |= counts_legacy_bytes(block)
        return decoded.text

    def _note(self, *encodings: str | None) -> None:
        self.encodings += [name for name in encodings if name and name not in self.encodings]


def _cut(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Blocks that end with a line, or in a very long line with a word.

    The last chunk stays whole: a few bytes on their own could be taken for another encoding.
    """
    pending = b""
    for chunk in chunks:
        if len(chunk) >= BLOCK_SIZE // 4 or len(pending) > 2 * BLOCK_SIZE:
            # A CR at the very end may be half of a CRLF.
            end = max(pending.rfind(b"\n"), pending.rfind(b"\r", 0, -1)) + 1
            if not end and len(pending) >= LONGEST_LINE:
                end = max(map(pending.rfind, _BETWEEN_WORDS)) + 1
            if end:
                yield pending[:end]
                pending = pending[end:]
        pending += chunk
    if pending:
        yield pending
