"""A subclass that adds fields to an item class, and otherwise passes for that class.

It has the same name, is equal to the class and hashes like it, and its instances compare as the
class's own do. Only `type(item) is Product` can tell.
"""

from __future__ import annotations

import dataclasses
import types
from collections.abc import Callable, Collection, Mapping
from importlib import import_module
from numbers import Number
from typing import Any

from scrapy import Field, Item

from ..reflection import signature
from .annotations import annotate
from .caches import ATTRS_HASH
from .copying import without_values
from .kinds import is_attrs, is_document, is_pydantic

_COMPARISONS = ("__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__")


def make_subclass(cls: Any, fields: Mapping[str, object]) -> Any:
    """*fields* has the type of each field to add."""
    if issubclass(cls, Item):
        # A dict of its own, or Scrapy's metaclass would write into the base class's.
        subclass = _derive(cls, {"fields": {}})
        subclass.fields = _LiveFields(cls, fields)
    elif hasattr(cls, "__dataclass_params__"):
        subclass = _derive_dataclass(cls, fields)
        if "__slots__" in vars(cls):  # or orjson would write `__dict__`, which has only our fields
            subclass.__slots__ = cls.__slots__
    elif is_attrs(cls):
        subclass = _derive_attrs(cls, fields)
    elif is_pydantic(cls):
        subclass = _derive_model(cls, fields)
    else:
        raise TypeError(
            f"declare {' and '.join(map(repr, fields))} on {cls.__name__}, "
            "or empty CHARSET_FIELD and CHARSET_ORIGINALS_FIELD"
        )
    annotate(subclass, cls)
    for method in _COMPARISONS:
        if getattr(cls, method) is not getattr(object, method):
            setattr(subclass, method, _comparison(cls, fields, method))
    # Last, so that no library's table of classes mistakes one for the other while it is built.
    type(subclass).stand_in = subclass
    type(subclass).added = tuple(fields)
    return subclass


def added_names(cls: type) -> Collection[str]:
    return getattr(type(cls), "added", ())


def stood_in_for(cls: type) -> type:
    """The user's class, given it or our subclass of it."""
    return cls.__bases__[0] if getattr(type(cls), "stand_in", None) is cls else cls


def _derive_dataclass(cls: Any, fields: Mapping[str, object]) -> Any:
    params = cls.__dataclass_params__
    defaults = {
        name: dataclasses.field(default=None, kw_only=True, compare=False, init=params.init)
        for name in fields
    }
    subclass = _derive(cls, {"__annotations__": dict(fields), **defaults})
    options = {"repr": False, "eq": False, "frozen": params.frozen}
    # Pydantic validates only a class that its own decorator has made.
    decorated = next(vars(base) for base in cls.__mro__ if "__dataclass_fields__" in vars(base))
    if "__pydantic_validator__" in decorated:
        return import_module("pydantic.dataclasses").dataclass(subclass, **options)
    if "__pydantic_model__" in decorated and cls.__pydantic_run_validation__:
        version_1 = import_module(cls.__pydantic_validate_values__.__module__)
        config = cls.__pydantic_model__.__config__
        return version_1.dataclass(subclass, config=config, use_proxy=False, **options)
    return dataclasses.dataclass(subclass, init=params.init, **options)


def _derive_attrs(cls: Any, fields: Collection[str]) -> Any:
    import attr

    defaults = {name: attr.ib(default=None, kw_only=True, eq=False) for name in fields}
    subclass = attr.s(repr=False, eq=False, collect_by_mro=True)(_derive(cls, defaults))
    subclass.__setattr__ = cls.__setattr__  # keeps the validators that run on assignment
    setattr(subclass, ATTRS_HASH, None)  # `cache_hash` reads it, and this `__init__` sets none
    return subclass


def _derive_model(cls: Any, fields: Mapping[str, object]) -> Any:
    defaults = {name: _pydantic_default(cls) for name in fields}
    derive = _derive_document if is_document(cls) else _derive
    subclass = derive(cls, {"__annotations__": dict(fields), **defaults})
    if subclass.__hash__ not in (None, cls.__hash__):  # a frozen model would hash our fields too
        subclass.__hash__ = lambda item: hash(without_values(item, fields, cls))
    return subclass


