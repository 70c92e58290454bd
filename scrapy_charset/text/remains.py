"""Garble that a repair left, since it reads like right text: `bá» qua`, `Zaloguj siê`."""

from __future__ import annotations

import re
from collections import Counter

from ..language.encodings import UTF8, WESTERN
from ..language.languages import is_latin
from .screening import TAILS
from .undoing import Layer

# One byte of UTF-8 looks like any letter or sign, but two of a longer character seldom do.
_TWO_OF_THREE = re.compile(f"[à-ô][{TAILS}]")
# The first of two bytes is a capital, which right text has in words of capitals: `SÃO`, `IRMÃ`.
_FIRST_OF_TWO = re.compile(f"[Â-ß](?=[{TAILS}])")
_FIRST_ALONE = re.compile(f"[Â-ß](?<![A-ZÀ-Þ]{{2}}.)(?![A-Z{TAILS}])")
_NOT_ASCII = re.compile("[^\x00-\x7f]+")
# Garble of another script fills its word, unlike the `é` of `Café`.
_WHOLE_WORD = re.compile("(?<![^\x00-@[-`{-\x7f])[^\x00-\x7f]+(?![^\x00-@[-`{-\x7f])")


def count_remains(layer: Layer, final: str) -> int:
    """How often the *final* text has what the layer took for garble in other places."""
    if layer.misreading.read_as != WESTERN or layer.chosen is None:
        return 0
    if layer.misreading.written == UTF8:
        left = Counter(_TWO_OF_THREE.findall(final))
        had = Counter(_TWO_OF_THREE.findall(layer.before) if left else ())
        pairs = sum(count for pair, count in left.items() if had[pair] > count)
        return pairs or _count_first_bytes(layer.before, final)
    garble = set("".join(layer.chosen)).difference(*layer.chosen.values())
    found = _NOT_ASCII if is_latin(layer.misreading.written) else _WHOLE_WORD
    return sum(map(garble.issuperset, found.findall(final))) if garble else 0


def _count_first_bytes(before: str, final: str) -> int:
    """Those that had lost their second, as in `Ãrbol`, and had it elsewhere."""
    left = Counter(_FIRST_ALONE.findall(final))
    alone = left & Counter(_FIRST_ALONE.findall(before) if left else ())
    return sum(alone[first] for first in set(_FIRST_OF_TWO.findall(before) if alone else ()))
