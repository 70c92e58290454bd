"""`scrapy charset report`: what the plugin changes, by spider, worst first."""

from __future__ import annotations

import argparse
import gzip
import io
import json
import os
import shlex
import zlib
from collections.abc import Iterator
from functools import partial
from typing import IO, Any

from scrapy.commands import ScrapyCommand

from ..config import Config
from ..printable import printable
from ..recording.cutting import LONGEST_TEXT
from ..report import entries, terminal, webpage
from ..report.entries import Entry
from ..report.summary import Summary
from ..report.verdicts import counted
from ..stores.destination import open_output
from ..stores.errors import StoreError
from . import ERROR, MOST_COMPLAINTS, complain
from .opening import open_input
from .output import print_json

LONGEST_LINE = 4 * 1024 * 1024
_MOST_FILES_NAMED = 5


def run(opts: argparse.Namespace, config: Config, command: ScrapyCommand) -> int:
    if opts.kind and not opts.list:
        raise StoreError("--kind needs --list: a verdict rests on every kind")
    if opts.html and os.path.realpath(opts.html) in map(os.path.realpath, opts.files):
        raise StoreError("--html names one of the inputs, which are never overwritten")
    inputs = _Inputs(opts.files, opts.spider)
    if opts.list:
        listed = (entry for entry in inputs if _is_listed(entry, opts.kind))
        _list_as_json(listed) if opts.json else _list(listed)
    else:
        for _ in inputs:
            pass
    result = {**inputs.summary.result(), "malformed_lines": inputs.malformed}
    if opts.html:
        with open_output(opts.html, None) as file:
            file.write(webpage.render(result, listing_command(opts.files)).encode())
    if not opts.list:
        print_result(result, as_json=opts.json)
    return ERROR if inputs.has_failed else 0


def print_result(result: dict[str, Any], *, as_json: bool, is_only_copy: bool = False) -> None:
    if as_json:
        print_json(result)
    else:
        print(*terminal.describe(result, is_only_copy=is_only_copy), sep="\n")


def listing_command(files: list[str]) -> str:
    can_be_named = len(files) <= _MOST_FILES_NAMED and "-" not in files
    return (
        f"scrapy charset report {shlex.join(files) if can_be_named else 'FILE...'} --list --spider"
    )


class _Inputs:
    """The sound lines of the files. Reading them fills the summary."""

    def __init__(self, files: list[str], spiders: list[str]) -> None:
        self._files, self._spiders = files, set(spiders)
        self.summary = Summary()
        self.malformed: list[dict[str, Any]] = []  # the first such lines
        self.has_failed = False

    def __iter__(self) -> Iterator[Entry]:
        unseen = self._spiders.copy()
        for name in self._files:
            for entry in self._read(name):
                if not self._spiders or entries.spider_of(entry) in self._spiders:
                    unseen.discard(entries.spider_of(entry))
                    self.summary.add(entry)
                    yield entry
        for spider in sorted(unseen):
            self._fail(f"no line is about a spider named {spider}")

    def _read(self, name: str) -> Iterator[Entry]:
        sound, malformed = 0, self.summary.malformed
        try:
            for number, line in _numbered_lines(name):
                try:
                    entry = entries.parse(line)
                except entries.Malformed as fault:
                    self._pass_over(name, number, str(fault))
                    continue
                sound += 1
                yield entry
        except StoreError as error:
            self._fail(str(error))
        else:
            if not sound and not self._spiders:
                has_lines = self.summary.malformed > malformed
                reason = "no line of the file can be read" if has_lines else "the file is empty"
                self.summary.add_unchecked(name, reason)
                self.summary.notices += [f"{name} is empty."] * (not has_lines)
        if passed_over := self.summary.malformed - malformed:
            self.summary.notices.append(
                f"{name}: {counted(passed_over, 'malformed line{s}')} passed over."
            )

    def _pass_over(self, name: str, number: int, fault: str) -> None:
        self.summary.malformed += 1
        if self.summary.malformed <= MOST_COMPLAINTS:
            complain(f"{name}, line {number}: {fault}; passed over")
        if self.summary.malformed <= MOST_COMPLAINTS * 50:
            self.malformed.append({"file": name, "line": number, "reason": fault})

    def _fail(self, message: str) -> None:
        complain(f"error: {message}")
        self.summary.notices.append(f"{message}.")
        self.has_failed = True


def _numbered_lines(name: str) -> Iterator[tuple[int, str]]:
    number = 0
    with open_input(name) as opened:
        stream: Any = opened
        try:
            if stream.peek(2)[:2] == b"\x1f\x8b":
                stream = gzip.GzipFile(fileobj=stream)
            # PowerShell's `>` writes UTF-16.
            text = io.TextIOWrapper(stream, json.detect_encoding(stream.peek(4)[:4]), "replace")
            for number, line in enumerate(_lines(text), 1):
                if line.strip():
                    yield number, line.removeprefix("\ufeff")  # which `cat` leaves in the middle
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise StoreError(
                f"{name}: the gzip data is damaged after line {number} ({error})"
            ) from None


def _lines(file: IO[str]) -> Iterator[str]:
    read = partial(file.readline, LONGEST_LINE)
    for line in iter(read, ""):
        yield line
        rest = line
        while len(rest) == LONGEST_LINE and not rest.endswith("\n"):
            rest = read()


def _is_listed(entry: Entry, wanted: list[str]) -> bool:
    def is_wanted(kinds: list[str]) -> bool:
        return any(kind in wanted for kind in kinds) if wanted else bool(kinds)

    omitted = (part["count"] for part in entry.get("omitted", ()) if is_wanted(part["kinds"]))
    if count := sum(omitted):
        complain(
            f"{entries.spider_of(entry)}: {counted(count, 'change{s}')} did not fit "
            "CHARSET_CHANGES_LIMIT, and cannot be listed"
        )
    return is_wanted(entries.kinds_of(entry))


def _list(listed: Iterator[Entry]) -> None:
    for entry in listed:
        about = printable(f"{entries.spider_of(entry)} [{', '.join(entries.kinds_of(entry))}]")
        print(about, "\n".join(terminal.describe_change(entry, 2 * LONGEST_TEXT)))


def _list_as_json(listed: Iterator[Entry]) -> None:
    print('{"version": 1, "changes": [', end="")
    for index, entry in enumerate(listed):
        print(",\n" if index else "\n", json.dumps(entry), end="")
    print("\n]}")
