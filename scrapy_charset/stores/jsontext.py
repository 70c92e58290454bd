"""One JSON value as text: its strings are edited in place, and its keys and numbers stay."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

STRING = r'"[^"\\]*(?:\\.[^"\\]*)*"'
NAMES_A_KEY = "they name keys, which programs look up"
_TOKEN = re.compile(rf"({STRING})(\s*:)?|[\[\]{{}}]")
# A string on its own is a quotation, unless it has JSON's escapes.
_DOCUMENT = re.compile(r'\s*(?:[\[{][^"]*"|".*\\u)')

# Pairs keep repeated keys, and numbers stay as they are spelt, however huge.
parse = json.JSONDecoder(
    object_pairs_hook=tuple, parse_int=str.encode, parse_float=str.encode, parse_constant=str.encode
).raw_decode


def is_json(text: str) -> bool:
    try:
        return parse(text.strip())[1] == len(text.strip())
    except (ValueError, RecursionError):
        return False


def may_be_document(text: str) -> bool:
    return _DOCUMENT.match(text) is not None


def keys_of(text: str) -> set[str]:
    """A value may name one, as a table's list of columns does, and then has to stay like it."""
    keys = {string for string, colon in _TOKEN.findall(text) if colon}
    return set(json.loads(f"[{','.join(keys)}]"))


def edit_strings(
    text: str, edit: Callable[[str, list[str], int], str], see_key: Callable[[str], None]
) -> str:
    """*edit* is given each string, the keys that lead to it, and its offset."""
    keys: list[str | None] = []  # one for each open container; None in an array

    def replace(token: re.Match[str]) -> str:
        if not token[1]:
            keys.append(None) if token[0] in "[{" else keys.pop()
            return token[0]
        old = json.loads(token[1])
        if token[2]:
            keys[-1] = old
            see_key(old)
            return token[0]
        new = edit(old, [key for key in keys if key is not None], token.start())
        return token[0] if new == old else _spell_like(new, token[1])

    return _TOKEN.sub(replace, text)


def _spell_like(text: str, old: str) -> str:
    """Write a string with the same kinds of escapes as the one it replaces."""
    has_surrogate = any("\ud800" <= char <= "\udfff" for char in text)
    new = json.dumps(text, ensure_ascii=old.isascii() or has_surrogate)
    return new.replace("/", "\\/") if "\\/" in old.replace("\\\\", "") else new


def contents(text: str) -> Iterator[Any]:
    """All that a parser finds in the text, in order, with each container's kind and size."""
    pending = [parse(text.strip().strip(" \t\r\n\ufeff"))[0]]
    while pending:
        value = pending.pop()
        if isinstance(value, list | tuple):
            yield type(value), len(value)
            pending += reversed(value)
        else:
            yield value
