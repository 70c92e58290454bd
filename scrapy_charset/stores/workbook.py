""".xlsx: the strings are edited in their own XML, and every other byte is copied.

A workbook keeps most strings once, in a shared table, so each is found at its first cell.
"""

from __future__ import annotations

import codecs
import html
import re
import shutil
import zipfile
import zlib
from array import array
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import groupby
from typing import IO
from xml.sax.saxutils import escape

from .errors import StoreError
from .examiner import Examiner, Job, Place

MOST_UNPACKED = 1024 * 1024 * 1024
_BLOCK_SIZE = 512 * 1024
_HEADER_ROWS = 10

_NS = r"(?:\w+:)?"
_ITEM = re.compile(rf"<{_NS}si(?:\s[^<>]*)?(?:/>|(?<!/)>.*?</{_NS}si>)", re.DOTALL)
_ROW = re.compile(rf"<{_NS}row\b([^<>]*?)(?:/>|>(.*?)</{_NS}row>)", re.DOTALL)
_CELL = re.compile(rf"<{_NS}c\b([^<>]*?)(?:/>|>(.*?)</{_NS}c>)", re.DOTALL)
_TEXT = re.compile(rf"(<{_NS}t)(\s[^<>]*)?(?<!/)>([^<]*)(?=<)")
_INDEX = re.compile(rf"<{_NS}v>\s*(\d+)")
_REFERENCE = re.compile(r"""\br=["']([A-Z]*)(\d*)""")
_IS_SHARED = re.compile(r"""\bt=["']s["']""")
_PART = re.compile(r"<(?:\w+:)?Override\b[^<>]*>")
_TABLE_COLUMN = re.compile(r'tableColumn\b[^<>]*?\sname="([^"]*)"')
# How Excel spells the characters that XML cannot hold.
_ESCAPED = re.compile("_x([0-9A-Fa-f]{4})_")
_NEEDS_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_REFERENCES = re.compile(r"&(?:#(\d+)|#x([0-9a-fA-F]+)|\w+);")

_Part = tuple[str, str]  # the name of a file in the zip, and some of its text


@contextmanager
def _as_export_errors() -> Iterator[None]:
    try:
        yield
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        UnicodeError,
        KeyError,
        RuntimeError,
    ) as error:
        raise StoreError(f"the workbook is damaged, or is no .xlsx ({error})") from None


class Workbook:
    def __init__(self, stream: IO[bytes], skip_fields: frozenset[str]) -> None:
        self._skip = skip_fields
        with _as_export_errors():
            self._zip = zipfile.ZipFile(stream)
            # `zipfile` never gives more than a member's stated size.
            size = sum(member.file_size for member in self._zip.infolist())
            if size > MOST_UNPACKED:
                raise StoreError(
                    f"the workbook unpacks to {size >> 20} MiB, "
                    f"over the limit of {MOST_UNPACKED >> 20} MiB"
                )
            types = _PART.findall(self._zip.read("[Content_Types].xml").decode())
            self._sheets, self._tables, self._strings = (
                [
                    name[1]
                    for part in types
                    if f".{kind}+xml" in part and (name := re.search('PartName="/([^"]*)', part))
                ]
                for kind in ("worksheet", "table", "sharedStrings")
            )
            self._strings = [name for name in self._strings if name in self._zip.namelist()]
        if not self._sheets:
            raise StoreError("this zip file is no .xlsx workbook")
        self.rows = 0

    def _blocks(self, name: str, element: str) -> Iterator[str]:
        """The part's text, cut after *element*s."""
        pending, ending = "", re.compile(rf".*</{_NS}{element}>", re.DOTALL)
        with self._zip.open(name) as file:
            for block in codecs.iterdecode(iter(partial(file.read, _BLOCK_SIZE), b""), "utf-8"):
                if whole := ending.match(block):
                    yield pending + whole[0]
                    pending = block[whole.end() :]
                else:
                    pending += block
        yield pending

    def jobs(self) -> Iterator[Job[_Part]]:
        with _as_export_errors():
            # A table whose header cell differs from its column's name is corrupt to Excel.
            tables = " ".join(self._zip.read(name).decode() for name in self._tables)
            fixed = frozenset(map(_unescape, _TABLE_COLUMN.findall(tables)))
            headers = {sheet: self._header(sheet) for sheet in self._sheets}
            uses = _Uses()
            for sheet, (header_row, names) in headers.items():
                last, counted = 0, header_row
                for block in self._blocks(sheet, "row"):
                    if "inlineStr" in block:
                        yield partial(_rewrite_sheet, sheet, block, last, header_row, names, fixed)
                    else:
                        yield partial(_copy, sheet, block)
                    for last, column, attributes, content in _cells(block, last):  # noqa: B020
                        self.rows, counted = self.rows + (last > counted), max(last, counted)
                        if _IS_SHARED.search(attributes) and (index := _INDEX.search(content)):
                            field = _field(last, column[1], header_row, names)
                            uses.add(int(index[1]), last, field, wins=field in self._skip)
            for name in self._strings:
                first = 0
                for block in self._blocks(name, "si"):
                    count = len(_ITEM.findall(block))
                    yield partial(
                        _rewrite_strings, name, block, uses.between(first, first + count), fixed
                    )
                    first += count

    def _header(self, sheet: str) -> tuple[int, dict[str, str]]:
        """The first of the top rows that has the most strings, and its names by column."""
        rows: dict[int, dict[str, int | str]] = {}
        for row, (_, column), attributes, content in _cells(next(self._blocks(sheet, "row")), 0):
            if len(rows) > _HEADER_ROWS:
                break
            if _IS_SHARED.search(attributes) and (index := _INDEX.search(content)):
                rows.setdefault(row, {})[column] = int(index[1])
            elif "inlineStr" in attributes:
                rows.setdefault(row, {})[column] = _text_of(content)
        row = max(rows, key=lambda number: len(rows[number]), default=0)
        wanted = {value for value in rows.get(row, {}).values() if isinstance(value, int)}
        items = (
            item
            for name in self._strings
            for b in self._blocks(name, "si")
            for item in _ITEM.findall(b)
        )
        numbered = zip(range(max(wanted, default=-1) + 1), items, strict=False)
        texts: dict[int | str, str] = {i: _text_of(item) for i, item in numbered if i in wanted}
        return row, {c: texts.get(v, str(v)).strip() for c, v in rows.get(row, {}).items()}

    def write(self, parts: Iterable[_Part], file: IO[bytes]) -> None:
        edited = {*self._sheets, *self._strings}
        with _as_export_errors(), zipfile.ZipFile(file, "w") as output:
            for member in self._zip.infolist():
                if member.filename not in edited:
                    with self._zip.open(member) as old, output.open(_like(member), "w") as new:
                        shutil.copyfileobj(old, new)
            for name, texts in groupby(parts, key=lambda part: part[0]):
                with output.open(_like(self._zip.getinfo(name)), "w") as new:
                    for _, text in texts:
                        new.write(text.encode())


