"""Are two values the same part of a page, as stock Scrapy reads it and as the plugin does?"""

from __future__ import annotations

import re
from functools import lru_cache

from scrapy.http import TextResponse

from ..response.webcodecs import encode_like_a_browser
from .runs import Misreading

# No encoding has these bytes inside a character, so they read the same on both sides.
_PIECE = re.compile(r"[^\x00-\x2f:-?]+|.", re.DOTALL)
_LOSSES = re.compile("\ufffd{2,}")
_SPACES = "\xa0\u2002\u2003\u2009\u202f\u3000"


def is_rereading(old: str, new: str, misreading: Misreading) -> bool:
    """Allows for entities, which read the same, and for a spider's tidying of white space.

    >>> latin1 = Misreading("cp1252", ("utf-8",), "utf-8 (detected)")
    >>> is_rereading("thé: voilÃ", "thé: voilà", latin1), is_rereading("Â£19", "19", latin1)
    (True, False)
    """
    old, new = _tidy(old), _tidy(new)
    if old == new:
        return False
    # The places in *old* that the part of *new* so far can have led to.
    places = {0} | _after_spaces(old, {0}, misreading)
    for match in _PIECE.finditer(new):
        piece = match[0]
        if piece == " ":
            places = _after_spaces(old, places, misreading)
        else:
            by_letter = places
            for letter in () if piece.isascii() else piece:
                by_letter = _after(old, by_letter, _spellings(letter, misreading))
            whole = _after(old, places, _spellings(piece, misreading))
            places = whole if piece.isascii() else whole | by_letter
        if not places:
            return False
    return len(old) in places | _after_spaces(old, places, misreading)


def _tidy(text: str) -> str:
    return _LOSSES.sub("\ufffd", " ".join(text.split()))


def _after(text: str, places: set[int], spellings: frozenset[str]) -> set[int]:
    return {at + len(part) for at in places for part in spellings if text.startswith(part, at)}


def _after_spaces(text: str, places: set[int], misreading: Misreading) -> set[int]:
    """A misread no-break space leaves a letter behind when it is stripped."""
    reached: set[int] = set()
    while places := _after(text, places, _space_spellings(misreading)) - reached:
        reached |= places
    return reached


@lru_cache(maxsize=64)
def _space_spellings(misreading: Misreading) -> frozenset[str]:
    return frozenset(" ").union(*(_spellings(space, misreading) for space in _SPACES))


@lru_cache(maxsize=20_000)
def _spellings(piece: str, misreading: Misreading) -> frozenset[str]:
    found = {piece}
    for encoding in () if piece.isascii() else misreading.encodings:
        try:
            body = encode_like_a_browser(" " + piece, encoding)  # the space: no BOM can lead
        except UnicodeError:
            continue
        garbled = _as_scrapy_reads(body, misreading.stock)[1:]
        tidied = _tidy(garbled)
        found |= {tidied, tidied.replace(" ", ""), tidied + " " * garbled[-1:].isspace()}
    return frozenset(filter(None, found))


def _as_scrapy_reads(body: bytes, encoding: str) -> str:
    if encoding == "ascii":  # older Scrapy's last resort. As a label it would mean windows-1252
        return body.decode("ascii", "replace")
    return TextResponse("data:,", body=body, encoding=encoding).text
