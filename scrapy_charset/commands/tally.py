"""What `scan` and `repair` share: running a store's jobs, and counting rows and malformed lines."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from ..printable import printable
from ..stores.examiner import Columns, Fault, Finding, Job, Output, Place, Task
from ..stores.jobs import run_jobs
from . import MOST_COMPLAINTS, complain
from .output import Numbers

MOST_KEYS = 10_000


class Tally:
    def __init__(self, name: str, task: Task, cores: int = 1) -> None:
        self.name = "standard input" if name == "-" else name
        self.task, self._cores = task, cores
        self.columns: Columns = {}
        self.rows = self.unread_lines = 0
        self.malformed_lines = Numbers()
        self.lost = Numbers()
        self.suspect = Numbers()
        self.lost_keys: list[Any] = []

    def run(self, jobs: Iterable[Job[Output]], *, has_lines: bool = True) -> Iterator[Output]:
        for outcome in run_jobs(jobs, self.task, self.columns, self._cores):
            for place, before, cleaned in outcome.findings:
                row = place.row + self.rows
                if "\ufffd" in cleaned.text:
                    if (
                        place.key
                        and not self.lost.ends_with(row)
                        and len(self.lost_keys) < MOST_KEYS
                    ):
                        self.lost_keys.append(key_of(place))
                    self.lost.add(row)
                if cleaned.suspect:
                    self.suspect.add(row)
                self.add(Finding(place._replace(row=row), before, cleaned))
            for fault in outcome.faults:
                self._add_fault(fault, has_lines)
            self.rows += outcome.rows
            self.columns = outcome.columns
            yield outcome.output

    def add(self, finding: Finding) -> None:
        raise NotImplementedError

    def _add_fault(self, fault: Fault, has_lines: bool) -> None:
        number = fault.line if has_lines else fault.line + self.rows
        self.malformed_lines.add(number)
        self.unread_lines += fault.is_unread
        if len(self.malformed_lines) <= MOST_COMPLAINTS:
            fate = "left as it is" if fault.is_unread else "its text was still read"
            complain(
                f"{self.name}, {'line' if has_lines else 'row'} {number}: {fault.reason}; {fate}"
            )

    def summary(self) -> dict[str, Any]:
        return {
            "rescrape_rows": self.lost,
            **({"rescrape_keys": self.lost_keys} if self.lost_keys else {}),
            "suspect_rows": self.suspect,
            "malformed_lines": self.malformed_lines,
            "unread_lines": self.unread_lines,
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
        yield f"NOT READ: {result['unread_lines']} of those. Any garbled text in them is as it was."
