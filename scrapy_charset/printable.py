"""Making a page's text safe to show: no control character reaches a log or a terminal raw."""

from __future__ import annotations

from collections.abc import Sequence


def printable(text: str, limit: int = 300) -> str:
    """Escape what is invisible or a control, and shorten to about *limit* characters."""
    if len(text) > limit:
        text = text[: limit - 1] + "…"
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def table(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
