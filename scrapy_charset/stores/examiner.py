"""Judging the strings of one part of the data. It is pure, so any process can do it."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeVar

from ..text.clean import Cleaned, Options, clean, may_need_cleaning
from ..text.evidence import NO_EVIDENCE, Evidence, vouched_for
from ..text.suspects import may_have_lost

Output = TypeVar("Output")
Columns = Mapping[str, Evidence]  # by field, the misreadings that its strings have shown

_MOST_COLUMNS = 500
_FORMULA = re.compile(r"\s*[=+@-]")
_NUMBER = re.compile(r"\s*[+-][\d .,]{0,40}[%€$£]?\s*")


class Place(NamedTuple):
    path: tuple[str, ...]  # the field, and the fields that it is nested in
    row: int  # counted from 1 within the job; a CSV header, or a title above it, is row 0
    line: int | None = None
    trim: bool = True  # False where white space is layout
    spreadsheet: bool = False  # could the text be taken for a formula?
    key: Any = None  # a database row's primary key

    @property
    def field(self) -> str:
        return ".".join(self.path) or "(text)"


class Finding(NamedTuple):
    """A string that changes, or that needs a look."""

    place: Place
    before: str
    cleaned: Cleaned


class Fault(NamedTuple):
    line: int
    reason: str
    is_unread: bool


class Task(NamedTuple):
    options: Options
    skip_fields: frozenset[str]
    stated: Evidence = NO_EVIDENCE


class Examiner:
    def __init__(self, task: Task, columns: Columns) -> None:
        self._options, self._skip, self._stated = task
        self._untrimmed = task.options._replace(trim=False)
        self._columns = {field: {**shown, **task.stated} for field, shown in columns.items()}
        self._has_evidence = bool(columns or task.stated)
        self.rows = 0
        self.findings: list[Finding] = []
        self.faults: list[Fault] = []

    def is_suspect(self, text: str) -> bool:
        """A quick test. `visit` would neither change nor count any other string."""
        if text.isascii():
            return not text.isprintable() or text.strip() != text or "???" in text
        return (
            self._has_evidence
            or may_need_cleaning(text, self._options.normalization)
            or text.strip() != text
            or may_have_lost(text)
        )

    def visit(self, text: str, place: Place) -> str:
        if not self._skip.isdisjoint(place.path):
            return text
        evidence = self._columns.get(place.field, self._stated) if self._columns else self._stated
        cleaned = clean(text, self._options if place.trim else self._untrimmed, evidence)
        if place.spreadsheet and cleaned.text != text:
            cleaned = cleaned._replace(text=_without_new_formula(text, cleaned.text))
        if cleaned.text != text or cleaned.suspect or "\ufffd" in text:
            self.findings.append(Finding(place, text, cleaned))
        return cleaned.text

    def malformed(self, line: int, reason: str, *, is_unread: bool = True) -> None:
        self.faults.append(Fault(line, reason, is_unread))


Job = Callable[[Examiner], Output]


class Outcome(NamedTuple):
    output: Any
    rows: int
    findings: list[Finding]
    faults: list[Fault]
    columns: Columns


def examine(job: Job[Any], task: Task, columns: Columns) -> Outcome:
    """Do a job. If its strings show something new about their columns, do it again with that."""
    examiner = Examiner(task, columns)
    output = job(examiner)
    learnt = dict(columns)
    for place, _, cleaned in examiner.findings:
        vouched = cleaned.layers and vouched_for(cleaned.layers[:1])
        if vouched and (place.field in learnt or len(learnt) < _MOST_COLUMNS):
            learnt[place.field] = {**learnt.get(place.field, {}), **vouched}
    if learnt != columns:
        examiner = Examiner(task, learnt)
        output = job(examiner)
    return Outcome(output, examiner.rows, examiner.findings, examiner.faults, learnt)


def _without_new_formula(old: str, new: str) -> str:
    """A spreadsheet runs a cell that starts with = + - or @, unless an apostrophe is first."""
    if not _FORMULA.match(new) or _NUMBER.fullmatch(new):
        return new
    if old[0] in "=+@-":  # it was one before
        return new
    padding = old[: len(old) - len(old.lstrip(" \t\r\n"))]
    was_only_padded = _FORMULA.match(old) and old[len(padding)] in "=+@-"
    return padding + new.lstrip() if was_only_padded else "'" + new.lstrip()
