"""Blocks of text as lines."""

from __future__ import annotations

import io
import re
from collections.abc import Iterable, Iterator

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


def lines_of(block: str) -> Iterator[str]:
    """Lines with their own endings. Unlike `splitlines`, breaks at CR and LF only."""
    if len(block) > 4 * 1024 * 1024:  # StringIO would need four bytes a character
        return (match[0] for match in _LINE.finditer(block))
    return io.StringIO(block, newline="")


def count_lines(text: str, start: int = 0, end: int | None = None) -> int:
    breaks = text.count("\n", start, end) + text.count("\r", start, end)
    return breaks - text.count("\r\n", start, end)


def whole_lines(blocks: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Blocks that end with a line, each with its first line's number."""
    pending: list[str] = []
    line = 1
    for block in blocks:
        pending.append(block)
        if block.endswith(("\n", "\r")):
            yield line, (text := "".join(pending))
            line, pending = line + count_lines(text), []
    if pending:
        yield line, "".join(pending)
