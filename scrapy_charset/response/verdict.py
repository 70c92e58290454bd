"""`response.meta["charset"]`: how a page was read, in plain values that any queue can store."""

from __future__ import annotations

from typing import Any

from .plan import Plan

KEY = "charset"
# Used instead when a spider already keeps something of its own under KEY.
SPARE_KEY = "scrapy_charset"


def _is_ours(value: object) -> bool:
    return isinstance(value, dict) and "encoding_used" in value


def is_shown(meta: dict[str, Any]) -> bool:
    return _is_ours(meta.get(KEY))


def remember(meta: dict[str, Any], plan: Plan) -> None:
    decoded = plan.decoded
    meta[SPARE_KEY if KEY in meta and not _is_ours(meta[KEY]) else KEY] = {
        "encoding": decoded.encoding,
        "source": decoded.source,
        "encoding_used": decoded.encoding_used,
        "problems": list(decoded.problems),
        "confidence": decoded.confidence,
        "content_type": plan.content_type or None,
    }


def forget(meta: dict[str, Any]) -> None:
    """Drop a record that was copied from another page."""
    if KEY in meta:
        meta.pop(KEY if _is_ours(meta[KEY]) else SPARE_KEY, None)


def recall(meta: dict[str, Any]) -> dict[str, Any] | None:
    """The record, if the middleware decoded the page."""
    record = meta.get(KEY)
    return record if _is_ours(record) else meta.get(SPARE_KEY)
