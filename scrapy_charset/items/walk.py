"""Cleaning every string in an item, at any depth, copying only what changes."""

from __future__ import annotations

import copy
from collections import deque
from collections.abc import Iterable
from enum import Enum
from types import MappingProxyType
from typing import Any, NamedTuple

from itemadapter import ItemAdapter
from scrapy import Item

from .. import compat
from ..text.clean import Cleaned, Options, clean
from ..text.evidence import Evidence, vouched_for
from .copying import is_database_row, with_values

# Far beyond real data, and far from Python's recursion limit.
MAX_DEPTH = 100

_PLAIN = frozenset((int, float, bool, bytes, type(None)))


class Finding(NamedTuple):
    """A string that was changed, or that needs a look."""

    path: str
    before: str
    cleaned: Cleaned


class Walk:
    """One pass over one item."""

    __slots__ = (
        "_done",
        "_evidence",
        "_options",
        "_path",
        "_skip",
        "findings",
        "in_place",
        "too_deep",
    )

    def __init__(self, options: Options, skip_fields: frozenset[str], evidence: Evidence) -> None:
        self._options, self._skip, self._evidence = options, skip_fields, evidence
        self._done: dict[int, tuple[Any, Any]] = {}
        self._path: list[object] = []
        self.findings: list[Finding] = []
        self.in_place: list[tuple[Any, dict[Any, Any]]] = []  # what cannot be copied, and its edits
        self.too_deep = False

    def visit(self, value: Any) -> Any:
        if isinstance(value, str):
            return self._visit_text(value)
        if type(value) in _PLAIN:
            return value
        if (known := self._done.get(id(value))) is not None:
            return known[1]
        if len(self._path) >= MAX_DEPTH:
            self.too_deep = True
            return value
        # Entered before the descent, so that a value that contains itself is met as it is.
        self._done[id(value)] = (value, value)
        self._path.append(None)
        cleaned = self._visit_container(value)
        self._path.pop()
        self._done[id(value)] = (value, cleaned)
        return cleaned

    def _visit_text(self, value: str) -> str:
        if type(value) is not str and isinstance(value, Enum):
            return value
        cleaned = clean(value, self._options, self._evidence)
        text = cleaned.text
        if text != value or cleaned.suspect or "\ufffd" in text:
            self.findings.append(Finding(spell_path(self._path), value, cleaned))
        return value if text == value else text

    def _visit_container(self, value: Any) -> Any:
        if isinstance(value, dict | MappingProxyType):
            return self._visit_fields(value, value.items())
        if isinstance(value, Item):
            return self._visit_fields(value, compat.item_values(value).items())
        if isinstance(value, list | tuple | set | frozenset | deque):
            members = []
            for index, member in enumerate(value):
                self._path[-1] = index
                members.append(self.visit(member))
            unchanged = all(new is old for new, old in zip(members, value, strict=True))
            return value if unchanged else _refill(value, members)
        if ItemAdapter.is_item(value):
            extras = getattr(value, "__pydantic_extra__", None) or {}
            return self._visit_fields(value, [*ItemAdapter(value).items(), *extras.items()])
        return value

    def _visit_fields(self, item: Any, fields: Iterable[tuple[Any, Any]]) -> Any:
        changes = {}
        for name, old in fields:
            self._path[-1] = name
            if name not in self._skip and (new := self.visit(old)) is not old:
                changes[name] = new
        if changes and is_database_row(item):
            self.in_place.append((item, changes))
            return item
        return with_values(item, changes) if changes else item


def clean_item(
    item: Any, options: Options, skip_fields: frozenset[str], stated: Evidence
) -> tuple[Any, Walk]:
    """A cleaned copy. If one string shows how the item was garbled, the others are judged again."""
    evidence = stated
    while True:
        walk = Walk(options, skip_fields, evidence)
        cleaned = walk.visit(item)
        if not walk.findings or evidence is not stated:
            return cleaned, walk
        vouched = vouched_for(
            layer for found in walk.findings for layer in found.cleaned.layers[:1]
        )
        if not vouched:
            return cleaned, walk
        evidence = {**vouched, **stated}


def spell_path(path: Iterable[object]) -> str:
    """As in `offers[0].name`."""
    return "".join(f"[{p}]" if type(p) is int else f".{p}" for p in path).removeprefix(".")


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
