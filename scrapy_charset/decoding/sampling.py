"""Bounded samples of a body: its non-ASCII words, wherever in the page they are."""

from __future__ import annotations

import re
from collections.abc import Iterator

SAMPLE_SIZE = 1024
BLOCK_SIZE = 16 * 1024
_LONGEST_WORD = 96
_CONTEXT = 12
# Repeated words add nothing to a sample, so something else has to end the search.
_MOST_REPEATS = 1000
_HIGH_BYTES = bytes(range(0x80, 0x100))

# No encoding uses these bytes inside a character, so a body can be cut at any of them.
_SEPARATORS = bytes([*range(0x30), *range(0x3A, 0x40)])
_SEPARATOR = re.compile(b"[%s]" % re.escape(_SEPARATORS))
_OUTLINE = bytes(0x20 if b in _SEPARATORS else 0x61 if b < 0x80 else 0x68 for b in range(256))


def blocks(body: bytes) -> Iterator[bytes]:
    """Cut a body between words, so that the work on each part needs little memory."""
    start = 0
    while start < len(body):
        end = start + BLOCK_SIZE
        if separator := _SEPARATOR.search(body, end, end + BLOCK_SIZE):
            end = separator.end()
        elif end + BLOCK_SIZE >= len(body):
            end = len(body)
        else:
            tail = body[end : end + 3]
            end += len(tail) - len(tail.lstrip(_HIGH_BYTES[:0x40]))
        yield body[start:end]
        start = end


def words(block: bytes) -> Iterator[bytes]:
    """The words that hold a non-ASCII byte. Searches in C, since most of a page is markup."""
    if block.isascii():
        return
    outline = block.translate(_OUTLINE) + b" "
    end = 0
    while (first := outline.find(b"h", end)) >= 0:
        start = max(outline.rfind(b" ", 0, first) + 1, first - _CONTEXT)
        end = outline.find(b" ", first)
        yield block[start:end]


def _first_error(data: bytes) -> int | None:
    """Where the bytes stop being UTF-8."""
    try:
        data.decode()
    except UnicodeDecodeError as error:
        return error.start
    return None


def _shorten(word: bytes, error: int) -> bytes:
    """Keep the part around the first stray, and end it between two double-byte characters."""
    if error > _LONGEST_WORD / 2:
        word = word[:error].decode()[-4:].encode() + word[error : error + _LONGEST_WORD]
    word = word[:_LONGEST_WORD]
    high_tail = len(word) - len(word.rstrip(_HIGH_BYTES))
    return word[: len(word) - high_tail % 2]


def sample(body: bytes, *, without_utf8: bool = False) -> bytes:
    """Distinct non-ASCII words, joined by spaces. A name repeated in a menu counts once."""
    found: dict[bytes, None] = {}
    size = seen = 0
    for block in blocks(body):
        if without_utf8 and _first_error(block) is None:
            continue
        for word in words(block):
            if word in found:
                seen += 1
            elif (error := _first_error(word) if without_utf8 else 0) is not None:
                kept = word if len(word) <= _LONGEST_WORD else _shorten(word, error)
                found[kept] = None
                size += len(kept) + 1
            if size >= SAMPLE_SIZE or seen >= _MOST_REPEATS:
                return b" ".join(found) + b" "
    return b" ".join(found) + b" "
