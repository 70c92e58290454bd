"""Which of a sheet's top rows names its fields."""

from __future__ import annotations

from collections.abc import Container
from typing import NamedTuple

from .cells import cells_of
from .package import Package
from .strings import SHARED_STRING, text_of

_TOP_ROWS = 10
_Rows = dict[int, dict[str, str]]  # the text of each row's cells, by column
_Filled = set[tuple[int, str]]  # the row and column of each cell that holds anything, even a year


class Header(NamedTuple):
    sheet: int
    row: int
    names: dict[str, str]  # by column
    unheeded: dict[str, str]  # steered names that stand in the top rows but name no field, by cell

    def field(self, row: int, column: str) -> str:
        name = "(header)" if row <= self.row else self.names.get(column, "").strip()
        return name or f"column {column}"


def headers_of(package: Package, steered: Container[str]) -> list[Header]:
    tops = [_top_rows(package, sheet) for sheet in package.parts("worksheet")]
    values = (value for rows, _ in tops for cells in rows.values() for value in cells.values())
    texts = _shared_strings(package, {value for value in values if isinstance(value, int)})
    headers = []
    for sheet, (rows, filled) in enumerate(tops):
        spelt = {
            n: {c: texts.get(v, str(v)) for c, v in cells.items()} for n, cells in rows.items()
        }
        headers.append(_header(sheet, spelt, filled, steered))
    return headers


def _header(sheet: int, rows: _Rows, filled: _Filled, steered: Container[str]) -> Header:
    """The first of the fullest top rows, or an earlier one that names a steered field.

    pandas leaves the cells above its index empty, so its header is not the fullest.
    """
    fullest = max(rows, key=lambda number: len(rows[number]), default=0)
    columns = list(rows.get(fullest, ()))
    mentions = [
        (number, column, text.strip())
        for number, cells in rows.items()
        for column, text in cells.items()
        if text.strip() in steered
    ]
    above = (n for n in rows if n < fullest and columns[0] not in rows[n])
    possible = {fullest, *(n for n in above if (n, columns[-1]) in filled)}
    naming = possible.intersection(number for number, _, _ in mentions)
    names = rows.get(row := max(naming, default=fullest), {})
    heeded = set(map(str.strip, names.values()))
    unheeded = {f"{column}{n}": name for n, column, name in mentions if name not in heeded}
    return Header(sheet, row, names, unheeded)


def _top_rows(package: Package, sheet: str) -> tuple[dict[int, dict[str, int | str]], _Filled]:
    """Their text, or the number of its shared string."""
    rows: dict[int, dict[str, int | str]] = {}
    filled = set()
    for cell in cells_of(next(package.blocks(sheet, "row")), 0):
        if len(rows) > _TOP_ROWS:
            break
        filled.add((cell.row, cell.column))
        if cell.is_text and not cell.is_formula:
            value = text_of(cell.content) if cell.shared is None else cell.shared
            rows.setdefault(cell.row, {})[cell.column] = value
    return rows, filled


def _shared_strings(package: Package, wanted: set[int]) -> dict[int | str, str]:
    parts = package.parts("sharedStrings")
    blocks = (block for name in parts for block in package.blocks(name, "si"))
    items = (item[0] for block in blocks for item in SHARED_STRING.finditer(block))
    numbered = zip(range(max(wanted, default=-1) + 1), items, strict=False)
    return {number: text_of(item) for number, item in numbered if number in wanted}
