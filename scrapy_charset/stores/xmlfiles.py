"""Scrapy's XML exports. A parser would refuse the very NULs that need removing."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import NamedTuple
from xml.sax.saxutils import escape

from ..decoding.declarations import declare_utf8, declares_another_encoding
from ..items.rich_text import is_rich_text
from ..items.running_text import is_running_text
from .examiner import Examiner, Job, Place
from .lines import count_lines
from .rewritten import Rewritten, rewritten

_LONGEST_ROW = 256 * 1024
_Element = tuple[str, str]  # its name, and all that stands in its tag

_TAG = re.compile(
    r"<!\[CDATA\[(?P<cdata>.*?)(?:\]\]>|(?P<unclosed>\Z))"
    r"|<!--.*?(?:-->|\Z)|<[?!][^<>]*>"
    r"|</(?P<close>[^<>]*)>"
    r"""|<(?P<open>[^\s<>/!?]+)(?:[\s/!?][^<>]*?)??(?P<empty>/)?>"""
    r"|(?P<stray><)",
    re.DOTALL,
)
_TOKEN = re.compile(f"(?P<text>[^<]+)|{_TAG.pattern}", re.DOTALL)
_REFERENCE = re.compile(r"&(?:#([0-9]{1,7})|#x([0-9a-fA-F]{1,6})|(amp|lt|gt|quot|apos));|&")
_OPTIONAL_ESCAPES = (('"', "&quot;"), ("'", "&apos;"), ("\r", "&#13;"), ("\n", "&#10;"))
_ENTITIES = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'"}


class _Child(NamedTuple):
    name: str
    value: object  # its text, or a dict of its own children
    tokens: range


def xml_jobs(blocks: Iterable[str]) -> Iterator[Job[Rewritten]]:
    """Each job's text ends with a row, or with some element if a row is very long."""
    outer: list[_Element] = []
    pending, line, is_first = "", 1, True
    for block in blocks:
        pending += block
        end, inner = _last_cut(pending, outer)
        if end:
            text, pending = pending[:end], pending[end:]
            # A small ASCII file is right under any label, and can stay as it is.
            may_differ = not text.isascii() or len(block) > _LONGEST_ROW // 2
            job = partial(_rewrite, text, line, outer, is_last=False)
            relabels = is_first and may_differ and declares_another_encoding(text[:300])
            yield partial(_relabel, job) if relabels else job
            line, outer, is_first = line + count_lines(text), inner, False
    yield partial(_rewrite, pending, line, outer, is_last=True)


def _relabel(job: Job[Rewritten], examiner: Examiner) -> Rewritten:
    old, new = job(examiner)
    return Rewritten(old, declare_utf8(new))


def _step(token: re.Match[str], outer: list[_Element]) -> str | None:
    """Track the open elements: the root, a row, and the row's fields. Returns any fault."""
    if token["open"] and not token["empty"]:
        outer.append((token["open"], token[0][1:-1]))
    elif (closed := token["close"]) is not None:
        closed = closed.rstrip()
        if outer and closed in outer[-1]:
            outer.pop()
            return None
        depths = [depth for depth, element in enumerate(outer[:2]) if closed in element]
        if not depths:
            return "a tag closes nothing"
        fault = f"<{outer[-1][0]}> is never closed"
        del outer[depths[0] :]
        return fault
    elif token["stray"] or token["unclosed"] is not None:
        return "a tag is broken"
    return None


def _last_cut(text: str, outer: list[_Element]) -> tuple[int, list[_Element]]:
    elements, cut, at_cut = list(outer), 0, outer
    for token in _TAG.finditer(text):
        _step(token, elements)
        if token["close"] and (len(elements) < 2 or token.end() - cut > _LONGEST_ROW):
            cut, at_cut = token.end(), list(elements)
    return cut, at_cut


