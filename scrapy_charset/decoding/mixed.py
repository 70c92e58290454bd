"""Bodies that are partly UTF-8: which encoding is the main one, and reading both together."""

from __future__ import annotations

import re

from ..language.encodings import ASCII_BYTES, UTF8, byte_table, to_bytes, to_text
from ..language.languages import ENCODINGS, is_latin
from . import priors, words
from .cuts import escape
from .islands import has_long_run, is_island, island_prior
from .page import Page
from .result import Reading
from .sampling import SEPARATORS, blocks, shorten, valid_and_strays, visible_blocks

_PIECE = re.compile(rb'([\x80-\xff][^<>\n"]*)')
_WORD = re.compile(b"([^%s]+)" % re.escape(SEPARATORS))
_LETTERS = bytes(filter(lambda byte: chr(byte).isalnum(), ASCII_BYTES))


def label_of_visible_text(page: Page) -> str | None:
    """The legacy label, which its forms expect, of a page with UTF-8 only in code and comments."""
    if page.utf8 is None or page.is_ascii or page.claims_utf8 or page.kind != "html":
        return None
    label = next((name for name in page.encodings if name in ENCODINGS), None)
    if not label or any(visible_blocks(page.body, page.kind)):
        return None
    return label if to_bytes(page.high_bytes.decode(), label) else None


def is_mainly_utf8(page: Page, legacy: str) -> bool:
    """Which of a mixed page's encodings it is named after: its label's, within reason."""
    valid, strays = page.valid_utf8
    first = _first_label(page, legacy)
    if first == UTF8:
        return len(valid) * priors.MAINLY_UTF8 >= strays
    if not first:
        return len(valid) >= strays
    if len(valid) < priors.MAINLY_UTF8 * strays:
        return False
    # What only code and comments hold does not change how the page's forms are sent.
    counts = [*map(_count, visible_blocks(page.body, page.kind))]
    shown = sum(valid for valid, _ in counts)
    return shown >= max(1, priors.MAINLY_UTF8 * sum(strays for _, strays in counts))


def _first_label(page: Page, legacy: str) -> str | None:
    return next((name for name in page.encodings if name in (UTF8, legacy)), None)


