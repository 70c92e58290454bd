"""What an item has worked out from its values, and must work out again once they are cleaned."""

from __future__ import annotations

from contextlib import suppress
from functools import lru_cache
from typing import Any

from itemadapter import ItemAdapter

from .kinds import is_attrs

ATTRS_HASH = "_attrs_cached_hash"


def forget_cached(item: Any) -> None:
    cls: type = type(item)
    for name in _cached_names(cls):
        with suppress(AttributeError):  # it was never asked for
            object.__delattr__(item, name)
    if is_attrs(cls) and getattr(item, ATTRS_HASH, None) is not None:
        object.__setattr__(item, ATTRS_HASH, None)


@lru_cache(maxsize=1024)
def _cached_names(cls: Any) -> frozenset[str]:
    names: set[str] = set()
    for base in reversed(cls.__mro__):
        members = vars(base)
        names -= members.keys()
        names.update(name for name, member in members.items() if _is_cached_property(member))
        # A slotted attrs class turns each cached property into a slot that `__getattr__` fills.
        if {"__attrs_attrs__", "__slots__", "__getattr__"} <= members.keys():
            names.update(set(base.__slots__) - {"__weakref__", ATTRS_HASH})
    if names and ItemAdapter.is_item_class(cls):
        names.difference_update(ItemAdapter.get_field_names_from_class(cls) or ())
    return frozenset(names)


def _is_cached_property(member: object) -> bool:
    """By name, since Django and others have their own."""
    return any(base.__name__ == "cached_property" for base in type(member).__mro__)
