"""Which cells use each shared string. A workbook stores a repeated string once."""

from __future__ import annotations

from array import array
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from ...text.clean import Options
from ...values import NO_STEPS
from .package import MOST_UNPACKED

_NO_STEPS = Options(**NO_STEPS)


class Use(NamedTuple):
    sheet: int
    field: str
    steps: Options | None = None  # those that all its fields allow, if fewer than this one does


class Uses:
    """Each string's first cell among those that settings spare least, in a few bytes."""

    def __init__(self, options: Options, steered: Mapping[str, Options | None]) -> None:
        self._options, self._steered = options, steered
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
        if not self._rows[index]:
            self._set(index, row, Use(sheet, field))
        elif self._steered:
            self._add_another(index, row, sheet, field)

    def _add_another(self, index: int, row: int, sheet: int, field: str) -> None:
        old = self._uses[self._kinds[index]]
        if old.field == field or not (field in self._steered or old.field in self._steered):
            return
        first, then = (self._steered.get(name, self._options) for name in (old.field, field))
        steps = _in_common(old.steps or first or _NO_STEPS, then or _NO_STEPS)
        if _reach(then) <= _reach(first):
            row, sheet, field, then = self._rows[index], old.sheet, old.field, first
        self._set(index, row, Use(sheet, field, None if steps == then else steps))

    def _set(self, index: int, row: int, use: Use) -> None:
        if (number := self._numbers.setdefault(use, len(self._uses))) == len(self._uses):
            self._uses.append(use)
        self._rows[index], self._kinds[index] = row, number

    def between(self, start: int, end: int) -> list[tuple[int, Use]]:
        uses = map(self._uses.__getitem__, self._kinds[start:end])
        return list(zip(self._rows[start:end], uses, strict=True))


def _extent(step: Any) -> tuple[bool, bool]:
    """Off, then `utf-8` or NFC, then all that the step can do."""
    return bool(step), step in (True, "NFKC")


@lru_cache
def _reach(steps: Options | None) -> list[tuple[bool, bool]]:
    return [*map(_extent, steps or ())]


@lru_cache
def _in_common(one: Options, other: Options) -> Options:
    return Options._make(min(pair, key=_extent) for pair in zip(one, other, strict=True))
