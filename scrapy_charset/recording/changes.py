"""The lines of a changes file, which crawls and `scrapy charset repair` write."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from typing import Any

from ..text.clean import Cleaned

VERSION = 1
# Stored in files: add to them, never rename.
KINDS = ("decoded", "repaired", "invisible", "normalized", "trimmed", "suspect", "lost")
COSMETIC = frozenset(("invisible", "normalized", "trimmed"))
LONGEST_TEXT = 160

_STEP = 4096
_TROUBLE = re.compile(r"\ufffd|\?{3}")
_NOT_ASCII = re.compile("[^\x00-\x7f]")


def line(
    spider: str | None,
    url: str | None,
    field: str | None,
    kinds: Iterable[str],
    texts: tuple[str, str],
    explanation: str,
) -> dict[str, Any]:
    before, after = cut(*texts)
    return {
        "version": VERSION,
        "spider": spider,
        "url": url,
        "field": field,
        "kinds": list(kinds),
        "before": before,
        "after": after,
        "explanation": explanation,
    }


def describe(cleaned: Cleaned) -> dict[str, str]:
    """Each kind of change or trouble in a string, with its explanation."""
    found = {
        "repaired": ", after ".join(str(layer.misreading) for layer in cleaned.layers),
        "invisible": cleaned.invisible
        and f"invisible characters removed or mapped: {cleaned.invisible}",
        "normalized": cleaned.normalized and "normalized",
        "trimmed": cleaned.trimmed and "trimmed",
        "suspect": cleaned.suspect and "garbled beyond a safe repair",
        "lost": "\ufffd" in cleaned.text and "holds U+FFFD, so text was lost",
    }
    return {kind: str(explanation) for kind, explanation in found.items() if explanation}


def string_line(
    spider: str | None, url: str | None, field: str, before: str, cleaned: Cleaned
) -> dict[str, Any]:
    found, texts = describe(cleaned), (before, cleaned.text)
    if len(before) > LONGEST_TEXT:  # show the place of what matters most
        if cleaned.layers:
            texts = (cleaned.layers[0].before, cleaned.layers[-1].after)
        elif not COSMETIC.issuperset(found):
            texts = (cleaned.text, cleaned.text)
    return line(spider, url, field, found, texts, "; ".join(found.values()))


def cut(before: str, after: str, size: int = LONGEST_TEXT) -> tuple[str, str]:
    """Both texts around the first place where they differ, or else where trouble shows."""
    if max(len(before), len(after)) <= size:
        return before, after
    if before == after:
        match = _TROUBLE.search(before) or _NOT_ASCII.search(before)
        at = match.start() if match else 0
    else:
        at = 0
        while before[at : at + _STEP] == after[at : at + _STEP]:
            at += _STEP
        at += len(os.path.commonprefix([before[at : at + _STEP], after[at : at + _STEP]]))  # noqa: RUF071
    start = at - size // 3 if at > size // 2 else 0

    def part(text: str) -> str:
        return "…" * bool(start) + text[start : start + size] + "…" * (start + size < len(text))

    return part(before), part(after)
