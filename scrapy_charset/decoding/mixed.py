"""Bodies that are partly UTF-8: finding that part, and reading it together with the rest."""

from __future__ import annotations

import re
from functools import cache

from .charsets import ASCII_BYTES, LATIN1, UTF8, byte_table, is_latin, to_text
from .cuts import STRAY, escape
from .oddities import oddities
from .result import Reading, count_non_ascii
from .sampling import blocks

_MOST_UTF8_WORDS = 24
_MOST_CONTESTS = 5000
_CONTEST_SIZE = 120

# L: a byte that can lead a UTF-8 sequence. c: one that can continue it.
_ROLES = bytes(
    ord(" " if b < 0x80 else "c" if b < 0xC0 else "L" if 0xC2 <= b <= 0xF4 else "x")
    for b in range(256)
)
# A run is taken to its end, or for twenty characters.
_REST_OF_RUN = rb"(?:(?:c{0,2}Lc){20}c{0,2}|(?:c{0,2}Lc){0,19}c{0,2}(?![^ ]))"
_WHOLE_RUN = re.compile(rb"Lc(?<![^ ]Lc)" + _REST_OF_RUN)
_LONG_RUN = re.compile(rb"Lc(?<![^ ]Lc)(?=[cL])" + _REST_OF_RUN)
_ALL_BUT_LOW_TAILS = bytes([*range(0x80), *range(0xA0, 0x100)])
# Starts at the last byte of a sequence, which is the rarer kind in most legacy text.
_LIKELY_SEQUENCE = re.compile(
    rb"[\x80-\xbf](?:(?<=([\xc2-\xc9\xce-\xd1].))"
    rb"|(?<=(\xe1[\xb8-\xbf].|\xe2[\x80-\x9e].|\xef[\xb8-\xbf].|\xf0\x9f.))"
    rb"|(?<=((?:[\xd2-\xdb][\x80-\xbf]){2}))|(?<=((?:[\xe0-\xed][\x80-\xbf]{2}){2})))"
)
_MOST_GLANCED = 8192
_MOST_LOOKED_UP = 12
# Bytes that are valid UTF-8 by chance scatter over the scripts.
_ONE_SCRIPT = re.compile(
    "|".join(
        f"[\x00-\x7f\xa0-\xbf\u2000-\u27bf\U0001f000-\U0001faff{script}]+"
        for script in (
            *("\xc0-\u021b\u0259\u1e00-\u1eff", "\u0386-\u03ce", "\u0400-\u045f\u0490\u0491"),
            *("\u0531-\u0587", "\u05d0-\u05f4", "\u060c-\u06d5", "\u0900-\u10ff"),
            "\u3000-\u30ff\u4e00-\u9fff\uac00-\ud7a3\ufe0f-\uffef",
        )
    )
)
_TELLTALE = re.compile(
    "Â[\xa0-\xbf]|Ã(?:[\xa0-\xad\xaf-\xba]|.[a-z])"
)  # spelt well, but in no language
_LETTERS_BEFORE = re.compile(rb"[a-zA-Z]{0,3}\Z")
_LETTERS_AFTER = re.compile(rb"[a-zA-Z]{0,3}")
_HIGH_WORD = re.compile(rb"(?<![0-9@-\xff])[0-9@-\x7f]*[\x80-\xff][0-9@-\xff]*")


def utf8_words(body: bytes, *, single_letters: bool) -> list[bytes]:
    """Some words whose non-ASCII bytes are all valid UTF-8, whether by design or by chance."""
    found: dict[bytes, None] = {}
    runs = (_WHOLE_RUN if single_letters else _LONG_RUN).finditer(body.translate(_ROLES))
    for run in runs:
        start, end = run.span()
        if _ONE_SCRIPT.fullmatch(escape(data := body[start:end])):
            before = _LETTERS_BEFORE.findall(body[max(0, start - 3) : start])[0]
            found[before + data + _LETTERS_AFTER.findall(body, end, end + 3)[0]] = None
            if len(found) == _MOST_UTF8_WORDS:
                break
    return list(found)


def is_everyday_text(text: str) -> bool:
    return all(_ONE_SCRIPT.fullmatch(word) for word in text.split())


