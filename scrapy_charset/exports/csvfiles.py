"""CSV and TSV, with whatever title, blank rows and quoting they came with."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from .csvrecords import Record, RecordReader, Shape, unquote
from .visitor import Place, Visitor

_MOST_TITLE_LINES = 30


def rewrite_csv(blocks: Iterable[str], visitor: Visitor, shape: Shape) -> Iterator[str]:
    delimiter, is_suspect = shape.delimiter, visitor.is_suspect
    names: list[str] | None = None
    padded = False
    for record in RecordReader(delimiter).read(blocks):
        cells = record.cells
        if not record.text.strip(f" \t\r\n{delimiter}"):
            yield record.text
        elif cells is None:
            visitor.rows += names is not None
            visitor.malformed(record.line, "a quote is never closed, or text follows it")
            yield record.text
        elif names is None:
            if _is_header(record, cells, shape):
                names = [unquote(cell).strip() or f"column {i}" for i, cell in enumerate(cells, 1)]
                # In "a, b, c" the space belongs to the separator.
                padded = len(cells) > 1 and all(c != c.strip(" ") for c in cells[1:-1] or cells[1:])
            yield _edit(record, ["(header)"] * len(cells), visitor, delimiter, trim=False)
        else:
            visitor.rows += 1
            if len(cells) != len(names) and not _has_only_empty_extras(cells, len(names)):
                reason = f"{len(cells)} cells, where the header has {len(names)}"
                visitor.malformed(record.line, reason)
                yield record.text
            elif any(map(is_suspect, map(unquote, cells) if '"' in record.text else cells)):
                yield _edit(record, names, visitor, delimiter, trim=not padded)
            else:
                yield record.text


def _is_header(record: Record, cells: list[str], shape: Shape) -> bool:
    """A spreadsheet pads a title with empty cells, so a header is a row that is mostly filled."""
    filled = sum(bool(unquote(cell).strip()) for cell in cells)
    is_full = len(cells) > 1 and filled >= max(2, shape.width / 2)
    unnamed_index = len(cells) == 2 == shape.width and not cells[0]
    return is_full or unnamed_index or shape.width == 1 or record.line > _MOST_TITLE_LINES


def _has_only_empty_extras(cells: list[str], width: int) -> bool:
    return len(cells) > width and not "".join(cells[width:]).strip()


def _edit(record: Record, names: list[str], visitor: Visitor, delimiter: str, *, trim: bool) -> str:
    assert record.cells is not None
    cells = list(record.cells)
    for index, (name, cell) in enumerate(zip(names, record.cells, strict=False)):
        text = unquote(cell)
        if visitor.is_suspect(text):
            place = Place((name,), visitor.rows, record.line, trim, spreadsheet=True)
            if (new := visitor.visit(text, place)) != text:
                cells[index] = _spell_like(new, cell, delimiter, alone=len(cells) == 1)
    return delimiter.join(cells) + record.text[len(record.text.rstrip("\r\n")) :]


def _spell_like(text: str, old: str, delimiter: str, *, alone: bool) -> str:
    quoted = '"' + text.replace('"', '""') + '"'
    if unquote(old) != old:
        return old[: old.index('"')] + quoted + old[old.rindex('"') + 1 :]
    needs_quotes = delimiter in text or text.lstrip(" ").startswith('"') or (alone and not text)
    return quoted if needs_quotes else text
