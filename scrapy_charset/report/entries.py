"""Reading one line of a changes file or a report file."""

from __future__ import annotations

import json
from typing import Any

from ..decoding import result
from ..recording import changes
from .verdicts import KINDS

Entry = dict[str, Any]
UNNAMED = "(unnamed)"

_MISLABELLED = {result.WRONG_HEADER, result.WRONG_META, result.FALSE_BOM, result.MIXED, result.GZIP}
_TEXTS = ("spider", "url", "field", "before", "after", "explanation", "encoding_used")
_TEXTS_OF_COMPARE = ("advice", "traceback")


class Malformed(ValueError):
    """The message says what is wrong with the line."""


def parse(line: str) -> Entry:
    try:
        entry = json.loads(line)
    except (ValueError, RecursionError):
        entry = None
    if not isinstance(entry, dict):
        raise Malformed("not a JSON object")
    if entry.get("version") != changes.VERSION:
        raise Malformed(f"its version is not {changes.VERSION}")
    names = entry.get("kinds", entry.get("problems") if entry.get("encoding_used") else None)
    if not (
        _is_names(names)
        and _has_texts(entry, _TEXTS + _TEXTS_OF_COMPARE)
        and ("omitted" not in entry or _is_omitted(entry["omitted"]))
        and ("closed" not in entry or _is_closed(entry["closed"]))
    ):
        raise Malformed("no line of a changes file or a report file")
    if is_page(entry):
        entry["explanation"] = f"read as {entry['encoding_used']}: {', '.join(entry['problems'])}"
    return entry


def is_page(entry: Entry) -> bool:
    """A report file has a line for every page."""
    return "kinds" not in entry


def spider_of(entry: Entry) -> str:
    return entry.get("spider") or UNNAMED


def kinds_of(entry: Entry) -> list[str]:
    """Worst first, and without those that only a later release knows."""
    if is_page(entry):
        problems = entry["problems"]
        is_lost = result.REPLACEMENT_CHARS in problems and result.BINARY not in problems
        return ["lost"] * is_lost + ["mislabelled"] * (not _MISLABELLED.isdisjoint(problems))
    names = [*entry["kinds"], "workaround"] if entry.get("workaround") else entry["kinds"]
    return [kind for kind in KINDS if kind in names]


def _is_names(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(name, str) for name in value)


def _has_texts(entry: Entry, keys: tuple[str, ...]) -> bool:
    return all(isinstance(entry[key], str | None) for key in keys if key in entry)


def _is_omitted(parts: Any) -> bool:
    return isinstance(parts, list) and all(
        isinstance(part, dict)
        and isinstance(part.get("host"), str)
        and isinstance(part.get("count"), int)
        and _is_names(part.get("kinds"))
        for part in parts
    )


def _is_closed(closed: Any) -> bool:
    return (
        isinstance(closed, dict)
        and all(isinstance(closed.get(key), int) for key in ("pages", "items"))
        and _has_texts(closed, ("mode", "finish_reason", "added_field", "unchecked"))
        and all(_is_names(closed.get(key, [])) for key in ("notes", "unreached"))
    )
