"""A subclass that adds one field to an item class, and otherwise passes for that class.

It has the same name, is equal to the class and hashes like it, and its instances compare as the
class's own do. Only `type(item) is Product` can tell.
"""

from __future__ import annotations

import dataclasses
import types
from collections.abc import Callable
from typing import Any

from scrapy import Field, Item

from .copying import is_attrs, is_pydantic, without_value

_COMPARISONS = ("__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__")


def make_subclass(cls: Any, name: str) -> Any:
    annotation = {"__annotations__": {name: str | None}}
    if issubclass(cls, Item):
        # A dict of its own, or Scrapy's metaclass would write into the base class's.
        subclass = _derive(cls, {"fields": {}})
        subclass.fields = _LiveFields(cls, name)
    elif hasattr(cls, "__dataclass_params__"):
        params = cls.__dataclass_params__
        field = dataclasses.field(default=None, kw_only=True, compare=False, init=params.init)
        subclass = _derive(cls, {**annotation, name: field})
        dataclasses.dataclass(
            subclass, init=params.init, repr=False, eq=False, frozen=params.frozen
        )
    elif is_attrs(cls):
        import attr

        subclass = _derive(cls, {name: attr.ib(default=None, kw_only=True, eq=False)})
        subclass = attr.s(repr=False, eq=False, collect_by_mro=True)(subclass)
        subclass.__setattr__ = cls.__setattr__  # keeps the validators that run on assignment
    elif is_pydantic(cls):
        subclass = _derive(cls, {**annotation, name: _pydantic_default(cls)})
    else:
        raise TypeError(f"declare the field {name!r} on {cls.__name__}, or empty CHARSET_FIELD")
    for method in _COMPARISONS:
        if getattr(cls, method) is not getattr(object, method):
            setattr(subclass, method, _comparison(cls, name, method))
    # Last, so that no library's table of classes mistakes one for the other while it is built.
    type(subclass).stand_in = subclass
    return subclass


def _derive(cls: type, namespace: dict[str, Any]) -> Any:
    class Twin(type(cls)):  # type: ignore[misc]
        stand_in: type | None = None

        def __eq__(self, other: object) -> bool:
            return other is self or (other is cls and self is Twin.stand_in)

        def __hash__(self) -> int:
            return hash(cls)

    names = {key: getattr(cls, key) for key in ("__module__", "__qualname__", "__doc__")}
    return types.new_class(
        cls.__name__, (cls,), {"metaclass": Twin}, lambda body: body.update(names, **namespace)
    )


def _comparison(cls: Any, name: str, method: str) -> Callable[[Any, Any], Any]:
    def compare(item: Any, other: Any) -> Any:
        if isinstance(other, dict) and name in other:  # an Item is a mapping too
            return getattr(cls, method)(item, other)
        if type(other) is type(item):
            other = without_value(other, name, cls)
        return getattr(cls, method)(without_value(item, name, cls), other)

    return compare


def _pydantic_default(cls: Any) -> Any:
    """A model that forbids extras must be able to read its own dump, so that leaves us out."""
    if getattr(cls, "model_config", {}).get("extra") != "forbid":
        return None
    from pydantic import Field as ModelField

    return ModelField(None, exclude=True)


class _LiveFields:
    """`fields`, for the many Item classes that add to it as they are filled."""

    def __init__(self, cls: type[Item], name: str) -> None:
        class Fields(dict[str, Field]):
            def __setitem__(self, key: str, field: Field) -> None:
                super().__setitem__(key, field)
                if key != name:
                    cls.fields[key] = field

            def __missing__(self, key: str) -> Field:
                return cls.fields[key]  # which may be a defaultdict

            def setdefault(self, key: str, field: Any = None) -> Any:
                self.update({key: self.get(key, field)})
                return self[key]

            def update(self, *args: Any, **kwargs: Any) -> None:
                for key, field in dict(*args, **kwargs).items():
                    self[key] = field

        field = Field()
        self._current: Callable[[], dict[str, Field]] = lambda: Fields(cls.fields, **{name: field})

    def __get__(self, item: object, owner: type) -> dict[str, Field]:
        return self._current()
