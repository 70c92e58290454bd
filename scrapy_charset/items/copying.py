"""Shallow copies of items, with other values. No `__init__` or validator runs."""

from __future__ import annotations

import copy
import dataclasses
from collections import OrderedDict, deque
from collections.abc import Collection, Container, Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from types import MappingProxyType, MemberDescriptorType
from typing import Any

from itemadapter import ItemAdapter
from scrapy import Item

from .. import compat
from .kinds import is_attrs, is_multidict, is_pydantic, is_sqlalchemy_row, is_tracked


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


def state_values(item: object) -> list[Any]:
    return [kept for values in get_state(item) for kept in values.values()]


def set_state(item: object, state: tuple[dict[str, Any], dict[str, Any]]) -> None:
    attributes, slots = state
    if attributes:
        item.__dict__.update(attributes)
    cls: type = type(item)
    members = _slots(cls)
    for name, value in slots.items():
        # pydantic keeps its bookkeeping in containers that two models must not share.
        is_bookkeeping = name.startswith(("__pydantic_", "__fields_set__"))
        if name in members:  # a root model hides the slots that it has no use for
            members[name].__set__(item, copy.copy(value) if is_bookkeeping else value)


def with_own_indexes(twin: Any, original: object, members: Iterable[object] = ()) -> Any:
    """Or what the copy's methods note down would land in the original too."""
    shared = set(map(id, state_values(original)))
    shared.difference_update(map(id, members))  # some dicts show those as attributes too
    state = get_state(twin)
    for values in state:
        for name, kept in values.items():
            if id(kept) in shared and is_plain_container(kept):
                values[name] = copy.copy(kept)
    set_state(twin, state)
    return twin


def is_plain_container(value: object) -> bool:
    is_standard = type(value).__module__ in ("builtins", "collections")
    return is_standard and isinstance(value, (dict, list, set, deque))


def blank(cls: type[Any]) -> Any:
    return Item.__new__(cls) if issubclass(cls, Item) else object.__new__(cls)


def with_values(item: Any, values: Mapping[Any, Any], cls: type | None = None) -> Any:
    """A copy of *item*, optionally as an instance of its subclass *cls*, with *values* set."""
    if type(item) is dict:
        return {**item, **values}
    cls = cls or type(item)
    if is_tracked(item):
        twin = item
        (_fill_row if is_sqlalchemy_row(item) else _fill_model)(item, values)
    elif isinstance(item, Item):
        twin = _twin(item, cls)
        compat.set_item_values(twin, {**compat.item_values(item), **values})
    elif isinstance(item, dict):
        twin = _dict_with_values(item, values)
    elif isinstance(item, MappingProxyType):
        twin = MappingProxyType({**item, **values})
    elif is_pydantic(cls):
        twin = _twin(item, cls)
        _fill_model(twin, values)
    elif dataclasses.is_dataclass(cls) or is_attrs(cls):
        twin = _twin(item, cls)
        declared = getattr(cls, "__dataclass_fields__", None) or {
            attribute.name
            for attribute in cls.__attrs_attrs__  # type: ignore[attr-defined]
        }
        for name in values.keys() & declared:
            object.__setattr__(twin, name, values[name])
        if undeclared := {name: value for name, value in values.items() if name not in declared}:
            _own_the_dicts(twin, declared)
            ItemAdapter(twin).update(undeclared)
    else:  # a type with an adapter of its own
        twin = copy.copy(item)
        _own_the_dicts(twin, ())
        ItemAdapter(twin).update(values)
    return twin


def _fill_model(model: Any, values: Mapping[str, Any]) -> None:
    extras = getattr(model, "__pydantic_extra__", None) or {}
    for name, value in values.items():
        (extras if name in extras else model.__dict__)[name] = value


def _fill_row(row: Any, values: Mapping[str, Any]) -> None:
    from sqlalchemy.orm import object_mapper
    from sqlalchemy.orm.attributes import flag_modified

    mapper = object_mapper(row)
    # A validator that escapes HTML would do so twice. But only an assignment keeps the old value
    # of a key, and tracks a container.
    keys = {mapper.get_property_by_column(column).key for column in mapper.primary_key}
    for name, value in values.items():
        if name in mapper.validators and name not in keys and isinstance(value, str):
            row.__dict__[name] = value
            flag_modified(row, name)
        else:
            ItemAdapter(row)[name] = value


def without_values(item: Any, names: Collection[str], cls: type) -> Any:
    """A labelled item as the instance of *cls* that it was."""
    twin, (attributes, slots) = blank(cls), get_state(item)
    attributes = {name: value for name, value in attributes.items() if name not in names}
    set_state(twin, (attributes if cls.__dictoffset__ else {}, slots))
    if isinstance(item, Item):
        values = compat.item_values(item)
        compat.set_item_values(twin, {key: values[key] for key in values if key not in names})
    elif is_pydantic(cls):
        fields_set(twin).difference_update(names)
    return twin


def fields_set(model: Any) -> set[str]:
    is_v2 = hasattr(type(model), "model_fields")
    names: set[str] = model.model_fields_set if is_v2 else model.__fields_set__
    return names


def _own_the_dicts(twin: Any, fields: Container[str]) -> None:
    """An adapter keeps undeclared values in some dict, which the copy still shares."""
    for state in get_state(twin):
        for name, value in state.items():
            if type(value) is dict and name not in fields:
                object.__setattr__(twin, name, dict(value))


def _dict_with_values(item: Any, values: Mapping[Any, Any]) -> Any:
    is_proxy = not issubclass(type(item), dict)
    with suppress(Exception):
        twin = copy.copy(item)
        if twin is not item:  # an immutable dict is its own copy
            if hasattr(item, "__dict__") and vars(item) is item:  # its keys are its attributes
                object.__setattr__(twin, "__dict__", twin)
            elif not is_proxy and type(item).__setitem__ is not dict.__setitem__:
                with_own_indexes(twin, item, dict.values(item))
            for key, value in values.items():
                twin[key] = value
            # It may keep its values elsewhere, but orjson and BSON ask none of its methods.
            if not is_proxy and dict.__len__(twin) < dict.__len__(item):
                dict.update(twin, {**dict(dict.items(item)), **values})
            return twin
    # A read-only dict, filled past its guards.
    if is_multidict(item):
        values = {key: [value] for key, value in values.items()}
    base: Any = OrderedDict if isinstance(item, OrderedDict) else dict
    twin = base.__new__(type(item))
    set_state(twin, get_state(item))
    for key, value in {**dict(base.items(item)), **values}.items():
        base.__setitem__(twin, key, value)
    return twin


def _twin(item: Any, cls: type) -> Any:
    twin = blank(cls)
    set_state(twin, get_state(item))
    return twin
