"""Bounded samples of a body: its non-ASCII words, wherever in the page they are."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import filterfalse

from .charsets import ASCII_BYTES
from .cuts import STRAY, escape

SAMPLE_SIZE = 384
BLOCK_SIZE = 8 * 1024
_LONGEST_WORD = 48
_CONTEXT = 12
_STRIDE = 48
_MOST_RARE_WORDS = 8
_RARE_WINDOW = 16 * 1024
# Repeated words add nothing to a sample, so something else has to end the search.
_MOST_REPEATS = 300
_HIGH_BYTES = bytes(range(0x80, 0x100))

# No encoding uses these bytes inside a character, so a body can be cut at any of them.
_SEPARATORS = bytes([*range(0x30), *range(0x3A, 0x40)])
_SEPARATOR = re.compile(b"[%s]" % re.escape(_SEPARATORS))
_SEPARATORS_TO_SPACES = bytes.maketrans(_SEPARATORS, b" " * len(_SEPARATORS))
_MARK_HIGH = bytes(byte >= 0x80 for byte in range(256))
# Much cheaper than an exception for every legacy word.
_starts_like_utf8 = re.compile(rb"[\x00-\x7f]*[\xc2-\xf4][\x80-\xbf]").match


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


def _words(body: bytes, *, without_utf8: bool) -> Iterator[bytes]:
    """The words that hold a non-ASCII byte, found in C, since most of a page is markup."""
    for block in blocks(body):
        if block.isascii() or (without_utf8 and is_utf8(block)):
            continue
        spaced = block.translate(_SEPARATORS_TO_SPACES) + b" "
        marks, end = block.translate(_MARK_HIGH), 0
        while (first := marks.find(1, end)) >= 0:
            start = spaced.rfind(b" ", 0, first) + 1
            end = spaced.find(b" ", min(first + _STRIDE, len(block)))
            yield from filterfalse(bytes.isascii, spaced[start:end].split())


def _word_with(body: bytes, byte: int) -> bytes:
    at = body.find(byte)
    before = body[max(0, at - _LONGEST_WORD) : at].translate(_SEPARATORS_TO_SPACES)
    after = body[at : at + _LONGEST_WORD].translate(_SEPARATORS_TO_SPACES)
    whole = b" " in before and b" " in after
    return before.rpartition(b" ")[2] + after.partition(b" ")[0] if whole else b""


def is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True


def _shorten(word: bytes) -> bytes:
    """Keep the part around the first stray, and end it between two double-byte characters."""
    first = len(word) - len(word.lstrip(ASCII_BYTES))
    word = word[max(0, first - _CONTEXT) :]
    escaped = escape(word) if _starts_like_utf8(word) else ""
    if (stray := STRAY.search(escaped)) and stray.start() > _CONTEXT:
        word = word[len(escaped[: stray.start() - 4].encode()) :]
    word = word[:_LONGEST_WORD]
    high_tail = len(word) - len(word.rstrip(_HIGH_BYTES))
    return word[: len(word) - high_tail % 2]


def sample(body: bytes, high_bytes: bytes, *, without_utf8: bool) -> bytes:
    """Distinct non-ASCII words, joined by spaces. A name repeated in a menu counts once."""
    found: dict[bytes, None] = {}
    size = repeats = 0
    for word in _words(body, without_utf8=without_utf8):
        if without_utf8 and _starts_like_utf8(word) and is_utf8(word):
            continue
        kept = word if len(word) <= _LONGEST_WORD else _shorten(word)
        if kept in found:
            repeats += 1
        else:
            found[kept] = None
            size += len(kept) + 1
        if size >= SAMPLE_SIZE or repeats >= _MOST_REPEATS:
            # Kindred encodings differ in a few letters, which may come late in the page.
            unseen = high_bytes[:_RARE_WINDOW].translate(None, b"".join(found))
            for byte in list(dict.fromkeys(unseen[:256]))[:_MOST_RARE_WORDS]:
                if len(rare := _word_with(body, byte)) <= 2 * _CONTEXT and not is_utf8(rare):
                    found[rare] = None
            break
    return b" ".join(found) + b" "
