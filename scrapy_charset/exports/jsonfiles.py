"""JSON Lines and JSON. Rows are parsed only to check them; edits are made in their own text."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from .visitor import Place, Visitor, count_lines, lines_of

# Pairs keep repeated keys, and `len` keeps huge numbers from being converted.
_parse = json.JSONDecoder(object_pairs_hook=tuple, parse_int=len, parse_float=len).raw_decode
_TOKEN = re.compile(r'("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|[\[\]{}]')
_BETWEEN_ROWS = re.compile(r"[\s,\]\ufeff]*")
_SPACE = re.compile(r"[\s\ufeff]*")


def is_json(text: str) -> bool:
    try:
        return _parse(text.strip())[1] == len(text.strip())
    except (ValueError, RecursionError):
        return False


def rewrite_json_lines(blocks: Iterable[str], visitor: Visitor) -> Iterator[str]:
    for number, line in enumerate(lines_of(blocks), 1):
        record = line.strip(" \t\r\n\ufeff")
        if not record:
            yield line
            continue
        visitor.rows += 1
        try:
            value, end = _parse(record)
            if end != len(record):
                raise json.JSONDecodeError("Extra data", record, end)
        except (json.JSONDecodeError, RecursionError) as error:
            visitor.malformed(number, _reason(error))
            yield line
        else:
            yield _edit(line, number, visitor) if _has_suspect(value, visitor) else line


def rewrite_json(blocks: Iterable[str], visitor: Visitor) -> Iterator[str]:
    """Rows are the members of the top array, or of several, as `-o` leaves after two runs."""
    blocks = iter(blocks)
    text, at, line, in_array = "", 0, 1, False
    while True:
        gap = (_BETWEEN_ROWS if in_array else _SPACE).match(text, at)
        assert gap
        start = end = gap.end()
        in_array = in_array and "]" not in gap[0]
        line += count_lines(text, at, start)
        yield gap[0]
        if text.startswith("[", start) and not in_array:
            in_array, at = True, start + 1
            yield "["
            continue
        try:
            value, end = _parse(text, start)
        except (json.JSONDecodeError, RecursionError) as error:
            # No token spans lines, so a row that goes on in the next block fails at the very end.
            ran_out = isinstance(error, json.JSONDecodeError) and error.pos >= len(text)
            if ran_out and (more := _take(blocks, len(text) - start)):
                text, at = text[start:] + more, 0
                continue
            if start == len(text):
                break
            visitor.rows += 1
            visitor.malformed(line, _reason(error))
            end = _next_row(text, start)
            yield text[start:end]
        else:
            visitor.rows += 1
            row = text[start:end]
            yield _edit(row, line, visitor) if _has_suspect(value, visitor) else row
        line += count_lines(text, start, end)
        at = end
    if in_array:
        visitor.malformed(line, "the array is never closed")


def _take(blocks: Iterator[str], size: int) -> str:
    """At least *size* characters, so that one huge row is parsed a few times, not many."""
    taken = []
    for block in blocks:
        taken.append(block)
        if (size := size - len(block)) <= 0:
            break
    return "".join(taken)


def _next_row(text: str, start: int) -> int:
    """Where the next line begins that is indented like this row, and opens or ends rows."""
    indent = text[text.rfind("\n", 0, start) + 1 : start]
    indent = indent if indent.isspace() else ""
    match = re.compile(rf"(?<=\n)(?:{re.escape(indent)}[{{\[]|\])").search(text, start + 1)
    return match.start() if match else len(text)


def _reason(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"not valid JSON ({error.msg.removesuffix(' at')})"
    return "JSON nested too deeply to check"


def _has_suspect(value: Any, visitor: Visitor) -> bool:
    pending, is_suspect = [value], visitor.is_suspect
    while pending:
        value = pending.pop()
        if type(value) is tuple:
            for _, member in value:
                if type(member) is not str:
                    pending.append(member)
                elif is_suspect(member):
                    return True
        elif type(value) is list:
            pending += value
        elif type(value) is str and is_suspect(value):
            return True
    return False


def _edit(row: str, line: int, visitor: Visitor) -> str:
    keys: list[str | None] = []  # one for each open container; None in an array
    counted = 0

    def replace(token: re.Match[str]) -> str:
        nonlocal line, counted
        if not token[1]:
            keys.append(None) if token[0] in "[{" else keys.pop()
            return token[0]
        text = json.loads(token[1])
        if token[2]:
            keys[-1] = text
        elif visitor.is_suspect(text):
            line += count_lines(row, counted, token.start())
            counted = token.start()
            path = tuple(key for key in keys if key is not None)
            if (new := visitor.visit(text, Place(path, visitor.rows, line))) != text:
                return _spell_like(new, token[1])
        return token[0]

    return _TOKEN.sub(replace, row)


def _spell_like(text: str, old: str) -> str:
    """Write a string with the same kinds of escapes as the one it replaces."""
    has_surrogate = any("\ud800" <= char <= "\udfff" for char in text)
    new = json.dumps(text, ensure_ascii=old.isascii() or has_surrogate)
    return new.replace("/", "\\/") if "\\/" in old.replace("\\\\", "") else new
