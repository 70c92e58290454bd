"""One cell's string, which formatting may have split into runs. It is judged whole."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable
from difflib import SequenceMatcher
from functools import cache, partial
from itertools import accumulate, pairwise
from typing import NamedTuple

from ..errors import Unverified
from ..examiner import Examiner, Place
from .formulas import Literals
from .markup import NS, element, is_well_formed, read_text, spell_text

LONGEST_CELL = 32_767
SHARED_STRING = re.compile(f"<si><t>[^<]*</t></si>|{element('si')}")  # the usual one first: faster

_PIVOT_FILTER = "a pivot table's filter may not know the repaired cells: refresh it, and check it"
_PLAIN = re.compile(r"<(?:si|is)><t>([^<&_\r\ud800]*)</t></(?:si|is)>")  # as most are
_TEXT = re.compile(rf"(<{NS}[tv])(\s[^<>]*)?(?<!/)>([^<]*)(?=<)")
# A reading aid, as for Japanese, that stands above a stretch of the text.
_PHONETIC = re.compile(rf"<{NS}rPh\b[^<>]*(?<!/)>.*?</{NS}rPh\s*>", re.DOTALL)
_STRETCH = re.compile(r"""(\s[se]b\s*=\s*["'])(\d{1,9})""")
_WORDS = re.compile(r"[\0-\x7f]+|[^\0-\x7f]+")


class Dependents(NamedTuple):
    """What else in the workbook spells out its cells' text."""

    names: frozenset[str]  # of tables' columns and pivot tables' fields
    literals: Literals
    headers: frozenset[str]  # these are not trimmed, so neither is a cell that looks one up
    sheets: frozenset[str]  # their names, if `INDIRECT` may take one from a cell
    filtered: frozenset[str]  # the items of pivot tables, if one of those hides some


def runs_of(xml: str) -> list[re.Match[str]]:
    if "rPh" in xml:
        xml = _PHONETIC.sub(lambda aid: " " * len(aid[0]), xml)
    return list(_TEXT.finditer(xml))


def text_of(xml: str) -> str:
    return "".join([read_text(run[3]) for run in runs_of(xml)])


def edit_string(xml: str, place: Place, dependents: Dependents, examiner: Examiner) -> str:
    if (plain := _PLAIN.fullmatch(xml)) and not examiner.is_suspect(plain[1]):
        return xml
    new = _edit(xml, place, dependents, examiner)
    if new != xml and not is_well_formed(new) and is_well_formed(xml):
        raise Unverified(f"row {place.row} would no longer be XML")
    return new


def _edit(xml: str, place: Place, dependents: Dependents, examiner: Examiner) -> str:
    runs = runs_of(xml)
    texts = [read_text(run[3]) for run in runs]
    old = "".join(texts)
    if "rPh" not in xml and not examiner.is_suspect(old):
        return xml
    is_header = place.field == "(header)" or old in dependents.headers
    place = place._replace(trim=len(runs) == 1 and not is_header)
    since = len(examiner.edits)
    new = examiner.visit(old, place, partial(_objection, old, dependents))
    if new == old and "rPh" not in xml:
        return xml
    moved = _offsets(old, new)
    if new != old:
        ends = [0, *map(moved, accumulate(map(len, texts[:-1]))), len(new)]
        for run, (start, end) in reversed(list(zip(runs, pairwise(ends), strict=True))):
            xml = xml[: run.start()] + _respell(run, new[start:end]) + xml[run.end() :]
        examiner.confirm(since, [old], [text_of(xml)], f"row {place.row}")
        dependents.literals.check(old, new, examiner)
        if old in dependents.filtered:
            examiner.warnings.add(_PIVOT_FILTER)

    def edit_aid(aid: re.Match[str]) -> str:
        tag, bracket, rest = aid[0].partition(">")
        tag = _STRETCH.sub(lambda end: end[1] + str(moved(int(end[2]))), tag)
        return tag + bracket + _TEXT.sub(edit_reading, rest)

    def edit_reading(run: re.Match[str]) -> str:
        return _respell(run, examiner.visit(read_text(run[3]), place._replace(trim=False)))

    return _PHONETIC.sub(edit_aid, xml)


def _objection(old: str, dependents: Dependents, new: str) -> str | None:
    if any(old in name for name in dependents.sheets):
        return "it names a sheet, which a formula may look up"
    if old in dependents.names:  # to Excel, a header that differs from its definition is corrupt
        return "it names a table's column or a pivot table's field"
    if _length(new) > max(LONGEST_CELL, _length(old)):
        return f"the cell would pass Excel's limit of {LONGEST_CELL:,} characters"
    return None


def _length(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def _respell(run: re.Match[str], text: str) -> str:
    if text == read_text(run[3]):
        return run[0]
    needs_space = text != text.strip() and "xml:space" not in (run[2] or "")
    attributes = (run[2] or "") + ' xml:space="preserve"' * needs_space
    return f"{run[1]}{attributes}>{spell_text(text, run[3])}"


def _offsets(old: str, new: str) -> Callable[[int], int]:
    """From a place in the old text to the same place in the new."""

    @cache
    def stretches() -> list[tuple[str, str]]:
        ours, theirs = _WORDS.findall(old), _WORDS.findall(new)
        changes = SequenceMatcher(None, ours, theirs).get_opcodes()
        return [("".join(ours[a:b]), "".join(theirs[c:d])) for _, a, b, c, d in changes]

    def moved(at: int) -> int:
        if old == new:
            return at
        offset = 0
        for before, after in stretches():
            if before == after and at <= len(before):
                return offset + at
            if at < len(before):
                # Garble mostly has a character for each byte of the text.
                sizes = [0, *accumulate(len(c.encode(errors="surrogatepass")) for c in after)]
                return offset + bisect_left(sizes, at * sizes[-1] / len(before))
            at, offset = at - len(before), offset + len(after)
        return offset

    return moved
