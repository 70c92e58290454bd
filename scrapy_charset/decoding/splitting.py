"""Splitting a body between characters: into blocks, visible and hidden regions, and words."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import filterfalse

from ..language.encodings import ASCII_BYTES, HIGH_BYTES
from . import priors
from .cuts import STRAY, escape
from .declarations import Kind

BLOCK_SIZE = 4 * 1024
_BEFORE_FIRST = priors.LONGEST_WORD // 3

# No encoding uses these bytes inside a character, so a body can be cut at any of them.
SEPARATORS = bytes(range(0x21)) + b'<>"=&;/,'
_SEPARATOR = re.compile(b"[%s]" % re.escape(SEPARATORS))
_TO_SPACES = bytes.maketrans(SEPARATORS, b" " * len(SEPARATORS))
# These divide tables too, but after a byte beyond ASCII they can be the end of a wide character.
DIVIDERS = "|~^"
_FIELD_END = re.compile(rb"([%s])(?<![\x80-\xff].)" % DIVIDERS.encode())
_MARK_HIGH = bytes(byte >= 0x80 for byte in range(256))
_HIDDEN_START = re.compile(rb"<(?:!--|((?i:script|style))(?![\w-]))")
_HIDDEN_ENDS = {
    b"": re.compile(b"-->"),
    b"script": re.compile(b"</(?i:script)"),
    b"style": re.compile(b"</(?i:style)"),
}


def blocks(body: bytes, start: int = 0, stop: int | None = None) -> Iterator[bytes]:
    """Cut a body between words, so that the work on each part needs little memory."""
    stop = len(body) if stop is None else stop
    while start < stop:
        end = start + BLOCK_SIZE
        if separator := _SEPARATOR.search(body, end, min(stop, end + BLOCK_SIZE)):
            end = separator.end()
        elif end + BLOCK_SIZE >= stop:
            end = stop
        else:
            tail = body[end : end + 3]
            end += len(tail) - len(tail.lstrip(HIGH_BYTES[:0x40]))
        yield body[start:end]
        start = end


def parts_of(body: bytes, start: int, stop: int) -> Iterator[bytes]:
    """Unlike blocks, these never start inside a character."""
    size = max(priors.SAMPLE_SIZE, len(body) // priors.PARTS)
    while separator := _SEPARATOR.search(body, start + size, stop):
        yield body[start : separator.end()]
        start = separator.end()
    yield body[start:stop]


def is_utf8(data: bytes) -> bool:
    return len(data.decode("utf-8", "ignore").encode()) == len(data)


def valid_and_strays(data: bytes) -> tuple[bytes, int]:
    """The non-ASCII bytes that are valid UTF-8, and how many are strays."""
    kept = data.decode(errors="ignore").encode()
    return kept.translate(None, ASCII_BYTES), len(data) - len(kept)


def count_valid(data: bytes) -> tuple[int, int]:
    valid, strays = valid_and_strays(data)
    return len(valid), strays


def regions_of(body: bytes, kind: Kind) -> Iterator[tuple[int, int, bool]]:
    """Stretches of the body, and whether a reader of the page would not see them."""
    at = 0
    for _ in range(priors.HIDDEN_REGIONS if kind == "html" else 0):
        if not (start := _HIDDEN_START.search(body, at)):
            break
        if not (end := _HIDDEN_ENDS[(start[1] or b"").lower()].search(body, start.end())):
            break
        yield at, start.start(), False
        at = end.start()
        yield start.start(), at, True
    yield at, len(body), kind in ("script", "css")


def visible_blocks(body: bytes, kind: Kind) -> Iterator[bytes]:
    """Those with a byte beyond ASCII, outside scripts, styles and comments."""
    for start, stop, is_hidden in regions_of(body, kind):
        if not is_hidden:
            yield from filterfalse(bytes.isascii, blocks(body, start, stop))


def words_of_utf8_regions(body: bytes, kind: Kind) -> Iterator[bytes]:
    """Those beyond ASCII, of each script, comment or stretch between that is UTF-8 throughout."""
    regions = (body[start:stop] for start, stop, _ in regions_of(body, kind))
    for region in filter(is_utf8, filterfalse(bytes.isascii, regions)):
        yield from (shorten(word) for block in blocks(region) for word in high_words(block))


def high_words(block: bytes) -> Iterator[bytes]:
    """Found in C, since most of a page is markup."""
    spaced, marks, end = block.translate(_TO_SPACES) + b" ", block.translate(_MARK_HIGH), 0
    while (first := marks.find(1, end)) >= 0:
        start = spaced.rfind(b" ", 0, first) + 1
        end = spaced.find(b" ", min(first + priors.LONGEST_WORD, len(block)))
        yield from filterfalse(bytes.isascii, spaced[start:end].split())


def fields_of(word: bytes) -> Iterator[bytes]:
    """Those beyond ASCII. One that some reading would divide further starts with the divider."""
    parts = _FIELD_END.split(word)
    for field in filterfalse(bytes.isascii, parts[::2]):
        yield parts[1] + field if parts[1:] and parts[1] in field else field


def word_at(body: bytes, at: int) -> bytes:
    """The word around a byte, or nothing if it is too long to be sure where it starts."""
    before = (b" " + body[max(0, at - priors.LONGEST_WORD) : at])[-priors.LONGEST_WORD :].translate(
        _TO_SPACES
    )
    after = body[at : at + priors.LONGEST_WORD].translate(_TO_SPACES).partition(b" ")[0]
    return shorten(before.rpartition(b" ")[2] + after) if b" " in before else b""


def shorten(word: bytes) -> bytes:
    """Keep the part around the first stray, and end it between two characters."""
    if len(word) < priors.LONGEST_WORD:
        return word
    first = len(word) - len(word.lstrip(ASCII_BYTES))
    word = word[max(0, first - _BEFORE_FIRST) :]
    escaped = escape(word)
    stray = STRAY.search(escaped)
    if (
        not stray
        or stray.start() > _BEFORE_FIRST + 6
        or not escaped[: stray.start()][:-6].isascii()
    ):
        start = max(0, stray.start() - 4) if stray else 0
        return escaped[start : start + priors.LONGEST_WORD // 3 + 4].encode(
            errors="surrogateescape"
        )
    word = word[: priors.LONGEST_WORD]
    high_tail = len(word) - len(word.rstrip(HIGH_BYTES))
    return word[: len(word) - high_tail % 2]
