"""Reading every value in an item, at any depth."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from itemadapter import ItemAdapter

from .walk import MAX_DEPTH

Path = tuple[object, ...]


def leaves(
    value: Any, path: Path = (), parents: tuple[int, ...] = ()
) -> Iterator[tuple[Path, Any]]:
    """Each value that holds no others, with its keys and indexes. A set is one value."""
    if id(value) in parents or len(path) >= MAX_DEPTH:
        return
    members = _members(value)
    for key, member in members:
        yield from leaves(member, (*path, key), (*parents, id(value)))
    if not members:
        yield path, value


def _members(value: Any) -> list[tuple[Any, Any]]:
    members: Iterable[tuple[Any, Any]] = ()
    if isinstance(value, Mapping):
        members = value.items()
    elif isinstance(value, list | tuple | deque):
        members = enumerate(value)
    elif not isinstance(value, str | int | float | None) and ItemAdapter.is_item(value):
        extras = getattr(value, "__pydantic_extra__", None) or {}
        members = [*ItemAdapter(value).items(), *extras.items()]
    return list(members)
