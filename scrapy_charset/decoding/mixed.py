"""Bodies that are partly UTF-8: finding that part, and reading it together with the rest."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, repeat

from ..language.encodings import ASCII_BYTES, UTF8, byte_table, to_bytes, to_text
from ..language.languages import ENCODINGS, is_latin
from ..language.model import Costs
from ..language.scoring import language_priors
from . import priors, words
from .cuts import escape
from .page import Page
from .result import Reading
from .sampling import SEPARATORS, blocks, is_utf8, shorten, shows_utf8, valid_and_strays, word_at

# L: a byte that can lead a UTF-8 sequence. c: one that can continue it.
_ROLES = bytes(
    ord(" " if b < 0x80 else "c" if b < 0xC0 else "L" if 0xC2 <= b <= 0xF4 else "x")
    for b in range(256)
)
# A run is taken to its end, or for twenty characters.
_WHOLE_RUN = re.compile(
    rb"Lc(?<![^ ]Lc)(?:(?:c{0,2}Lc){20}c{0,2}|(?:c{0,2}Lc){0,19}c{0,2}(?![^ ]))"
)
_ASCII_LETTER = re.compile(b"[a-zA-Z]{2}")
_KANA = re.compile(rb"\xe3[\x81-\x83]")
_ACCENT_IN_A_WORD = re.compile(rb"\xc3(?<![\x80-\xff]\xc3)[\xa0-\xbf](?![\x80-\xff])")
_PIECE = re.compile(rb'([\x80-\xff][^<>\n"]*)')
_WORD = re.compile(b"([^%s]+)" % re.escape(SEPARATORS))
_LETTERS = bytes(filter(lambda byte: chr(byte).isalnum(), ASCII_BYTES))


def has_utf8_island(page: Page, legacy: str) -> bool:
    """Does the body hold a word that reads much better as UTF-8?"""
    possible = dict.fromkeys(islice(_possible_islands(page, legacy), priors.POSSIBLE_ISLANDS))
    # Words that are valid by chance are short, and a long page has many.
    longest = sorted(possible, key=len, reverse=True)[: priors.ISLANDS]
    return any(map(_is_island, longest, repeat(legacy)))


@lru_cache(maxsize=512)  # in some encodings, a few everyday words are valid UTF-8 by chance
def _is_island(word: bytes, legacy: str) -> bool:
    to_beat = _cost(to_text(word, legacy), word) - _island_prior(word, legacy)
    return to_beat > 0 and _cost(words.patch(escape(word), legacy), word) < to_beat


def _island_prior(word: bytes, legacy: str) -> float:
    if is_latin(legacy) or _ASCII_LETTER.search(word):
        return priors.UTF8_ISLAND
    return priors.ISLAND_IN_OTHER_SCRIPT if byte_table(legacy) else priors.ISLAND_IN_MULTI_BYTE


def _cost(text: str, word: bytes) -> float:
    return Costs(words.score_word(text, words.most_cost(word))).least(language_priors())


def _possible_islands(page: Page, legacy: str) -> Iterator[bytes]:
    body = page.dense
    if page.distinct[0] > 0xBF or page.distinct[-1] < 0xC2:  # UTF-8 needs bytes of both kinds
        return
    if is_latin(legacy):
        if not (valid := body.decode(errors="ignore")).isascii():
            for char in dict.fromkeys(valid.encode().translate(None, ASCII_BYTES).decode()):
                data = char.encode()
                yield word_at(body, body.find(data)) or data
        return
    if byte_table(legacy):
        is_possible = True
    elif legacy == "shift_jis":  # a UTF-8 phrase has kana, or else is unreadable as this
        is_possible = _KANA.search(page.high_bytes) is not None
    else:  # it has bytes from 80 to 9F, which the other multi-byte encodings seldom use
        is_possible = page.distinct[0] < 0xA0
    if not is_possible and not page.read(legacy).errors:
        yield from (word_at(body, m.start()) for m in _ACCENT_IN_A_WORD.finditer(body))
        return
    for run in islice(_WHOLE_RUN.finditer(body.translate(_ROLES)), priors.POSSIBLE_ISLANDS):
        start, end = run.span()
        if is_utf8(body[start:end]):
            word = word_at(body, start)
            yield word if word and is_utf8(word) else shorten(body[start:end])


def label_of_visible_text(page: Page) -> str | None:
    """The legacy label, which its forms expect, of a page with UTF-8 only in code and comments."""
    if page.utf8 is None or page.is_ascii or page.claims_utf8 or page.kind != "html":
        return None
    label = next((name for name in page.encodings if name in ENCODINGS), None)
    if not label or shows_utf8(page.body, page.kind):
        return None
    return label if to_bytes(page.high_bytes.decode(), label) else None


def is_mainly_utf8(page: Page, legacy: str) -> bool:
    """Which of a mixed page's encodings it is named after: its label's, within reason."""
    valid, strays = page.valid_utf8
    first = next((name for name in page.encodings if name in (UTF8, legacy)), None)
    if first == UTF8:
        return len(valid) * priors.MAINLY_UTF8 >= strays
    if first:  # what only code and comments hold does not change how the page's forms are sent
        return len(valid) >= priors.MAINLY_UTF8 * strays and shows_utf8(page.body, page.kind)
    return len(valid) >= strays


class MixedReader:
    """Reads each piece of text between two tags in the encoding that suits it, or word by word."""

    def __init__(self, page: Page, legacy: str, main: str) -> None:
        self._page, self._legacy, self._main = page, legacy, main
        self._contests = priors.CONTESTS + len(page.body) // priors.BYTES_A_CONTEST
        self._steps = priors.STEPS + len(page.body) // priors.BYTES_A_STEP
        # A reading that adds U+FFFD never replaces one that had none.
        self._may_be_cut = main == UTF8 or bool(page.read(legacy).errors)
        self._known: dict[tuple[bytes, float], str] = {}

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
        if not strays and (valid > priors.LONGEST_COINCIDENCE or self._main == UTF8):
            return block.decode()
        if not valid and self._main != UTF8:
            return to_text(block, self._legacy)
        if self._steps <= 0:
            return self._by_rule(block, valid, strays)
        parts = _PIECE.split(block)
        self._steps -= len(parts) // 2
        texts = []
        for before, piece in zip(parts[::2], parts[1::2], strict=False):
            start = len(before.rstrip(_LETTERS))  # the first word's ASCII beginning
            texts += [before[:start].decode(), self._read_piece(before[start:] + piece)]
        return "".join([*texts, parts[-1].decode()])

    def _by_rule(self, data: bytes, valid: int, strays: int) -> str:
        """Without the model, the page's main encoding has the benefit of the doubt."""
        is_enough = valid >= strays * (1 if self._main == UTF8 else priors.VALID_FOR_A_CUT)
        if is_latin(self._legacy) or (is_enough and (self._may_be_cut or not strays)):
            return words.patch(escape(data), self._legacy)
        return to_text(data, self._legacy)

    def _is_valid_by_chance(self, data: bytes, valid: int, strays: int) -> bool:
        """In other scripts, over half of a legacy word can be. Cuts leave far fewer strays."""
        if is_latin(self._legacy) or valid >= priors.VALID_FOR_A_CUT * strays:
            return False
        return "\ufffd" not in to_text(data, self._legacy)

    def _read_piece(self, piece: bytes) -> str:
        valid, strays = _count(piece)
        if not strays and valid > 2 * priors.LONGEST_COINCIDENCE:
            return piece.decode()
        if not valid and (strays > priors.FEW_STRAYS or self._main != UTF8):
            return to_text(piece, self._legacy)
        if self._steps <= 0:
            return self._by_rule(piece, valid, strays)
        if valid and (valid < strays or self._is_valid_by_chance(piece, valid, strays)):
            prior = priors.AGAINST_NEIGHBOURS
        else:
            prior = -priors.AGAINST_NEIGHBOURS * (self._main == UTF8 and not strays)
        parts = _WORD.split(piece)
        self._steps -= len(parts) // 2
        return "".join(p.decode() if p.isascii() else self._read_word(p, prior) for p in parts)

    def _read_word(self, word: bytes, utf8_prior: float) -> str:
        if (known := self._known.get((word, utf8_prior))) is not None:
            return known
        prior, as_legacy, counts = utf8_prior, to_text(word, self._legacy), _count(word)
        if utf8_prior > 0 and self._is_valid_by_chance(word, *counts):
            return as_legacy
        if self._contests <= 0 or len(word) > 8 * priors.LONGEST_WORD:
            return self._by_rule(word, *counts)
        self._contests -= 1 + len(word) // priors.LONGEST_WORD
        noise = words.most_cost(word)
        is_readable = self._main != UTF8 and "\ufffd" not in as_legacy
        if is_readable:  # UTF-8 elsewhere on the page lowers the bar, but does not remove it
            prior += priors.FURTHER_ISLAND * _island_prior(word, self._legacy)
        text = words.best_beside_utf8(word, self._legacy, self._page.cut, noise, prior)[0]
        if "\ufffd" in text and is_readable:
            text = as_legacy
        self._known[word, utf8_prior] = text
        return text


def _count(data: bytes) -> tuple[int, int]:
    valid, strays = valid_and_strays(data)
    return len(valid), strays
