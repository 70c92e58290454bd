"""JSON Lines and JSON. Rows are parsed only to check them; edits are made in their own text."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import repeat
from typing import Any, NamedTuple

from ..items.rich_text import is_rich_text
from ..items.running_text import is_running_text
from .examiner import Examiner, Job, Place
from .jsontext import NAMES_A_KEY, STRING, contents, edit_strings, is_json, keys_of, parse
from .lines import count_lines, lines_of, whole_lines
from .rewritten import Rewritten, rewritten

# An array or object that is longer than this is entered, and its members are the rows.
LONGEST_ROW = 512 * 1024

_GAP = re.compile(r"[\s,\ufeff]*")
_KEY = re.compile(rf"({STRING})\s*:\s*")
_LONGEST_TOKEN = 16


class _Row(NamedTuple):
    text: str
    line: int
    path: tuple[str, ...] = ()
    fault: str | None = None


def json_lines_jobs(blocks: Iterable[str]) -> Iterator[Job[Rewritten]]:
    return (partial(_rewrite_lines, block, line) for line, block in whole_lines(blocks))


def _rewrite_lines(block: str, start: int, examiner: Examiner) -> Rewritten:
    parts = (lines := list(lines_of(block))).copy()
    for index, line in enumerate(lines):
        if not (record := line.strip(" \t\r\n\ufeff")):
            continue
        examiner.rows += 1
        try:
            value, end = parse(record)
            if end != len(record):
                raise json.JSONDecodeError("Extra data", record, end)
        except (json.JSONDecodeError, RecursionError) as error:
            examiner.malformed(start + index, _reason(error))
        else:
            if _has_suspect(value, examiner):
                parts[index] = _edit(line, Place((), examiner.rows, start + index), examiner)
    return rewritten(lines, parts)


def edit_document(text: str, place: Place, examiner: Examiner) -> str:
    """One JSON value, as a database holds it. What is not JSON is a string like any other."""
    if not is_json(text):
        return examiner.visit(text, place) if examiner.is_suspect(text) else text
    return _edit(text, place, examiner) if _has_suspect(parse(text.strip())[0], examiner) else text


def json_jobs(blocks: Iterable[str]) -> Iterator[Job[Rewritten]]:
    parts: list[str | _Row] = []
    size = 0
    for part in _split(iter(blocks)):
        parts.append(part)
        if (size := size + len(part if isinstance(part, str) else part.text) + 16) > LONGEST_ROW:
            yield partial(_rewrite_rows, parts)
            parts, size = [], 0
    yield partial(_rewrite_rows, parts)


def _rewrite_rows(parts: list[str | _Row], examiner: Examiner) -> Rewritten:
    def rewrite(row: _Row) -> str:
        examiner.rows += bool(row.text)
        if row.fault:
            examiner.malformed(row.line, row.fault)
            return row.text
        return edit_document(row.text, Place(row.path, examiner.rows, row.line), examiner)

    old = [part if isinstance(part, str) else part.text for part in parts]
    return rewritten(old, [part if isinstance(part, str) else rewrite(part) for part in parts])


def _split(blocks: Iterator[str]) -> Iterator[str | _Row]:
    """Rows are the members of the top array, or of several, as `-o` leaves after two runs."""
    text, at, line, wanted, is_all = "", 0, 1, LONGEST_ROW, False
    entered: list[tuple[str, tuple[str, ...]]] = []  # each container's closing bracket and path
    while True:
        if len(text) - at < wanted and not is_all:
            more = _take(blocks, wanted)
            text, at, is_all = text[at:] + more, 0, not more
            continue
        closer, path = entered[-1] if entered else ("", ())
        start = end = _GAP.match(text, at).end()  # type: ignore[union-attr]
        if closer == "}" and (key := _KEY.match(text, start)) and is_json(key[1]):
            start = end = key.end()
            path = (*path, json.loads(key[1]))
        row, first = None, text[start : start + 1]
        if not first and is_all:
            yield text[at:]
            break
        if first and first == closer:
            entered.pop()
            start = end = start + 1
        elif first == "[" and not entered:
            entered.append(("]", path))
            start = end = start + 1
        elif first:
            row_line = line + count_lines(text, at, start)
            end, fault = _end_of_row(text, start, is_all=is_all)
            if end:
                row = _Row(text[start:end], row_line, path, fault)
            elif first in "[{":
                entered.append(("]" if first == "[" else "}", path))
                start = end = start + 1
            else:  # one huge string
                wanted = 2 * (len(text) - at)
                continue
        yield text[at:start]
        if row:
            yield row
        line, at, wanted = line + count_lines(text, at, end), end, LONGEST_ROW
    if entered:
        what = "array" if entered[0][0] == "]" else "object"
        yield _Row("", line + count_lines(text, at), fault=f"the {what} is never closed")


def _end_of_row(text: str, start: int, *, is_all: bool) -> tuple[int, str | None]:
    """Where the row ends, or 0 if it goes on beyond the text; and what is wrong with it."""
    try:
        return parse(text, start)[1], None
    except json.JSONDecodeError as error:
        ran_out = error.pos > len(text) - _LONGEST_TOKEN or error.msg.startswith("Unterminated")
        return (0, None) if ran_out and not is_all else (_next_row(text, start), _reason(error))
    except RecursionError as error:
        return _next_row(text, start), _reason(error)


def _take(blocks: Iterator[str], size: int) -> str:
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
    after = rf"(?<=\n)(?:{re.escape(indent)}[{{\[]|\])"
    match = re.compile(after).search(text, start + 1)
    return match.start() if match else len(text)


def _reason(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"not valid JSON ({error.msg.removesuffix(' at')})"
    return "JSON nested too deeply to check"


def _has_suspect(value: Any, examiner: Examiner) -> bool:
    pending, is_suspect = [value], examiner.is_suspect
    while pending:
        value = pending.pop()
        if type(value) is tuple:
            for key, member in value:
                if not key.isascii() and examiner.is_garbled_name(key):
                    return True
                if type(member) is not str:
                    pending.append(member)
                elif is_suspect(member):
                    return True
        elif type(value) is list:
            pending += value
        elif type(value) is str and is_suspect(value):
            return True
    return False


def _in_running_text(row: str) -> Iterator[bool]:
    """For each string that is no key, in order: do its spaces part it from the next word?"""
    pending = [(parse(row.strip().strip(" \t\r\n\ufeff"))[0], False)]
    while pending:
        value, is_piece = pending.pop()
        if type(value) is str:
            yield is_piece
        elif type(value) is tuple:
            pending += ((member, is_piece) for _, member in reversed(value))
        elif type(value) is list:
            runs = [dict(member) if type(member) is tuple else member for member in value]
            is_text = is_piece or is_running_text(value) or is_rich_text(runs)
            pending += zip(reversed(value), repeat(is_text))


def _edit(row: str, place: Place, examiner: Examiner) -> str:
    line, counted, since, names = place.line, 0, len(examiner.edits), keys_of(row)
    pieces = _in_running_text(row) if place.trim and "[" in row else repeat(False)

    def edit(text: str, keys: list[str], at: int) -> str:
        nonlocal line, counted
        trim = not next(pieces) and place.trim
        if not examiner.is_suspect(text):
            return text
        line, counted = line and line + count_lines(row, counted, at), at
        where = place._replace(path=(*place.path, *keys), line=line, trim=trim)
        return examiner.visit(text, where, lambda new: NAMES_A_KEY if text in names else None)

    if (new := edit_strings(row, edit, partial(examiner.visit_name, place=place))) != row:
        where = f"line {place.line}" if place.line else place.field
        examiner.confirm(since, contents(row), contents(new), where)
    return new
