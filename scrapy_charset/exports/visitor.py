"""What a format and its visitor know of each other."""

from __future__ import annotations

import io
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple, Protocol

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


class ExportError(Exception):
    """A file cannot be read or written. The message says why."""


class Place(NamedTuple):
    path: tuple[str, ...]  # the field, and the fields that it is nested in
    row: int  # records count from 1; a CSV header, or a title above it, is row 0
    line: int
    trim: bool = True  # False where white space is layout
    spreadsheet: bool = False  # could the text be taken for a formula?

    @property
    def field(self) -> str:
        return ".".join(self.path) or "(text)"


class Visitor(Protocol):
    rows: int

    def is_suspect(self, text: str) -> bool:
        """A quick test. `visit` would neither change nor count any other string."""

    def visit(self, text: str, place: Place) -> str: ...

    def malformed(self, line: int, reason: str) -> None: ...


def lines_of(blocks: Iterable[str]) -> Iterator[str]:
    """Lines with their own endings. Unlike `splitlines`, breaks at CR and LF only."""
    for block in blocks:
        if len(block) > 4 * 1024 * 1024:  # StringIO would need four bytes a character
            yield from (match[0] for match in _LINE.finditer(block))
        else:
            yield from io.StringIO(block, newline="")


def count_lines(text: str, start: int, end: int) -> int:
    return text.count("\n", start, end) or text.count("\r", start, end)
