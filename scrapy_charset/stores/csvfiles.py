"""CSV and TSV, with whatever title, blank rows and quoting they came with."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice

from .csvrecords import Record, RecordReader, Shape, unquote
from .examiner import Examiner, Job, Place
from .lines import count_lines, whole_lines
from .rewritten import Rewritten, rewritten

_MOST_TITLE_LINES = 30
_IN_DOUBT = "the delimiter is in doubt, so nothing is trimmed. Give --delimiter"
_NUMBER = re.compile(r"[-+]?[\d.,]+")

# By line, the headers that start there.
_Headers = dict[int, list[str]]


def csv_jobs(
    blocks: Iterable[str], shape: Shape, head: str, *, may_be_other: bool
) -> Iterator[Job[Rewritten]]:
    reader = RecordReader(shape.delimiter)
    line, header = _find_header(reader, head, shape)
    is_in_doubt = may_be_other or _has_rivals(shape, line, header)
    rewrite = partial(_rewrite, shape.delimiter, is_in_doubt)
    current, pending, start = (line, header), "", 1
    for _, block in whole_lines(blocks):
        pending += block
        end = reader.whole_records(pending)
        text, pending = pending[:end], pending[end:]
        headers = dict([current, *_later_headers(reader, text, start, *current)])
        yield partial(rewrite, text, start, headers)
        current, start = max(headers.items()), start + count_lines(text)
    if pending:
        yield partial(rewrite, pending, start, dict([current]))


def _has_rivals(shape: Shape, line: int, header: list[str]) -> bool:
    """Only a plain header in the first line settles which of several delimiters is meant."""
    names = [cell for cell in header if cell.strip() and unquote(cell) == cell]
    is_plain = line == 1 and sum(map(bool, header)) > 1
    return bool(shape.rivals) and not (is_plain and set(shape.rivals).isdisjoint("".join(names)))


def _names(cells: list[str]) -> list[str]:
    return [unquote(cell).strip() or f"column {i}" for i, cell in enumerate(cells, 1)]


def _find_header(reader: RecordReader, head: str, shape: Shape) -> tuple[int, list[str]]:
    blank = f" \t\r\n{shape.delimiter}"
    records = (record for record in reader.read(head) if record.cells and record.text.strip(blank))
    first = list(islice(records, _MOST_TITLE_LINES))
    for record, following in zip(first, [*first[1:], None], strict=False):
        if record.cells and _is_header(record, following, shape):
            return record.line, record.cells
    return (first[0].line, first[0].cells or []) if first else (1, [])


def _is_header(record: Record, following: Record | None, shape: Shape) -> bool:
    """A spreadsheet pads a title with empty cells, so a header is a row that is mostly filled."""
    cells, below = record.cells or [], (following.cells if following else None) or []
    if shape.width == 1 or (len(cells) == 2 == shape.width and not cells[0]):  # an unnamed index
        return True
    filled = sum(bool(unquote(cell).strip()) for cell in cells)
    if filled < max(2, len(cells) / 2) or len(cells) not in (shape.width, len(below)):
        return False
    # "Sales report, January 2026" has a comma as prose has it, and names stand below it.
    is_prose = cells[1].startswith(" ") and len(below) > 1 and not below[1].startswith(" ")
    return not is_prose or any(_NUMBER.fullmatch(unquote(cell)) for cell in below)


def _later_headers(
    reader: RecordReader, text: str, start: int, line: int, header: list[str]
) -> Iterator[tuple[int, list[str]]]:
    """A feed that was appended to repeats its header, perhaps with more fields."""
    names = set(_names(header))
    if not header or not (longest := max((unquote(cell) for cell in header), key=len)):
        return
    number, at = start, 0
    for match in re.finditer(re.escape(longest), text):
        begin = max(text.rfind("\n", at, match.start()), text.rfind("\r", at, match.start())) + 1
        if begin <= at and at:
            continue
        number, at = number + count_lines(text, at, begin), begin
        cells = next(reader.read(text[begin : begin + 4096].lstrip("\ufeff"))).cells or []
        if number > line and names <= set(_names(cells)) and len(cells) > (len(names) == 1):
            yield number, cells


def _rewrite(
    delimiter: str, is_in_doubt: bool, text: str, start: int, headers: _Headers, examiner: Examiner
) -> Rewritten:
    first, blank, is_suspect = min(headers), f" \t\r\n{delimiter}", examiner.is_suspect
    names, padded = _names(headers[first]), _is_padded(headers[first])
    old, new, reader = [], [], RecordReader(delimiter)
    for record in reader.read(text, start):
        (line, part, cells), since = record, len(examiner.edits)
        if not part.strip(blank):
            pass
        elif cells is None:
            examiner.rows += line > first
            examiner.malformed(line, "a quote is never closed, or text follows it")
        elif line <= first or line in headers:
            names, padded = _names(headers[max(line, first)]), _is_padded(headers[max(line, first)])
            for name in filter(examiner.is_steered, {*_names(cells)} - {*names}):
                examiner.warn_of_unheeded(name, f"line {line}", f"line {first}")
            part = _edit(record, ["(header)"] * len(cells), examiner, delimiter, trim=False)
        else:
            examiner.rows += 1
            fits = len(cells) == len(names) or _has_only_empty_extras(cells, len(names))
            if not fits:
                reason = f"{len(cells)} cells, where the header has {len(names)}"
                examiner.malformed(line, reason, is_unread=False)
            if any(map(is_suspect, map(unquote, cells) if '"' in part else cells)):
                extras = [f"column {i + 1}" for i in range(len(names), len(cells))]
                # MySQL and Spark escape with a backslash, so a value may have been split.
                is_escaped = '\\"' in part or f"\\{delimiter}" in part
                trim = fits and not (padded or is_in_doubt or is_escaped)
                part = _edit(record, names + extras, examiner, delimiter, trim=trim)
                if is_in_doubt and examiner.trims and any(map(_has_padding, cells)):
                    examiner.warnings.add(_IN_DOUBT)
        if part != record.text:
            examiner.confirm(
                since, _cells(reader, record.text), _cells(reader, part), f"line {line}"
            )
        old.append(record.text)
        new.append(part)
    return rewritten(old, new)


def _cells(reader: RecordReader, text: str) -> list[str]:
    return [unquote(cell) for record in reader.read(text) for cell in record.cells or ()]


def _is_padded(header: list[str]) -> bool:
    """In "a, b, c" the space belongs to the separator."""
    return len(header) > 1 and all(cell != cell.strip(" ") for cell in header[1:-1] or header[1:])


def _has_padding(cell: str) -> bool:
    return (text := unquote(cell)) != text.strip()


def _has_only_empty_extras(cells: list[str], width: int) -> bool:
    return len(cells) > width and not "".join(cells[width:]).strip()


def _edit(
    record: Record, names: list[str], examiner: Examiner, delimiter: str, *, trim: bool
) -> str:
    assert record.cells is not None
    cells = list(record.cells)
    for index, (name, cell) in enumerate(zip(names, record.cells, strict=False)):
        text = unquote(cell)
        if examiner.is_suspect(text):
            place = Place((name,), examiner.rows, record.line, trim, spreadsheet=True)
            if (new := examiner.visit(text, place)) != text:
                cells[index] = _spell_like(new, cell, delimiter, alone=len(cells) == 1)
    return delimiter.join(cells) + record.text[len(record.text.rstrip("\r\n")) :]


def _spell_like(text: str, old: str, delimiter: str, *, alone: bool) -> str:
    quoted = '"' + text.replace('"', '""') + '"'
    if unquote(old) != old:
        return old[: old.index('"')] + quoted + old[old.rindex('"') + 1 :]
    breaks_row = not {delimiter, "\r", "\n"}.isdisjoint(text)
    # One that already started with a quote is from a TSV writer that never quotes.
    opens_quote = text.lstrip(" ").startswith('"') and not old.lstrip(" ").startswith('"')
    return (
        quoted
        if breaks_row or opens_quote or unquote(text) != text or (alone and not text)
        else text
    )
