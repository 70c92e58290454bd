"""One body and the facts about it, each worked out only if some rule asks."""

from __future__ import annotations

import re
from functools import cached_property
from itertools import islice

from . import cuts, mixed, whatwg
from .charsets import ASCII_BYTES, LATIN1, byte_table, is_latin, read, read_latin1, to_text
from .declarations import Header, Kind, Label, document_kind, find_meta
from .languages import LANGUAGES, hinted_language
from .oddities import misspellings, oddities
from .result import Reading
from .sampling import blocks, sample

_KOI8_U_ONLY = b"\xa4\xa6\xa7\xad\xae\xb4\xb6\xb7\xbd\xbe"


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

    @property
    def hinted_encodings(self) -> tuple[str, ...]:
        return LANGUAGES[self.language].encodings if self.language else ()

    @cached_property
    def high_bytes(self) -> bytes:
        return self.body.translate(None, ASCII_BYTES)

    @cached_property
    def sample(self) -> bytes:
        """Words to judge by. If only some of the body is UTF-8, the words that are not."""
        return sample(self.body, self.high_bytes, without_utf8=self.utf8 is None)

    @cached_property
    def sample_weight(self) -> int:
        return len(self.sample.translate(None, ASCII_BYTES))

    def sample_as(self, encoding: str) -> str:
        # A last character that the server cut short is no evidence against an encoding.
        text = to_text(self.sample, encoding)
        return text.removesuffix("\ufffd ") if self.sample_weight > 8 else text

    def oddities(self, encoding: str) -> float:
        if encoding not in self._scores:
            self._scores[encoding] = oddities(self.sample_as(encoding), self.language)
        return self._scores[encoding]

    def ask_firefox(self, country: str | None) -> str:
        if country not in self._guesses:
            guess = whatwg.firefox_guess(self.sample, country)
            # Firefox says KOI8-U for KOI8-R too, which lacks only the Ukrainian letters.
            if guess == "koi8-u" and not any(byte in self.body for byte in _KOI8_U_ONLY):
                guess = "koi8-r"
            self._guesses[country] = guess
        return self._guesses[country]

    def misspellings(self, encoding: str) -> int:
        return misspellings(self.sample_as(encoding))

    def read(self, encoding: str) -> Reading:
        if encoding == LATIN1:
            return read_latin1(self.body, self.high_bytes)
        return read(self.body, encoding)

    @property
    def is_plainly_legacy(self) -> bool:
        """A quick way to see that under half is UTF-8: joining the bytes only makes more of it."""
        high = self.high_bytes[:2048]
        return len(high.decode(errors="ignore").encode()) * 2 < len(high)

    @cached_property
    def byte_counts(self) -> tuple[int, int]:
        return mixed.count_bytes(self.body)

    @cached_property
    def cut(self) -> re.Pattern[str]:
        valid = (block.decode(errors="ignore") for block in islice(blocks(self.body), 128))
        return cuts.cut_pattern("".join(valid).encode().translate(None, ASCII_BYTES))

    @cached_property
    def stray_words(self) -> list[bytes]:
        """The sample's words that are neither UTF-8 nor UTF-8 cut short."""
        words = self.sample.split()
        return [word for word in words if cuts.STRAY.search(self.cut.sub("", cuts.escape(word)))]

    def read_mixed(self, legacy: str, *, main: str) -> Reading:
        return mixed.MixedReader(legacy, self.cut, main=main).read(self.body)

    def has_utf8_beside(self, legacy: str) -> bool:
        """Does the body hold words in UTF-8 that *legacy* would garble?"""
        if byte_table(legacy):
            possible = is_latin(legacy) or mixed.has_low_tails(self.high_bytes)
            possible = possible and mixed.may_hold_utf8(self.body, self.high_bytes)
        else:
            possible = mixed.has_low_tails(self.body)
        words = mixed.utf8_words(self.body, single_letters=is_latin(legacy)) if possible else []
        return any(mixed.is_surely_utf8(word, legacy) for word in words)
