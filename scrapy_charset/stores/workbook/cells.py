"""The rows and cells of a sheet's XML."""

from __future__ import annotations

import re
from array import array
from collections.abc import Iterator
from typing import NamedTuple

from ..errors import StoreError
from .markup import NS
from .package import MOST_UNPACKED

_ROW = re.compile(rf"<{NS}row\b([^<>]*?)(?:/>|>(.*?)</{NS}row\s*>)", re.DOTALL)
# First a shared string or a number as most writers spell them, which saves three more searches.
_CELL = re.compile(
    r'<c r="([A-Z]+)\d+"(?: s="\d+")?(?: t="s"><v>(\d{1,10})|(?: t="n")?><v>[\d.]*)</v></c>'
    rf"|<{NS}c\b([^<>]*?)(?:/>|>(.*?)</{NS}c\s*>)",
    re.DOTALL,
)
_CELL_START = re.compile(rf"<{NS}c[\s/>]")
_REFERENCE = re.compile(r"""\br\s*=\s*["']([A-Z]*)(\d*)""")
_TYPE = re.compile(r"""\bt\s*=\s*["'](\w*)""")
_INDEX = re.compile(rf"<{NS}v(?:\s[^<>]*)?>\D*(\d{{1,10}})")
_FORMULA = re.compile(rf"<{NS}f[\s/>]")
_OWN_TEXT = re.compile(r"""["'](?:inlineS|s)tr["']|&#|_x""")


class Cell(NamedTuple):
    row: int
    column: str
    start: int  # of its content, in the block
    content: str  # may be left empty if it is only a number
    shared: int | None  # the number of its shared string
    is_text: bool

    @property
    def is_formula(self) -> bool:
        return _FORMULA.search(self.content) is not None


def may_hold_text(block: str) -> bool:
    """Besides shared strings, that is."""
    return not block.isascii() or _OWN_TEXT.search(block) is not None


def cells_of(block: str, row: int) -> Iterator[Cell]:
    """Those that have content. *row* is the one before the block's first."""
    count = 0
    for match in _ROW.finditer(block):
        stated = _REFERENCE.search(match[1])
        row = int(stated[2]) if stated and stated[2] else row + 1
        for position, cell in enumerate(_CELL.finditer(block, *match.span()), 1):
            count += 1
            column, number, attributes, content = cell.groups()
            if column:
                yield Cell(row, column, 0, "", int(number) if number else None, bool(number))
            elif content:
                reference, typed = _REFERENCE.search(attributes), _TYPE.search(attributes)
                kind = typed[1] if typed else "n"
                index = _INDEX.search(content) if kind == "s" else None
                column = reference[1] if reference else str(position)
                shared, is_text = (
                    int(index[1]) if index else None,
                    kind in ("s", "str", "inlineStr"),
                )
                yield Cell(row, column, cell.start(4), content, shared, is_text)
    if count != len(_CELL_START.findall(block)):
        raise StoreError(f"the workbook is damaged: cells near row {row} cannot be read")


class Uses:
    """Each shared string's first row and field, in a few bytes."""

    def __init__(self) -> None:
        self._rows, self._fields = array("I"), array("I")
        self._names: dict[str, int] = {"": 0}
        self.needed = 0  # how many strings there must be

    def add(self, index: int, row: int, field: str, *, wins: bool) -> None:
        if index >= self.needed:
            self.needed = index + 1
        if index >= len(self._rows):
            if index > MOST_UNPACKED // 16:
                return
            for numbers in (self._rows, self._fields):
                numbers.frombytes(bytes(numbers.itemsize * (index + 1024 - len(numbers))))
        if wins or not self._rows[index]:
            self._rows[index] = row
            self._fields[index] = self._names.setdefault(field, len(self._names))

    def between(self, start: int, end: int) -> list[tuple[int, str]]:
        names = list(self._names)
        pairs = zip(self._rows[start:end], self._fields[start:end], strict=True)
        return [(row, names[field]) for row, field in pairs]
