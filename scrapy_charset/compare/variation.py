"""Which fields vary between two runs without the plugin, as times and random ids do."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from .ledger import Ledger, Output, Value
from .pairing import pair
from .shapes import masked

# A field varies throughout if this share of its values does.
_VARYING_SHARE = 0.25
_INDEX = re.compile(r"\[\d+\]")


def column(path: str) -> str:
    """A field's name, with `[]` for any index."""
    return _INDEX.sub("[]", path)


class Variation:
    def __init__(self, off: Ledger, control: Ledger | None) -> None:
        self.columns: set[str] = set()
        self._with_zeros: set[str] = set()
        self._mostly_varying: set[str] = set()
        self._unsteady: set[int] = set()  # hashes of the values that varied, with their columns
        if control:
            self._learn(off, control)

    def _learn(self, off: Ledger, control: Ledger) -> None:
        seen: Counter[str] = Counter()
        varied: Counter[str] = Counter()
        for number in off.pages():
            first, second = off.outputs(number, "item"), control.outputs(number, "item")
            cells = _cells(first + second)
            self._with_zeros.update(name for name, value in cells if value.text == "0")
            if len(first) == len(second):
                seen.update(name for name, _ in _cells(first).elements())
                for name, values in _varied(first, second):
                    varied[name] += 1
                    self._unsteady.update(hash((name, value)) for value in values)
        shares = {name: varied[name] / seen[name] for name in varied}
        self.columns = {name for name, share in shares.items() if share >= _VARYING_SHARE}
        self._mostly_varying = {
            name for name, share in shares.items() if share > 1 - _VARYING_SHARE
        }

    def covers(self, path: str) -> bool:
        return bool(self.columns) and column(path) in self.columns

    def excuses(self, path: str, before: Value, again: Value, after: Value) -> bool:
        """Whatever a time or an id is, it must not turn into None, nothing or 0."""
        if again == before and not self._may_repeat_by_chance(path, before):
            return False
        is_other_type = _outline(before) == _outline(again) != _outline(after)
        is_zeroed = after.text == "0" and column(path) not in self._with_zeros
        return not (is_other_type or is_zeroed)

    def _may_repeat_by_chance(self, path: str, value: Value) -> bool:
        """A die shows the same twice now and then. A fixed date among relative ones always does."""
        name = column(path)
        is_drawn = name in self._mostly_varying or hash((name, value)) in self._unsteady
        return name in self.columns and is_drawn


def steady_parts(before: Value, again: Value, after: Value) -> tuple[Value, Value] | None:
    """What is left to compare of a text in which only a time or an id varies, if it differs."""
    if before == again or not before.type == again.type == after.type == "str":
        return None
    (old, count), twin, (new, new_count) = (masked(value.text) for value in (before, again, after))
    is_comparable = twin == (old, count) and new_count == count
    return (Value("str", old), Value("str", new)) if is_comparable and old != new else None


def _varied(first: list[Output], second: list[Output]) -> Iterator[tuple[str, set[Value]]]:
    """Each value that differs, as in both runs. Items are told apart by the columns that agree."""
    unsteady = {name for name, _ in _cells(first) - _cells(second)}

    def steady(item: Output) -> frozenset[tuple[str, Value]]:
        return frozenset(field for field in item.fields.items() if column(field[0]) not in unsteady)

    for one, other in pair(first, second, [steady, bool], lambda old, new: 0).items():
        twin = second[other].fields
        for path, value in first[one].fields.items() - twin.items():
            if column(path) in unsteady:
                yield column(path), {value, twin.get(path, value)}


def _cells(items: list[Output]) -> Counter[tuple[str, Value]]:
    return Counter((column(path), value) for item in items for path, value in item.fields.items())


def _outline(value: Value) -> tuple[str, bool]:
    return value.type, bool(value.text)
