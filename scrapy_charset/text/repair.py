"""Mojibake repair: which kinds are tried, and how often."""

from __future__ import annotations

from . import rarer, western
from .triggers import MAY_BE_MOJIBAKE

# Real text is garbled two or three times at most. A crafted string can peel off one
# character a round, which would take quadratic time.
MOST_LAYERS = 8


def repair_text(text: str) -> str:
    """Undo mojibake, and change nothing else. U+FFFD is beyond repair, and stays.

    >>> repair_text("CafetiÃ¨re")
    'Cafetière'
    """
    if not isinstance(text, str):
        return text
    current = text
    for _ in range(MOST_LAYERS + 1):
        if current.isascii() or not MAY_BE_MOJIBAKE.search(current):
            return current
        if (repaired := _peel(current)) == current:
            return current
        current = repaired
    return text


def _peel(text: str) -> str:
    """Undo one layer. An explanation of the whole string goes before one of its parts."""
    if western.explains_all(text):
        return western.repair_western(text)
    for repair in (
        rarer.repair_whole,
        western.repair_western,
        rarer.repair_words,
        western.repair_c1,
    ):
        if (repaired := repair(text)) != text:
            return repaired
    return text
