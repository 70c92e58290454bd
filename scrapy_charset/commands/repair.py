"""`scrapy charset repair`: the pipeline's cleaning, applied to an export."""

from __future__ import annotations

import argparse
import re
import sys
from collections.abc import Callable, Iterator
from typing import Any

from scrapy.commands import ScrapyCommand

from ..config import Config
from ..exports.sink import open_output
from ..exports.visitor import ExportError, Place
from ..reporting.printable import printable
from ..text.clean import Options, clean, may_need_cleaning
from .reading import Numbers, Tally, open_export, print_json, quoted, snippet

PREVIEWED_CHANGES = 10
_WRITE_SIZE = 256 * 1024
_REPAIR_ONLY = Options(strip_invisible=False, normalization=None, trim=False)
_FORMULA = re.compile(r"\s*[=+@-]")
_NUMBER = re.compile(r"\s*[+-][\d .,]{0,40}[%€$£]?\s*")


class Repairer(Tally):
    def __init__(self, name: str, options: Options, skip_fields: frozenset[str]) -> None:
        super().__init__(name)
        self._options = options
        self._untrimmed = options._replace(trim=False)
        self._skip = skip_fields
        self.changed_values = 0
        self.changed_rows = Numbers()
        self.lost = Numbers()
        self.examples: list[dict[str, Any]] = []

    def is_suspect(self, text: str) -> bool:
        if text.isascii():
            return not text.isprintable() or text.strip() != text
        return (
            text.strip() != text
            or "\ufffd" in text
            or may_need_cleaning(text, self._options.normalization)
        )

    def visit(self, text: str, place: Place) -> str:
        if not self._skip.isdisjoint(place.path):
            return text
        new = clean(text, self._options if place.trim else self._untrimmed).text
        if place.spreadsheet:
            new = _without_new_formula(text, new)
        if "\ufffd" in new:
            self.lost.add(place.row)
        if new != text:
            self.changed_values += 1
            self.changed_rows.add(place.row)
            if len(self.examples) < PREVIEWED_CHANGES:
                where = {"row": place.row, "line": place.line, "field": place.field}
                self.examples.append(
                    {**where, "before": snippet(text, new), "after": snippet(new, text)}
                )
        return new


def _without_new_formula(old: str, new: str) -> str:
    """A spreadsheet runs a cell that starts with = + - or @, unless an apostrophe is first."""
    if not _FORMULA.match(new) or _NUMBER.fullmatch(new):
        return new
    if old[0] in "=+@-":  # it was one before
        return new
    padding = old[: len(old) - len(old.lstrip(" \t\r\n"))]
    was_only_padded = _FORMULA.match(old) and old[len(padding)] in "=+@-"
    return padding + new.lstrip() if was_only_padded else "'" + new.lstrip()


def run(opts: argparse.Namespace, config: Config, command: ScrapyCommand) -> int:
    if opts.output == "":
        raise ExportError("-o needs the name of a file")
    options = _REPAIR_ONLY if opts.repair_only else config.cleaning
    repairer = Repairer(opts.file, options, config.skip_fields)
    complete = True
    with open_export(opts.file, opts, repairer) as export:
        if opts.output:
            with open_output(opts.output, export.stream) as write:
                write("\ufeff".encode() * export.source.has_bom)
                _write_all(export.text, write)
        else:
            complete = all(len(repairer.examples) < PREVIEWED_CHANGES for _ in export.text)
    result = {
        "version": 1,
        "file": opts.file,
        "output": opts.output,
        "format": export.format,
        "encoding": export.encoding,
        "complete": complete,
        "rows": repairer.rows,
        "changed_rows": len(repairer.changed_rows),
        "changed_values": repairer.changed_values,
        "examples": repairer.examples,
        "rescrape_rows": repairer.lost,
        "malformed_lines": repairer.malformed_lines,
    }
    console = sys.stderr if opts.output == "-" else sys.stdout
    if opts.json:
        print_json(result, console)
    else:
        print(*_describe(result), sep="\n", file=console)
    return 0


def _write_all(parts: Iterator[str], write: Callable[[bytes], object]) -> None:
    pending: list[str] = []
    size = 0
    for part in parts:
        pending.append(part)
        if (size := size + len(part)) >= _WRITE_SIZE:
            write("".join(pending).encode())
            pending, size = [], 0
    write("".join(pending).encode())


def _describe(result: dict[str, Any]) -> Iterator[str]:
    counts = "{changed_values} values in {changed_rows} of {rows} rows".format_map(result)
    if result["output"]:
        target = "standard output" if result["output"] == "-" else printable(result["output"], 1000)
        yield f"Changed {counts}, and wrote {target}."
    else:
        for example in result["examples"]:
            yield f"row {example['row']}, line {example['line']}, {printable(example['field'], 40)}"
            yield f"  before  {quoted(example['before'])}"
            yield f"  after   {quoted(example['after'])}"
        extent = "" if result["complete"] else " read so far"
        yield f"Would change {counts}{extent}. Nothing was written: add -o OUT."
    if result["encoding"] != "utf-8":
        yield f"The input is in {result['encoding']}. Output is always UTF-8."
    if lost := result["rescrape_rows"]:
        yield f"Rows that have lost text, and need scraping again ({len(lost)}): {lost}"
    if malformed := result["malformed_lines"]:
        yield f"Malformed lines, left as they are ({len(malformed)}): {malformed}"
