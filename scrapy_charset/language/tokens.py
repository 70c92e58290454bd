"""Splitting text as the model sees it. Training uses the same code.

A token is what stands between spaces. It has a *shape*, written in the classes below, and is made
of *words*, which are runs of one script's letters, and *signs*.

    a A    ASCII letters, and e E other Latin letters              U  several Latin capitals
    g G    letters of other cased scripts                          V  several of their capitals
    h k o  caseless letters; Han and kana; Hangul                  m  combining accents
    0      digits        _  fixed spaces        !  controls, U+FFFD and unassigned code points

Every other class is a kind of sign; `tools/training/characters.py` lists them.
"""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Sequence

LETTERS = "aeAEgGhkom"
NO_SCRIPT = " "
# Stands for the script of an accent, which belongs to the word before it.
INHERITED = "\x01"
# Longer runs are cut up, so that no language's 16 bits overflow.
_WORD = re.compile(r"([^ ])(?:\1|\x01){0,99}")
_CAPITALS = re.compile("[AE]{2,}|G{2,}")
_REPEATS = re.compile(r"([aeghko0])\1+")
_ACCENTS = re.compile("(?<=[aeAEgGhko])m+")
# Plurals put ASCII letters after capitals, but hardly anything puts an accented one there.
_SMALL = re.compile("(?:a|(?<!U)e)[ae]*")
_SIGN = re.compile(f"[^{LETTERS}0]")


class Table(dict[int, str]):
    """A table for `str.translate` that fills itself from ranges of code points."""

    def __init__(self, starts: Sequence[int], values: str) -> None:
        self._starts, self._values = starts, values

    def __missing__(self, code: int) -> str:
        value = self._values[bisect_right(self._starts, code) - 1]
        if len(self) < 20_000:
            self[code] = value
        return value


def shape_of(classes: str) -> str:
    """A token's classes, with each run of letters or digits as one symbol."""
    shape = _REPEATS.sub(r"\1", _ACCENTS.sub("", classes))
    shape = _CAPITALS.sub(lambda run: "V" if run[0][0] == "G" else "U", shape)
    return _SMALL.sub("a", shape).replace("ea", "e")


def signs_of(classes: str) -> list[int]:
    """Where the token's signs are."""
    return [match.start() for match in _SIGN.finditer(classes)]


def words_of(token: str, scripts: str) -> list[tuple[str, str]]:
    """Each word's script, and its letters as they are looked up."""
    return [
        (match[1], fold(token[match.start() : match.end()])) for match in _WORD.finditer(scripts)
    ]


def fold(word: str) -> str:
    if word.isascii():
        return word.lower()
    return unicodedata.normalize("NFC", word).lower().replace("i\u0307", "i")


def count_non_ascii(text: str) -> int:
    return len(text) - len(text.encode("ascii", "ignore"))
