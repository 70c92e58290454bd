"""`scrapy charset scan`: what is wrong in an export, by field and by row."""

from __future__ import annotations

import argparse
from collections import deque
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, field
from typing import Any

from scrapy.commands import ScrapyCommand

from ..config import Config
from ..printable import printable, table
from ..stores.errors import StoreError
from ..stores.examiner import Finding, Task
from ..stores.jobs import Workers
from ..stores.locations import without_password
from ..text.clean import Cleaned, Options, count_findings
from . import ERROR, complain
from .opening import open_parts
from .output import Numbers, excerpt, print_json, quoted, snippet
from .parts import Part
from .tally import MOST_FIELDS, Tally, describe_leftovers, locate, spell_location, task_for

SIGNALS = ("mojibake", "replacement_chars", "invisible", "suspect")
MOST_EXAMPLES = 3


@dataclass
class FieldFindings:
    mojibake: int = 0
    replacement_chars: int = 0
    invisible: int = 0
    suspect: int = 0
    examples: list[dict[str, Any]] = field(default_factory=list)


class Scanner(Tally):
    def __init__(self, name: str, task: Task, workers: Workers) -> None:
        super().__init__(name, task, workers)
        self.fields: dict[str, FieldFindings] = {}
        self.repairable = Numbers()

    def add(self, finding: Finding) -> None:
        place, text, cleaned = finding
        counts = asdict(count_findings(text, cleaned))
        if not any(counts.values()):
            return
        known = place.field in self.fields or len(self.fields) < MOST_FIELDS
        findings = self.fields.setdefault(place.field if known else "(others)", FieldFindings())
        for signal, count in counts.items():
            setattr(findings, signal, getattr(findings, signal) + count)
            if count and sum(e["signal"] == signal for e in findings.examples) < MOST_EXAMPLES:
                shown = _example(text, cleaned, signal)
                findings.examples.append({"signal": signal, **locate(place), "text": shown})
        row = place.row, place.sheet
        if self.lost.has(*row) or self.suspect.has(*row):
            self.repairable.drop(*row)
        elif self.mislabelled.keys().isdisjoint(place.path[:1]):
            self.repairable.add(*row)


def _example(text: str, cleaned: Cleaned, signal: str) -> str:
    if signal == "replacement_chars":
        return excerpt(text, text.find("\ufffd"))
    if signal == "suspect":
        return excerpt(text, text.find("???")) if "???" in text else snippet(text, text)
    return snippet(text, cleaned.layers[0].after if signal == "mojibake" else cleaned.text)


def run(opts: argparse.Namespace, config: Config, command: ScrapyCommand) -> int:
    options = Options(config.repairs, trim=False)
    task = task_for(options, opts, config)
    results: list[dict[str, Any]] = []
    with closing(Workers(opts.jobs)) as workers:
        for name in opts.files:
            with (
                _going_on(results, {"file": without_password(name)}),
                open_parts(name, opts) as parts,
            ):
                for part in parts:
                    with _going_on(results, part.identity):
                        results.append(_scan(part, Scanner(part.name, task, workers)))
                        if not opts.json:
                            _print(part.name, results[-1])
    if opts.json:
        print_json({"version": 1, "files": results})
    if any("error" in result for result in results):
        return ERROR
    return int(not all(result["clean"] for result in results))


@contextmanager
def _going_on(results: list[dict[str, Any]], identity: dict[str, str]) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except (StoreError, OSError) as error:
        complain(f"error: {error}")
        results.append({**identity, "error": str(error)})


def _scan(part: Part, scanner: Scanner) -> dict[str, Any]:
    with part.open(scanner) as store:
        deque(store.outputs, maxlen=0)
    fields = {name: asdict(findings) for name, findings in scanner.fields.items()}
    return {
        **part.identity,
        "format": store.format,
        "encoding": store.encoding,
        "rows": scanner.rows,
        "clean": not fields and not scanner.has_leftovers,
        **{signal: sum(found[signal] for found in fields.values()) for signal in SIGNALS},
        "fields": fields,
        "repairable_rows": scanner.repairable,
        **scanner.summary(),
    }


def _print(name: str, result: dict[str, Any]) -> None:
    if result["format"] != "folder":
        title = name + ": {rows} rows of {format}, in {encoding}".format_map(result)
        print(printable(title, 1000) + (": clean" if result["clean"] else ""))
    elif not result["clean"]:  # its own names, after its files
        print(printable(name, 1000) + ":")
    if fields := {printable(name, 40): found for name, found in result["fields"].items()}:
        counts = [(name, *(str(found[s]) for s in SIGNALS)) for name, found in fields.items()]
        heading = ("field", *(signal.replace("_", " ") for signal in SIGNALS))
        print("\n" + table([heading, *counts]))
        examples = [
            (printable(spell_location(e)), name, e["signal"].replace("_", " "), quoted(e["text"]))
            for name, found in fields.items()
            for e in found["examples"]
        ]
        print("\n" + table([("where", "field", "signal", "example"), *examples]) + "\n")
    if rows := result["repairable_rows"]:
        print(f"Rows that `scrapy charset repair` can mend ({len(rows)}): {rows}")
    for line in describe_leftovers(result):
        print(line)
