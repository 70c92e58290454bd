"""What `scan` and `repair` share: running a store's jobs, and counting what they could not do."""

from __future__ import annotations

import argparse
from collections.abc import Iterable, Iterator
from typing import Any

from ..config import Config
from ..language.encodings import UTF8
from ..printable import printable
from ..stores.examiner import Columns, Fault, Finding, Job, Kept, Output, Place, Task
from ..stores.jobs import Workers
from ..text.clean import Options
from ..text.evidence import stated
from . import MOST_COMPLAINTS, complain
from .output import MOST_KEYS, Numbers, quoted, snippet

MOST_FIELDS = 500
NO_KEY = "its table has no primary key"


def task_for(options: Options, opts: argparse.Namespace, config: Config) -> Task:
    evidence = stated(opts.misread_from, opts.read_as)
    is_legacy = opts.misread_from and any(named.written != UTF8 for named in evidence)
    if (evidence and not options.repair) or (is_legacy and options.repair == "utf-8"):
        complain(
            f"CHARSET_REPAIR is {options.repair}, which rules out repairs that you named. "
            "Add -s CHARSET_REPAIR=True"
        )
    skipped = config.skip_fields.union(filter(None, [config.originals_field]))
    return Task(options, skipped, evidence, field_steps=config.field_steps)


class Tally:
    def __init__(self, name: str, task: Task, workers: Workers | None = None) -> None:
        self.name = "standard input" if name == "-" else name
        self.task, self._workers = task, workers or Workers()
        self.columns: Columns = {}
        self.rows = self.unread_lines = self.missing_rows = 0
        self.malformed_lines = Numbers()
        self.lost = Numbers()
        self.suspect = Numbers()
        self.lost_keys: list[Any] = []
        self.not_read: list[str] = []
        self.mislabelled: dict[str, dict[str, Any]] = {}  # by column
        self._kept: dict[tuple[str, str], dict[str, Any]] = {}
        self._warnings: dict[str, None] = {}

    def run(self, jobs: Iterable[Job[Output]], *, has_lines: bool = True) -> Iterator[Output]:
        for outcome in self._workers.run(jobs, self.task, self.columns):
            for place, before, cleaned in outcome.findings:
                row = place.row + self.rows
                is_newly_lost = "\ufffd" in cleaned.text and self.lost.add(row, place.sheet)
                if is_newly_lost and place.key and len(self.lost_keys) < MOST_KEYS:
                    self.lost_keys.append(key_of(place))
                if cleaned.suspect:
                    self.suspect.add(row, place.sheet)
                self.add(Finding(place._replace(row=row), before, cleaned))
            for kept in outcome.kept:
                self._add_kept(kept)
            for fault in outcome.faults:
                self._add_fault(fault, has_lines)
            for warning in outcome.warnings:
                self.warn(warning)
            self.rows += outcome.rows
            self.columns = outcome.columns
            yield outcome.output

    def add(self, finding: Finding) -> None:
        raise NotImplementedError

    def keep(self, fields: dict[str, str]) -> None:
        """Have these fields read but never changed, each for its reason."""
        self.task = self.task._replace(kept_fields={**self.task.kept_fields, **fields})

    def warn(self, warning: str) -> None:
        if warning not in self._warnings and len(self._warnings) < MOST_KEYS:
            self._warnings[warning] = None
            if len(self._warnings) <= MOST_COMPLAINTS:
                complain(f"{self.name}: {warning}")

    def expect_rows(self, count: int) -> None:
        """*count* is the store's own."""
        if self.rows < count:
            self.missing_rows = count - self.rows
            self.not_read.append(f"{self.missing_rows} of its {count} rows")

    def _add_kept(self, kept: Kept) -> None:
        place, text, reason = kept
        field = place.field if len(self._kept) < MOST_FIELDS else "(others)"
        where = locate(place._replace(row=place.row + self.rows))
        first = {
            "field": field,
            "reason": reason,
            "values": 0,
            **where,
            "text": snippet(text, text),
        }
        self._kept.setdefault((field, reason), first)["values"] += 1

    def _add_fault(self, fault: Fault, has_lines: bool) -> None:
        number = fault.line if has_lines else fault.line + self.rows
        self.unread_lines += self.malformed_lines.add(number) and fault.is_unread
        if len(self.malformed_lines) <= MOST_COMPLAINTS:
            fate = "left as it is" if fault.is_unread else "its text was still read"
            complain(
                f"{self.name}, {'line' if has_lines else 'row'} {number}: {fault.reason}; {fate}"
            )

    @property
    def has_leftovers(self) -> bool:
        """Is anything unread, or wrong in a way that no finding shows?"""
        return bool(self.malformed_lines or self.not_read or self._kept or self.mislabelled)

    def summary(self) -> dict[str, Any]:
        return {
            "rescrape_rows": self.lost,
            **({"rescrape_keys": self.lost_keys} if self.lost_keys else {}),
            "suspect_rows": self.suspect,
            "malformed_lines": self.malformed_lines,
            "unread_lines": self.unread_lines,
            "not_read": self.not_read,
            "not_repaired": list(self._kept.values()),
            "mislabelled_columns": list(self.mislabelled.values()),
            "warnings": list(self._warnings),
        }


