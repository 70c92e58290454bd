"""Shortening the two sides of a change to the same passage."""

from __future__ import annotations

import re
from difflib import SequenceMatcher
from itertools import takewhile
from operator import eq

LONGEST_TEXT = 160

_STEP = 4096
_TROUBLE = re.compile(r"\ufffd|\?{3}")
_NOT_ASCII = re.compile("[^\x00-\x7f]")


def cut(before: str, after: str, size: int = LONGEST_TEXT) -> tuple[str, str]:
    """Both texts around the first place where they differ, or else where trouble shows.

    >>> cut("CafÃ© crÃ¨me brÃ»lÃ©e maison", "Café crème brûlée maison", 16)
    ('CafÃ© crÃ¨me br…', 'Café crème br…')
    """
    if max(len(before), len(after)) <= size:
        return before, after
    at = _first_trouble(before) if before == after else first_difference(before, after)
    start = at - size // 3 if at > size // 2 else 0
    texts = before[start:], after[start:]
    old, new = (
        "…" * bool(start) + text[:end] + "…" * (end < len(text))
        for text, end in zip(texts, _ends(*texts, at - start, size), strict=True)
    )
    return old, new


def _first_trouble(text: str) -> int:
    match = _TROUBLE.search(text) or _NOT_ASCII.search(text)
    return match.start() if match else 0


def first_difference(before: str, after: str) -> int:
    """Of two texts that differ."""
    at = 0
    while before[at : at + _STEP] == after[at : at + _STEP]:
        at += _STEP
    return at + sum(takewhile(bool, map(eq, before[at : at + _STEP], after[at : at + _STEP])))


def _ends(before: str, after: str, same: int, size: int) -> tuple[int, int]:
    """Where to stop in each text, whose first *same* characters agree. Garble is the longer."""
    old, new = before[same:size], after[same:size]
    if old == new or not (old and new) or max(len(before), len(after)) <= size:
        return size, size
    *shared, _ = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
    if shared:
        in_old, in_new, length = shared[-1]
        if max(in_old, in_new) + length > (size - same) // 2:
            return same + in_old + length, same + in_new + length
    # Nothing to line them up by, as in Chinese or Japanese: show the same share of each.
    rests = len(before) - same, len(after) - same
    in_old, in_new = (round((size - same) * rest / max(rests)) for rest in rests)
    return (same + in_old, same + in_new) if in_old and in_new else (size, size)