class _Uses:
    """Each shared string's first row and field, in a few bytes."""

    def __init__(self) -> None:
        self._rows, self._fields = array("I"), array("I")
        self._names: dict[str, int] = {"": 0}

    def add(self, index: int, row: int, field: str, *, wins: bool) -> None:
        if index >= len(self._rows):
            if index > MOST_UNPACKED // 16:
                return
            for numbers in (self._rows, self._fields):
                numbers.frombytes(bytes(numbers.itemsize * (index + 1024 - len(numbers))))
        if wins or not self._rows[index]:
            self._rows[index] = row
            self._fields[index] = self._names.setdefault(field, len(self._names))

    def between(self, start: int, end: int) -> list[tuple[int, str]]:
        names = list(self._names)
        pairs = zip(self._rows[start:end], self._fields[start:end], strict=True)
        return [(row, names[field]) for row, field in pairs]


def _like(member: zipfile.ZipInfo) -> zipfile.ZipInfo:
    twin = zipfile.ZipInfo(member.filename, member.date_time)
    twin.compress_type, twin.external_attr = member.compress_type, member.external_attr
    return twin


def _cells(block: str, row: int) -> Iterator[tuple[int, tuple[int, str], str, str]]:
    """Each cell's row, its content's offset and its column, its attributes and its content."""
    for match in _ROW.finditer(block):
        number = _REFERENCE.search(match[1])
        row = int(number[2]) if number and number[2] else row + 1
        for position, cell in enumerate(_CELL.finditer(block, *match.span()), 1):
            if cell[2]:
                reference = _REFERENCE.search(cell[1])
                yield (
                    row,
                    (cell.start(2), reference[1] if reference else str(position)),
                    cell[1],
                    cell[2],
                )


def _field(row: int, column: str, header_row: int, names: dict[str, str]) -> str:
    return "(header)" if row <= header_row else names.get(column) or f"column {column}"


def _copy(name: str, block: str, examiner: Examiner) -> _Part:
    return name, block


def _rewrite_sheet(
    name: str,
    block: str,
    last: int,
    header_row: int,
    names: dict[str, str],
    fixed: frozenset[str],
    examiner: Examiner,
) -> _Part:
    parts, at = [], 0
    for row, (start, column), attributes, content in _cells(block, last):
        if "inlineStr" in attributes:
            new = _edit(content, row, _field(row, column, header_row, names), fixed, examiner)
            if new != content:
                parts += [block[at:start], new]
                at = start + len(content)
    return name, "".join([*parts, block[at:]])


def _rewrite_strings(
    name: str, block: str, uses: list[tuple[int, str]], fixed: frozenset[str], examiner: Examiner
) -> _Part:
    places = iter(uses)

    def replace(item: re.Match[str]) -> str:
        row, field = next(places, (0, ""))
        return _edit(item[0], row, field, fixed, examiner) if row else item[0]

    return name, _ITEM.sub(replace, block)


def _edit(xml: str, row: int, field: str, fixed: frozenset[str], examiner: Examiner) -> str:
    """One string, which formatting may have split into several runs."""
    runs = _TEXT.findall(xml)
    if not any(examiner.is_suspect(_unescape(run[2])) for run in runs) or _text_of(xml) in fixed:
        return xml
    place = Place((field,), row, trim=len(runs) == 1 and field != "(header)")

    def replace(run: re.Match[str]) -> str:
        old = _unescape(run[3])
        if (new := examiner.visit(old, place)) == old:
            return run[0]
        needs_space = new != new.strip() and "xml:space" not in (run[2] or "")
        attributes = (run[2] or "") + ' xml:space="preserve"' * needs_space
        spelled = _NEEDS_ESCAPE.sub(lambda char: f"_x{ord(char[0]):04X}_", new)
        return f"{run[1]}{attributes}>{escape(spelled)}"

    return _TEXT.sub(replace, xml)


def _text_of(xml: str) -> str:
    return "".join(_unescape(run[2]) for run in _TEXT.findall(xml))


def _unescape(text: str) -> str:
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")  # as an XML parser reads them
    if "&" in text:
        text = _REFERENCES.sub(_character, text)
    return _ESCAPED.sub(lambda match: chr(int(match[1], 16)), text) if "_x" in text else text


def _character(reference: re.Match[str]) -> str:
    """`html.unescape` would read `&#146;` as windows-1252."""
    if not (reference[1] or reference[2]):
        return html.unescape(reference[0])
    return chr(min(0x10FFFF, int(reference[1]) if reference[1] else int(reference[2], 16)))
