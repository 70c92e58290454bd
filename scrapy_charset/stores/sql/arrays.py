"""PostgreSQL's text for an array, such as `[0:1]={a,"b c"}`. Drivers drop those bounds."""

from __future__ import annotations

import re
from typing import Any

_TOKEN = re.compile(r'"([^"\\]*(?:\\.[^"\\]*)*)"|[{}]|[^{},"]+', re.DOTALL)
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)


def bounds_of(literal: str) -> str:
    return literal[: literal.index("{")]


def members_of(literal: str) -> list[Any]:
    """Strings and None, in a list for each dimension."""
    lists: list[list[Any]] = [[]]
    for token in _TOKEN.finditer(literal, literal.index("{")):
        if token[0] == "{":
            lists.append([])
        elif token[0] == "}":
            members = lists.pop()
            lists[-1].append(members)
        elif token[1] is None:
            lists[-1].append(None if token[0] == "NULL" else token[0])
        else:
            lists[-1].append(_ESCAPE.sub(r"\1", token[1]))
    return list(lists[0][0])


def spell(value: Any) -> str:
    if isinstance(value, list):
        return "{" + ",".join(map(spell, value)) + "}"
    return "NULL" if value is None else '"' + re.sub(r'["\\]', r"\\\g<0>", value) + '"'
