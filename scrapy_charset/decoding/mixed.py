"""Reading a body that is partly UTF-8 and partly in a legacy encoding."""

from __future__ import annotations

import re
from functools import cached_property
from itertools import repeat
from operator import eq

from ..language.chance import CHANCE_WORD
from ..language.encodings import ASCII_BYTES, UTF8, WESTERN, byte_table, to_text
from ..language.languages import is_latin
from ..language.tokens import count_non_ascii
from . import priors, words
from .company import Company
from .islands import SHORT_WORD, has_long_run, is_island
from .naming import first_label
from .page import Page, is_coincidence
from .result import Reading
from .sampling import NUMBER
from .splitting import SEPARATORS, blocks, count_valid, is_utf8, shorten, word_at

_PIECE = re.compile(rb'([\x80-\xff][^<>\n"]*)')
_WORD = re.compile(b"([^%s]+)" % re.escape(SEPARATORS))
_GREEK_OR_CYRILLIC = re.compile("[Α-џ]")
_LETTERS = bytes(filter(lambda byte: chr(byte).isalnum(), ASCII_BYTES))


class MixedReader:
    """Reads each piece of text between two tags in the encoding that suits it, or word by word.

    Encodings come in stretches, and a short word is often valid in both. So it takes a word that
    is beyond doubt to end a stretch of the trusted encoding: the label's, or else the main one.
    """

    def __init__(self, page: Page, legacy: str, main: str) -> None:
        self._page, self._legacy, self._main = page, legacy, main
        self._trusted = first_label(page, legacy) or main
        self._is_utf8_page = main == self._trusted == UTF8
        self._is_legacy_page = UTF8 not in (main, self._trusted)
        self._contests = priors.CONTESTS + len(page.body) // priors.BYTES_A_CONTEST
        self._steps = priors.STEPS + len(page.body) // priors.BYTES_A_STEP
        self._stretch = self._trusted  # the encoding of the last text beyond ASCII
        self._known: dict[tuple[bytes, float], str] = {}
        self._islands: dict[bytes, bool] = {}
        self._short_words: dict[str, str] = {}

    @cached_property
    def _company(self) -> Company:
        """It searches the page again, and only a word that is valid in both encodings asks."""
        return Company(self._page, self._legacy)

    def read(self) -> Reading:
        page, other = self._page, self._legacy if self._main == UTF8 else UTF8
        texts = [*map(self._read_block, blocks(page.body))]
        for encoding in (self._main, other):  # the second encoding may have won no word after all
            if all(map(eq, texts, map(to_text, blocks(page.body), repeat(encoding)))):
                return page.read(encoding)
        text = "".join(texts)
        errors = text.count("\ufffd") if "\ufffd" in text else 0
        errors = max(0, errors - page.body.count("\ufffd".encode())) if errors else 0
        return Reading(text, self._main, errors, other)

    def _read_block(self, block: bytes) -> str:
        if block.isascii():
            return block.decode()
        valid, strays = count_valid(block)
        if not strays and (
            self._is_utf8_page or not is_coincidence(block.translate(None, ASCII_BYTES))
        ):
            return self._read_as(block, UTF8)
        if not valid and self._main != UTF8:
            return self._read_as(block, self._legacy)
        if self._steps <= 0:
            return self._read_without_model(block)
        parts = _PIECE.split(block)
        self._steps -= len(parts) // 2
        texts = []
        for before, piece in zip(parts[::2], parts[1::2], strict=False):
            start = len(before.rstrip(_LETTERS))  # the first word's ASCII beginning
            texts += [before[:start].decode(), self._read_piece(before[start:] + piece)]
        return "".join([*texts, parts[-1].decode()])

    def _read_without_model(self, block: bytes) -> str:
        if self._is_legacy_page and not is_latin(self._legacy) and self._is_readable(block):
            return to_text(block, self._legacy)
        return words.by_rule(block, self._legacy, is_labelled=self._trusted != UTF8)

    def _read_as(self, data: bytes, encoding: str) -> str:
        self._stretch = encoding
        text = to_text(data, encoding)
        if encoding != UTF8:
            return text
        if is_latin(self._legacy):
            return self._with_legacy_words(data, text)
        if self._trusted == UTF8:
            return text
        # The label's own `5元` or `홈` may stand in the midst of UTF-8.
        if all(self._read_short_word(w) == w for w in dict.fromkeys(SHORT_WORD.findall(text))):
            return text
        return SHORT_WORD.sub(lambda word: self._read_short_word(word[0]), text)

    def _with_legacy_words(self, data: bytes, text: str) -> str:
        """A template's `CAFÉ®` or `CZĘŚCI` is valid UTF-8, and may stand in the midst of it."""
        matches = CHANCE_WORD.finditer(to_text(data, WESTERN)) if self._steps > 0 else ()
        found = [word_at(data, match.start()) for match in matches]
        self._steps -= len(found)
        readings = {
            word: self._read_doubtful_word(word) for word in dict.fromkeys(found) if is_utf8(word)
        }
        if all(reading.encode() == word for word, reading in readings.items()):
            return text
        return "".join(readings.get(part) or part.decode() for part in _WORD.split(data))

    def _read_doubtful_word(self, word: bytes) -> str:
        text = word.decode()
        # Chance seldom makes two characters, and codes such as `10KΩ` do have one of these.
        if count_non_ascii(text) != 1 or _GREEK_OR_CYRILLIC.search(text):
            return text
        # To change what the label reads right is the worse mistake, so a UTF-8 label counts twice.
        prior = -priors.AGAINST_NEIGHBOURS * ((self._main == UTF8) + 2 * (self._trusted == UTF8))
        if (word, prior) not in self._known and self._contests > 0:
            self._known[word, prior] = self._contest(word, prior)
        return self._known.get((word, prior), text)

    def _read_short_word(self, word: str) -> str:
        if word not in self._short_words and self._contests > 0:
            data = word.encode()
            text = self._contest(data, self._company.against_utf8(data) - priors.AGAINST_NEIGHBOURS)
            self._short_words[word] = word if "\ufffd" in text else text
        return self._short_words.get(word, word)

    def _read_piece(self, piece: bytes) -> str:
        valid, strays = count_valid(piece)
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
        prior = priors.AGAINST_NEIGHBOURS if is_legacy else 0
        text = "".join(p.decode() if p.isascii() else self._read_word(p, prior) for p in parts)
        self._stretch = self._legacy if text == to_text(piece, self._legacy) else UTF8
        return text

    def _is_island(self, word: bytes) -> bool:
        word = NUMBER.sub(b"1", word)
        if word in self._islands:  # a word that repeats costs one contest
            return self._islands[word]
        valid, strays = count_valid(word)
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
        valid, strays = count_valid(word)
        is_readable = self._is_readable(word)
        if not (strays or is_readable):
            return word.decode()
        is_doubted = utf8_prior > 0 or self._trusted != UTF8
        if is_doubted and self._is_valid_by_chance(word, valid, strays):
            return to_text(word, self._legacy)
        if self._contests <= 0 or len(word) > 8 * priors.LONGEST_WORD:
            return words.by_rule(word, self._legacy)
        prior, may_be_cut = utf8_prior, not utf8_prior
        if not strays:
            prior -= priors.AGAINST_NEIGHBOURS * (self._trusted == UTF8)  # the label counts as much
            if utf8_prior or not self._is_utf8_page:
                prior += self._company.against_utf8(word)
        elif is_readable and self._main != UTF8:
            prior, may_be_cut = priors.AGAINST_NEIGHBOURS, False
        elif is_readable and self._trusted != UTF8 and not valid:  # `grozā` looks like a cut
            prior = priors.AGAINST_NEIGHBOURS
        text = self._known[word, utf8_prior] = self._contest(word, prior, may_be_cut=may_be_cut)
        return text

    def _contest(self, word: bytes, utf8_prior: float, *, may_be_cut: bool = False) -> str:
        self._contests -= 1 + len(word) // priors.LONGEST_WORD
        cut, noise = self._page.cut, words.most_cost(word)
        return words.best_beside_utf8(word, self._legacy, cut, noise, utf8_prior, may_be_cut)[0]

    def _is_valid_by_chance(self, data: bytes, valid: int, strays: int) -> bool:
        """In other scripts, over half of a legacy word can be. Cuts leave far fewer strays."""
        if is_latin(self._legacy) or valid >= priors.VALID_FOR_A_CUT * strays:
            return False
        # As in `Минск|Россия`, where only single bytes can be read apart from the UTF-8.
        holds_both = byte_table(self._legacy) and has_long_run(data)
        # A legacy page has cut teasers too, which cost one character.
        errors = to_text(data, self._legacy).count("\ufffd")
        return not holds_both and errors <= self._is_legacy_page

    def _is_readable(self, data: bytes) -> bool:
        return "\ufffd" not in to_text(data, self._legacy)
