"""Shallow copies of items with some values changed. No `__init__` or validator runs."""

from __future__ import annotations

import copy
import dataclasses
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from types import MemberDescriptorType
from typing import Any

from itemadapter import ItemAdapter
from scrapy import Item

from .. import compat


def is_attrs(cls: type) -> bool:
    return hasattr(cls, "__attrs_attrs__")


def is_pydantic(cls: type) -> bool:
    return not dataclasses.is_dataclass(cls) and (
        hasattr(cls, "model_fields") or hasattr(cls, "__fields_set__")
    )


def is_database_row(item: object) -> bool:
    """SQLAlchemy tracks each object and maps each subclass, so it can be given neither copy."""
    return "_sa_instance_state" in getattr(item, "__dict__", ())


@lru_cache(maxsize=1024)
def _slots(cls: Any) -> dict[str, Any]:
    return {
        name: member
        for base in reversed(cls.__mro__)
        for name, member in vars(base).items()
        if isinstance(member, MemberDescriptorType) and name not in ("__dict__", "__weakref__")
    }


def get_state(item: object) -> tuple[dict[str, Any], dict[str, Any]]:
    """An object's `__dict__` and the values of its slots."""
    slots = {}
    cls: type = type(item)
    for name, member in _slots(cls).items():
        with suppress(AttributeError):
            slots[name] = member.__get__(item)
    return dict(getattr(item, "__dict__", {})), slots


def set_state(item: object, state: tuple[dict[str, Any], dict[str, Any]]) -> None:
    attributes, slots = state
    if attributes:
        item.__dict__.update(attributes)
    cls: type = type(item)
    members = _slots(cls)
    for name, value in slots.items():
        # pydantic keeps its bookkeeping in containers that two models must not share.
        is_bookkeeping = name.startswith(("__pydantic_", "__fields_set__"))
        members[name].__set__(item, copy.copy(value) if is_bookkeeping else value)


def blank(cls: type[Any]) -> Any:
    return Item.__new__(cls) if issubclass(cls, Item) else object.__new__(cls)


def with_values(item: Any, values: Mapping[Any, Any], cls: type | None = None) -> Any:
    """A copy of *item*, optionally as an instance of its subclass *cls*, with *values* set."""
    if type(item) is dict:
        return {**item, **values}
    cls = cls or type(item)
    if is_database_row(item):
        twin = item
        ItemAdapter(item).update(values)
    elif isinstance(item, Item):
        twin = _twin(item, cls)
        compat.set_item_values(twin, {**compat.item_values(item), **values})
    elif isinstance(item, dict):
        twin = copy.copy(item)
        for key, value in values.items():
            twin[key] = value
    elif is_pydantic(cls):
        twin = _twin(item, cls)
        twin.__dict__.update(values)
    elif dataclasses.is_dataclass(cls) or is_attrs(cls):
        twin = _twin(item, cls)
        for name, value in values.items():
            object.__setattr__(twin, name, value)
    else:  # a type with an adapter of its own
        twin = copy.copy(item)
        ItemAdapter(twin).update(values)
    return twin


def _twin(item: Any, cls: type) -> Any:
    twin = blank(cls)
    set_state(twin, get_state(item))
    return twin
