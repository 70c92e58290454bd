"""A workbook as jobs: first its sheets, then its shared strings."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cache, partial
from typing import IO

from ..errors import StoreError
from ..examiner import Examiner, Job, Place, Task
from ..rewritten import rewritten
from .cells import cells_of, filled_cells, may_hold_text
from .headers import Header, headers_of
from .markup import unmask
from .package import Package, Part, as_store_errors
from .strings import SHARED_STRING, Dependents, edit_string, text_of
from .surroundings import dependents_of, other_texts, texts_after_rows
from .uses import Use, Uses


class Workbook:
    def __init__(self, stream: IO[bytes], task: Task) -> None:
        self._task = task
        with as_store_errors():
            self.package = Package(stream)
        self._sheets = self.package.parts("worksheet")
        self._strings = self.package.parts("sharedStrings")
        if not self._sheets or any(name.endswith(".bin") for name in self._sheets):
            raise StoreError("this zip file is no .xlsx workbook")
        self.rows = 0

    def jobs(self) -> Iterator[Job[Part | None]]:
        with as_store_errors():
            steered = self._task.steered_fields()
            headers = headers_of(self.package, steered)
            names = frozenset(name for header in headers for name in header.names.values())
            dependents, uses = dependents_of(self.package, names), Uses(self._task.options, steered)
            for header in headers:
                yield from self._sheet_jobs(header, dependents, uses)
            count = 0
            for name in self._strings:
                count = 0
                for block in self.package.blocks(name, "si"):
                    places = uses.between(count, count := count + len(SHARED_STRING.findall(block)))
                    yield partial(_rewrite_strings, name, block, places, dependents)
            if count < uses.needed:
                raise StoreError(
                    f"the workbook is damaged: its cells use {uses.needed} shared strings, "
                    f"and {count} were found"
                )
            yield partial(_look_at, "(formula)", list(dependents.literals))
            for field, texts in other_texts(self.package):
                yield partial(_look_at, field, texts)

    def _sheet_jobs(
        self, header: Header, dependents: Dependents, uses: Uses
    ) -> Iterator[Job[Part | None]]:
        sheet, last, counted = self._sheets[header.sheet], 0, header.row
        if header.unheeded:
            yield partial(_warn_of_unheeded, header)
        for block in self.package.blocks(sheet, "row"):
            if may_hold_text(block):
                yield partial(_rewrite_sheet, sheet, block, last, header, dependents)
            else:
                yield partial(_copy, sheet, block)
            for last, column, shared in filled_cells(block, last):  # noqa: B020
                if last > counted:
                    self.rows, counted = self.rows + 1, last
                if shared is not None:
                    uses.add(shared, last, header.sheet, header.field(last, column))
        # They follow the rows, and so are in the last block.
        for field, texts in texts_after_rows(block):
            yield partial(_look_at, field, texts)

    def write(self, parts: Iterable[Part | None], draft: IO[bytes]) -> None:
        with as_store_errors():
            self.package.write([*self._sheets, *self._strings], filter(None, parts), draft)


def _warn_of_unheeded(header: Header, examiner: Examiner) -> None:
    for cell, name in header.unheeded.items():
        examiner.warn_of_unheeded(name, f"a sheet's cell {cell}", f"row {header.row}")


def _look_at(field: str, texts: list[str], examiner: Examiner) -> None:
    for text in filter(examiner.is_suspect, texts):
        examiner.visit(text, Place((field,), 0), lambda new: "only cells are repaired")


def _part(name: str, old: str, new: str) -> Part:
    return name, rewritten([unmask(old)], [unmask(new)])


def _copy(name: str, block: str, examiner: Examiner) -> Part:
    return _part(name, block, block)


def _rewrite_sheet(
    name: str, block: str, last: int, header: Header, dependents: Dependents, examiner: Examiner
) -> Part:
    pieces, at = [], 0
    for cell in cells_of(block, last, cache(examiner.is_suspect)):
        if cell.shared is not None or not (cell.is_text or may_hold_text(cell.content)):
            continue
        place = Place((header.field(cell.row, cell.column),), cell.row, sheet=header.sheet)
        if cell.is_formula:
            if examiner.is_suspect(text := text_of(cell.content)):
                examiner.visit(text, place, lambda new: "it is a formula's result")
        elif (new := edit_string(cell.content, place, dependents, examiner)) != cell.content:
            pieces += [block[at : cell.start], new]
            at = cell.start + len(cell.content)
    return _part(name, block, "".join([*pieces, block[at:]]))


def _rewrite_strings(
    name: str,
    block: str,
    uses: list[tuple[int, Use]],
    dependents: Dependents,
    examiner: Examiner,
) -> Part:
    places = iter(uses)

    def replace(item: re.Match[str]) -> str:
        row, use = next(places, (0, None))
        if not (row and use):
            return item[0]
        place = Place((use.field,), row, sheet=use.sheet, steps=use.steps)
        return edit_string(item[0], place, dependents, examiner)

    return _part(name, block, SHARED_STRING.sub(replace, block))
