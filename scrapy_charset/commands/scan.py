"""`scrapy charset scan`: what is wrong in an export, by field and by row."""

from __future__ import annotations

import argparse
from collections import deque
from dataclasses import asdict, dataclass, field
from typing import Any

from scrapy.commands import ScrapyCommand

from ..config import Config
from ..exports.visitor import ExportError, Place
from ..reporting.printable import printable, table
from ..text.clean import clean_text, may_need_cleaning, scan_text
from ..text.repair import repair_text
from . import ERROR, complain
from .reading import Numbers, Tally, excerpt, open_export, print_json, quoted, snippet

SIGNALS = ("mojibake", "replacement_chars", "invisible")
MOST_EXAMPLES = 3
MOST_FIELDS = 500


@dataclass
class FieldFindings:
    mojibake: int = 0
    replacement_chars: int = 0
    invisible: int = 0
    examples: list[dict[str, Any]] = field(default_factory=list)


class Scanner(Tally):
    def __init__(self, name: str, skip_fields: frozenset[str]) -> None:
        super().__init__(name)
        self._skip = skip_fields
        self.fields: dict[str, FieldFindings] = {}
        self.repairable = Numbers()
        self.lost = Numbers()

    def is_suspect(self, text: str) -> bool:
        if text.isascii():
            return not text.isprintable()
        return "\ufffd" in text or may_need_cleaning(text, "NFC")

    def visit(self, text: str, place: Place) -> str:
        counts = asdict(scan_text(text))
        if not any(counts.values()) or not self._skip.isdisjoint(place.path):
            return text
        known = place.field in self.fields or len(self.fields) < MOST_FIELDS
        findings = self.fields.setdefault(place.field if known else "(others)", FieldFindings())
        for signal, count in counts.items():
            setattr(findings, signal, getattr(findings, signal) + count)
            if count and sum(e["signal"] == signal for e in findings.examples) < MOST_EXAMPLES:
                shown = _example(text, signal)
                findings.examples.append(
                    {"signal": signal, "row": place.row, "line": place.line, "text": shown}
                )
        if counts["replacement_chars"]:
            self.repairable.drop(place.row)
            self.lost.add(place.row)
        elif not self.lost.ends_with(place.row):
            self.repairable.add(place.row)
        return text


def _example(text: str, signal: str) -> str:
    if signal == "replacement_chars":
        return excerpt(text, text.find("\ufffd"))
    if signal == "mojibake":
        return snippet(text, repair_text(text))
    return snippet(text, clean_text(text, repair=False, normalization=None, trim=False))


def run(opts: argparse.Namespace, config: Config, command: ScrapyCommand) -> int:
    results = []
    for name in opts.files:
        try:
            result = _scan(name, opts, config)
        except ExportError as error:
            complain(f"error: {error}")
            result = {"file": name, "error": str(error)}
        else:
            if not opts.json:
                _print(result)
        results.append(result)
    if opts.json:
        print_json({"version": 1, "files": results})
    if any("error" in result for result in results):
        return ERROR
    return int(not all(result["clean"] for result in results))


def _scan(name: str, opts: argparse.Namespace, config: Config) -> dict[str, Any]:
    scanner = Scanner(name, config.skip_fields)
    with open_export(name, opts, scanner) as export:
        deque(export.text, maxlen=0)
    fields = {name: asdict(findings) for name, findings in scanner.fields.items()}
    return {
        "file": name,
        "format": export.format,
        "encoding": export.encoding,
        "rows": scanner.rows,
        "clean": not fields and not scanner.malformed_lines,
        **{signal: sum(found[signal] for found in fields.values()) for signal in SIGNALS},
        "fields": fields,
        "repairable_rows": scanner.repairable,
        "rescrape_rows": scanner.lost,
        "malformed_lines": scanner.malformed_lines,
    }


def _print(result: dict[str, Any]) -> None:
    heading = "{file}: {rows} rows of {format}, in {encoding}".format_map(result)
    print(printable(heading, 1000) + (": clean" if result["clean"] else ""))
    if fields := {printable(name, 40): found for name, found in result["fields"].items()}:
        counts = [(name, *(str(found[s]) for s in SIGNALS)) for name, found in fields.items()]
        print("\n" + table([("field", "mojibake", "replacement chars", "invisible"), *counts]))
        examples = [
            (str(e["row"]), str(e["line"]), name, e["signal"].replace("_", " "), quoted(e["text"]))
            for name, found in fields.items()
            for e in found["examples"]
        ]
        print("\n" + table([("row", "line", "field", "signal", "example"), *examples]) + "\n")
    for key, meaning in (
        ("repairable_rows", "Rows that `scrapy charset repair` can mend"),
        ("rescrape_rows", "Rows that have lost text, and need scraping again"),
        ("malformed_lines", "Malformed lines, not checked"),
    ):
        if result[key]:
            print(f"{meaning} ({len(result[key])}): {result[key]}")
