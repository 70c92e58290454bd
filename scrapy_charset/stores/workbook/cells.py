"""The rows and cells of a sheet's XML."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ..errors import StoreError
from .markup import NS, element, read_text

_ROW_START = re.compile(rf"<({NS}row)(?:[\s/][^<>]*)?>")
_CELL = re.compile(element("c"))
# A cell's start as most writers spell it: its column, its row, its shared string, and a / if empty.
_USUAL_CELL = re.compile(
    r'<c r="([A-Z]+)(\d+)"(?: s="\d+")?(?: t="s"><v>(\d{1,10})<|(?: t="(?!s")\w+")?(/?)>(?!</c>))'
)
_FILLED_ROW = re.compile(r'<row r="(\d+)"[^<>/]*><c [^<>/]*>(?!</c)')
_CELL_START = re.compile(rf"<{NS}c[\s/>]")
_ODD_STARTS = (re.compile(r"<c[\t\r\n/>]"), re.compile(r":c[\s/>]"))  # apart, they are faster
_REFERENCE = re.compile(r"""\br\s*=\s*["']([A-Z]*)(\d*)""")
_TYPE = re.compile(r"""\bt\s*=\s*["'](\w*)""")
_INDEX = re.compile(rf"<{NS}v(?:\s[^<>]*)?>\D*(\d{{1,10}})")
_FORMULA = re.compile(rf"<{NS}f[\s/>]")
_CONTENT = re.compile(">([^<]+)")
_RUN_END = re.compile(r"r(?<=[/:]r)\s*>")
_TEXT_TYPES = ("s", "str", "inlineStr")
_SIGNS_OF_TEXT = ("inlineStr", '"str"', "'str'", "&#", "_x")


class Cell(NamedTuple):
    row: int
    column: str
    start: int  # of its content, in the block
    content: str
    shared: int | None  # the number of its shared string
    is_text: bool

    @property
    def is_formula(self) -> bool:
        return _FORMULA.search(self.content) is not None


def may_hold_text(block: str) -> bool:
    """Besides shared strings, that is."""
    return not block.isascii() or any(sign in block for sign in _SIGNS_OF_TEXT)


def cells_of(
    block: str, row: int, is_suspect: Callable[[str], bool] | None = None
) -> Iterator[Cell]:
    """Those that have content. *row* is the one before the block's first.

    With *is_suspect*, those that plainly hold no such text are passed over.
    """
    at = 0
    while tag := _ROW_START.search(block, at):
        stated = _REFERENCE.search(tag[0])
        row = int(stated[2]) if stated and stated[2] else row + 1
        end = tag.end() if tag[0].endswith("/>") else block.find(f"</{tag[1]}", tag.end())
        if end < 0:
            break
        _expect_cells(0, block[at : tag.start()], row)
        at, xml = end, block[tag.end() : end]
        if is_suspect and not _may_hold(is_suspect, xml):
            continue
        cells = list(_CELL.finditer(block, tag.end(), end))
        _expect_cells(len(cells), xml, row)
        for position, cell in enumerate(cells, 1):
            attributes, content = cell.groups()
            if content and (not is_suspect or _may_hold(is_suspect, content)):
                reference, typed = _REFERENCE.search(attributes), _TYPE.search(attributes)
                kind = typed[1] if typed else "n"
                index = _INDEX.search(content) if kind == "s" else None
                column = reference[1] if reference else str(position)
                shared = int(index[1]) if index else None
                yield Cell(row, column, cell.start(2), content, shared, kind in _TEXT_TYPES)
    _expect_cells(0, block[at:], row)


def _expect_cells(count: int, xml: str, row: int) -> None:
    if count != len(_CELL_START.findall(xml)):
        raise StoreError(f"the workbook is damaged: cells near row {row} cannot be read")


def _may_hold(is_suspect: Callable[[str], bool], xml: str) -> bool:
    """A run of rich text may look sound on its own."""
    texts = _CONTENT.findall(xml)
    is_spelt = "&" in xml or "_x" in xml or "\r" in xml or "!" in xml  # CDATA has a !
    return any(map(is_suspect, map(read_text, texts) if is_spelt else texts)) or bool(
        _RUN_END.search(xml)
    )


def filled_cells(block: str, row: int) -> list[tuple[int, str, int | None]]:
    """The row, column and shared string of each of `cells_of`, mostly in a third of the time.

    Where no string is shared, one cell may stand for its row.
    """
    if '"s"' not in block and "'s'" not in block and ":row" not in block:
        numbers = _FILLED_ROW.findall(block)
        if len(numbers) == block.count("<row"):
            return [(int(number), "", None) for number in numbers]
    usual = _USUAL_CELL.findall(block)
    if len(usual) != block.count("<c ") or any(start.search(block) for start in _ODD_STARTS):
        return [(cell.row, cell.column, cell.shared) for cell in cells_of(block, row)]
    return [
        (int(number), column, int(shared) if shared else None)
        for column, number, shared, is_empty in usual
        if not is_empty
    ]
