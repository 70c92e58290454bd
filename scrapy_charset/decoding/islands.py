"""Finding words in UTF-8 on a legacy page."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from math import inf
from typing import TYPE_CHECKING

from ..language.chance import may_follow_a_letter
from ..language.encodings import ASCII_BYTES, byte_table, to_text
from ..language.languages import is_latin
from ..language.model import Costs
from ..language.scoring import language_priors, score_at_most
from ..language.writers import score_as_written
from . import priors, words
from .cuts import escape
from .splitting import is_utf8, shorten, word_at, words_of_utf8_regions

if TYPE_CHECKING:
    from .page import Page

# L: a byte that can lead a UTF-8 sequence. c: one that can continue it.
_ROLES = bytes(
    ord(" " if b < 0x80 else "c" if b < 0xC0 else "L" if 0xC2 <= b <= 0xF4 else "x")
    for b in range(256)
)
# A run is taken to its end, or for twenty characters.
_WHOLE_RUN = re.compile(
    rb"Lc(?<![^ ]Lc)(?:(?:c{0,2}Lc){20}c{0,2}|(?:c{0,2}Lc){0,19}c{0,2}(?![^ ]))"
)
# What one or two wide characters, or a few letters, become if they are valid UTF-8 by chance.
_LETTER = "[^\0-@[-`{-\x7f]"  # or anything beyond ASCII
SHORT_WORD = re.compile(f"[\x80-\u07ff](?<!{_LETTER}.)[\x80-\u07ff]?(?!{_LETTER})")
# Two characters beyond ASCII that no Latin letter touches, as it does in `cafГ©`.
_LONE_PAIR = re.compile(r"[\0-\x7f]*(?<![a-zA-Z])[^\0-\x7f](\xa0|[^\0-\x7f](?![a-zA-Z]))[\0-\x7f]*")
_LATIN1, _GREEK = b"\xc2\xc3", b"\xce\xcf"  # the first bytes of characters that often stand alone
_THAI = "windows-874"
_ASCII_LETTER = re.compile(b"[a-zA-Z]{2}")
_BETWEEN_LETTERS = re.compile(rb"[a-zA-Z][\x80-\xff]{2}[a-zA-Z]")
_BEFORE_LETTERS = re.compile(rb"(?<![\w\x80-\xff])[\x80-\xff]{2}[a-zA-Z]{2}")
_KANA = re.compile(rb"\xe3[\x81-\x83][\x80-\xbf](?![\x80-\xbf])")
_ACCENT_IN_A_WORD = re.compile(rb"\xc3(?<![\x80-\xff]\xc3)[\xa0-\xbf](?![\x80-\xff])")


def utf8_islands(page: Page, legacy: str) -> Iterator[bytes]:
    """Some of the words that read much better as UTF-8."""
    possible = dict.fromkeys(islice(_possible_islands(page, legacy), priors.POSSIBLE_ISLANDS))
    # Words that are valid by chance are short, and a long page has many.
    longest = sorted(possible, key=len, reverse=True)[: priors.ISLANDS]
    if _may_be_pasted(page, legacy):
        return (word for word in longest if _gains(word, legacy, priors.ISLAND_UNDER_ITS_LABEL))
    return (word for word in longest if is_island(word, legacy))


def has_utf8_region(page: Page, legacy: str) -> bool:
    """For a page whose UTF-8 label holds but for hidden text. A title may be valid by chance."""
    found = islice(words_of_utf8_regions(page.body, page.kind), priors.POSSIBLE_ISLANDS)
    tried = islice(dict.fromkeys(found), priors.ISLANDS)
    return any(_gains(word, legacy, -priors.AGAINST_NEIGHBOURS) for word in tried)


def _may_be_pasted(page: Page, legacy: str) -> bool:
    """Could a UTF-8 label be true but for a footer in another script? Then `£5` is right."""
    is_unnamed = page.says_utf8 and legacy not in page.encodings and not is_latin(legacy)
    return is_unnamed and len(page.high_bytes) <= priors.LONGEST_PASTED


def is_island(word: bytes, legacy: str, share: float = 1) -> bool:
    return _gains(word, legacy, share * _prior(word, legacy))


@lru_cache(maxsize=512)  # in some encodings, a few everyday words are valid UTF-8 by chance
def _gains(word: bytes, legacy: str, prior: float) -> bool:
    to_beat = _cost(to_text(word, legacy), word, score_as_written) - prior
    return to_beat > 0 and _cost(words.patch(escape(word), legacy), word) < to_beat


def _prior(word: bytes, legacy: str) -> float:
    # These scripts do join Latin words, as in `Popup창` and `รถToyota`.
    if not byte_table(legacy) or (legacy == _THAI and _BEFORE_LETTERS.search(word)):
        is_inside = _BETWEEN_LETTERS.search(word)
        return priors.ISLAND_BETWEEN_LETTERS if is_inside else priors.ISLAND_IN_MULTI_BYTE
    if _is_a_letter_and_its_sign(word, legacy):
        return inf
    is_in_latin = is_latin(legacy) or _ASCII_LETTER.search(word)
    prior = priors.UTF8_ISLAND if is_in_latin else priors.ISLAND_IN_OTHER_SCRIPT
    return prior if is_utf8(word) else prior + priors.AGAINST_NEIGHBOURS


def _is_a_letter_and_its_sign(word: bytes, legacy: str) -> bool:
    """`220В±5%`, `Γ΄` and the end of `„Gruppe Ü“` are valid UTF-8, and prove nothing."""
    pair = _LONE_PAIR.fullmatch(to_text(word, legacy))
    if not pair or not may_follow_a_letter(pair[1]):
        return False
    text, at = pair.string, pair.start(1) - 1
    if is_latin(legacy):  # there, `Å\xa0is` is `Šis` more often than not
        return not (pair[1].isspace() or word[at] in _LATIN1 + _GREEK)
    # Units and numerals are capitals. In other scripts, what starts `»` and `é` never stands alone.
    return text[at].isupper() or word[at] not in _LATIN1


def has_long_run(data: bytes) -> bool:
    """Is some run of bytes beyond ASCII shaped as UTF-8 throughout, and too long for chance?"""
    runs = _WHOLE_RUN.findall(data.translate(_ROLES))
    return any(run.count(b"L") >= priors.SHORTEST_RUN for run in runs)


def _cost(text: str, word: bytes, score: words.Scorer = score_at_most) -> float:
    return Costs(words.score_word(text, words.most_cost(word), score)).least(language_priors())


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
    if byte_table(legacy) or _may_be_pasted(page, legacy):
        is_possible = True
    elif legacy == "shift_jis":  # a UTF-8 phrase has kana, or else is unreadable as this
        is_possible = _KANA.search(body) is not None
    else:  # it has bytes from 80 to 9F, which the other multi-byte encodings seldom use
        is_possible = page.distinct[0] < 0xA0
    if not is_possible and not page.read(legacy).errors:
        yield from (word_at(body, m.start()) for m in _ACCENT_IN_A_WORD.finditer(body))
        return
    seen: set[bytes] = set()  # a unit may stand in every row of a table
    for match in islice(_WHOLE_RUN.finditer(body.translate(_ROLES)), priors.VISITED_WORDS):
        start, end = match.span()
        if (run := body[start:end]) not in seen and is_utf8(run):
            word = word_at(body, start)
            yield word if word and is_utf8(word) else shorten(run)
        seen.add(run)
