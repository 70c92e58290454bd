"""Scrapy's XML exports. A parser would refuse the very NULs that need removing."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from xml.sax.saxutils import escape

from ..decoding.declarations import declare_utf8, declares_another_encoding
from .visitor import Place, Visitor, count_lines

_TOKEN = re.compile(
    r"(?P<text>[^<]+)"
    r"|<!\[CDATA\[(?P<cdata>.*?)(?:\]\]>|(?P<unclosed>\Z))"
    r"|<!--.*?(?:-->|\Z)|<[?!][^<>]*>"
    r"|</(?P<close>[^\s<>]*)\s*>"
    r"""|<(?P<open>[^\s<>/!?]+)(?:\s[^<>]*?)?(?P<empty>/)?>"""
    r"|(?P<stray><)",
    re.DOTALL,
)
_REFERENCE = re.compile(r"&(?:#([0-9]{1,7})|#x([0-9a-fA-F]{1,6})|(amp|lt|gt|quot|apos));|&")
_OPTIONAL_ESCAPES = (('"', "&quot;"), ("'", "&apos;"), ("\r", "&#13;"), ("\n", "&#10;"))
_ENTITIES = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'"}


def rewrite_xml(blocks: Iterable[str], visitor: Visitor) -> Iterator[str]:
    document = "".join(blocks)
    if declares_another_encoding(document[:300]) and not document.isascii():
        document = declare_utf8(document)
    outer: list[str] = []  # the open elements: the root, a row, and the row's fields
    row: list[tuple[re.Match[str], tuple[str, ...]]] = []
    line, counted, fault = 1, 0, None
    for token in _TOKEN.finditer(document):
        closed = token["close"]
        if token["open"] and not token["empty"]:
            outer.append(token["open"])
        elif closed is not None and closed in outer[:2] + outer[-1:]:
            if outer[-1] != closed:
                fault = fault or f"<{outer[-1]}> is never closed"
                del outer[outer.index(closed) + 1 :]
            outer.pop()
        elif closed is not None or token["stray"] or token["unclosed"] is not None:
            fault = fault or "a tag is broken, or closes nothing"
        if len(outer) < 2 and not row and not fault:
            yield token[0]
            continue
        is_text = token["text"] or token["cdata"]
        row.append((token, tuple(outer[2:102]) if is_text else ()))
        if len(outer) < 2:
            line += count_lines(document, counted, row[0][0].start())
            counted = row[0][0].start()
            yield _finish_row(row, line, fault, visitor)
            row, fault = [], None
    if row:
        line += count_lines(document, counted, row[0][0].start())
        yield _finish_row(row, line, "the file ends inside this row", visitor)
    elif outer:
        visitor.malformed(
            line + count_lines(document, counted, len(document)), "the file ends early"
        )


def _finish_row(
    row: list[tuple[re.Match[str], tuple[str, ...]]], line: int, fault: str | None, visitor: Visitor
) -> str:
    visitor.rows += 1
    parts = [token[0] for token, _ in row]
    texts = {i: _unescape(token["text"]) for i, (token, _) in enumerate(row) if token["text"]}
    if fault or None in texts.values():
        visitor.malformed(line, fault or "an & starts no known reference")
        return "".join(parts)
    for index, (token, path) in enumerate(row):
        text = texts.get(index) or token["cdata"]
        if not text or not visitor.is_suspect(text):
            continue
        # Between child elements, white space is indentation or part of a sentence.
        is_value = bool(row[index - 1][0]["open"]) and not row[index - 1][0]["empty"]
        is_value = is_value and row[index + 1][0]["close"] is not None
        fields = tuple(name for name in path if name != "value") or path
        new = visitor.visit(text, Place(fields, visitor.rows, line, trim=is_value))
        if new != text:
            parts[index] = _spell_like(new, token)
    return "".join(parts)


def _unescape(text: str) -> str | None:
    def replace(match: re.Match[str]) -> str:
        if match[3]:
            return _ENTITIES[match[3]]
        return chr(int(match[1]) if match[1] else int(match[2] or "", 16))  # a bare & raises

    try:
        return _REFERENCE.sub(replace, text) if "&" in text else text
    except ValueError:
        return None


def _spell_like(text: str, old: re.Match[str]) -> str:
    if old["cdata"]:
        return "<![CDATA[" + text.replace("]]>", "]]]]><![CDATA[>") + "]]>"
    kept = {char: spelled for char, spelled in _OPTIONAL_ESCAPES if spelled in old[0]}
    new = escape(text, kept)
    return new.encode("ascii", "xmlcharrefreplace").decode() if old[0].isascii() else new
