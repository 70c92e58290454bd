"""Bounded samples of a body: its non-ASCII words, visible ones first, and words around them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, filterfalse, islice
from typing import NamedTuple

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
_MARK_HIGH = bytes(byte >= 0x80 for byte in range(256))
_starts_like_utf8 = re.compile(rb"[\x00-\x7f]*[\xc2-\xf4][\x80-\xbf]").match
_HIDDEN_START = re.compile(rb"<(?:!--|((?i:script|style))(?![\w-]))")
_HIDDEN_ENDS = {
    b"": re.compile(b"-->"),
    b"script": re.compile(b"</(?i:script)"),
    b"style": re.compile(b"</(?i:style)"),
}
_TEXT_WORD = re.compile(rb"(?<![^\s>])[A-Za-z][a-z]{1,15}(?=[ ,.!?]|</)")
NUMBER = re.compile(rb"[0-9][0-9.]+")
_TAG = re.compile(rb"<[^<>]*>?|\A[^<>]*>")


class Sample(NamedTuple):
    words: list[tuple[bytes, bool]]  # each with whether it is hidden from a reader of the page
    data: bytes  # the same, joined by spaces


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


def is_utf8(data: bytes) -> bool:
    return len(data.decode("utf-8", "ignore").encode()) == len(data)


def valid_and_strays(data: bytes) -> tuple[bytes, int]:
    """The non-ASCII bytes that are valid UTF-8, and how many are strays."""
    kept = data.decode(errors="ignore").encode()
    return kept.translate(None, ASCII_BYTES), len(data) - len(kept)


def count_valid(data: bytes) -> tuple[int, int]:
    valid, strays = valid_and_strays(data)
    return len(valid), strays


def _regions(body: bytes, kind: Kind) -> Iterator[tuple[int, int, bool]]:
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
    for start, stop, is_hidden in _regions(body, kind):
        if not is_hidden:
            yield from filterfalse(bytes.isascii, blocks(body, start, stop))


def words_of_utf8_regions(body: bytes, kind: Kind) -> Iterator[bytes]:
    """Those beyond ASCII, of each script, comment or stretch between that is UTF-8 throughout."""
    regions = (body[start:stop] for start, stop, _ in _regions(body, kind))
    for region in filter(is_utf8, filterfalse(bytes.isascii, regions)):
        yield from (shorten(word) for block in blocks(region) for word in _high_words(block))


def _high_words(block: bytes) -> Iterator[bytes]:
    """Found in C, since most of a page is markup."""
    spaced, marks, end = block.translate(_TO_SPACES) + b" ", block.translate(_MARK_HIGH), 0
    while (first := marks.find(1, end)) >= 0:
        start = spaced.rfind(b" ", 0, first) + 1
        end = spaced.find(b" ", min(first + priors.LONGEST_WORD, len(block)))
        yield from filterfalse(bytes.isascii, spaced[start:end].split())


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


def context(body: bytes, sample: Sample) -> list[str]:
    """ASCII words from around the sample's, which name the language."""
    found: dict[bytes, None] = {}
    for word in [word for word, hidden in sample.words if not hidden][:4]:
        at = body.find(word)
        text = _TAG.sub(b" ", body[max(0, at - 200) : at + 200])
        found.update(dict.fromkeys(_TEXT_WORD.findall(text + b" ")))
        if len(found) >= priors.CONTEXT_WORDS:
            break
    return [word.decode() for word in islice(found, priors.CONTEXT_WORDS)]


def utf8_words(body: bytes) -> list[str]:
    """A few words in UTF-8, which name the language of a page that is partly in it."""
    high = (b for b in islice(blocks(body), priors.HIDDEN_REGIONS) if not b.isascii())
    words = islice((word for block in high for word in _high_words(block)), priors.HIDDEN_REGIONS)
    return [
        shorten(word).decode() for word in islice(filter(is_utf8, words), priors.CONTEXT_WORDS // 2)
    ]


def sample(body: bytes, distinct: bytes, kind: Kind, *, is_valid: bool) -> Sample:
    """Distinct words: a name repeated in a menu counts once.

    If only some of the body is valid UTF-8, the words that are not.
    """
    found: dict[bytes, bool] = {}
    size, repeats = 0, Counter[bytes]()
    hidden_regions: list[tuple[int, int, bool]] = []

    def visible_regions() -> Iterator[tuple[int, int, bool]]:
        for region in _regions(body, kind):
            if region[2]:
                hidden_regions.append(region)
            else:
                yield region

    visits = (
        (word, hidden)
        for start, stop, hidden in chain(visible_regions(), hidden_regions)
        for block in filterfalse(bytes.isascii, blocks(body, start, stop))
        if is_valid or not is_utf8(block)
        for word in _high_words(block)
    )
    for word, hidden in islice(visits, priors.VISITED_WORDS):
        if word in found or (not is_valid and _starts_like_utf8(word) and is_utf8(word)):
            continue
        kept = shorten(word if is_valid else NUMBER.sub(b"1", word))
        if (
            kept not in found
            and repeats[high := kept.translate(None, ASCII_BYTES)] < priors.REPEATS
        ):
            repeats[high] += 1
            found[kept] = hidden
            if (size := size + len(kept)) >= priors.SAMPLE_SIZE:
                break
    # Kindred encodings differ in a few letters, which may come late. Most have the lowest bytes.
    if size >= priors.SAMPLE_SIZE:
        for byte in distinct.translate(None, b"".join(found))[: priors.RARE_WORDS]:
            if (
                not is_utf8(rare := word_at(body, body.find(byte)))
                and len(rare) < priors.LONGEST_WORD / 2
            ):
                found.setdefault(rare, False)
    return Sample(list(found.items()), b" ".join([*found, b""]))
