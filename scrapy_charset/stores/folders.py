"""A folder of exports, such as partitioned Parquet: its data, and whatever else is in it."""

from __future__ import annotations

import filecmp
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote

from ..decoding.binary import HEAD_SIZE, is_binary
from .compression import format_suffix, packing_named
from .destination import appearing
from .errors import StoreError, Unverified
from .examiner import Examiner, Place
from .locations import store_kind
from .suffixes import FORMATS

PARTITION = "it names a partition's folder"
_LOGS = {"_delta_log", ".hoodie", "_spark_metadata"}


class Folder:
    """Paths are relative to `root`."""

    def __init__(self, root: str) -> None:
        self.root = Path(root)
        self.data: list[Path] = []
        self.unread: list[Path] = []
        self._markers: list[Path] = []  # such as _SUCCESS, which readers of the data pass over
        self._folders: list[Path] = []
        self._walk(Path(), ())
        if not self.data:
            raise StoreError("this folder has no file that can be read")

    def _walk(self, folder: Path, above: tuple[Path, ...]) -> None:
        if (real := (self.root / folder).resolve()) in above:
            raise StoreError(f"{folder} links to a folder that it is in")
        self._folders.append(folder)
        for name in sorted(os.listdir(real)):
            path = folder / name
            if (real / name).is_dir():
                self._walk(path, (*above, real))
            elif any(part.startswith((".", "_", "~$")) and "=" not in part for part in path.parts):
                self._markers.append(path)
            else:
                (self.data if _is_data(real / name) else self.unread).append(path)

    def examine_names(self, examiner: Examiner) -> None:
        for folder in self._folders:
            for field, value in partitions(Path(folder.name)).items():
                examiner.visit(value, Place((field,), 0), lambda new: PARTITION)

    def hidden_data(self) -> list[Path]:
        return [path for path in self._markers if format_suffix(path.name) in FORMATS]

    def stale(self) -> list[Path]:
        """Hadoop's checksums, and Parquet's summary of offsets, would make readers fail."""
        return [path for path in self._markers if path.suffix == ".crc" or path.name == "_metadata"]

    @contextmanager
    def copy(self, output: str) -> Iterator[Path]:
        """A folder that has all but the data, and gets its name once that is written too."""
        target = Path(output)
        if output == "-" or (target.exists() and (target.is_file() or any(target.iterdir()))):
            raise StoreError("the output of a folder must be a new or empty folder")
        for path in [*self._markers, *self.data]:
            if _LOGS.intersection(path.parts) or ".metadata.json" in path.name:
                raise StoreError(
                    "this is a Delta, Iceberg, Hudi or Spark streaming table, whose log would no "
                    "longer match its files. Export it to plain Parquet first"
                )
        with appearing(target) as partial:
            for folder in self._folders:
                (partial / folder).mkdir(0o700)
            for path in {*self._markers, *self.unread}.difference(self.stale()):
                shutil.copy2(self.root / path, partial / path)
                if not filecmp.cmp(self.root / path, partial / path, shallow=False):
                    raise Unverified(f"the copy of {path} differs")
            yield partial
            for folder in reversed(self._folders):
                shutil.copymode(self.root / folder, partial / folder)


def partitions(folder: Path) -> dict[str, str]:
    """From folders named as Hive does it: `city=M%C3%BCnchen`."""
    pairs = (part.partition("=") for part in folder.parts)
    return {unquote(field): unquote(value) for field, sign, value in pairs if sign}


def _is_data(path: Path) -> bool:
    if not path.is_file():
        return False
    suffix, kind = format_suffix(path.name), store_kind(str(path))
    if suffix in FORMATS or kind:
        return kind == "parquet" or (kind != "sql" and suffix in FORMATS)
    with path.open("rb") as file:  # Hadoop's parts have no suffix
        return not suffix and bool(packing_named(path.name) or not is_binary(file.read(HEAD_SIZE)))
