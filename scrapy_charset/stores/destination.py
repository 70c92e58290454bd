"""An output file that appears whole or not at all."""

from __future__ import annotations

import gzip
import os
import shutil
import signal
import stat
import sys
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, cast

from .errors import StoreError


@contextmanager
def open_output(name: str, source: IO[bytes] | None) -> Iterator[IO[bytes]]:
    """Open *name*, which is gzipped if it ends in `.gz`."""
    if name == "-":
        if sys.stdout.isatty():
            raise StoreError("refusing to write a file's raw text to a terminal; use -o FILE")
        _refuse_same_file(os.fstat(sys.stdout.fileno()), source)
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    path = Path(name)
    if path.exists():
        _refuse_same_file(path.stat(), source)
    with ExitStack() as stack:
        # A device or a pipe is written to, never replaced.
        is_special = path.exists() and not path.is_file()
        file = stack.enter_context(path.open("wb") if is_special else _replacing(path))
        if path.suffix.lower() == ".gz":
            yield cast("IO[bytes]", stack.enter_context(gzip.GzipFile("", "wb", 6, file, mtime=0)))
        else:
            yield file


def _refuse_same_file(output: os.stat_result, source: IO[bytes] | None) -> None:
    # Only files can be overwritten. On Windows, all pipes have the same inode.
    if (
        source
        and stat.S_ISREG(output.st_mode)
        and os.path.samestat(output, os.fstat(source.fileno()))
    ):
        raise StoreError("the output is the input, which is never overwritten; choose another")


@contextmanager
def _replacing(path: Path) -> Iterator[IO[bytes]]:
    target = path.resolve()
    partial = target.with_name(f".charset-{uuid.uuid4().hex}.part")
    with _signals_as_interrupts():
        try:
            try:
                file = partial.open("xb")
            except OSError as error:
                raise StoreError(f"cannot write {path}: {error.strerror}") from None
            with file:
                if target.exists():
                    shutil.copymode(target, partial)
                yield file
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


@contextmanager
def _signals_as_interrupts() -> Iterator[None]:
    """Let `kill` and a closed terminal unwind as Ctrl-C does, so that clean-up runs."""
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    previous = {
        number: signal.signal(number, signal.default_int_handler)
        for number in numbers
        if signal.getsignal(number) == signal.SIG_DFL  # `nohup` must keep working
    }
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
