"""An output that appears whole, and read back, or not at all."""

from __future__ import annotations

import io
import os
import shutil
import signal
import stat
import sys
import tempfile
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO, Any, cast

from .compression import DAMAGED, Packing, packing_named
from .errors import StoreError, Unverified

_BLOCK_SIZE = 1024 * 1024


@contextmanager
def open_output(
    name: str, source: IO[bytes] | None, *, may_pack: bool = True
) -> Iterator[IO[bytes]]:
    """Open *name*, which is compressed if it *may_pack* and its suffix says so."""
    if name == "-":
        if sys.stdout.isatty():
            raise StoreError("refusing to write a file's raw text to a terminal; use -o FILE")
        _refuse_same_file(os.fstat(sys.stdout.fileno()), source)
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    path, packing = Path(name), packing_named(name) if may_pack else None
    if path.exists():
        _refuse_same_file(path.stat(), source)
    if _is_special(path):
        with path.open("wb") as device, _packed(device, packing) as packed:
            yield packed
        return
    with appearing(path) as partial, checked_file(partial, packing) as file:
        if path.exists():
            shutil.copymode(path, partial)
        yield file


def open_draft(output: str) -> IO[bytes]:
    """A nameless file on the output's disk, for formats that are checked before they are sent."""
    path = Path(output).resolve()
    return tempfile.TemporaryFile(dir=None if output == "-" or _is_special(path) else path.parent)


def _is_special(path: Path) -> bool:
    """A device or a pipe is written to, never replaced."""
    return path.exists() and not path.is_file()


def _packed(file: IO[bytes], packing: Packing | None) -> Any:
    return packing.write(file) if packing else nullcontext(file)


class _Summing(io.RawIOBase):
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.checksum = 0

    def write(self, data: Any) -> int:
        self.checksum = zlib.crc32(data, self.checksum)
        return self._file.write(data)


@contextmanager
def checked_file(path: Path, packing: Packing | None) -> Iterator[IO[bytes]]:
    """A new file, which in the end is put on disk, read back and compared with what was written."""
    with path.open("x+b") as file:
        with _packed(file, packing) as packed:
            yield cast("IO[bytes]", summing := _Summing(packed))
        file.flush()
        os.fsync(file.fileno())
        file.seek(0)
        unpacked, checksum = packing.read(file) if packing else file, 0
        try:
            while block := unpacked.read(_BLOCK_SIZE):
                checksum = zlib.crc32(block, checksum)
        except DAMAGED as error:
            raise Unverified(f"the output cannot be read back ({error})") from None
        if checksum != summing.checksum:
            raise Unverified("the output does not read back as it was written")


def _refuse_same_file(output: os.stat_result, source: IO[bytes] | None) -> None:
    # Only files can be overwritten. On Windows, all pipes have the same inode.
    if (
        source
        and stat.S_ISREG(output.st_mode)
        and os.path.samestat(output, os.fstat(source.fileno()))
    ):
        raise StoreError("the output is the input, which is never overwritten; choose another")


@contextmanager
def appearing(path: Path) -> Iterator[Path]:
    """A hidden place for a file or folder, which gets the name *path* if all goes well."""
    target = path.resolve()
    partial = target.with_name(f".charset-{uuid.uuid4().hex}.part")
    with _signals_as_interrupts():
        try:
            yield partial
            if partial.is_dir() and target.is_dir():
                target.rmdir()  # Windows replaces no folder, even an empty one
            partial.replace(target)
        except OSError as error:
            if str(error.filename) != str(partial):
                raise
            raise StoreError(f"cannot write {path}: {error.strerror}") from None
        finally:
            if partial.is_dir():
                shutil.rmtree(partial)
            elif partial.exists():
                partial.unlink()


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
