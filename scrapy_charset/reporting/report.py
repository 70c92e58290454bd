"""CHARSET_REPORT_FILE: one JSON line a page."""

from __future__ import annotations

import json
import os
from contextlib import suppress

from ..config import SettingError
from ..decoding.declarations import Labels
from ..decoding.result import Decoded

VERSION = 1


class Report:
    def __init__(self, path: str) -> None:
        try:
            # Unbuffered and appending, so a killed job loses nothing and jobs can share a file.
            self._file = open(path, "a+b", buffering=0)  # noqa: SIM115
            if self._ends_mid_line():
                self._file.write(b"\n")
        except (OSError, ValueError) as error:
            accepted = f"a file that can be written ({error})"
            raise SettingError("CHARSET_REPORT_FILE", path, accepted) from None

    def _ends_mid_line(self) -> bool:
        if not self._file.seekable() or not self._file.seek(0, os.SEEK_END):
            return False
        self._file.seek(-1, os.SEEK_END)
        return self._file.read(1) != b"\n"

    def write(self, url: str, labels: Labels, decoded: Decoded) -> None:
        line = {
            "version": VERSION,
            "url": url,
            "labels": labels._asdict(),
            "encoding": decoded.encoding,
            "source": decoded.source,
            "encoding_used": decoded.encoding_used,
            "problems": decoded.problems,
        }
        self._file.write(json.dumps(line).encode() + b"\n")

    def close(self) -> None:
        with suppress(OSError):
            self._file.close()
