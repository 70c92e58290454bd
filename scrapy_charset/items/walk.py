"""Cleaning every string in an item, at any depth, copying only what changes."""

from __future__ import annotations

import copy
from collections import deque
from collections.abc import Iterable
from enum import Enum
from types import MappingProxyType
from typing import Any

from itemadapter import ItemAdapter
from scrapy import Item

from .. import compat
from ..text.clean import Options, clean
from .copying import with_values

# Far beyond real data, and far from Python's recursion limit.
MAX_DEPTH = 100

_PLAIN = frozenset((int, float, bool, bytes, type(None)))


class Walk:
    """One item's cleaning, with counts of what was found."""

    __slots__ = ("_done", "_options", "_skip", "invisible", "lossy", "repaired", "too_deep")

    def __init__(self, options: Options, skip_fields: frozenset[str]) -> None:
        self._options = options
        self._skip = skip_fields
        self._done: dict[int, tuple[Any, Any]] = {}
        self.repaired = self.lossy = self.invisible = self.too_deep = 0

    def visit(self, value: Any, depth: int = 0) -> Any:
        if isinstance(value, str):
            return self._visit_text(value)
        if type(value) in _PLAIN:
            return value
        if (known := self._done.get(id(value))) is not None:
            return known[1]
        if depth >= MAX_DEPTH:
            self.too_deep = 1
            return value
        # Entered before the descent, so that a value that contains itself is met as it is.
        self._done[id(value)] = (value, value)
        cleaned = self._visit_container(value, depth + 1)
        self._done[id(value)] = (value, cleaned)
        return cleaned

    def _visit_text(self, value: str) -> str:
        if type(value) is not str and isinstance(value, Enum):
            return value
        text, repaired, invisible = clean(value, self._options)
        self.repaired += repaired
        self.invisible += invisible
        self.lossy += "\ufffd" in text
        return value if text == value else text

    def _visit_container(self, value: Any, depth: int) -> Any:
        if isinstance(value, dict | MappingProxyType):
            return self._visit_fields(value, value.items(), depth)
        if isinstance(value, Item):
            return self._visit_fields(value, compat.item_values(value).items(), depth)
        if isinstance(value, list | tuple | set | frozenset | deque):
            members = [self.visit(member, depth) for member in value]
            unchanged = all(new is old for new, old in zip(members, value, strict=True))
            return value if unchanged else _refill(value, members)
        if ItemAdapter.is_item(value):
            extras = getattr(value, "__pydantic_extra__", None) or {}
            return self._visit_fields(value, [*ItemAdapter(value).items(), *extras.items()], depth)
        return value

    def _visit_fields(self, item: Any, fields: Iterable[tuple[Any, Any]], depth: int) -> Any:
        changes = {
            name: new
            for name, old in fields
            if name not in self._skip and (new := self.visit(old, depth)) is not old
        }
        return with_values(item, changes) if changes else item


def _refill(container: Any, members: list[Any]) -> Any:
    """A container of the same type, whatever its constructor takes."""
    if isinstance(container, tuple):
        return tuple.__new__(type(container), members)
    if isinstance(container, frozenset):
        return frozenset.__new__(type(container), members)
    twin = copy.copy(container)
    twin.clear()
    (twin.update if isinstance(twin, set) else twin.extend)(members)
    return twin
