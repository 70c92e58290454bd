"""One body and the facts about it, each worked out only if some rule asks."""

from __future__ import annotations

import re
from functools import cached_property
from itertools import islice

from . import cuts, mixed, whatwg
from .charsets import ASCII_BYTES, is_latin, to_text
from .declarations import Header, Kind, Label, document_kind, find_meta
from .languages import hinted_language
from .oddities import misspellings, oddities
from .result import Reading
from .sampling import blocks, sample


class Page:
    def __init__(self, body: bytes, header: Header, url: str | None) -> None:
        self.body = body
        self.header = header
        self.url = url
        self._scores: dict[str, float] = {}
        self._guesses: dict[str | None, str] = {}
        try:
            self.utf8: str | None = body.decode()
        except UnicodeDecodeError:
            self.utf8 = None

    @property
    def is_ascii(self) -> bool:
        return self.utf8 is not None and self.utf8.isascii()

    @cached_property
    def kind(self) -> Kind:
        return document_kind(self.body, self.header.kind)

    @cached_property
    def meta(self) -> Label | None:
        return find_meta(self.body, self.kind)

    @property
    def labelled_encodings(self) -> list[str]:
        labels = (*self.header.labels, self.meta)
        return [label.encoding for label in labels if label and label.encoding]

    @cached_property
    def language(self) -> str | None:
        return hinted_language(self.body, self.url)

    @cached_property
    def high_bytes(self) -> bytes:
        return self.body.translate(None, ASCII_BYTES)

    @cached_property
    def sample(self) -> bytes:
        """Words to judge by. If only some of the body is UTF-8, the words that are not."""
        return sample(self.body, without_utf8=self.utf8 is None)

    @cached_property
    def sample_weight(self) -> int:
        return len(self.sample.translate(None, ASCII_BYTES))

    def sample_as(self, encoding: str) -> str:
        # A last character that the server cut short is no evidence against an encoding.
        return to_text(self.sample, encoding).removesuffix("\ufffd ")

    def oddities(self, encoding: str) -> float:
        if encoding not in self._scores:
            self._scores[encoding] = oddities(self.sample_as(encoding), self.language)
        return self._scores[encoding]

    def ask_firefox(self, country: str | None) -> str:
        if country not in self._guesses:
            self._guesses[country] = whatwg.firefox_guess(self.sample, country)
        return self._guesses[country]

    def misspellings(self, encoding: str) -> int:
        return misspellings(self.sample_as(encoding))

    @cached_property
    def byte_counts(self) -> tuple[int, int]:
        return mixed.count_bytes(self.body)

    @cached_property
    def cut(self) -> re.Pattern[str]:
        valid = (block.decode(errors="ignore") for block in islice(blocks(self.body), 32))
        return cuts.cut_pattern("".join(valid).encode().translate(None, ASCII_BYTES))

    @cached_property
    def stray_words(self) -> list[bytes]:
        """The sample's words that are neither UTF-8 nor UTF-8 cut short."""
        words = self.sample.split()
        return [word for word in words if cuts.STRAY.search(self.cut.sub("", cuts.escape(word)))]

    def read_mixed(self, legacy: str, *, main: str) -> Reading:
        return mixed.MixedReader(legacy, self.cut).read(self.body, main=main)

    def has_utf8_beside(self, legacy: str) -> bool:
        """Does the body hold words in UTF-8 that *legacy* would garble?"""
        latin = is_latin(legacy)
        if latin and not mixed.may_hold_utf8(self.body, self.high_bytes):
            return False
        words = mixed.utf8_words(self.body, single_letters=latin)
        return any(mixed.is_surely_utf8(word, legacy) for word in words)
