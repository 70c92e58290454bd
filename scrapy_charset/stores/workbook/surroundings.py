"""A workbook's text outside its cells. It is never changed, and some of it refers to theirs."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .formulas import Literals, literals_in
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
    sheets: set[str] = set()

    def literals() -> Iterator[str]:
        for name in package.parts("worksheet", "table", "main"):
            for block in package.blocks(name, "row"):
                if "INDIRECT(" in block and not sheets:
                    sheets.update(_sheet_names(package))
                yield from literals_in(block)

    filtered = frozenset(_pivot_items(package) if _has_pivot_filter(package) else ())
    return Dependents(names, Literals(literals()), headers, frozenset(sheets), filtered)


def texts_after_rows(xml: str) -> Iterator[Texts]:
    xml = xml[xml.rfind("sheetData") + 1 :]
    yield "(page header)", list(map(read_text, _MARGIN.findall(xml)))
    yield "(hint)", [read_text(value) for _, value in _HINT.findall(xml)]


def other_texts(package: Package) -> Iterator[Texts]:
    yield "(sheet name)", _sheet_names(package)
    yield "(number format)", _attributes(package, "styles", "numFmt", "formatCode")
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
    return list(map(unescape, _attributes(package, "pivotCacheDefinition", "s", "v")))


def _has_pivot_filter(package: Package) -> bool:
    hidden = _attributes(package, "pivotTable", "item", "h")
    chosen = _attributes(package, "pivotTable", "pageField", "item")
    return bool(chosen) or not {"1", "true"}.isdisjoint(hidden)


def _sheet_names(package: Package) -> list[str]:
    return _attributes(package, "main", "sheet", "name")


def _attributes(package: Package, kind: str, tag: str, key: str) -> list[str]:
    found = (element for name in package.parts(kind) for element in package.elements(name, tag))
    return [element[key] for element in found if key in element]
