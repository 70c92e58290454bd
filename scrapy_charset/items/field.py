"""Putting a field on an item whose class never declared it.

Such an item becomes an instance of a subclass with the same name, which keeps `isinstance`,
exports, feed `item_classes` and Scrapy Cloud's `_type` working.
"""

from __future__ import annotations

import dataclasses
import types
from functools import lru_cache
from typing import Any

from itemadapter import ItemAdapter
from scrapy import Field, Item

from .copying import (
    blank,
    get_state,
    is_attrs,
    is_database_row,
    is_pydantic,
    set_state,
    with_values,
)


def with_field(item: Any, name: str, value: str | None) -> Any:
    """A copy of *item* with the field set. A value that the spider put there is kept."""
    if isinstance(item, dict):
        return item if item.get(name) else with_values(item, {name: value})
    if is_database_row(item) and not has_field(item, name):
        return item
    base: type = type(item)
    cls = class_with_field(base, name)
    if cls is base:
        current = ItemAdapter(item).get(name)
        if current and current != _default(cls, name):
            return item
    stamped = with_values(item, {name: value}, cls)
    if is_pydantic(cls):  # or `exclude_unset` would drop it
        is_v2 = hasattr(cls, "model_fields")
        (stamped.model_fields_set if is_v2 else stamped.__fields_set__).add(name)
    return stamped


def has_field(item: Any, name: str) -> bool:
    return name in (item if isinstance(item, dict | Item) else ItemAdapter(item))


def _default(cls: Any, name: str) -> Any:
    if dataclasses.is_dataclass(cls):
        return cls.__dataclass_fields__[name].default
    if is_attrs(cls):
        return getattr(cls.__attrs_attrs__, name).default
    if is_pydantic(cls):
        return (getattr(cls, "model_fields", None) or cls.__fields__)[name].default
    return None


@lru_cache(maxsize=1024)
def class_with_field(cls: Any, name: str) -> Any:
    declared = ItemAdapter.get_field_names_from_class(cls)
    if declared is None or name in declared:
        return cls

    def reduce(item: Any, protocol: int) -> tuple[Any, ...]:
        # Pickle finds classes by name, and this name leads to the base class.
        return restore, (cls, name), get_state(item), None, None

    namespace: dict[str, Any] = {
        "__module__": cls.__module__,
        "__qualname__": cls.__qualname__,
        "__doc__": cls.__doc__,
    }
    annotation = {"__annotations__": {name: str | None}}
    if issubclass(cls, Item):
        # A new dict, or Scrapy's metaclass would add the field to the base class.
        subclass = _subclass(cls, {**namespace, "fields": {**cls.fields, name: Field()}})
    elif hasattr(cls, "__dataclass_params__"):
        params = cls.__dataclass_params__
        field = dataclasses.field(default=None, kw_only=True, compare=False, init=params.init)
        subclass = _subclass(cls, {**namespace, **annotation, name: field})
        dataclasses.dataclass(init=params.init, repr=False, eq=False, frozen=params.frozen)(
            subclass
        )
    elif is_attrs(cls):
        import attr

        attribute = attr.ib(default=None, kw_only=True, eq=False)
        subclass = _subclass(cls, {**namespace, name: attribute})
        subclass = attr.s(repr=False, eq=False, collect_by_mro=True)(subclass)
        subclass.__setattr__ = cls.__setattr__  # keeps the validators that run on assignment
    elif is_pydantic(cls):
        subclass = _subclass(cls, {**namespace, **annotation, name: None})
    else:
        raise TypeError(f"declare the field {name!r} on {cls.__name__}, or empty CHARSET_FIELD")
    subclass.__reduce_ex__ = reduce
    subclass.__setstate__ = set_state
    return subclass


def _subclass(cls: type, namespace: dict[str, Any]) -> Any:
    return types.new_class(cls.__name__, (cls,), exec_body=lambda body: body.update(namespace))


def restore(cls: type, name: str) -> Any:
    """Pickles name this function, so it has to stay here."""
    return blank(class_with_field(cls, name))
