"""One body and the facts about it, each worked out only if some step asks."""

from __future__ import annotations

import re
from contextlib import suppress
from functools import cached_property
from itertools import islice

from ..language.hints import hinted_language
from . import cuts
from .charsets import ASCII_BYTES, LATIN1, UTF8, parts_of, read, read_latin1
from .declarations import Header, Kind, Label, document_kind, find_meta
from .result import Reading, Source
from .sampling import Sample, blocks, sample, valid_and_strays

# Counting valid UTF-8 in more blocks than this tells nothing new.
_COUNTED_BLOCKS = 256
_GLANCE_SIZE = 1024


class Page:
    def __init__(self, body: bytes, header: Header, url: str | None, bom: str | None) -> None:
        self.body = body
        self.header = header
        self.url = url
        self.bom = bom
        self._reading: Reading | None = None
        self.dense = b"".join([part for part in parts_of(body) if not part.isascii()])
        self.high_bytes = self.dense.translate(None, ASCII_BYTES)
        self.is_ascii = not self.dense
        self.utf8: str | None = None
        start = self.high_bytes[:64]  # a failure would copy the body into its exception
        if len(start) - len(start.decode(errors="ignore").encode()) < 4:
            with suppress(UnicodeDecodeError):
                self.utf8 = body.decode()
        self.kind: Kind = document_kind(body, header.kind)
        self.labels: list[tuple[Source, Label]] = [("bom", Label(bom, bom))] if bom else []
        self.labels += [("header", label) for label in header.labels]
        if meta := find_meta(body, self.kind):
            self.labels.append(("meta", meta))
        self.claims_utf8 = any(label.encoding == UTF8 for _, label in self.labels)

    @cached_property
    def language(self) -> str | None:
        return hinted_language(self.body, self.url)

    @cached_property
    def sample(self) -> Sample:
        return sample(self.body, self.high_bytes, self.kind, is_valid=self.utf8 is not None)

    def read(self, encoding: str) -> Reading:
        if self._reading is None or self._reading.encoding != encoding:
            if encoding == UTF8 and self.utf8 is not None:
                self._reading = Reading(self.utf8, UTF8)
            elif encoding == LATIN1:
                self._reading = read_latin1(self.body, self.high_bytes)
            else:
                self._reading = read(self.body, encoding)
        return self._reading

    @cached_property
    def valid_utf8(self) -> tuple[bytes, int]:
        """`valid_and_strays` of the body, or of evenly spread blocks of a large one."""
        step = len(self.high_bytes) // (4096 * _COUNTED_BLOCKS) + 1
        counted = islice(blocks(self.dense), 0, None, step)
        parts = [valid_and_strays(block) for block in counted if not block.isascii()]
        return b"".join(valid for valid, _ in parts), sum(strays for _, strays in parts)

    @cached_property
    def leans_utf8(self) -> bool:
        """Is it UTF-8 in good part? By chance, a third of legacy text's bytes at most are."""
        if self.utf8 is not None:
            return False
        glance = self.high_bytes[:_GLANCE_SIZE]  # joining the bytes only makes more of them valid
        if not self.claims_utf8 and len(glance.decode(errors="ignore").encode()) * 2 < len(glance):
            return False
        valid, strays = self.valid_utf8
        return len(valid) >= max(1, strays)

    @cached_property
    def cut(self) -> re.Pattern[str]:
        return cuts.cut_pattern(self.valid_utf8[0][: 64 * 1024])
