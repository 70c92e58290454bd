"""Marks of text that is gone for good, other than U+FFFD itself."""

from __future__ import annotations

import re

# What an encoder leaves of text that it cannot spell. "What????" is only emphasis.
_QUESTION_MARKS = re.compile(r"(?<![\w?])(?:\?{4,}|\?{2,}(?: \?+)*? \?{3,})")
# UTF-8 that was read as Latin-1 and then lost its two controls, as in `donâ??t`.
_LOST_TAILS = re.compile(r"[à-ï]\?\?\w|(?<!\w)[à-ï]\?\?")
# Two U+FFFD in UTF-8 that was read as GBK.
_GARBLED_LOSS = "\ufffd\ufffd".encode().decode("gbk")


def may_have_lost(text: str) -> bool:
    return "?" in text or "\ufffd" in text or _GARBLED_LOSS in text


def count_lost(text: str) -> int:
    found = len(_QUESTION_MARKS.findall(text)) if "???" in text else 0
    if "??" in text:
        found += len(_LOST_TAILS.findall(text))
    if _GARBLED_LOSS in text:
        found += sum(_GARBLED_LOSS in word for word in text.split())
    return found
