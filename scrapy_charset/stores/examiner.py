"""Judging the strings of one part of the data. It is pure, so any process can do it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache, partial
from itertools import zip_longest
from typing import Any, NamedTuple, TypeVar

from ..items.paths import FieldRules
from ..text.clean import Cleaned, Options, clean, may_need_cleaning
from ..text.documents import has_escaped_garble
from ..text.evidence import NO_EVIDENCE, Evidence, vouched_for
from ..text.losses import may_have_lost
from ..text.undoing import Layer
from ..text.unescape import may_be_escaped
from ..values import Steps
from . import jsontext, phptext
from .errors import Unverified

Output = TypeVar("Output")
Columns = Mapping[str, Evidence]  # by field, the misreadings that its strings have shown

_MOST_COLUMNS = 500
_DEEPEST_DOCUMENT = 8
_ESCAPED = "their garble is spelt with escapes (see --unescape)"
_SHARED = "they share their string with a field that a setting spares"
_FORMULA = re.compile(r"\s*[=+@-]")
_NUMBER = re.compile(r"\s*[+-][\d .,]{0,40}[%€$£]?\s*")


class Place(NamedTuple):
    path: tuple[str, ...]  # the field, and the fields that it is nested in
    row: int  # counted from 1 within the job; a CSV header, or a title above it, is row 0
    line: int | None = None
    trim: bool = True  # False where white space is layout
    spreadsheet: bool = False  # could the text be taken for a formula?
    key: Any = None  # a database row's primary key
    alone: bool = False  # must it get the same verdict in every part, whatever they have shown?
    sheet: int = 0  # of a workbook, where each has its own row numbers
    unescape: bool = True  # False where an escape may be the syntax of markup or code
    steps: Options | None = None  # in place of its field's, if other fields share the string

    @property
    def field(self) -> str:
        return ".".join(self.path) or "(text)"


class Finding(NamedTuple):
    """A string that changes, or that needs a look."""

    place: Place
    before: str
    cleaned: Cleaned


class Kept(NamedTuple):
    """A damaged string that is not ours to change."""

    place: Place
    text: str
    reason: str


class Fault(NamedTuple):
    line: int
    reason: str
    is_unread: bool


class Task(NamedTuple):
    options: Options
    skip_fields: frozenset[str]
    stated: Evidence = NO_EVIDENCE
    kept_fields: Mapping[str, str] = {}  # fields that are read but never changed, and why
    field_steps: Mapping[str, Steps] = {}

    def steered_fields(self) -> dict[str, Options | None]:
        """The steps of those that settings spare any. A skipped one has None."""
        rules = FieldRules(self.skip_fields, self.field_steps)
        names = (*self.skip_fields, *self.field_steps)
        steps = {name: rules.narrowed(self.options, (name,)) for name in names}
        return {name: own for name, own in steps.items() if own != self.options}


class Examiner:
    def __init__(self, task: Task, columns: Columns) -> None:
        self._task, self._shown = task, columns
        self._options, self._skip, self._stated, self._kept_fields, steps = task
        rules = FieldRules(self._skip, steps)
        self._options_at = lru_cache(_MOST_COLUMNS)(partial(rules.narrowed, task.options))
        self._repair_only = Options(task.options.repair, False, None, False)
        self._columns = {field: {**shown, **task.stated} for field, shown in columns.items()}
        self._has_evidence = bool(columns or task.stated)
        self._garbled_names: dict[str, bool] = {}
        self.trims = task.options.trim
        self.rows = 0
        self.edits: list[tuple[str, str]] = []  # each string that `visit` changed, and to what
        self.findings: list[Finding] = []
        self.kept: list[Kept] = []
        self.faults: list[Fault] = []
        self.warnings: set[str] = set()

    def is_steered(self, field: str) -> bool:
        return self._options_at((field,)) != self._options

    def aside(self) -> Examiner:
        """One that judges alike, but whose findings are not reported."""
        return Examiner(self._task, self._shown)

    def is_suspect(self, text: str) -> bool:
        """A quick test. `visit` would neither change nor count any other string."""
        if may_be_escaped(text):
            return True
        if text.isascii():
            return not text.isprintable() or text.strip() != text or "???" in text
        return (
            self._has_evidence
            or may_need_cleaning(text, self._options.normalization)
            or text.strip() != text
            or may_have_lost(text)
        )

    def visit(
        self, text: str, place: Place, objection: Callable[[str], str | None] | None = None
    ) -> str:
        """The cleaned text, unless *objection* gives a reason why the store cannot take that."""
        if self._options_at(place.path) is None:
            return text
        first, kept = len(self.findings), len(self.kept)
        new = self._edit(text, place, 0)
        reason = self._kept_fields.get(place.path[0]) if place.path else None
        if reason := reason or (objection and objection(new)):
            if any(_is_damage(finding.cleaned) for finding in self.findings[first:]):
                self.kept.append(Kept(place, text, reason))
            del self.findings[first:]
            return text
        if place.steps:
            unshared = self.aside()
            unshared.visit(text, place._replace(steps=None))
            if _faults(unshared.findings) - _faults(self.findings[first:]):
                self.kept.append(Kept(place, text, _SHARED))
            elif len(self.kept) == kept:
                self.kept += unshared.kept
        if new != text:
            self.edits.append((text, new))
        return new

    def warn_of_unheeded(self, name: str, where: str, header: str) -> None:
        self.warnings.add(
            f"a setting names the field {name!r}, which is in {where}. "
            f"But {header} was taken for the header, so that column is not spared"
        )

    def is_garbled_name(self, name: str) -> bool:
        if not name.isascii() and name not in self._garbled_names:
            self._garbled_names[name] = bool(clean(name, self._repair_only, self._stated).layers)
        return self._garbled_names.get(name, False)

    def visit_name(self, name: str, place: Place) -> None:
        """A document's key, say. It is never changed, but it is not clean either."""
        if self.is_garbled_name(name) and self._options_at((*place.path, name)):
            self.kept.append(Kept(place, name, "they are keys or tags, which programs look up"))

    def _edit(self, text: str, place: Place, depth: int) -> str:
        """A string may be a document in turn, of which only the values are text."""
        is_json = jsontext.may_be_document(text) and jsontext.is_json(text)
        is_counted = phptext.has_counted_strings(text)
        if (is_json or is_counted) and depth < _DEEPEST_DOCUMENT:
            inside = place._replace(trim=False, spreadsheet=False, unescape=False)
            names = jsontext.keys_of(text) if is_json else ()

            def edit(inner: str, *where: object) -> str:
                if inner in names:
                    self.visit_name(inner, place)
                    return inner
                return self._edit(inner, inside, depth + 1) if self.is_suspect(inner) else inner

            edit_strings = jsontext.edit_strings if is_json else phptext.edit_strings
            if (new := edit_strings(text, edit, partial(self.visit_name, place=place))) is not None:
                return new
        evidence = self._stated if place.alone else self._columns.get(place.field, self._stated)
        options = place.steps or self._options_at(place.path) or self._options
        options = options if place.trim else options._replace(trim=False)
        if options.unescape and not place.unescape:
            options = options._replace(unescape=False)
        if is_counted:
            options = Options(options.repair, False, None, False)
        cleaned = clean(text, options, evidence)
        if is_counted and not phptext.lengths_hold(text, cleaned.text):
            self.kept.append(Kept(place, text, phptext.FALSE_LENGTH))
            return text
        may_hide_garble = options.repair and not cleaned.suspect and may_be_escaped(cleaned.text)
        if may_hide_garble and has_escaped_garble(cleaned.text, self._stated):
            self.kept.append(Kept(place, text, _ESCAPED))
        if place.spreadsheet and cleaned.text != text:
            cleaned = cleaned._replace(text=_without_new_formula(text, cleaned.text))
        if cleaned.text != text or _is_damage(cleaned):
            self.findings.append(Finding(place, text, cleaned))
        return cleaned.text

    def confirm(self, since: int, old: Iterable[Any], new: Iterable[Any], where: str) -> None:
        """See that a row's values, parsed before and after, differ only by `edits[since:]`."""
        try:
            differences = [(a, b) for a, b in zip_longest(old, new, fillvalue=...) if a != b]
        except (ValueError, RecursionError):
            raise Unverified(f"{where} could no longer be parsed") from None
        if differences != self.edits[since:]:
            raise Unverified(f"{where} would change in more than its repaired text")

    def malformed(self, line: int, reason: str, *, is_unread: bool = True) -> None:
        self.faults.append(Fault(line, reason, is_unread))


