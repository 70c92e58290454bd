"""The text that formulas, filters and lists of choices look for. Those are never changed."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from ...text.clean import may_need_cleaning
from ..examiner import Examiner
from .markup import NS, read_text

_MOST_LITERALS = 5000
_FORMULA = re.compile(
    rf"<{NS}(?:f|formula[12]?|definedName|calculatedColumnFormula)(?:\s[^<>]*)?(?<!/)>([^<]*)"
)
# Each starts with a letter, and so is found far faster than a tag.
_SIGNS = [re.compile(rf"{end}\s*>") for end in ("f", "ormula[12]?", "definedName")]
_FILTER = re.compile(r"""ilter(?<=[fF]ilter)\s[^<>]*?\bval\s*=\s*(["'])(.*?)\1""")
_LITERAL = re.compile(r'"((?:[^"]|"")*)"')
_SEPARATORS = re.compile("[*?,]")  # wildcards, and the commas in a list of choices
_CRITERION = re.compile("^(?:=|<>)")


def formulas_in(xml: str) -> list[str]:
    return _FORMULA.findall(xml) if any(sign.search(xml) for sign in _SIGNS) else []


def literals_in(xml: str, formulas: list[str]) -> Iterator[str]:
    for formula in formulas:
        if '"' in (formula := read_text(formula)):
            yield from (text.replace('""', '"') for text in _LITERAL.findall(formula))
    yield from (read_text(value) for _, value in _FILTER.findall(xml))


class Literals:
    """Excel compares text in any case, and can look for a part of a cell."""

    def __init__(self) -> None:
        self._whole: dict[str, str] = {}
        self._parts: set[tuple[str, str]] = set()

    def update(self, literals: Iterable[str]) -> None:
        for literal in literals:
            bare = _CRITERION.sub("", literal).lower()
            # Cleaning leaves printable ASCII alone, unless it is padded.
            is_plain = bare.isascii() and bare.isprintable() and bare == bare.strip()
            if bare.strip(" \t\r\n") and not is_plain and self._has_room_for(literal):
                self._whole[bare] = literal
                parts = (part for part in _SEPARATORS.split(bare) if not part.isascii())
                self._parts.update((part, literal) for part in parts)

    def _has_room_for(self, literal: str) -> bool:
        """Past the limit, there is still room for those that may be damaged."""
        kept = len(self._whole)
        return kept < _MOST_LITERALS or (
            kept < 2 * _MOST_LITERALS and may_need_cleaning(literal, None)
        )

    def __iter__(self) -> Iterator[str]:
        return iter(self._whole.values())

    def check(self, old: str, new: str, examiner: Examiner) -> None:
        old, new = old.lower(), new.lower()
        found = [text for part, text in self._parts if part in old and part not in new]
        if old != new and old in self._whole:
            found.append(self._whole[old])
        examiner.warnings.update(
            f'a formula, filter or list of choices has "{literal}", which will no longer match '
            "the repaired cells: correct it by hand"
            for literal in found
        )
