"""Bounded samples of a body: its non-ASCII words, visible ones first, and words around them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, filterfalse, islice, pairwise, zip_longest
from typing import NamedTuple

from ..language.encodings import ASCII_BYTES
from . import priors
from .declarations import Kind
from .splitting import (
    BLOCK_SIZE,
    blocks,
    fields_of,
    high_words,
    is_utf8,
    parts_of,
    regions_of,
    shorten,
    word_at,
)

_starts_like_utf8 = re.compile(rb"[\x00-\x7f]*[\xc2-\xf4][\x80-\xbf]").match
_TEXT_WORD = re.compile(rb"(?<![^\s>])[A-Za-z][a-z]{1,15}(?=[ ,.!?]|</)")
NUMBER = re.compile(rb"[0-9][0-9.]+")
_TAG = re.compile(rb"<[^<>]*>?|\A[^<>]*>")


class Sample(NamedTuple):
    words: list[tuple[bytes, bool]]  # each with whether it is hidden from a reader of the page
    data: bytes  # the same, joined by spaces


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
    words = islice((word for block in high for word in high_words(block)), priors.HIDDEN_REGIONS)
    return [
        shorten(word).decode() for word in islice(filter(is_utf8, words), priors.CONTEXT_WORDS // 2)
    ]


def digest(body: bytes, distinct: bytes) -> bytes:
    """Evenly spread words beyond ASCII. A browser counts hidden and repeated ones too."""
    some = islice(blocks(body), 0, None, len(body) // (BLOCK_SIZE * priors.STRETCHES) + 1)
    found = [word for block in some for word in high_words(block)]
    spread = b" ".join(found[:: sum(map(len, found)) // priors.DIGEST_SIZE + 1])
    end = b" " if body[-1:].isascii() else b""  # else the last character may have been cut
    return b" ".join([spread, *_rare_words(body, distinct, spread)]) + end


def _rare_words(body: bytes, distinct: bytes, seen: bytes) -> Iterator[bytes]:
    """Kindred encodings differ in a few letters, which may be rare. Most have the lowest bytes."""
    unseen = distinct.translate(None, seen)[: priors.RARE_WORDS]
    found = (word_at(body, body.find(byte)) for byte in unseen)
    return (word for word in found if not is_utf8(word) and len(word) < priors.LONGEST_WORD / 2)


def _spread_words(body: bytes, spans: list[tuple[int, int]], is_valid: bool) -> Iterator[bytes]:
    """A word from each stretch of the text in turn, since its opening may be in any language."""

    def words_of(stretch: list[bytes]) -> Iterator[bytes]:
        for block in filterfalse(bytes.isascii, chain.from_iterable(map(blocks, stretch))):
            if is_valid or not is_utf8(block):
                yield from chain.from_iterable(map(fields_of, high_words(block)))

    parts = [part for span in spans for part in parts_of(body, *span) if not part.isascii()]
    bounds = (len(parts) * n // priors.STRETCHES for n in range(priors.STRETCHES + 1))
    stretches = (words_of(parts[start:stop]) for start, stop in pairwise(bounds))
    return filter(None, chain.from_iterable(zip_longest(*stretches)))


def sample(body: bytes, distinct: bytes, kind: Kind, *, is_valid: bool) -> Sample:
    """Distinct words: a name repeated in a menu counts once.

    If only some of the body is valid UTF-8, the words that are not.
    """
    found: dict[bytes, bool] = {}
    size, repeats = 0, Counter[bytes]()
    regions = list(regions_of(body, kind))
    visits = (
        (word, hidden)
        for hidden in (False, True)
        for word in _spread_words(body, [r[:2] for r in regions if r[2] == hidden], is_valid)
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
    if size >= priors.SAMPLE_SIZE or next(visits, None):
        found |= dict.fromkeys(_rare_words(body, distinct, b"".join(found)), False)
    return Sample(list(found.items()), b" ".join([*found, b""]))
