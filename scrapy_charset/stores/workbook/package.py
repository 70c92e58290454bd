"""The zip file: finding its parts, reading them in blocks, and writing a checked copy."""

from __future__ import annotations

import codecs
import posixpath
import re
import shutil
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import groupby
from typing import IO
from urllib.parse import unquote
from xml.parsers import expat

from ...decoding.declarations import declares_another_encoding
from ..errors import StoreError, Unverified
from ..rewritten import Rewritten, write_texts
from .markup import NS, mask

MOST_UNPACKED = 1024 * 1024 * 1024
_BLOCK_SIZE = 512 * 1024

Part = tuple[str, Rewritten]  # the name of a file in the zip, and some of its text


@contextmanager
def as_store_errors() -> Iterator[None]:
    try:
        yield
    except (
        zipfile.BadZipFile,
        zlib.error,
        expat.ExpatError,
        EOFError,
        UnicodeError,
        KeyError,
        RuntimeError,
    ) as error:
        raise StoreError(f"the workbook is damaged, or is no .xlsx ({error})") from None


class Package:
    def __init__(self, stream: IO[bytes]) -> None:
        self._zip = zipfile.ZipFile(stream)
        # `zipfile` never gives more than a member's stated size.
        size = sum(member.file_size for member in self._zip.infolist())
        if size > MOST_UNPACKED:
            raise StoreError(
                f"the workbook unpacks to {size >> 20} MiB, "
                f"over the limit of {MOST_UNPACKED >> 20} MiB"
            )
        # Names match in any case, and some writers separate folders as Windows does.
        members = {name.replace("\\", "/").lower(): name for name in self._zip.namelist()}
        if len(members) < len(self._zip.namelist()):
            raise StoreError("the workbook is damaged: two of its parts have the same name")
        if "[content_types].xml" not in members:
            raise StoreError("this zip file is no .xlsx workbook. Unpack it, or save it as .xlsx")
        self._kinds: dict[str, str] = {}
        for kind, target in self._listed(members):
            if name := members.get(target.lower()) or members.get(unquote(target).lower()):
                self._kinds.setdefault(name, kind)
        self.is_signed = any(name.startswith("_xmlsignatures/") for name in members)

    def _listed(self, members: dict[str, str]) -> Iterator[tuple[str, str]]:
        """Readers differ in whether they go by content types or by relationships."""
        for attributes in self.elements(members["[content_types].xml"], "Override"):
            if kind := re.search(r"(\w+)\+xml", attributes.get("ContentType", "")):
                yield kind[1], attributes.get("PartName", "").lstrip("/")
        for path, name in members.items():
            folder = "/" + posixpath.dirname(posixpath.dirname(path))
            has_links = path.endswith(".rels") and not path.startswith("__macosx/")  # Finder's own
            for link in self.elements(name, "Relationship") if has_links else ():
                target = posixpath.normpath(posixpath.join(folder, link.get("Target", "")))
                yield posixpath.basename(link.get("Type", "")), target.lstrip("/")

    def parts(self, *kinds: str) -> list[str]:
        return [name for name, kind in self._kinds.items() if kind in kinds]

    def elements(self, name: str, tag: str) -> list[dict[str, str]]:
        """The attributes of each *tag* in a small part."""
        found: list[dict[str, str]] = []

        def start(element: str, attributes: dict[str, str]) -> None:
            if element.rpartition(":")[2] == tag:
                found.append(attributes)

        parser = expat.ParserCreate()
        parser.StartElementHandler = start
        with self._zip.open(name) as file:
            parser.ParseFile(file)
        return found

    def blocks(self, name: str, element: str) -> Iterator[str]:
        """The part's masked text, cut after *element*s."""
        pending, ending = "", re.compile(rf".*</{NS}{element}\s*>", re.DOTALL)
        with self._zip.open(name) as file:
            chunks = iter(lambda: file.read(max(_BLOCK_SIZE, len(pending))), b"")
            for number, chunk in enumerate(codecs.iterdecode(chunks, "utf-8")):
                if not number and declares_another_encoding(chunk[:300]):
                    raise StoreError(f"{name} is not in UTF-8. Save the workbook again first")
                pending += chunk
                if whole := ending.match(mask(pending)):
                    pending = pending[whole.end() :]
                    yield whole[0]
        yield mask(pending)

    def write(self, edited: Iterable[str], parts: Iterable[Part], draft: IO[bytes]) -> None:
        """Write the workbook, read it back and compare it."""
        edited = set(edited)
        expected = {member.filename: member.CRC for member in self._zip.infolist()}
        with zipfile.ZipFile(draft, "w") as output:
            output.comment = self._zip.comment
            for member in self._zip.infolist():
                if member.filename not in edited:
                    with self._zip.open(member) as old, output.open(_like(member), "w") as new:
                        shutil.copyfileobj(old, new)
            for name, texts in groupby(parts, key=lambda part: part[0]):
                with output.open(_like(member := self._zip.getinfo(name)), "w") as new:
                    read, expected[name] = write_texts((text for _, text in texts), new)
                if read != member.CRC:
                    raise Unverified(f"some of {name} went missing")
        with zipfile.ZipFile(draft) as output:
            if output.testzip() or expected != {m.filename: m.CRC for m in output.infolist()}:
                raise Unverified("the output does not read back as it was written")


def _like(member: zipfile.ZipInfo) -> zipfile.ZipInfo:
    twin = zipfile.ZipInfo(member.filename, member.date_time)
    twin.compress_type, twin.external_attr = member.compress_type, member.external_attr
    return twin
