"""Proposals for legacy text that was read in another legacy encoding."""

from __future__ import annotations

import re

from ..language.encodings import byte_numbers, byte_table, to_bytes, to_text
from . import priors
from .proposals import WORD, Reading, Way

CONTROL = re.compile("[\x80-\x9f]")
_UNREADABLE = re.compile("[\x80-\x9f\ufffd]")
_ORNAMENT = re.compile(r"\A\S?([^\x00-\x7f])\1{5,}\S?\Z")


class LegacyProposer:
    def __init__(self, written: str, read_as: str) -> None:
        self._written, self._read_as = written, read_as
        # What the code page cannot spell was added later, and is no part of a garbled word.
        spelt = "".join(chr(code) for code in byte_numbers(read_as) if code > 0x7F)
        self.words = re.compile(f"([!-~{spelt}]+)") if spelt else WORD
        self.ways: tuple[Way, ...] = (self._read_again,)

    def _read_again(self, word: str) -> Reading | None:
        if (data := to_bytes(word, self._read_as)) is None or _ORNAMENT.search(word):
            return None
        text = to_text(data, self._written)
        if not _UNREADABLE.search(text):
            return Reading(text)
        return Reading(text.removesuffix("\ufffd"), priors.LOST_CHARACTER, is_lossy=True)


class ControlProposer:
    """The rest of the text may be right, since the two pages agree on most of their letters."""

    words = WORD

    def __init__(self, written: str) -> None:
        self._table = dict(enumerate((byte_table(written) or "")[:0xA0]))
        self.ways: tuple[Way, ...] = (self._read_again,)

    def _read_again(self, word: str) -> Reading:
        text = word.translate(self._table)
        return Reading(text, is_lossy=CONTROL.search(text) is not None)