Job = Callable[[Examiner], Output]


class Outcome(NamedTuple):
    output: Any
    rows: int
    findings: list[Finding]
    kept: list[Kept]
    faults: list[Fault]
    warnings: list[str]
    columns: Columns


def examine(job: Job[Any], task: Task, columns: Columns) -> Outcome:
    """Do a job. If its strings show something new about their columns, do it again with that."""
    examiner = Examiner(task, columns)
    output = job(examiner)
    learnt = dict(columns)
    shown: dict[str, list[Layer]] = defaultdict(list)
    for place, _, cleaned in examiner.findings:
        shown[place.field] += cleaned.layers[:1]
    for field, layers in shown.items():
        if (vouched := vouched_for(layers)) and (field in learnt or len(learnt) < _MOST_COLUMNS):
            learnt[field] = {**learnt.get(field, {}), **vouched}
    if learnt != columns:
        examiner = Examiner(task, learnt)
        output = job(examiner)
    found = examiner.findings, examiner.kept, examiner.faults, sorted(examiner.warnings)
    return Outcome(output, examiner.rows, *found, learnt)


def _is_damage(cleaned: Cleaned) -> bool:
    return bool(cleaned.layers or cleaned.suspect or "\ufffd" in cleaned.text)


def _faults(findings: list[Finding]) -> set[str]:
    kinds = ("layers", "suspect", "invisible")
    return {kind for found in findings for kind in kinds if getattr(found.cleaned, kind)}


def _without_new_formula(old: str, new: str) -> str:
    """A spreadsheet runs a cell that starts with = + - or @, unless an apostrophe is first."""
    if not _FORMULA.match(new) or _NUMBER.fullmatch(new):
        return new
    if old[0] in "=+@-":  # it was one before
        return new
    padding = old[: len(old) - len(old.lstrip(" \t\r\n"))]
    was_only_padded = _FORMULA.match(old) and old[len(padding)] in "=+@-"
    return padding + new.lstrip() if was_only_padded else "'" + new.lstrip()
