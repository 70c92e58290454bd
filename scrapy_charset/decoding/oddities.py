"""Proofreading: count the things in a text that no writer would have put there.

The count means little alone. It is for comparing two readings of the same bytes.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache

from .charsets import byte_table
from .languages import LANGUAGES, alphabet

# An unreadable byte is surer evidence than a strange spelling.
UNREADABLE_WEIGHT = 2
# Share of a page's non-ASCII bytes that loanwords and rare symbols may take up unquestioned.
_USUAL_STRANGERS = 0.05
_GLANCE_SIZE = 1024

_FIXED_SHAPES = {
    " ": "\xa0\xad’´ʻʼ–—―…·•°µ×\u200b\u200c\u200d\u200e\u200f\u3000،؛؟־׳״",
    '"': "«»‹›“”‘",
    "(": "¿¡„‚£§",
    ")": "®™²ªº",
    "!": "\ufffdˆˇ˘˙˛˜˝¸",  # loose accents are only ever seen in misread text
    "c": "€",
    "$": "｡｢｣､",  # single bytes in Shift_JIS, which any stray byte can hit
    "s": "ß",
    "f": "ςךםןףץ",
}
_SPELLINGS = {
    "a capital inside a word": "[aeg][EG]|[eg]A|[AEG][EG][eg]|[AEG]A[eg]",
    "two scripts in one word": "[aAeEs][gGh]|[gGh][aAeEs]",
    "a symbol stuck to a letter": r"[aAeEsgGh][$(]|[$)][aAeEsgGh]|\$\$",
    "a euro sign stuck to an accent": "[eEgGh]c|c[eEgGh]",
    "a quotation mark inside a word": '[aAeEsgGh]"[aAeEsgGh]',
    "a word of accented letters alone": "(?<![aAeEs])[eEs]{3,}(?![aAeEs])",
    "a long run of accented letters": "[eEs]{4}",
    "an accented capital before a number": "(?<![aAeE])E0",
    "a final letter inside a word": "f[gGhf]",
    "an accent on nothing": "(?<![aAeEgGmk$ ])m|(?<![gGhfv])v",
    "one ideograph inside a Latin word": "(?<!k)k(?=a)|(?<=a)k(?!k)",
}
# The shapes that the patterns above are written in:
#   a A 0  ASCII letters and digits       e E s c  other Latin letters, ß and €
#   g G    letters of other cased scripts h f    caseless letters, and word-final ones
#   k      Chinese, Japanese and Korean   m v    combining accents, and vowel signs
#   " ( )  quotes, prefixes and suffixes  $ !    other symbols, and unreadable characters
_ODD_SPELLING = re.compile("|".join(_SPELLINGS.values()))
_LONE_LETTER = re.compile(r"[À-ɏ](?![^\s<.,])(?<![^\s>].)(?<![àáåèéêíîóôöøúįÀÁÅÈÉÍÎÓÔÖØÚĮ×÷])")
_LONGEST_REMEMBERED = 32


def _shape(char: str) -> str:
    if char.isascii():
        return "a" if char.islower() else "A" if char.isupper() else "0" if char.isdigit() else " "
    for shape, members in _FIXED_SHAPES.items():
        if char in members:
            return shape
    category = unicodedata.category(char)
    if char > "\U0001efff" and char < "\U00020000":  # emoji, whatever this Python's Unicode age
        return " "
    if category in ("Cc", "Cn", "Co", "Cs"):
        return "!"
    if category[0] == "M":
        return "m" if char < "\u0370" or char >= "\u1dc0" else "v"
    if category[0] != "L" or "\u02b0" <= char <= "\u02ff":
        return " " if char >= "\u3000" or "\u2500" <= char <= "\u2501" else "$"
    if char >= "\u3000":
        return "k"
    if char < "\u0370" or "\u1e00" <= char <= "\u1eff":
        return "E" if char.isupper() else "e"
    return "G" if char.isupper() else "g" if char.islower() else "h"


def _alphabets_key(char: str) -> str:
    """One character that stands for the set of languages that write this letter."""
    if _SHAPES[ord(char)] not in "eEsgGhfk":
        return ""
    ideographic = char >= "\u3000"
    codes = tuple(
        code
        for code, language in LANGUAGES.items()
        if ideographic != bool(language.letters) and char in alphabet(code)
    )
    if codes not in _ALPHABET_SETS:
        _ALPHABET_SETS.append(codes)
    return chr(_ALPHABET_SETS.index(codes))


class _Table(dict[int, str]):
    """A table for `str.translate` that fills itself."""

    def __init__(self, classify: Callable[[str], str]) -> None:
        self._classify = classify

    def __missing__(self, code: int) -> str:
        value = self._classify(chr(code))
        if code <= 0xFFFF:  # keeps the table bounded
            self[code] = value
        return value


_SHAPES = _Table(_shape)
_ALPHABET_KEYS = _Table(_alphabets_key)
_ALPHABET_SETS: list[tuple[str, ...]] = []


def _foreign_letters(text: str, hint: str | None) -> float:
    """How many letters the best-fitting alphabet lacks. The hinted alphabet wins a draw."""
    keys = text.translate(_ALPHABET_KEYS)
    written: dict[str, int] = {}
    for key in set(keys):
        count = keys.count(key)
        for code in _ALPHABET_SETS[ord(key)]:
            written[code] = written.get(code, 0) + count
    best = max(written.values(), default=0)
    return len(keys) - best + (0.5 if hint and written.get(hint, 0) < best else 0)


def _count_in_word(shape: str) -> int:
    return len(_ODD_SPELLING.findall(f" {shape} "))


# Most words share a few shapes.
_count_in_short_word = lru_cache(maxsize=8192)(_count_in_word)


def misspellings(text: str) -> int:
    """The oddities that no mixture of languages explains."""
    shapes = text.translate(_SHAPES)
    return UNREADABLE_WEIGHT * shapes.count("!") + sum(
        _count_in_short_word(word) if len(word) <= _LONGEST_REMEMBERED else _count_in_word(word)
        for word in shapes.split()
    )


def oddities(text: str, hint: str | None = None) -> float:
    return misspellings(text) + len(_LONE_LETTER.findall(text)) + _foreign_letters(text, hint)


@cache
def _usual_bytes(encoding: str) -> dict[str, bytes]:
    """For each language that the encoding serves, the bytes of its letters and punctuation."""
    table = byte_table(encoding) or ""
    punctuation = {char for char in table if _SHAPES[ord(char)] in ' "()cmv' or char == "©"}
    likeliest_first = sorted(LANGUAGES.items(), key=lambda item: encoding not in item[1].encodings)
    return {
        code: bytes(i for i, char in enumerate(table) if char in punctuation or char in letters)
        for code, language in likeliest_first
        if language.letters and len((letters := alphabet(code)) & set(table)) >= len(letters) / 2
    }


@cache
def _capital_bytes(encoding: str) -> bytes:
    return bytes(i for i, char in enumerate(byte_table(encoding) or "") if char.isupper())


def looks_usual(high_bytes: bytes, encoding: str) -> bool:
    """A glance that spares most honest pages the proofreading: one alphabet, mostly lower case."""
    glance = high_bytes[:_GLANCE_SIZE]
    if len(glance.translate(None, _capital_bytes(encoding))) < len(glance) / 2:
        return False
    allowed = _USUAL_STRANGERS * len(glance)
    return any(
        len(glance.translate(None, usual)) <= allowed for usual in _usual_bytes(encoding).values()
    )
