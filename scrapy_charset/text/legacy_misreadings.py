"""Proposals for legacy text that was read in another legacy encoding."""

from __future__ import annotations

import re
from functools import cache

from ..language.encodings import CONTROL, WESTERN, byte_numbers, byte_table, to_bytes, to_text
from . import priors
from .proposals import DIVIDERS, WORD, Reading, Way, word_finder

_UNREADABLE = re.compile("[\x80-\x9f\ufffd]")
_END_OF_A_QUOTE = re.compile(r"\A[!-/:-@]*[\x9c\x9d][!-/:-@]*\Z")  # in UTF-8, and in no word
# That, an ornament, or the first bytes of UTF-8 characters that have lost their others.
_NO_WORD = re.compile(
    _END_OF_A_QUOTE.pattern + r"|\A\S?([^\x00-\x7f])\1{5,}\S?\Z|\A(?=\w{5}).*?([à-ï])\2\2"
)


class LegacyProposer:
    def __init__(self, written: str, read_as: str) -> None:
        self._written, self._read_as = written, read_as
        # What the code page cannot spell was added later, and is no part of a garbled word.
        spelt = "".join(chr(code) for code in byte_numbers(read_as) if code > 0x7F)
        # A bar can be the second byte of a wide character.
        dividers = DIVIDERS if byte_table(written) else DIVIDERS.replace("|", "")
        visible = "".join(char for char in map(chr, range(0x21, 0x7F)) if char not in dividers)
        self.words = word_finder(f"[{re.escape(visible)}{spelt}]+") if spelt else WORD
        self.ways: tuple[Way, ...] = (self._read_again,)
        if read_as == "shift_jis":
            self.ways += (self._read_other_codes,)

    def _read_again(self, word: str) -> Reading | None:
        return None if _NO_WORD.search(word) else self._read(to_bytes(word, self._read_as))

    def _read_other_codes(self, word: str) -> Reading | None:
        codes = _other_codes()
        if codes.keys().isdisjoint(word):
            return None
        spelt = [codes.get(char) or to_bytes(char, self._read_as) or b"" for char in word]
        return self._read(b"".join(spelt)) if all(spelt) else None

    def _read(self, data: bytes | None) -> Reading | None:
        if data is None:
            return None
        text = to_text(data, self._written)
        if not _UNREADABLE.search(text):
            return Reading(text)
        return Reading(text.removesuffix("\ufffd"), priors.LOST_CHARACTER, is_lossy=True)


@cache
def _other_codes() -> dict[str, bytes]:
    """Shift_JIS has IBM's characters twice, and Python spells only the first."""
    codes = (bytes([lead, trail]) for lead in (0xFA, 0xFB) for trail in range(0x40, 0xFD))
    return {char: code for code in codes if len(char := code.decode("cp932", "replace")) == 1}


class ControlProposer:
    """The rest of the text may be right, since the two pages agree on most of their letters."""

    words = WORD

    def __init__(self, written: str, read_as: str) -> None:
        self._table = dict(enumerate((byte_table(written) or "")[:0xA0]))
        self.ways: tuple[Way, ...] = (self._read_again,)
        if written != WESTERN:
            self._read_whole = LegacyProposer(written, read_as).ways[0]
            self.ways += (self._read_letters_too,)

    def _read_again(self, word: str) -> Reading:
        text = word if _END_OF_A_QUOTE.match(word) else word.translate(self._table)
        return Reading(text, is_lossy=CONTROL.search(text) is not None)

    def _read_letters_too(self, word: str) -> Reading | None:
        """The few in which the pages differ, as where `ą` became `š`."""
        reading = self._read_whole(word)
        return reading and reading._replace(prior=reading.prior + priors.LETTER_BESIDE_CONTROLS)