def key_of(place: Place) -> list[Any]:
    return [value if isinstance(value, int | str | None) else str(value) for value in place.key]


def locate(place: Place) -> dict[str, Any]:
    return {"row": place.row, "line": place.line, **({"key": key_of(place)} if place.key else {})}


def spell_location(example: dict[str, Any]) -> str:
    if "key" in example:
        return "key " + ", ".join(map(str, example["key"]))
    return f"row {example['row']}" + (f", line {example['line']}" if example["line"] else "")


def describe_leftovers(result: dict[str, Any]) -> Iterator[str]:
    """What a repair cannot do."""
    yield from _describe_mislabelled(result["mislabelled_columns"])
    for kept in result["not_repaired"]:
        where = f" ({spell_location(kept)})" if kept["row"] else ""
        yield printable(
            "NOT REPAIRED: {values} damaged values in {field}, since {reason}. ".format_map(kept)
            + f"The first is {quoted(kept['text'])}{where}",
            1000,
        )
    for key, meaning in (
        ("rescrape_rows", "Rows that have lost text, and need scraping again"),
        ("suspect_rows", "Rows that are garbled beyond a safe repair"),
        ("malformed_lines", "Malformed lines"),
    ):
        if result[key]:
            yield f"{meaning} ({len(result[key])}): {result[key]}"
        if key == "rescrape_rows" and (keys := result.get("rescrape_keys")):
            yield "Their first keys: " + printable(
                ", ".join("/".join(map(str, k)) for k in keys[:12])
            )
    if result["unread_lines"]:
        yield f"NOT READ: {result['unread_lines']} of those, in whole or in part."
    for unread in result["not_read"][:MOST_COMPLAINTS]:
        yield f"NOT READ: {printable(unread)}"
    if more := result["not_read"][MOST_COMPLAINTS:]:
        yield f"NOT READ: {len(more)} more (--json lists all)"


def _describe_mislabelled(columns: list[dict[str, Any]]) -> Iterator[str]:
    for column in columns:
        total = column["utf8_values"] + column["other_values"]
        yield printable(
            "Column {column} is declared {charset}, but holds UTF-8 in {utf8_values} ".format_map(
                column
            )
            + f"of its {total} values beyond ASCII."
        )
    if statements := dict.fromkeys(line for column in columns for line in column["statements"]):
        yield "Such a column is converted, not repaired. Make a backup, and run:\n"
        yield from ("  " + printable(line, len(line)) for line in statements)
        yield "\nThen have your programs connect in UTF-8, and run this again on the result."
    if others := ", ".join(column["column"] for column in columns if not column["statements"]):
        yield printable(
            "Enums, foreign keys, and unique values that would compare equal need more than that. "
            f"Before programs connect in UTF-8, convert by hand: {others}",
            1000,
        )
