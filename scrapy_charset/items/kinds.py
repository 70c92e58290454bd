"""What kind of object an item is, and so whether it can be copied or given another field."""

from __future__ import annotations

import dataclasses
from functools import lru_cache
from typing import Any

# Their models are pydantic's, with a query term on the class under each field's name.
_DOCUMENTS = frozenset(("aredis_om", "beanie", "bunnet", "odmantic", "redis_om"))
# Their classes' fields are the layout of a message, a document or a table, which one more breaks.
_FIXED_LAYOUTS = frozenset(
    ("betterproto", "edgy", "elasticsearch", "lancedb", "ormar", "patito", "pydantic_xml")
)


def is_attrs(cls: type) -> bool:
    return hasattr(cls, "__attrs_attrs__")


def is_pydantic(cls: type) -> bool:
    return not dataclasses.is_dataclass(cls) and (
        hasattr(cls, "model_fields") or hasattr(cls, "__fields_set__")
    )


def is_root_model(item: object) -> bool:
    """A pydantic model that is one bare value, and can have no second field."""
    cls = type(item)
    return getattr(cls, "__pydantic_root_model__", False) or getattr(
        cls, "__custom_root_type__", False
    )


def is_document(cls: Any) -> bool:
    return not _DOCUMENTS.isdisjoint(_libraries(cls)) and hasattr(cls, "model_fields")


def is_tracked(item: object) -> bool:
    """A database library's object. Its session, or whatever links to it, would miss a copy."""
    cls: type = item.__class__  # ormar's relatives are weak proxies
    return is_sqlalchemy_row(item) or "ormar" in _libraries(cls)


def has_fixed_fields(item: object) -> bool:
    """It is labelled only if it declares the field. SQLAlchemy would map a subclass too."""
    cls: type = item.__class__
    return is_sqlalchemy_row(item) or not _FIXED_LAYOUTS.isdisjoint(_libraries(cls))


def is_multidict(mapping: object) -> bool:
    """A form's or a query's. It stores a list for each key, and shows one value of it."""
    return hasattr(type(mapping), "getlist")


def is_tied_to_its_text(string: str) -> bool:
    """ruamel.yaml's strings hold the offsets of their folds, and anchors that must not repeat."""
    cls: type = type(string)
    return "ruamel" in _libraries(cls)


def is_sqlalchemy_row(item: object) -> bool:
    return "_sa_instance_state" in getattr(item, "__dict__", ())


@lru_cache(maxsize=1024)
def _libraries(cls: Any) -> frozenset[str]:
    return frozenset(str(base.__module__).partition(".")[0] for base in cls.__mro__[1:])
