"""What `scan` and `repair` share: opening an export, progress, and its malformed rows."""

from __future__ import annotations

import argparse
import json
import os
import sys
from array import array
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import IO, Any, NamedTuple

from ..exports.formats import rewrite
from ..exports.source import Source
from ..exports.visitor import ExportError, Visitor
from ..reporting.printable import printable
from . import complain

MOST_COMPLAINTS = 20
SNIPPET_SIZE = 60


class Numbers(list[int]):
    """Ascending row or line numbers. A list to `json`, but millions of them stay small."""

    def __init__(self) -> None:
        self._numbers = array("I")

    def add(self, number: int) -> None:
        if not self._numbers or self._numbers[-1] != number:
            self._numbers.append(number)

    def drop(self, number: int) -> None:
        if self._numbers and self._numbers[-1] == number:
            self._numbers.pop()

    def ends_with(self, number: int) -> bool:
        return bool(self._numbers) and self._numbers[-1] == number

    def __iter__(self) -> Iterator[int]:
        return iter(self._numbers)

    def __len__(self) -> int:
        return len(self._numbers)

    def __str__(self) -> str:
        shown = ", ".join(map(str, self._numbers[:12]))
        return shown + (", … (--json lists all)" if len(self) > 12 else "")


class Tally:
    """The part of a visitor that counts rows and reports malformed ones."""

    def __init__(self, name: str) -> None:
        self.name = "standard input" if name == "-" else name
        self.rows = 0
        self.malformed_lines = Numbers()

    def malformed(self, line: int, reason: str) -> None:
        self.malformed_lines.add(line)
        if len(self.malformed_lines) <= MOST_COMPLAINTS:
            complain(f"{self.name}, line {line}: {reason}; left as it is")


class Export(NamedTuple):
    stream: IO[bytes]
    source: Source
    format: str
    text: Iterator[str]

    @property
    def encoding(self) -> str:
        return " and ".join(self.source.encodings) or "utf-8"


@contextmanager
def open_export(name: str, opts: argparse.Namespace, visitor: Visitor) -> Iterator[Export]:
    with ExitStack() as stack:
        stream = stack.enter_context(open_input(name))
        progress = stack.enter_context(_progress_bar(stream))
        try:
            source = Source(stream, opts.encoding, progress)
            kind, text = rewrite(source.blocks(), visitor, name, opts.format, opts.delimiter)
            yield Export(stream, source, kind, text)
        except ExportError as error:
            raise ExportError(f"{name}: {error}") from None
    if source.undecodable:
        complain(f"{name}: some bytes fit no encoding and were read as U+FFFD; try --encoding")


@contextmanager
def open_input(name: str) -> Iterator[IO[bytes]]:
    try:
        stream = open(sys.stdin.fileno() if name == "-" else name, "rb", closefd=name != "-")  # noqa: SIM115
    except OSError as error:
        raise ExportError(f"cannot read {name}: {error.strerror}") from None
    with stream:
        yield stream


@contextmanager
def _progress_bar(stream: IO[bytes]) -> Iterator[Callable[[int], object]]:
    if not sys.stderr.isatty():
        yield lambda size: None
        return
    from tqdm import tqdm

    size = os.fstat(stream.fileno()).st_size or None
    with tqdm(total=size, unit="B", unit_scale=True, leave=False) as bar:
        yield bar.update


def snippet(text: str, other: str) -> str:
    """A short part of *text*, around the place where it departs from *other*."""
    if text == other:
        at = next((index for index, char in enumerate(text) if not char.isascii()), 0)
    else:
        at = len(os.path.commonprefix([text, other]))  # noqa: RUF071
    return excerpt(text, at)


def excerpt(text: str, at: int) -> str:
    start = at - SNIPPET_SIZE // 3 if at > SNIPPET_SIZE // 2 and len(text) > SNIPPET_SIZE else 0
    end = start + SNIPPET_SIZE
    return "…" * bool(start) + text[start:end] + "…" * (end < len(text))


def quoted(text: str) -> str:
    return f'"{printable(text)}"'


def print_json(value: Any, file: IO[str] | None = None) -> None:
    """In pieces and in ASCII, so that neither a long list nor a control character does harm."""
    file = file or sys.stdout
    file.writelines(json.JSONEncoder(indent=2).iterencode(value))
    file.write("\n")
