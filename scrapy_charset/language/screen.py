"""A first opinion from single letters: which legacy encodings are worth reading word by word.

Each byte has one integer that holds its cost under every pair of encoding and language, so one
addition a byte scores them all.
"""

from __future__ import annotations

import codecs
import struct
from functools import cache, lru_cache
from itertools import repeat
from math import exp, log

from . import store
from .languages import ENCODINGS, LANGUAGES
from .model import look, model
from .store import BIAS, LANE_BITS, UNITS

# Nats, rough: they only have to keep the right encoding on the list.
UNREADABLE = 18.0
OTHER_SCRIPT = 12.0
FOREIGN_LETTER = 5.0  # on top of what the letter costs in "any other language"
CAPITAL = 0.25
ASCII_BYTE = 3.0  # saved where it is the second half of a character
SIGN = 8.0  # at most
# More bytes than this could overflow a pair's 16 bits.
MOST_BYTES = 256

MULTI_BYTE = ("shift_jis", "euc-jp", "gbk", "big5", "euc-kr")
SINGLE_BYTE = tuple(name for name in ENCODINGS if name not in MULTI_BYTE)
_CODECS = {
    "big5": "cp950",
    "euc-kr": "cp949",
    "shift_jis": "cp932",
    "windows-874": "cp874",
    "x-mac-cyrillic": "mac-cyrillic",
}
_SAME_AS = {
    **dict.fromkeys(("ascii", "iso8859-1"), "windows-1252"),
    **dict.fromkeys(("gb2312", "gb18030"), "gbk"),
    **dict.fromkeys(("big5", "big5hkscs"), "big5"),
    **dict.fromkeys(("tis-620", "iso8859-11"), "windows-874"),
    "euc_kr": "euc-kr",
    "iso8859-9": "windows-1254",
    "shift_jis": "shift_jis",
    "utf-8": "utf-8",
}


def codec_of(encoding: str) -> str:
    return _CODECS.get(encoding, encoding)


@lru_cache(maxsize=64)
def encoding_named(label: str) -> str:
    """Our name for an encoding that Python or the web calls *label*. Raises LookupError."""
    label = label.strip().lower()
    if label in ENCODINGS:
        return label
    codec = codecs.lookup(label).name
    if name := _SAME_AS.get(codec):
        return name
    names = (name for name in ENCODINGS if codecs.lookup(codec_of(name)).name == codec)
    if name := next(names, None):
        return name
    raise LookupError(f"text in {label} cannot be repaired")


@cache
def characters(encoding: str) -> str:
    """Each byte's character in a single-byte encoding. Gaps are controls, as in a browser."""
    table = bytes(range(256)).decode(codec_of(encoding), "replace")
    return "".join(
        chr(i) if char == "\ufffd" and i < 0xA0 else char for i, char in enumerate(table)
    )


@cache
def is_latin(encoding: str) -> bool:
    return any(e.script == "Latin" and encoding in e.encodings for e in LANGUAGES.values())


@cache
def _letters(script: str) -> dict[str, dict[str, float]]:
    """For each language, what a letter costs once it is known to be beyond ASCII."""
    languages = next(s.languages for s in model().scripts.values() if s.name == script)
    keys, rows = store.read_rows(f"{script}.letters")
    nats = [(byte - BIAS) / UNITS for byte in range(256)]
    tables = {}
    for lane, code in enumerate(languages):
        costs = dict(zip(keys, map(nats.__getitem__, rows[lane :: len(languages)]), strict=True))
        if script == "Latin":
            # English, with next to no accents, must not find each of them cheap.
            share = max(0.02, sum(exp(-cost) for key, cost in costs.items() if key > "\x7f"))
            costs = {key: cost + log(share) for key, cost in costs.items() if not "" < key < "\x80"}
        tables[code] = costs
    return tables


def character_cost(char: str, code: str) -> float:
    script = LANGUAGES[code].script
    own, other = _letters(script)[code], _letters(script)[f"und-{script}"]
    if (letter := char.lower()[0]) in own or letter.isascii():
        cost = min(own.get(letter, 3), other.get(letter, 3) + FOREIGN_LETTER, OTHER_SCRIPT)
        return cost + CAPITAL * (letter != char)
    return _sign_cost(char)


@cache
def _sign_cost(char: str) -> float:
    kind = char.translate(model().classes)
    if kind == "!":
        return UNREADABLE
    if char.isalpha() and kind != "c":
        return OTHER_SCRIPT
    at_best = min(look(place.format(char)) for place in ("{}", "a{}", "{}a", "a{}a", "0{}"))
    return min(SIGN, max(2, at_best - 4))


class _Pairs:
    def __init__(self, *, latin: bool) -> None:
        pairs = [
            (encoding, code, language.rarity + cost)
            for code, language in LANGUAGES.items()
            for encoding, cost in language.encodings.items()
            if encoding in SINGLE_BYTE and is_latin(encoding) == latin
            if cost < 4 or language.rarity <= (4 if cost < 7 else 3)
        ]
        pairs.sort(key=lambda pair: ENCODINGS.index(pair[0]))
        self._lanes = struct.Struct(f"<{len(pairs)}H")
        names = [encoding for encoding, _, _ in pairs]
        self._slices = {
            name: slice(names.index(name), names.index(name) + names.count(name)) for name in names
        }
        self._priors = self._pack([prior for _, _, prior in pairs])
        self._rows = [0] * 128 + [
            self._pack([character_cost(characters(e)[byte], code) for e, code, _ in pairs])
            for byte in range(128, 256)
        ]

    def _pack(self, costs: list[float]) -> int:
        return sum(max(0, round(cost * UNITS)) << LANE_BITS * i for i, cost in enumerate(costs))

    def costs(self, high_bytes: bytes) -> dict[str, float]:
        total = sum(map(self._rows.__getitem__, high_bytes[:MOST_BYTES]), self._priors)
        costs = self._lanes.unpack(total.to_bytes(self._lanes.size, "little"))
        return {name: min(costs[lanes]) / UNITS for name, lanes in self._slices.items()}


@cache
def _pairs(*, latin: bool) -> _Pairs:
    return _Pairs(latin=latin)


def single_byte_costs(high_bytes: bytes, *, latin: bool) -> dict[str, float]:
    """Each Latin, or each other, encoding with the bytes' cost in its best-fitting language."""
    return _pairs(latin=latin).costs(high_bytes)


@cache
def _wide_characters(encoding: str) -> list[dict[str, float]]:
    """For each language that is mainly written in the encoding, its everyday characters."""
    signs = {char: _sign_cost(char) for char in model().signs if char > "\x7f"}
    plain = dict.fromkeys(map(chr, range(128)), 0.0)
    return [
        {c: cost for c, cost in _letters(language.script)[code].items() if cost < OTHER_SCRIPT + 2}
        | signs
        | plain
        | {"\ufffd": 2 * UNREADABLE}
        for code, language in LANGUAGES.items()
        if language.encodings.get(encoding, 9) < 1
    ]


def multi_byte_cost(text: str, encoding: str) -> float:
    """The cost of the characters beyond ASCII in a text that was read with *encoding*."""
    return min(sum(map(t.get, text, repeat(OTHER_SCRIPT + 2))) for t in _wide_characters(encoding))
