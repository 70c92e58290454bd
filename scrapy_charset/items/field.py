"""Putting a field on an item, whether or not its class declares it."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

from itemadapter import ItemAdapter
from scrapy import Item

from .copying import blank, fields_set, get_state, set_state, with_values
from .kinds import has_fixed_fields, is_attrs, is_pydantic, is_root_model
from .subclass import added_names, make_subclass, stood_in_for

_NOTES = {"lost": "replacement chars", "suspect": "suspect text"}


class AddedFields(NamedTuple):
    """The names of the fields that items get. An empty one is not added."""

    label: str = ""
    originals: str = ""


def with_field(item: Any, name: str, value: object, added: AddedFields) -> Any:
    """A copy of *item* with one of the *added* fields set. The spider's own value is kept."""
    if isinstance(item, dict):
        return item if item.get(name) else with_values(item, {name: value})
    is_fixed = has_fixed_fields(item)
    if is_root_model(item) or (is_fixed and not has_field(item, name)):
        return item
    base: type = type(item)
    cls = base if is_fixed else class_with_fields(base, added)
    if cls is base or name not in added_names(cls):
        current = ItemAdapter(item).get(name)
        if current and current != _default(base, name):
            return item
    values = {name: value}
    if added.originals and cls is not base:  # no `__init__` runs, to give the other its default
        values = {new: None for new in added_names(cls) if new not in added_names(base)} | values
    stamped = with_values(item, values, cls)
    if is_pydantic(cls):  # or `exclude_unset` would drop it
        fields_set(stamped).add(name)
    return stamped


def with_notes(item: Any, name: str, label: str | None, problems: Iterable[str]) -> Any:
    """Add to our *label* what is still wrong with the item's text. The spider's own is kept."""
    if not has_field(item, name) or ItemAdapter(item)[name] != label:
        return item
    encoding, _, notes = (label or "unknown").removesuffix(")").partition(" (")
    added = (_NOTES[problem] for problem in problems)
    joined = ", ".join(dict.fromkeys(filter(None, [*notes.split(", "), *added])))
    return with_values(item, {name: f"{encoding} ({joined})"})


def has_field(item: Any, name: str) -> bool:
    return name in (item if isinstance(item, (dict, Item)) else ItemAdapter(item))


def _default(cls: Any, name: str) -> Any:
    if dataclasses.is_dataclass(cls):
        return cls.__dataclass_fields__[name].default
    if is_attrs(cls):
        return getattr(cls.__attrs_attrs__, name).default
    if is_pydantic(cls):
        return (getattr(cls, "model_fields", None) or cls.__fields__)[name].default
    return None


@lru_cache(maxsize=1024)
def class_with_fields(cls: Any, added: AddedFields) -> Any:
    cls = stood_in_for(cls)
    declared = ItemAdapter.get_field_names_from_class(cls)
    types = {added.label: str | None, added.originals: dict[str, str] | None}
    missing = {name: types[name] for name in added if name and name not in (declared or ())}
    if declared is None or not missing:
        return cls

    def reduce(item: Any, protocol: int) -> tuple[Any, ...]:
        # Pickle finds classes by name, and this name leads to the base class.
        names = added if added.originals else [added.label]
        return restore, (cls, *names), get_state(item), None, None

    subclass = make_subclass(cls, missing)
    subclass.__reduce_ex__ = reduce
    subclass.__setstate__ = set_state
    return subclass


def restore(cls: type, *names: str) -> Any:
    """Pickles name this function, so it has to stay here."""
    return blank(class_with_fields(cls, AddedFields(*names)))