class MixedReader:
    """Reads each piece of text between two tags in the encoding that suits it, or word by word.

    Encodings come in stretches, and a short word is often valid in both. So it takes a word that
    is beyond doubt to end a stretch of the trusted encoding: the label's, or else the main one.
    """

    def __init__(self, page: Page, legacy: str, main: str) -> None:
        self._page, self._legacy, self._main = page, legacy, main
        self._trusted = _first_label(page, legacy) or main
        self._contests = priors.CONTESTS + len(page.body) // priors.BYTES_A_CONTEST
        self._steps = priors.STEPS + len(page.body) // priors.BYTES_A_STEP
        self._stretch = self._trusted  # the encoding of the last text beyond ASCII
        self._known: dict[tuple[bytes, float], str] = {}
        self._islands: dict[bytes, bool] = {}

    def read(self) -> Reading:
        page, other = self._page, self._legacy if self._main == UTF8 else UTF8
        text = "".join(map(self._read_block, blocks(page.body)))
        errors = text.count("\ufffd") if "\ufffd" in text else 0
        errors = max(0, errors - page.body.count("\ufffd".encode())) if errors else 0
        if len(page.body) < 1_000_000:  # the second encoding may have won no word after all
            for encoding in (self._main, other):
                if text == page.read(encoding).text:
                    return page.read(encoding)
        return Reading(text, self._main, errors, other)

    def _read_block(self, block: bytes) -> str:
        if block.isascii():
            return block.decode()
        valid, strays = _count(block)
        is_utf8_page = self._main == self._trusted == UTF8
        if not strays and (valid > priors.LONGEST_COINCIDENCE or is_utf8_page):
            return self._read_as(block, UTF8)
        if not valid and self._main != UTF8:
            return self._read_as(block, self._legacy)
        if self._steps <= 0:
            return self._by_rule(block, valid, strays)
        parts = _PIECE.split(block)
        self._steps -= len(parts) // 2
        texts = []
        for before, piece in zip(parts[::2], parts[1::2], strict=False):
            start = len(before.rstrip(_LETTERS))  # the first word's ASCII beginning
            texts += [before[:start].decode(), self._read_piece(before[start:] + piece)]
        return "".join([*texts, parts[-1].decode()])

    def _read_as(self, data: bytes, encoding: str) -> str:
        self._stretch = encoding
        return to_text(data, encoding)

    def _read_piece(self, piece: bytes) -> str:
        valid, strays = _count(piece)
        expects_utf8 = self._stretch == self._trusted == UTF8
        if not strays and (valid > 2 * priors.LONGEST_COINCIDENCE or expects_utf8):
            return self._read_as(piece, UTF8)
        if not valid and (strays > priors.FEW_STRAYS or self._main != UTF8):
            return self._read_as(piece, self._legacy)
        parts = _WORD.split(piece)
        self._steps -= len(parts) // 2
        is_legacy = valid and (valid < strays or self._is_valid_by_chance(piece, valid, strays))
        if valid and self._trusted != UTF8 and (self._stretch != UTF8 or is_legacy):
            if not any(map(self._is_island, parts[1::2])):
                return self._read_as(piece, self._legacy)
            if not strays:
                return self._read_as(piece, UTF8)
        if is_legacy:
            prior = priors.AGAINST_NEIGHBOURS
        else:
            prior = -priors.AGAINST_NEIGHBOURS * (self._trusted == UTF8 and not strays)
        text = "".join(p.decode() if p.isascii() else self._read_word(p, prior) for p in parts)
        self._stretch = self._legacy if text == to_text(piece, self._legacy) else UTF8
        return text

    def _is_island(self, word: bytes) -> bool:
        if word in self._islands:  # a word that repeats costs one contest
            return self._islands[word]
        valid, strays = _count(word)
        if not valid or self._is_valid_by_chance(word, valid, strays):
            return False
        if not self._is_readable(word):
            return True
        if self._contests <= 0:
            return valid > priors.LONGEST_COINCIDENCE or is_latin(self._legacy)
        self._contests -= 1
        share = priors.NEXT_LATIN_ISLAND if is_latin(self._legacy) else 1
        self._islands[word] = is_island(shorten(word), self._legacy, share)
        return self._islands[word]

    def _read_word(self, word: bytes, utf8_prior: float) -> str:
        if (known := self._known.get((word, utf8_prior))) is not None:
            return known
        prior, counts = utf8_prior, _count(word)
        if (utf8_prior > 0 or self._trusted != UTF8) and self._is_valid_by_chance(word, *counts):
            return to_text(word, self._legacy)
        if self._contests <= 0 or len(word) > 8 * priors.LONGEST_WORD:
            return self._by_rule(word, *counts, is_word=True)
        self._contests -= 1 + len(word) // priors.LONGEST_WORD
        noise = words.most_cost(word)
        may_be_right = self._main != UTF8 and self._is_readable(word)
        if may_be_right:  # UTF-8 beside it lowers the bar, but does not remove it
            prior += priors.FURTHER_ISLAND * island_prior(word, self._legacy)
        text = words.best_beside_utf8(word, self._legacy, self._page.cut, noise, prior)[0]
        if "\ufffd" in text and may_be_right:
            text = to_text(word, self._legacy)
        self._known[word, utf8_prior] = text
        return text

    def _by_rule(self, data: bytes, valid: int, strays: int, *, is_word: bool = False) -> str:
        """Without the model, the page's main encoding has the benefit of the doubt."""
        if is_latin(self._legacy):
            is_utf8 = True
        elif self._main == UTF8:
            is_utf8 = valid >= strays
        elif self._is_readable(data):
            is_utf8 = is_word and not strays
        else:
            is_utf8 = valid >= priors.VALID_FOR_A_CUT * strays
        return words.patch(escape(data), self._legacy) if is_utf8 else to_text(data, self._legacy)

    def _is_valid_by_chance(self, data: bytes, valid: int, strays: int) -> bool:
        """In other scripts, over half of a legacy word can be. Cuts leave far fewer strays."""
        if is_latin(self._legacy) or valid >= priors.VALID_FOR_A_CUT * strays:
            return False
        # As in `Минск|Россия`, where only single bytes can be read apart from the UTF-8.
        holds_both = byte_table(self._legacy) and has_long_run(data)
        return not holds_both and self._is_readable(data)

    def _is_readable(self, data: bytes) -> bool:
        return "\ufffd" not in to_text(data, self._legacy)


def _count(data: bytes) -> tuple[int, int]:
    valid, strays = valid_and_strays(data)
    return len(valid), strays
