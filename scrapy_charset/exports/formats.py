"""Telling what kind of export a file is, and plain text, which is what is left."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import PurePath

from .csvfiles import rewrite_csv
from .csvrecords import DELIMITERS, find_shape
from .jsonfiles import is_json, rewrite_json, rewrite_json_lines
from .visitor import Place, Visitor, lines_of
from .xmlfiles import rewrite_xml

_ALIASES = {"jl": "jsonl", "jsonlines": "jsonl", "ndjson": "jsonl", "tab": "tsv"}
_HEAD_SIZE = 256 * 1024
_JSON_START = re.compile(r'\{\s*["}]|\[\s*(?:[{\["\]]|\Z)')
_XML_START = re.compile(r"<\?xml|<items>")


def rewrite(
    blocks: Iterator[str], visitor: Visitor, name: str, chosen: str | None, delimiter: str | None
) -> tuple[str, Iterator[str]]:
    """The file's format, and its text as edited by the visitor."""
    first = next(blocks, "")
    head = first[:_HEAD_SIZE]
    blocks = chain([first], blocks)
    suffix = PurePath(name.lower().removesuffix(".gz")).suffix.lstrip(".")
    kind = chosen or ("csv" if delimiter else _guess(head, _ALIASES.get(suffix, suffix)))
    if kind in ("csv", "tsv"):
        delimiters = delimiter or ("\t" if kind == "tsv" and "\t" in head else DELIMITERS)
        shape = find_shape(head, delimiters)
        return "tsv" if shape.delimiter == "\t" else "csv", rewrite_csv(blocks, visitor, shape)
    if kind == "text":
        # With no name to go by, it may be a CSV of one column.
        return kind, rewrite_text(blocks, visitor, spreadsheet=not chosen and suffix != "txt")
    rewriters = {"jsonl": rewrite_json_lines, "json": rewrite_json, "xml": rewrite_xml}
    return kind, rewriters[kind](blocks, visitor)


def _guess(head: str, suffix: str) -> str:
    if suffix in ("csv", "tsv", "xml"):
        return suffix
    start = head.lstrip()
    lines = [line for line in start.split("\n", 20)[:20] if line.strip()]
    whole_lines = [line for line in lines if line.startswith("{") and is_json(line)]
    if start.startswith("[") and _JSON_START.match(start):
        return "jsonl" if len(lines) > 1 and is_json(lines[0]) else "json"
    if suffix in ("json", "jsonl") or _JSON_START.match(start) or len(whole_lines) > 1:
        is_indented = start.startswith("{") and len(lines[0].strip()) == 1
        return "jsonl" if whole_lines or (suffix == "jsonl" and not is_indented) else "json"
    if _XML_START.match(start):
        return "xml"
    # Prose has commas too. Excel's "Unicode Text" is a .txt with tabs.
    shape = find_shape(head, "\t" if suffix == "txt" else DELIMITERS)
    is_prose = shape.delimiter == "," and head.count(", ") == head.count(",") and '"' not in head
    is_table = shape.width > 1 and shape.regularity >= 0.6 and len(lines) > 1
    return "csv" if is_table and not is_prose else "text"


def rewrite_text(blocks: Iterable[str], visitor: Visitor, *, spreadsheet: bool) -> Iterator[str]:
    for line in lines_of(blocks):
        visitor.rows += 1
        text = line.rstrip("\r\n")
        if visitor.is_suspect(text):
            place = Place((), visitor.rows, visitor.rows, trim=False, spreadsheet=spreadsheet)
            yield visitor.visit(text, place) + line[len(text) :]
        else:
            yield line
