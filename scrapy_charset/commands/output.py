"""How commands show what they found."""

from __future__ import annotations

import json
import sys
from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import IO, TYPE_CHECKING, Any

from ..printable import printable
from ..recording.cutting import first_difference
from . import complain

if TYPE_CHECKING:
    from ..stores.sql.values import Change

MOST_REFUSALS = 20
MOST_KEYS = 10_000
SNIPPET_SIZE = 60
_SHEET = 1 << 40  # above any row's number


class Numbers(list[int]):
    """Row or line numbers, ascending in each sheet. A list to `json`, but millions stay small."""

    def __init__(self) -> None:
        self._numbers = array("Q")

    def _find(self, number: int, sheet: int) -> tuple[int, bool]:
        at = bisect_left(self._numbers, wanted := sheet * _SHEET + number)
        return at, at < len(self._numbers) and self._numbers[at] == wanted

    def add(self, number: int, sheet: int = 0) -> bool:
        """Is it new? A workbook's strings come in any order."""
        at, is_there = self._find(number, sheet)
        if not is_there:
            self._numbers.insert(at, sheet * _SHEET + number)
        return not is_there

    def drop(self, number: int, sheet: int) -> None:
        at, is_there = self._find(number, sheet)
        if is_there:
            del self._numbers[at]

    def has(self, number: int, sheet: int) -> bool:
        return self._find(number, sheet)[1]

    def __iter__(self) -> Iterator[int]:
        return (number % _SHEET for number in self._numbers)

    def __len__(self) -> int:
        return len(self._numbers)

    def __str__(self) -> str:
        shown = ", ".join(map(str, islice(self, 12)))
        return shown + (", … (--json lists all)" if len(self) > 12 else "")


class Refusals:
    """Values that a database would not take."""

    def __init__(self) -> None:
        self.count = 0
        self.table: str | None = None  # named only if there are several
        self._examples: list[dict[str, Any]] = []

    def add(self, refused: Iterable[tuple[Change, str]]) -> None:
        for change, reason in refused:
            self.count += 1
            table = {"table": self.table} if self.table else {}
            where = {**table, "key": ", ".join(map(str, change.key))}
            if self.count <= MOST_REFUSALS:
                row = ", ".join(map(" ".join, where.items()))
                complain(f"{row}, {change.column}: left as it is, since {reason}")
            elif self.count == MOST_REFUSALS + 1:
                complain("more values are left as they are; --json lists them")
            if self.count <= MOST_KEYS:
                self._examples.append({**where, "column": change.column, "reason": reason})

    def summary(self) -> dict[str, Any]:
        return {"refused_values": self.count, "refusals": self._examples}


def snippet(text: str, other: str) -> str:
    """A short part of *text*, around the place where it departs from *other*."""
    if text == other:
        at = next((index for index, char in enumerate(text) if not char.isascii()), 0)
    else:
        at = first_difference(text, other)
    return excerpt(text, at)


def excerpt(text: str, at: int) -> str:
    start = at - SNIPPET_SIZE // 3 if at > SNIPPET_SIZE // 2 and len(text) > SNIPPET_SIZE else 0
    end = start + SNIPPET_SIZE
    return "…" * bool(start) + text[start:end] + "…" * (end < len(text))


def quoted(text: str) -> str:
    return f'"{printable(text)}"'


def print_json(value: Any, file: IO[str] | None = None) -> None:
    """In pieces and in ASCII, so that neither a long list nor a control character does harm."""
    file = file or sys.stdout
    file.writelines(json.JSONEncoder(indent=2).iterencode(value))
    file.write("\n")
