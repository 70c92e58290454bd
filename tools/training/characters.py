"""Each code point's shape class and script, fixed at training so that every Python agrees."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from functools import cache
from itertools import groupby

import regex

from scrapy_charset.language import tokens

_EVERYTHING = "".join(map(chr, range(sys.maxunicode + 1)))
_HAN = r"\p{Han}\p{Hiragana}\p{Katakana}ーｰﾞﾟ"
_ORDINALS = "ºª"
_LETTER = rf"[[\p{{L}}\p{{M}}]--[\p{{Common}}\p{{Inherited}}{_ORDINALS}]]"
# The first class that fits.
CLASSES = {
    "!": r"[\p{Cc}\p{Cn}\p{Cs}\ufffd]",
    "i": r"\p{Co}",  # icon fonts, and the emoji of older phones
    "_": r"[\p{Z}]",
    "s": r"\xad",
    "z": r"[\p{Default_Ignorable_Code_Point}]",
    "0": "[0-9]",
    "9": r"\p{Nd}",
    "k": rf"[[{_HAN}]&&[\p{{L}}〇]]",
    "o": r"[\p{Hangul}&&\p{L}]",
    "m": r"[\p{Inherited}ـ]",
    "A": "[A-Z]",
    "E": r"[\p{Latin}&&[\p{Lu}\p{Lt}]]",
    "a": "[a-z]",
    "e": rf"[[\p{{Latin}}&&{_LETTER}]--ƒ]",
    "G": rf"[{_LETTER}&&\p{{Lu}}]",
    "g": rf"[{_LETTER}&&\p{{Ll}}]",
    "h": _LETTER,
    ".": "[.,:;!?،؛؟।։።]",
    "-": "[-/‐‑־]",
    "'": "['`׳]",
    "q": "[’´ʻʼ]",
    '"': '["”»›״]',
    "Q": "[“‘«‹]",  # these open a quotation in most languages, and close it in a few
    "v": "[„‚¿¡]",
    "(": r"[(\[{<]",
    ")": r"[)\]}>]",
    "*": r"[\p{ASCII}--$]",
    "d": "[–—―−]",
    "l": "…",
    "$": r"[\p{Sc}--¤]",
    "2": "[²³¹⁰-₎]",
    "f": r"[¼½¾⅐-⅞‰]",
    "c": f"[°{_ORDINALS}℃℉′″]",
    "r": "[®™†‡]",
    "p": "[©§¶№]",
    "u": "µ",
    "n": "[•·]",
    "x": "[×÷±]",
    "=": "[≤≥≦≧≈≠]",
    "+": "[∆∇∑∏∫]",
    "b": "[\u2500-\u259f]",
    "j": r"[\u3000-\u303f・\uff01-\uff65]",
    "y": r"[\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}←-⇿①-⓿■-➿]",
    "t": r"[\p{Sk}\p{Lm}¤¦¬ƒ]",
    "w": r"[\p{Any}]",
}


def _ranges(patterns: Iterable[tuple[str, str]], default: str) -> tuple[list[int], str]:
    values = [default] * len(_EVERYTHING)
    for value, pattern in reversed(list(patterns)):
        for run in regex.finditer(f"(?:{pattern})+", _EVERYTHING, regex.VERSION1):
            values[run.start() : run.end()] = value * len(run[0])
    runs = [next(run) for _, run in groupby(enumerate(values), key=lambda pair: pair[1])]
    return [start for start, _ in runs], "".join(value for _, value in runs)


@cache
def class_ranges() -> tuple[list[int], str]:
    return _ranges(CLASSES.items(), "w")


def _pattern(script: str) -> str:
    if script in ("Han", "Kana"):
        return f"[{CLASSES['k']}{'--' if script == 'Han' else '&&'}[ｦ-ﾟ]]"
    return rf"[[\p{{Script={script}}}&&{_LETTER}]--ƒ]"


def script_ranges(keys: dict[str, str]) -> tuple[list[int], str]:
    """*keys* gives each living script its one-character key. Dead ones share another."""
    patterns = [(tokens.NO_SCRIPT, CLASSES["z"]), (tokens.INHERITED, CLASSES["m"])]
    patterns += [(key, _pattern(script)) for script, key in keys.items()]
    return _ranges([*patterns, ("\x02", _LETTER)], tokens.NO_SCRIPT)


def alphabet(script: str) -> str:
    letters = regex.sub(f"[^{_pattern(script)}]+", "", _EVERYTHING, flags=regex.VERSION1)
    return "".join(sorted(set(letters.lower())))


@cache
def class_sizes() -> dict[str, int]:
    starts, values = class_ranges()
    sizes = dict.fromkeys(values, 0)
    for start, end, value in zip(starts, [*starts[1:], len(_EVERYTHING)], values, strict=True):
        sizes[value] += end - start
    return sizes