def _derive_document(cls: Any, namespace: Mapping[str, Any]) -> Any:
    """The library's metaclass would make it another kind of record, so only pydantic's runs."""
    contents = {**_names_of(cls), **namespace}
    plain: Any = type(import_module("pydantic").BaseModel)
    subclass = plain.__new__(_twin_of(cls), cls.__name__, (cls,), contents)
    # Pydantic took each query term for a new default, and forgot the field's alias and the rest.
    subclass.model_fields.update(cls.model_fields)
    subclass.model_rebuild(force=True, raise_errors=False)
    for unlisted in subclass.model_fields.keys() - cls.model_fields.keys() - namespace.keys():
        del subclass.model_fields[unlisted]  # as the library did, once the class was built
    return subclass


def _names_of(cls: type) -> dict[str, Any]:
    return {key: getattr(cls, key) for key in ("__module__", "__qualname__", "__doc__")}


def _derive(cls: type, namespace: Mapping[str, Any]) -> Any:
    contents, options = {**_names_of(cls), **namespace}, {"metaclass": _twin_of(cls)}
    subclass = types.new_class(cls.__name__, (cls,), options, lambda body: body.update(contents))
    # Pydantic's hooks see the added fields, and may build on them.
    added = namespace.get("__annotations__", ()) if is_pydantic(cls) else ()
    if added and not _takes_keywords(cls):
        return subclass
    # `__init_subclass__` ran again, without the keywords that the user's class gave it.
    # What is not a plain value may be a cache, which the two must not share.
    for name in vars(subclass).keys() & vars(cls).keys() - contents.keys():
        if name.startswith("__") or any(field in str(vars(subclass)[name]) for field in added):
            continue
        if isinstance(value := vars(cls)[name], (str, Number, tuple)):
            setattr(subclass, name, value)
    return subclass


def _takes_keywords(cls: type) -> bool:
    names = "__init_subclass__", "__pydantic_init_subclass__"
    hooks = (vars(base).get(name) for base in cls.__mro__[1:] for name in names)
    functions = (hook.__func__ for hook in hooks if isinstance(hook, classmethod))
    parameters = (p for function in functions for p in signature(function).parameters.values())
    return any(parameter.default is not parameter.empty for parameter in parameters)


def _twin_of(cls: type) -> Any:
    """A metaclass whose class is equal to *cls*."""

    class Twin(type(cls)):  # type: ignore[misc]
        stand_in = None  # an annotation here would pass for the class's own

        def __eq__(self, other: object) -> bool:
            return other is self or (other is cls and self is Twin.stand_in)

        def __hash__(self) -> int:
            return hash(cls)

    return Twin


def _comparison(cls: Any, names: Collection[str], method: str) -> Callable[[Any, Any], Any]:
    def compare(item: Any, other: Any) -> Any:
        if isinstance(other, dict) and any(name in other for name in names):  # as an Item can be
            return getattr(cls, method)(item, other)
        if type(other) is not cls and stood_in_for(type(other)) is cls:
            other = without_values(other, added_names(type(other)), cls)
        return getattr(cls, method)(without_values(item, names, cls), other)

    return compare


def _pydantic_default(cls: Any) -> Any:
    """A model that forbids extras must be able to read its own dump, so that leaves us out."""
    if getattr(cls, "model_config", {}).get("extra") != "forbid":
        return None
    from pydantic import Field as ModelField

    return ModelField(None, exclude=True)


class _LiveFields:
    """`fields`, for the many Item classes that add to it as they are filled."""

    def __init__(self, cls: type[Item], names: Collection[str]) -> None:
        class Fields(dict[str, Field]):
            def __setitem__(self, key: str, field: Field) -> None:
                super().__setitem__(key, field)
                if key not in names:
                    cls.fields[key] = field

            def __missing__(self, key: str) -> Field:
                return cls.fields[key]  # which may be a defaultdict

            def setdefault(self, key: str, field: Any = None) -> Any:
                self.update({key: self.get(key, field)})
                return self[key]

            def update(self, *args: Any, **kwargs: Any) -> None:
                for key, field in dict(*args, **kwargs).items():
                    self[key] = field

        added = {name: Field() for name in names}
        self._current: Callable[[], dict[str, Field]] = lambda: Fields(cls.fields, **added)

    def __get__(self, item: object, owner: type) -> dict[str, Field]:
        return self._current()