def may_hold_utf8(body: bytes, high_bytes: bytes) -> bool:
    """A quick no for most single-byte pages: what looks like UTF-8 has ASCII in between."""
    if len(high_bytes) > _MOST_GLANCED:
        return True
    sequences = {b"".join(groups) for groups in _LIKELY_SEQUENCE.findall(high_bytes)}
    return len(sequences) > _MOST_LOOKED_UP or any(_holds(body, s, high_bytes) for s in sequences)


def has_low_tails(data: bytes) -> bool:
    """Any phrase in non-Latin UTF-8 has bytes from 80 to 9F. Most legacy encodings use none."""
    return bool(data.translate(None, _ALL_BUT_LOW_TAILS))


def _holds(body: bytes, sequence: bytes, high_bytes: bytes) -> bool:
    """`sequence in body`, but a search for one rare byte is twenty times as fast."""
    rarest = min(sequence, key=high_bytes.count)
    offset = sequence.index(rarest)
    at = body.find(rarest, offset)
    while at >= 0 and not body.startswith(sequence, at - offset):
        at = body.find(rarest, at + 1)
    return at >= 0


def is_surely_utf8(word: bytes, legacy: str) -> bool:
    """Is a valid word better read as UTF-8? In GBK or Thai, many a word is valid by chance."""
    text, other = word.decode(), to_text(word, legacy)
    if not byte_table(legacy) and count_non_ascii(text) < 2:
        return False  # one character may be the halves of two others
    margin = 0 if _TELLTALE.search(other) else 1 if byte_table(legacy) else 2
    return oddities(other) - 2 * oddities(text) >= margin


def count_bytes(body: bytes) -> tuple[int, int]:
    """How many non-ASCII bytes are valid UTF-8, and how many are strays."""
    valid = strays = 0
    for block in blocks(body):
        if not block.isascii():
            kept = block.decode(errors="ignore").encode()
            valid += len(kept.translate(None, ASCII_BYTES))
            strays += len(block) - len(kept)
    return valid, strays


@cache
def _stray_table(legacy: str) -> dict[int, str]:
    table = byte_table(legacy) or "\ufffd" * 256
    return {0xDC00 + byte: table[byte] for byte in range(0x80, 0x100)}


class MixedReader:
    """Reads each word as UTF-8, as the legacy encoding, or byte by byte as both."""

    def __init__(self, legacy: str, cut: re.Pattern[str], *, main: str = UTF8) -> None:
        self._main = main
        self._legacy = legacy
        self._cut = cut
        self._contests_left = _MOST_CONTESTS

    def read(self, body: bytes) -> Reading:
        text = "".join(map(self._read_block, blocks(body)))
        errors = max(0, text.count("\ufffd") - body.count("\ufffd".encode()))
        return Reading(text, self._main, errors, self._legacy if self._main == UTF8 else UTF8)

    def _read_block(self, block: bytes) -> str:
        known: dict[bytes, bytes] = {}

        def replace(match: re.Match[bytes]) -> bytes:
            if (word := match[0]) not in known:
                known[word] = self.read_word(word).encode()
            return known[word]

        return block.decode() if block.isascii() else _HIGH_WORD.sub(replace, block).decode()

    def read_word(self, word: bytes) -> str:
        escaped = escape(word)
        valid = not STRAY.search(escaped)
        if valid and len(word) - len(escaped) > 4:  # too long to be chance
            return escaped
        if valid and self._legacy == LATIN1 and max(escaped) < "\u0250":
            return escaped
        latin = is_latin(self._legacy)
        as_legacy = to_text(word, self._legacy)
        # Only on a page that is mainly UTF-8 can a word of strays be a cut character.
        if len(escaped) == len(word) and not (latin and self._main == UTF8):
            return as_legacy
        as_utf8 = self._cut.sub("\ufffd", escaped).translate(_stray_table(self._legacy))
        if len(escaped) == len(word):
            return as_utf8
        lead = 0.5 if valid or latin else -0.5
        if self._contests_left:
            self._contests_left -= 1
            lead += oddities(as_legacy[:_CONTEST_SIZE]) - oddities(as_utf8[:_CONTEST_SIZE])
        return as_utf8 if lead > 0 else as_legacy