def _rewrite(
    text: str, line: int, outer: list[_Element], examiner: Examiner, *, is_last: bool
) -> Rewritten:
    outer, old, new = list(outer), [], []
    row: list[tuple[re.Match[str], tuple[str, ...]]] = []
    counted, fault = 0, None
    for token in _TOKEN.finditer(text):
        is_text = token["text"] or token["cdata"]
        if not token["text"]:
            found = _step(token, outer)
            fault = fault or found
        if len(outer) < 2 and not row and not fault:
            old.append(token[0])
            new.append(token[0])
            continue
        row.append((token, tuple(_field(*element) for element in outer[2:102]) if is_text else ()))
        if len(outer) < 2:
            line += count_lines(text, counted, row[0][0].start())
            counted = row[0][0].start()
            old.append("".join([token[0] for token, _ in row]))
            new.append(_finish_row(row, line, fault, examiner))
            row, fault = [], None
    if row:
        line += count_lines(text, counted, row[0][0].start())
        old.append("".join([token[0] for token, _ in row]))
        new.append(
            _finish_row(row, line, "the file ends inside this row" if is_last else fault, examiner)
        )
        examiner.rows -= not is_last  # it goes on in the next job
    elif outer and is_last:
        examiner.malformed(line + count_lines(text, counted), "the file ends early")
    return rewritten(old, new)


def _field(name: str, tag: str) -> str:
    """Scrapy writes a key with a space as it is: `<list price>`."""
    return name if "=" in tag else tag


def _finish_row(
    row: list[tuple[re.Match[str], tuple[str, ...]]],
    line: int,
    fault: str | None,
    examiner: Examiner,
) -> str:
    examiner.rows += 1
    parts = [token[0] for token, _ in row]
    texts = {i: _unescape(token["text"]) for i, (token, _) in enumerate(row) if token["text"]}
    if fault or None in texts.values():
        examiner.malformed(line, fault or "an & starts no known reference")
        return "".join(parts)
    pieces = _running_text(row, texts) if "<value>" in parts else ()
    for index, (token, path) in enumerate(row):
        if token["open"] and (not token[0].isascii() or "&#" in token[0]):
            examiner.visit_name(_unescape(token[0]) or token[0], Place((), examiner.rows, line))
        text = texts.get(index) or token["cdata"]
        if not text or not examiner.is_suspect(text):
            continue
        # Between child elements, white space is indentation or part of a sentence.
        is_value = bool(row[index - 1][0]["open"]) and not row[index - 1][0]["empty"]
        is_value = is_value and row[index + 1][0]["close"] is not None and index not in pieces
        fields = tuple(name for name in path if name != "value") or path
        since = len(examiner.edits)
        new = examiner.visit(text, Place(fields, examiner.rows, line, trim=is_value))
        if new != text:
            parts[index] = _spell_like(new, token)
            examiner.confirm(since, [text], [_text_of(parts[index])], f"line {line}")
    return "".join(parts)


def _running_text(
    row: list[tuple[re.Match[str], tuple[str, ...]]], texts: Mapping[int, str | None]
) -> set[int]:
    """The tokens that are pieces of one text. Scrapy writes a list as `<value>` elements."""
    found: set[int] = set()
    for children in _families(row, texts):
        if not (members := [child for child in children if child.name == "value"]):
            continue
        pieces = {}
        for member in members:
            first = member.tokens.start + 1
            text = texts.get(first) or row[first][0]["cdata"] or ""
            is_indentation = text.isspace() and isinstance(member.value, dict)
            if text and not is_indentation:
                pieces[first] = text
        if is_running_text([*pieces.values()]):
            found.update(pieces)
        elif is_rich_text([member.value for member in members]):
            found.update(*(member.tokens for member in members))
    return found


def _families(
    row: list[tuple[re.Match[str], tuple[str, ...]]], texts: Mapping[int, str | None]
) -> Iterator[list[_Child]]:
    """Each element's children. In a very long row, some start or end in another job."""
    opened: list[tuple[int, list[_Child]]] = [(0, [])]
    for index, (token, _) in enumerate(row):
        if token["open"] and not token["empty"]:
            opened.append((index, []))
        elif token["close"] is not None:
            start, children = opened.pop()
            yield children
            if not opened:
                opened.append((index, []))
                continue
            tokens = range(start, index)
            inside = (texts.get(at) or row[at][0]["cdata"] or "" for at in tokens)
            value = {child.name: child.value for child in children} or "".join(inside)
            opened[-1][1].append(_Child(row[start][0]["open"], value, tokens))
    yield from (children for _, children in opened)


def _text_of(xml: str) -> str | None:
    """None if it has any markup besides CDATA."""
    texts = [_unescape(t["text"]) if t["text"] else t["cdata"] for t in _TOKEN.finditer(xml)]
    return None if None in texts else "".join(filter(None, texts))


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
