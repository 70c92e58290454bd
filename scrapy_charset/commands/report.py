"""`scrapy charset report`: what the plugin changes, by spider and host, worst first."""

from __future__ import annotations

import argparse
import gzip
import os
import zlib
from collections.abc import Iterator
from functools import partial
from typing import IO, Any, cast

from scrapy.commands import ScrapyCommand

from ..config import Config
from ..printable import printable, table
from ..recording.changes import cut
from ..report import webpage
from ..report.summary import NOTHING, VERDICTS, Summary
from ..stores.destination import open_output
from ..stores.errors import StoreError
from . import ERROR, MOST_COMPLAINTS, complain
from .opening import open_input
from .output import SNIPPET_SIZE, print_json, quoted

MOST_SHOWN = 100
MOST_EXPLAINED = 20
LONGEST_LINE = 4 * 1024 * 1024


def run(opts: argparse.Namespace, config: Config, command: ScrapyCommand) -> int:
    summary, malformed, failed = Summary(), [], False
    for name in opts.files:
        try:
            malformed += _read(name, summary)
        except StoreError as error:
            complain(f"error: {error}")
            failed = True
    result = {"version": 1, **summary.result(), "malformed_lines": malformed}
    if opts.html:
        if os.path.realpath(opts.html) in map(os.path.realpath, opts.files):
            raise StoreError("--html names one of the inputs, which are never overwritten")
        with open_output(opts.html, None) as file:
            file.write(webpage.render(result).encode())
    print_json(result) if opts.json else print(*_describe(result), sep="\n")
    return ERROR if failed else 0


def _read(name: str, summary: Summary) -> list[dict[str, Any]]:
    """Returns the first malformed lines."""
    malformed: list[dict[str, Any]] = []
    number = 0
    with open_input(name) as stream:
        is_packed = cast("Any", stream).peek(2)[:2] == b"\x1f\x8b"
        file = cast("IO[bytes]", gzip.GzipFile(fileobj=stream)) if is_packed else stream
        try:
            for number, line in enumerate(_lines(file), 1):
                if line.strip() and (fault := summary.add_line(line)):
                    if len(malformed) < MOST_COMPLAINTS:
                        complain(f"{name}, line {number}: {fault}; passed over")
                    if len(malformed) < MOST_COMPLAINTS * 50:
                        malformed.append({"file": name, "line": number, "reason": fault})
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise StoreError(
                f"{name}: the gzip data is damaged after line {number} ({error})"
            ) from None
    if not number:
        summary.add_empty_file(name)
    return malformed


def _lines(file: IO[bytes]) -> Iterator[bytes]:
    read = partial(file.readline, LONGEST_LINE)
    for line in iter(read, b""):
        yield line
        rest = line
        while len(rest) == LONGEST_LINE and not rest.endswith(b"\n"):
            rest = read()


def _describe(result: dict[str, Any]) -> Iterator[str]:
    groups = result["groups"]
    rows = [
        (
            group["verdict"],
            printable(group["spider"], 40),
            printable(group["host"], 50),
            ", ".join(f"{count} {kind}" for kind, count in group["kinds"].items()),
        )
        for group in groups[:MOST_SHOWN]
    ]
    yield table([("verdict", "spider", "host", "changes"), *rows])
    if len(groups) > MOST_SHOWN:
        yield f"... and {len(groups) - MOST_SHOWN} more, none of them worse. --json lists all."
    for group in [group for group in groups if group["verdict"] != NOTHING][:MOST_EXPLAINED]:
        yield "\n" + printable(f"{group['spider']}, {group['host']}: {group['verdict']}")
        for example in group["examples"][:3]:
            where = " ".join(filter(None, (example["field"], example["url"])))
            yield f"  {printable(where, 120)}: {printable(example['explanation'])}"
            before, after = cut(example["before"], example["after"], SNIPPET_SIZE)
            if before != after:
                yield f"    before  {quoted(before)}\n    after   {quoted(after)}"
            elif before:
                yield f"    text    {quoted(before)}"
    spiders = [spider["verdict"] for spider in result["spiders"]]
    yield "\nSpiders: " + "; ".join(f"{spiders.count(verdict)} {verdict}" for verdict in VERDICTS)
    if result["malformed"]:
        yield f"Malformed lines passed over: {result['malformed']}"
