"""The items of scrapy-jsonschema, whose pipeline drops those that break their schema."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from scrapy import Item


def has_schema(cls: type) -> bool:
    return issubclass(cls, Item) and hasattr(cls, "merge_schema") and hasattr(cls, "validator")


def refuses(item: Any, values: Mapping[str, object]) -> bool:
    """Do these values bring a new objection? A later pipeline may yet meet an old one."""

    def objections(fields: Mapping[str, object]) -> set[str]:
        return {error.message for error in item.validator.iter_errors(fields)}

    after = objections({**item, **values})
    return bool(after) and not after <= objections(dict(item))
