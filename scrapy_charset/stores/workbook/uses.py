"""Which cells use each shared string. A workbook stores a repeated string once."""

from __future__ import annotations

from array import array
from collections.abc import Mapping
from typing import NamedTuple

from .package import MOST_UNPACKED


class Use(NamedTuple):
    sheet: int
    field: str
    others: frozenset[str] = frozenset()  # further fields that have it, and that a setting steers


class Uses:
    """Each string's first cell among those that settings spare least, in a few bytes."""

    def __init__(self, steered: Mapping[str, tuple[bool, ...]]) -> None:
        self._steered = steered
        self._rows, self._kinds = array("I"), array("I")
        self._uses = [Use(0, "")]
        self._numbers = {self._uses[0]: 0}
        self.needed = 0  # how many strings there must be

    def add(self, index: int, row: int, sheet: int, field: str) -> None:
        if index >= self.needed:
            self.needed = index + 1
        if index >= len(self._rows):
            if index > MOST_UNPACKED // 16:
                return
            for numbers in (self._rows, self._kinds):
                numbers.frombytes(bytes(numbers.itemsize * (index + 1024 - len(numbers))))
        old = self._uses[self._kinds[index]]
        if not self._rows[index]:
            self._set(index, row, Use(sheet, field))
        elif old.field == field or not (field in self._steered or old.field in self._steered):
            return
        elif self._steered.get(field, ()) < self._steered.get(old.field, ()):
            self._set(index, row, Use(sheet, field, old.others | {old.field}))
        else:
            self._set(index, self._rows[index], old._replace(others=old.others | {field}))

    def _set(self, index: int, row: int, use: Use) -> None:
        if (number := self._numbers.setdefault(use, len(self._uses))) == len(self._uses):
            self._uses.append(use)
        self._rows[index], self._kinds[index] = row, number

    def between(self, start: int, end: int) -> list[tuple[int, Use]]:
        uses = map(self._uses.__getitem__, self._kinds[start:end])
        return list(zip(self._rows[start:end], uses, strict=True))
