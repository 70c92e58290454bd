"""XML, row by row. A row is a child of the root, as in Scrapy's exports, or text beside those."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache, partial

from ..decoding.declarations import declare_utf8, xml_declaration_label
from ..language.encodings import UTF8
from .examiner import Examiner, Job, Place
from .lines import count_lines
from .rewritten import Rewritten, rewritten
from .xmlspaces import values_in
from .xmltext import (
    TAG,
    TOKEN,
    Token,
    attributes,
    has_attributes,
    has_both_returns,
    spell_like,
    text_of,
    unescape,
)

_LONGEST_ROW = 256 * 1024
_BLANK = " \t\r\n\ufeff"
_Element = tuple[str, str]  # its name, and all that stands in its tag
_Row = list[tuple[Token, tuple[str, ...]]]  # each with the fields that it is in


def xml_jobs(blocks: Iterable[str]) -> Iterator[Job[Rewritten]]:
    """Each job's text ends with a row, or with some element if a row is very long."""
    outer: list[_Element] = []
    pending, line, searched = "", 1, 0
    for block in blocks:
        pending += block
        if len(pending) < 2 * searched:  # or one huge value would be searched for each block
            continue
        end, inner = _last_cut(pending, outer)
        if end:
            text, pending = pending[:end], pending[end:]
            yield partial(_rewrite, text, line, outer, is_last=False)
            line, outer = line + count_lines(text), inner
        searched = len(pending)
    yield partial(_rewrite, pending, line, outer, is_last=True)


def _step(token: Token, outer: list[_Element]) -> str | None:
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
    elif token["stray"] or token.lastgroup in ("unclosed", "endless"):
        return "a tag is broken"
    return None


def _last_cut(text: str, outer: list[_Element]) -> tuple[int, list[_Element]]:
    elements, cut, at_cut = list(outer), 0, outer
    for token in TAG.finditer(text, 0, text.rfind("<")):  # the last tag may not be whole yet
        _step(token, elements)
        ends_element = token["close"] or token["empty"]
        if ends_element and (len(elements) < 2 or token.end() - cut > _LONGEST_ROW):
            cut, at_cut = token.end(), list(elements)
    return cut, at_cut


def _rewrite(
    text: str, line: int, outer: list[_Element], examiner: Examiner, *, is_last: bool
) -> Rewritten:
    outer, old, new = list(outer), [], []
    row: _Row = []
    counted, fault = 0, None
    # Scrapy writes no attributes, and one of these may be xml:space.
    trim = not any(has_attributes(tag) for _, tag in outer)
    for token in TOKEN.finditer(text):
        content = token["text"] or token["cdata"] or ""
        if not token["text"]:
            found = _step(token, outer)
            fault = fault or found
        if not row and (len(outer) > 1 or fault or token["empty"] or content.strip(_BLANK)):
            line, counted = line + count_lines(text, counted, token.start()), token.start()
        elif not row:
            if token["open"]:
                trim = not has_attributes(token[0])
            old.append(token[0])
            new.append(token[0] if content else _visit_markup(token, Place((), 0, line), examiner))
            continue
        row.append((token, tuple(_field(*element) for element in outer[2:102]) if content else ()))
        if len(outer) < 2:
            old.append("".join([token[0] for token, _ in row]))
            new.append(_finish_row(row, line, fault, examiner, trim=trim))
            row, fault = [], None
    if row:
        old.append("".join([token[0] for token, _ in row]))
        fault = "the file ends inside this row" if is_last else fault
        new.append(_finish_row(row, line, fault, examiner, trim=trim))
        examiner.rows -= not is_last  # it goes on in the next job
    elif outer and is_last:
        examiner.malformed(line + count_lines(text, counted), "the file ends early")
    return rewritten(old, new)


def _field(name: str, tag: str) -> str:
    """Scrapy writes a key with a space as it is: `<list price>`."""
    return name if has_attributes(tag) else tag


def _finish_row(row: _Row, line: int, fault: str | None, examiner: Examiner, *, trim: bool) -> str:
    examiner.rows += 1
    tokens = [token for token, _ in row]
    parts = [token[0] for token in tokens]
    found = {
        i: unescape(t["text"]) if t["text"] else t["cdata"] or "" for i, t in enumerate(tokens)
    }
    if fault or None in found.values():
        examiner.malformed(line, fault or "an & starts no known reference")
        return "".join(parts)
    texts = {index: text for index, text in found.items() if text}
    values = cache(partial(values_in, tokens, texts))
    for index, (token, path) in enumerate(row):
        if not (text := texts.get(index)):
            if token["close"] is None:
                parts[index] = _visit_markup(token, Place((), examiner.rows, line), examiner)
            continue
        if not examiner.is_suspect(text):
            continue
        fields = tuple(name for name in path if name != "value") or path
        is_value = trim and bool(path) and index in values() and not has_both_returns(token, text)
        since = len(examiner.edits)
        new = examiner.visit(text, Place(fields, examiner.rows, line, trim=is_value))
        if new != text:
            parts[index] = spell_like(new, token)
            examiner.confirm(since, [text], [text_of(parts[index])], f"line {line}")
    return "".join(parts)


def _visit_markup(token: Token, place: Place, examiner: Examiner) -> str:
    """Its damage is only reported. It stays as it is, but for a declaration's encoding."""
    markup = token[0]
    if markup.startswith("<?xml"):
        return markup if xml_declaration_label(markup) == UTF8 else declare_utf8(markup)
    if token["open"]:
        found = attributes(markup)
        examiner.visit_name(token["open"] if found else markup, place)
        for name, value in found:
            examiner.visit_name(name, place)
            if examiner.is_suspect(value):
                at = place._replace(path=(name,))
                examiner.visit(value, at, lambda new: "they are attributes")
    elif examiner.is_suspect(markup):
        examiner.visit(markup, place, lambda new: "they are comments or declarations")
    return markup
