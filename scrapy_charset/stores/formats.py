"""Telling what kind of export a file is, and plain text, which is what is left."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial
from itertools import chain, pairwise
from typing import NamedTuple

from .compression import format_suffix
from .csvfiles import csv_jobs
from .csvrecords import CONTROLS, DELIMITERS, find_shape
from .errors import StoreError
from .examiner import Examiner, Job, Place
from .jsonfiles import json_jobs, json_lines_jobs
from .jsontext import is_json
from .lines import lines_of, whole_lines
from .phptext import FALSE_LENGTH, lines_in_strings
from .rewritten import Rewritten, rewritten
from .suffixes import FORMATS, NOT_UNPACKED, SOURCE_CODE
from .xmlfiles import xml_jobs

_HEAD_SIZE = 256 * 1024
_JSON_START = re.compile(r'\{\s*["}]|\[\s*(?:[{\["\]]|\Z)')
_JSON_OBJECT = re.compile(r'[\s\[]*\{\s*"')  # a response may be saved under any name
_XML_START = re.compile(r"<\?xml|<items>")
_BINARY_HEADER = re.compile("(?s).{0,32}\0{4}")


class TextFile(NamedTuple):
    format: str
    jobs: Iterator[Job[Rewritten]]  # their outputs add up to the edited text
    also: tuple[str, ...] = ()  # other formats that it could be called


def text_jobs(
    blocks: Iterator[str], name: str, chosen: str | None, delimiter: str | None
) -> TextFile:
    first: list[str] = []
    while sum(map(len, first)) < _HEAD_SIZE and (block := next(blocks, "")):
        first.append(block)
    head = "".join(block[:_HEAD_SIZE] for block in first)[:_HEAD_SIZE]
    blocks = chain(first, blocks)
    suffix = format_suffix(name)
    if suffix in NOT_UNPACKED:  # packed bytes can pass for text in a legacy encoding
        raise StoreError(f"a .{suffix} file is not unpacked. Unpack it, or rename it if it is text")
    kind = chosen or ("csv" if delimiter else _guess(head, suffix))
    if kind in ("csv", "tsv"):
        delimiters = delimiter or ("\t" if kind == "tsv" and "\t" in head else DELIMITERS)
        shape = find_shape(head, delimiters)
        may_be_other = bool(suffix) and not (chosen or delimiter or suffix in FORMATS)  # as a log
        jobs = csv_jobs(blocks, shape, head, may_be_other=may_be_other)
        kind = "tsv" if shape.delimiter == "\t" else "csv"
        return TextFile(kind, jobs, ("csv", "tsv") * (shape.width == 1))
    if kind == "text":
        # Unless its name says otherwise, it may be a CSV of one column.
        rewrite = partial(_rewrite_text, not chosen and suffix not in ("txt", *SOURCE_CODE))
        also = ("csv", "tsv") + ("jsonl", "json", "xml") * (not head.strip())
        return TextFile(kind, (partial(rewrite, *block) for block in whole_lines(blocks)), also)
    jobs = {"jsonl": json_lines_jobs, "json": json_jobs, "xml": xml_jobs}[kind](blocks)
    return TextFile(kind, jobs, ("json", "jsonl") * (kind != "xml" and "\n" not in head.strip()))


def _guess(head: str, suffix: str) -> str:
    if (named := FORMATS.get(suffix)) in ("csv", "tsv", "xml"):
        return named
    if suffix and not named and _BINARY_HEADER.match(head):
        raise StoreError("this does not look like a text file. If it is one, give --format")
    start = head.lstrip()
    if suffix in SOURCE_CODE and not (_XML_START.match(start) or _JSON_OBJECT.match(start)):
        return "text"
    lines = [line for line in start.split("\n", 20)[:20] if line.strip()]
    whole_lines = [
        line
        for above, line in pairwise(["", *lines])
        # An array's last member may have a line to itself too.
        if line.startswith("{") and is_json(line) and not above.rstrip().endswith((",", "[", ":"))
    ]
    if start.startswith("[") and _JSON_START.match(start):
        return "jsonl" if len(lines) > 1 and is_json(lines[0]) else "json"
    if named in ("json", "jsonl") or _JSON_START.match(start) or len(whole_lines) > 1:
        is_indented = start.startswith("{") and len(lines[0].strip()) == 1
        return "jsonl" if whole_lines or (named == "jsonl" and not is_indented) else "json"
    if _XML_START.match(start):
        return "xml"
    # Prose has commas too. Excel's "Unicode Text" is a .txt with tabs.
    shape = find_shape(head, CONTROLS if named == "text" else DELIMITERS)
    is_prose = shape.delimiter == "," and head.count(", ") == head.count(",") and '"' not in head
    return "csv" if shape.is_table and len(lines) > 1 and not is_prose else "text"


def _rewrite_text(is_spreadsheet: bool, start: int, block: str, examiner: Examiner) -> Rewritten:
    lines = (old := list(lines_of(block))).copy()
    counted = lines_in_strings(old)
    for index, line in enumerate(old):
        examiner.rows += 1
        if examiner.is_suspect(text := line.rstrip("\r\n")):
            place = Place((), examiner.rows, start + index, trim=False, spreadsheet=is_spreadsheet)
            place = place._replace(unescape=False)
            objection = (lambda new: FALSE_LENGTH) if index in counted else None
            lines[index] = examiner.visit(text, place, objection) + line[len(text) :]
    return rewritten(old, lines)
