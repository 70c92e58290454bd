"""`charset_steps` in the metadata of an item class's fields."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from itemadapter import ItemAdapter

from ..values import STEPS_KEY, Steps, steps_or_none


@lru_cache(maxsize=1024)
def declared_steps(cls: Any) -> Mapping[str, Steps]:
    return {
        name: steps_or_none(f"{STEPS_KEY} of {cls.__name__}.{name}", metadata[STEPS_KEY])
        for name, metadata in _metadata(cls)
        if isinstance(metadata, Mapping) and metadata.get(STEPS_KEY) is not None
    }


def _metadata(cls: Any) -> Iterator[tuple[str, object]]:
    # ItemAdapter does not see pydantic's fields in a dataclass, and the oldest fails on a model's.
    model_fields = getattr(cls, "model_fields", None)
    for name, field in (model_fields or getattr(cls, "__pydantic_fields__", {})).items():
        yield name, getattr(field, "json_schema_extra", None)
    if not model_fields:
        for name in ItemAdapter.get_field_names_from_class(cls) or ():
            yield name, ItemAdapter.get_field_meta_from_class(cls, name)
