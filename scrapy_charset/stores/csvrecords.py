"""Splitting CSV into records and cells that keep their own spelling, which `csv` cannot."""

from __future__ import annotations

import re
from collections import Counter, deque
from collections.abc import Iterator
from html.entities import html5
from itertools import islice
from typing import NamedTuple

from .lines import lines_of

_RARE_CONTROLS = "\x01\x1f"  # Hive's delimiter, and ASCII's own
CONTROLS = f"\t{_RARE_CONTROLS}"
DELIMITERS = f",;{CONTROLS}|"
# A quoted cell that runs over lines for longer than this is taken for a missing quote.
LONGEST_CELL = 16 * 1024 * 1024
_SNIFFED_RECORDS = 200
_ENTITY = re.compile(r"&(?:amp;)*(#?\w+;)")
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\r?\n')


class Record(NamedTuple):
    line: int
    text: str  # as written, with its line end
    cells: list[str] | None  # as written, with their quotes; None if malformed


def unquote(cell: str) -> str:
    bare = cell.strip(" ")
    is_quoted = len(bare) > 1 and bare[0] == '"' == bare[-1]
    return bare[1:-1].replace('""', '"') if is_quoted else cell


class RecordReader:
    def __init__(self, delimiter: str) -> None:
        self._delimiter = delimiter
        other, inside = f"[^{re.escape(delimiter)}]", '[^"]*(?:""[^"]*)*'
        cell = f'(?: *"{inside}"(?!") *|(?! *"){other}*)'
        self._cell = re.compile(f"({cell})(?:{re.escape(delimiter)}|\\Z)")
        self._whole = re.compile(f"{cell}(?:{re.escape(delimiter)}{cell})*")
        self._cells = re.compile(f"({cell}){re.escape(delimiter)}").findall
        self._open_cell = re.compile(f' *"{inside}\\Z')
        line_cell = f'(?: *"{inside}" *|(?! *")[^{re.escape(delimiter)}\\r\\n]*)'
        cells = f"(?:{line_cell}{re.escape(delimiter)})*"
        self._record = re.compile(f'[^"\\r\\n]*(?:\\r\\n?|\\n)|{cells}{line_cell}(?:\\r\\n?|\\n)')
        self._unfinished = re.compile(f'{cells} *"{inside}\\Z')

    def whole_records(self, text: str) -> int:
        """Where the last record starts, if a quote in it is still open; else the text's end."""
        at, last_quote = 0, text.rfind('"')
        while at <= last_quote:
            if record := self._record.match(text, at):
                at = record.end()
            elif len(text) - at < LONGEST_CELL and self._unfinished.match(text, at):
                return at
            else:
                at += len(next(lines_of(text[at : at + 65536])))
        return len(text)

    def _split(self, text: str) -> tuple[list[str] | None, bool]:
        """The cells, or None and whether the trouble is only a quote that is still open."""
        if self._whole.fullmatch(text):  # most lines, in C
            return self._cells(text + self._delimiter), False
        cells: list[str] = []
        at = 0
        while match := self._cell.match(text, at):
            cells.append(match[1])
            if match.end(1) == len(text):
                return cells, False
            at = match.end()
        return None, self._open_cell.match(text, at) is not None

    def read(self, text: str, number: int = 1) -> Iterator[Record]:
        """*number* is the first line's."""
        source = lines_of(text)
        unread: deque[str] = deque()

        def next_line() -> str:
            return unread.popleft() if unread else next(source, "")

        while line := next_line():
            bare = line.rstrip("\r\n")
            if '"' not in line:
                yield Record(number, line, bare.split(self._delimiter))
                number += 1
                continue
            taken = [line]
            cells, is_open = self._split(bare)
            if is_open:
                cells = self._read_on(taken, iter(next_line, ""), unread)
            if cells is None and self._delimiter in CONTROLS and len(taken) == 1:
                cells = bare.split(self._delimiter)  # many writers of these never quote
            yield Record(number, "".join(taken), cells)
            number += len(taken)

    def _read_on(
        self, taken: list[str], lines: Iterator[str], unread: deque[str]
    ) -> list[str] | None:
        """Extend a record to its closing quote. If none fits, give the later lines back."""
        size, last_opened = 0, 1
        for line in lines:
            taken.append(line)
            size += len(line) + 64  # a short line costs more than its characters
            if '"' in line:
                cells, is_open = self._split('"' + line.rstrip("\r\n"))
                if cells is not None:
                    return self._split("".join(taken).rstrip("\r\n"))[0]
                if not is_open:
                    break
                if not self._open_cell.match('"' + line):
                    last_opened = len(taken)
            if size > LONGEST_CELL:
                break
        unread.extendleft(reversed(taken[last_opened:]))
        del taken[last_opened:]
        return None


class Shape(NamedTuple):
    regularity: float  # the share of records that have the usual width
    width: int
    delimiter: str
    rivals: str = ""  # other delimiters that give a table too

    @property
    def is_table(self) -> bool:
        return self.width > 1 and self.regularity >= 0.6


def find_shape(head: str, delimiters: str) -> Shape:
    """The delimiter that gives the most regular table. The first one is the default."""
    if len(delimiters) > 1 and (hint := _EXCEL_HINT.match(head)):
        delimiters = hint[1]
    first = next(lines_of(head.lstrip("\r\n")), "")
    if len(delimiters) > 1:  # a control that the first line lacks is damage
        delimiters = "".join(d for d in delimiters if d in first or d not in _RARE_CONTROLS)
    if len(delimiters) > 1 and ";" not in first:  # and the `;` of `&amp;` divides nothing
        head = _ENTITY.sub(lambda found: "&" if _is_entity(found[1]) else f"&{found[1]}", head)
    shapes = [_shape(head, delimiter) for delimiter in delimiters]
    tables = [shape for shape in shapes if shape.width > 1]
    best = max(tables, key=lambda shape: shape[:2], default=shapes[0])
    rivals = {shape.delimiter for shape in shapes if shape.is_table}
    # Writers quote a value that holds a comma, but not one that holds these.
    if best.delimiter not in first and (best.width == 2 or best.delimiter in ";|"):
        rivals.update(delimiters)  # a title, or the header of its only column
    rivals.discard(best.delimiter)
    is_sure = best.delimiter == "\t" or best.width == 1  # values seldom hold tabs
    return best if is_sure else best._replace(rivals="".join(sorted(rivals)))


def _is_entity(name: str) -> bool:
    return name[0] == "#" or name in html5


def _shape(head: str, delimiter: str) -> Shape:
    records = islice(RecordReader(delimiter).read(head), _SNIFFED_RECORDS)
    widths = Counter(len(record.cells or ()) for record in records if record.text.strip())
    total = widths.total()
    del widths[0]
    # Titles and footnotes are one cell wide, and in a short file can outnumber the rows.
    if widths[1] <= 4 and widths.total() - widths[1] >= 2:
        del widths[1]
    width = max(widths, key=lambda width: (widths[width], width), default=1)
    return Shape(widths[width] / (total or 1), width, delimiter)
