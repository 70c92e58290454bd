"""One body and the facts about it, each worked out only if some step asks."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from io import BytesIO
from itertools import filterfalse, islice

from ..language import whatwg
from ..language.encodings import ASCII_BYTES, HIGH_BYTES, UTF8, WESTERN, WIDE, byte_table, to_text
from ..language.languages import ENCODINGS, is_latin
from . import cuts, priors
from .declarations import Header, Kind, Label, document_kind, find_meta
from .hints import hinted_language
from .islands import utf8_islands
from .result import Reading, Source
from .sampling import Sample, digest, sample
from .splitting import BLOCK_SIZE, blocks, valid_and_strays

# Counting valid UTF-8 in more blocks than this tells nothing new.
_COUNTED_BLOCKS = 256
_PART_SIZE = 464  # Python allocates objects of up to 512 bytes much faster
_SAME_AS_LATIN1 = bytes(range(0xA0, 0x100))


class Page:
    def __init__(self, body: bytes, header: Header, url: str | None, bom: str | None) -> None:
        self.body = body
        self.header = header
        self.url = url
        self.bom = bom
        self._reading: Reading | None = None
        # Most parts of a page are ASCII markup, which is quick to tell and to pass over.
        parts = iter(partial(BytesIO(body).read, _PART_SIZE), b"")
        self.dense = b"".join([b" ", *filterfalse(bytes.isascii, parts)])
        self.high_bytes = self.dense.translate(None, ASCII_BYTES)
        self.distinct = HIGH_BYTES.translate(None, HIGH_BYTES.translate(None, self.high_bytes))
        self.is_ascii = not self.distinct
        self.utf8: str | None = None
        glance = self.high_bytes[: priors.GLANCE]  # joining bytes only makes more of them valid
        strays = len(glance) - len(glance.decode(errors="ignore").encode())
        if strays < 4:  # a failure would copy the body into its exception
            with suppress(UnicodeDecodeError):
                self.utf8 = body.decode()
        self.kind: Kind = document_kind(body, header.kind)
        self.labels: list[tuple[Source, Label]] = [("bom", Label(bom, bom))] if bom else []
        self.labels += [("header", label) for label in header.labels]
        if meta := find_meta(body, self.kind):
            self.labels.append(("meta", meta))
        self.encodings = tuple([label.encoding for _, label in self.labels if label.encoding])
        self.claims_utf8 = UTF8 in self.encodings
        self.says_utf8 = self.encodings[:1] == (UTF8,)  # the label that browsers and Scrapy obey
        may_lean = self.utf8 is None and (self.claims_utf8 or strays * 2 <= len(glance))
        self.leans_utf8 = may_lean and self._is_utf8_in_good_part()

    @cached_property
    def language(self) -> str | None:
        return hinted_language(self.body, self.url)

    @cached_property
    def sample(self) -> Sample:
        return sample(self.body, self.distinct, self.kind, is_valid=self.utf8 is not None)

    @cached_property
    def guess(self) -> str | None:
        """The legacy encoding that Scrapy would take from 2.20, if there were no labels."""
        guess = whatwg.guess(digest(self.dense, self.distinct), self.url)
        return guess if guess in ENCODINGS else None

    def read(self, encoding: str) -> Reading:
        if self._reading is None or self._reading.encoding != encoding:
            if encoding == UTF8 and self.utf8 is not None:
                self._reading = Reading(self.utf8, UTF8)
            elif encoding == WESTERN:
                self._reading = _read_western(self.body, self.distinct)
            else:
                self._reading = read(self.body, encoding)
        return self._reading

    def spread(self, parts: Iterable[bytes]) -> Iterator[bytes]:
        """All the blocks, or evenly spread ones of a large body."""
        return islice(parts, 0, None, len(self.high_bytes) // (BLOCK_SIZE * _COUNTED_BLOCKS) + 1)

    @cached_property
    def valid_utf8(self) -> tuple[bytes, int]:
        """`valid_and_strays` of the body."""
        counted = self.spread(blocks(self.dense))
        parts = [valid_and_strays(block) for block in counted if not block.isascii()]
        return b"".join(valid for valid, _ in parts), sum(strays for _, strays in parts)

    def _is_utf8_in_good_part(self) -> bool:
        """By chance, a third of legacy text's bytes at most are."""
        valid, strays = self.valid_utf8
        if len(valid) < max(1, strays):
            return False
        # Against a chosen label that reads without error, it takes a word that shows UTF-8.
        first = next(iter(self.encodings), None) or self._guessed_script() or WESTERN
        is_chosen = not self.claims_utf8 and first not in (WESTERN, *WIDE)
        if not is_chosen or self.read(first).errors:
            return True
        return not is_coincidence(valid) and any(utf8_islands(self, first))

    def _guessed_script(self) -> str | None:
        """Scrapy's guess stands in for a label, if for a script that is often valid by chance."""
        return self.guess if self.guess and not is_latin(self.guess) else None

    @cached_property
    def cut(self) -> re.Pattern[str]:
        return cuts.cut_pattern(self.valid_utf8[0][: 64 * 1024])


def is_coincidence(valid_utf8: bytes) -> bool:
    """Is it so little that legacy text could be valid UTF-8 by chance?"""
    return len(set(valid_utf8[:4096].decode(errors="ignore"))) <= priors.LONGEST_COINCIDENCE


def read(body: bytes, encoding: str) -> Reading:
    text = to_text(body, encoding)
    errors = text.count("\ufffd") if "\ufffd" in text else 0
    if errors and encoding.startswith(("utf-", "gb18030", "gbk")):
        # A U+FFFD that the page itself spells out is its content, not our failure.
        spelled = "\ufffd".encode("gb18030" if encoding == "gbk" else encoding)
        errors = max(0, errors - body.count(spelled))
    return Reading(text, encoding, errors)


def _read_western(body: bytes, distinct: bytes) -> Reading:
    """`read` for windows-1252, but faster: it is Latin-1 but for a few punctuation marks."""
    text, table = body.decode("latin-1"), byte_table(WESTERN) or ""
    for byte in distinct.translate(None, _SAME_AS_LATIN1):
        text = text.replace(chr(byte), table[byte])
    return Reading(text, WESTERN)
