"""A workbook's text outside its cells. It is never changed, and some of it refers to theirs."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from .formulas import Literals, formulas_in, literals_in
from .markup import NS, read_text, unescape
from .package import Package
from .strings import Dependents, text_of

Texts = tuple[str, list[str]]  # under the field that they are reported as

_MARGIN = re.compile(rf"<{NS}(?:odd|even|first)(?:Header|Footer)(?:\s[^<>]*)?>([^<]+)")
_HINT = re.compile(r"""\s(?:(?:prompt|error)(?:Title)?|tooltip)\s*=\s*(["'])(.*?)\1""", re.DOTALL)


def dependents_of(package: Package, headers: frozenset[str]) -> Dependents:
    names = frozenset(
        unescape(attributes[key])
        for kind, tag in (("table", "tableColumn"), ("pivotCacheDefinition", "cacheField"))
        for name in package.parts(kind)
        for attributes in package.elements(name, tag)
        for key in ("name", "totalsRowLabel")
        if key in attributes
    )
    literals, has_formulas, has_indirect = Literals(), False, False
    for name in package.parts("worksheet", "table", "main"):
        for block in package.blocks(name, "row"):
            formulas = formulas_in(block)
            literals.update(literals_in(block, formulas))
            has_formulas = has_formulas or bool(formulas)
            has_indirect = has_indirect or "indirect(" in block.lower()
    return Dependents(
        names,
        literals,
        headers if has_formulas else frozenset(),
        frozenset(_sheet_names(package) if has_indirect else ()),
        frozenset(_pivot_items(package) if _has_pivot_filter(package) else ()),
    )


def texts_after_rows(xml: str) -> Iterator[Texts]:
    xml = xml[xml.rfind("sheetData") + 1 :]
    yield "(page header)", list(map(read_text, _MARGIN.findall(xml)))
    yield "(hint)", [read_text(value) for _, value in _HINT.findall(xml)]


def other_texts(package: Package) -> Iterator[Texts]:
    yield "(sheet name)", _sheet_names(package)
    formats = _attributes(package, "styles", "numFmt", "formatCode")
    yield "(number format)", [code.replace("?", "0") for code in formats]  # `?` stands for a digit
    for field, tag, kinds in (
        ("(comment)", "text", ["comments"]),
        ("(drawing)", "p", ["drawing", "chart"]),
    ):
        for name in package.parts(*kinds):
            for block in package.blocks(name, tag):
                yield field, list(map(text_of, re.split(rf"</{NS}{tag}\s*>", block)))
    yield "(pivot table)", _pivot_items(package)


def _pivot_items(package: Package) -> list[str]:
    """A pivot table shows its own copy of the cells' text, until it is refreshed."""
    return _attributes(package, "pivotCacheDefinition", "s", "v")


def _has_pivot_filter(package: Package) -> bool:
    find = partial(_attributes, package, "pivotTable")
    is_hidden = not {"1", "true"}.isdisjoint(find("item", "h"))
    return is_hidden or bool(find("pageField", "item") or find("filter", "stringValue1"))


def _sheet_names(package: Package) -> list[str]:
    sheets = (sheet for name in package.parts("main") for sheet in package.elements(name, "sheet"))
    return [sheet.get("name", "") for sheet in sheets]


def _attributes(package: Package, kind: str, tag: str, key: str) -> list[str]:
    """By a pattern, since a pivot table's copy can be as large as its sheet."""
    value = re.compile(rf"""<{NS}{tag}\s(?:[^<>]*?\s)?{key}\s*=\s*(["'])(.*?)\1""", re.DOTALL)
    blocks = (block for name in package.parts(kind) for block in package.blocks(name, tag))
    return [read_text(found[2]) for block in blocks for found in value.finditer(block)]
