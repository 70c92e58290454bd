"""The model's file, a zip that `tools/train.py` writes. Each part is read on first need.

index.json          each script's languages, and each code point's script and shape class
shapes.json         costs of shape trigrams, and of each sign within its class
pairs.bin           for each encoding and pair of bytes, the second's cost after the first
screen.json         those encodings, and the letters that need no screening among their own
SCRIPT.keys         one n-gram a line
SCRIPT.rows         for each n-gram, one byte a language: 128 plus a cost
"""

from __future__ import annotations

import io
import json
import zipfile
import zlib
from functools import cache
from importlib.resources import files
from typing import Any

PATH = files(__package__) / "model.zip"  # inside an egg, this is no path on disk
UNITS = 4  # costs are stored in quarter nats, as integers, so that ties are reproducible
BIAS = 128
LANE_BITS = 16


class ModelError(RuntimeError):
    def __init__(self, fault: str) -> None:
        super().__init__(
            f"scrapy-charset's language model {PATH} is {fault}. Reinstall scrapy-charset, "
            "or if it is bundled in an egg, list its data files in that egg's package_data"
        )


def checksum(data: bytes) -> bytes:
    """The zip's comment: eight hex digits that cover everything before them."""
    return b"%08x" % zlib.crc32(data[:-8])


@cache
def archive() -> zipfile.ZipFile:
    """Also the check at start-up, which takes about a millisecond."""
    try:
        data = PATH.read_bytes()
    except OSError as error:
        raise ModelError(f"missing or unreadable ({error.strerror or 'no such file'})") from None
    if data[-8:] != checksum(data):
        raise ModelError("damaged")
    return zipfile.ZipFile(io.BytesIO(data))


def read_json(name: str) -> Any:
    return json.loads(archive().read(name))


def ones(lanes: int) -> int:
    return int.from_bytes(b"\1\0" * lanes, "little")


class Rows(dict[str, int]):
    """Each n-gram's row as one integer, so that one addition serves every language of the script.

    A crawl looks up few of them, so each is unpacked on first need.
    """

    def __init__(self, name: str, lanes: int) -> None:
        grams = archive().read(f"{name}.keys").decode().split("\n")
        self._rows, self._lanes = archive().read(f"{name}.rows"), lanes
        self._starts = dict(zip(grams, range(0, len(self._rows), lanes), strict=True))
        self._bias = BIAS * ones(lanes)
        self.has = self._starts.__contains__

    def __missing__(self, gram: str) -> int:
        if (start := self._starts.get(gram)) is None:
            return self[""]  # the row of any letter that training never met
        spread = bytearray(2 * self._lanes)
        spread[::2] = self._rows[start : start + self._lanes]
        self[gram] = row = int.from_bytes(spread, "little") - self._bias
        return row
