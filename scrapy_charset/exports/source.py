"""A file or standard input as blocks of text: unzipped, decoded, and cut at line ends."""

from __future__ import annotations

import codecs
import gzip
import io
import zlib
from collections.abc import Callable, Iterator
from itertools import chain
from typing import IO

from ..decoding import result
from ..decoding.binary import GZIP_MAGIC, is_binary
from ..decoding.charsets import UTF8, WIDE, is_seven_bit
from ..decoding.declarations import find_bom
from ..decoding.structure import guess_escaped, guess_wide
from ..decoding.resolve import resolve
from .visitor import ExportError

BLOCK_SIZE = 1024 * 1024


class _Counted(io.RawIOBase):
    """Reports progress, and lets the first bytes of a pipe be looked at."""

    def __init__(self, stream: IO[bytes], progress: Callable[[int], object]) -> None:
        self._stream = stream
        self._progress = progress
        self.head = stream.read(len(GZIP_MAGIC))

    def read(self, size: int = -1) -> bytes:
        head, self.head = self.head[:size], self.head[size:]
        data = head + self._stream.read(size - len(head))
        self._progress(len(data))
        return data


class Source:
    def __init__(
        self, stream: IO[bytes], forced: str | None, progress: Callable[[int], object]
    ) -> None:
        counted = _Counted(stream, progress)
        self._stream = gzip.GzipFile(fileobj=counted) if counted.head == GZIP_MAGIC else counted
        self._forced = forced
        self._first = self._read()
        self._bom, _, end = find_bom(self._first)
        self._first = self._first[end:]
        self.has_bom = self._bom is not None
        self.encodings: list[str] = []  # in the order met; ASCII adds none
        self.undecodable = False

    def _read(self) -> bytes:
        try:
            return self._stream.read(BLOCK_SIZE)
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise ExportError(f"the gzip data is damaged or cut short ({error})") from None

    def blocks(self) -> Iterator[str]:
        chunks: Iterator[bytes] = chain([self._first], iter(self._read, b""))
        wide = self._wide_encoding()
        if wide:
            self.encodings.append(wide)
            chunks = (text.encode() for text in codecs.iterdecode(chunks, wide, "replace"))
        elif is_binary(self._first) and not self._first.lstrip().startswith((b"{", b"[")):
            raise ExportError("this is not a text file. Save a workbook as CSV first")
        for block in _whole_lines(chunks):
            yield block.decode() if wide else self._decode(block)

    def _wide_encoding(self) -> str | None:
        if self._bom in WIDE and (self._forced is None or self._forced in WIDE):
            return self._bom
        if self._forced:
            return self._forced if self._forced in WIDE else None
        return guess_wide(self._first)

    def _decode(self, block: bytes) -> str:
        known = self.encodings[-1] if self.encodings else None
        if not self._forced and not (block.isascii() and guess_escaped(block)):
            try:
                text = block.decode()
            except UnicodeDecodeError:
                pass
            else:
                if not text.isascii():
                    self._note(UTF8)
                return text
        # What earlier blocks were in is this block's label, and is checked like any other.
        label = f"; charset={known}" if known and not is_seven_bit(known) else ""
        decoded = resolve(block, "text/plain" + label, forced=self._forced)
        self._note(decoded.mixed_with, decoded.encoding)
        self.undecodable |= result.REPLACEMENT_CHARS in decoded.problems
        return decoded.text

    def _note(self, *encodings: str | None) -> None:
        self.encodings += [name for name in encodings if name and name not in self.encodings]


def _whole_lines(chunks: Iterator[bytes]) -> Iterator[bytes]:
    pending: list[bytes] = []
    for chunk in chunks:
        # A CR at the very end may be half of a CRLF.
        end = max(chunk.rfind(b"\n"), chunk.rfind(b"\r", 0, -1)) + 1
        if end:
            block = b"".join([*pending, chunk[:end]])
            pending.clear()
            yield block
        pending.append(chunk[end:])
    if rest := b"".join(pending):
        pending.clear()
        yield rest
