"""Bodies that are not text: gzip that no header announced, and other binary."""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterator

from ..language.encodings import TEXT_BYTES
from . import priors

GZIP_MAGIC = b"\x1f\x8b\x08"
HEAD_SIZE = 512

_SIGNATURES = (
    GZIP_MAGIC,
    b"%PDF-1.",
    b"%PDF-2.",
    b"\x89PNG\r\n",
    b"\xff\xd8\xff\xe0\x00",
    b"\xff\xd8\xff\xe1",
    b"PK\x03\x04",
    b"\x28\xb5\x2f\xfd",
    b"\xd0\xcf\x11\xe0\xa1\xb1",
)
_MARKUP = re.compile(rb"\s*<[!?a-zA-Z][\w >-][ -~]")
_GZIP_HEADER = re.compile(GZIP_MAGIC + b".{7}", re.DOTALL)
_TRAILER_SIZE = 8
_FIRST_STEP = 256
_CHUNK = 1024 * 1024
_KEPT_WHILE_COUNTING = 16 * _CHUNK


class TooLarge(Exception):
    """The gzip stream holds more than the limit."""


def is_markup(body: bytes) -> bool:
    """Does the body start with a tag, in an encoding that spells ASCII as ASCII?"""
    return _MARKUP.match(body, 0, HEAD_SIZE) is not None


def has_controls(body: bytes) -> bool:
    return bool(body[:HEAD_SIZE].translate(None, TEXT_BYTES))


def is_binary(body: bytes) -> bool:
    if body.startswith(_SIGNATURES):
        return True
    head = body[:HEAD_SIZE]
    controls = head.translate(None, TEXT_BYTES)
    if len(controls) < 4 or is_markup(head):
        return False
    # Random bytes have controls of every kind. Damaged text has a few, of one or two kinds.
    varied = len(set(controls)) > 3 and len(controls) > priors.BINARY_CONTROLS * len(head)
    return varied or len(controls) > len(head) / 2


def gunzip(body: bytes, max_size: int) -> tuple[bytes, bool]:
    """The content of a gzip stream, and whether it was whole. A *max_size* of 0 is no limit."""
    kept: list[bytes] = []
    size, whole = 0, True
    for chunk in _inflate(body):
        whole = bool(chunk)
        size += len(chunk)
        if 0 < max_size < size:
            raise TooLarge
        # Large content is measured before it is kept, so that a bomb costs no memory.
        if size <= _KEPT_WHILE_COUNTING:
            kept.append(chunk)
    return b"".join(kept if size <= _KEPT_WHILE_COUNTING else _inflate(body)), whole


def _inflate(body: bytes) -> Iterator[bytes]:
    """Yield the content in chunks, ending with an empty one if the stream is broken."""
    at = 0
    while header := _GZIP_HEADER.match(body, at):  # bytes after the last member are ignored
        # Raw deflate, because browsers show a page whose checksum alone is wrong.
        member, step = zlib.decompressobj(-zlib.MAX_WBITS), _FIRST_STEP
        at = _skip_optional_fields(body, header.end(), body[at + 3])
        while not member.eof:
            data = member.unconsumed_tail
            if not data:  # small steps first: whatever lies past a member's end is copied
                data = body[at : at + step]
                at, step = at + len(data), min(4 * step, _CHUNK)
            try:
                chunk = member.decompress(data, _CHUNK)
            except zlib.error:
                chunk = data = b""
            if chunk or not (data or member.eof):
                yield chunk
                if not chunk:
                    return
        at += _TRAILER_SIZE - len(member.unused_data)
    if at > len(body) or body.startswith(GZIP_MAGIC, at):
        yield b""


def _skip_optional_fields(body: bytes, at: int, flags: int) -> int:
    """https://www.rfc-editor.org/rfc/rfc1952#section-2.3"""
    if flags & 4:
        at += 2 + int.from_bytes(body[at : at + 2], "little")
    for zero_terminated in (8, 16):
        if flags & zero_terminated:
            at = body.find(0, at) + 1 or len(body)
    return at + (flags & 2)
