"""The screen's tables: what each pair of bytes costs in each encoding, and the quiet letters."""

from __future__ import annotations

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import pairwise, product
from math import exp, log

from scrapy_charset.language import tokens
from scrapy_charset.language.encodings import UTF8, byte_table, to_bytes
from scrapy_charset.language.languages import ENCODINGS, LANGUAGES
from scrapy_charset.language.store import UNITS

from . import characters, shapes
from .ngrams import Counts
from .sources import Text

LANES = (UTF8, *ENCODINGS)
# Every language counts as this many tokens, however much of it the sources have.
TOKENS_A_LANGUAGE = 200_000
# A token that would count for less than this is passed over, to save time.
LEAST_COUNT = 0.002
CAPITALS_SHARE = 0.15
TITLES_SHARE = 0.15
# Of an encoding's text: English, signs, and names from languages that have other encodings.
ENGLISH_SHARE = 0.1
TYPOGRAPHY_SHARE = 0.03
FOREIGN_SHARE = 0.001
DOUBT = 2.0
# No pair costs more than this, so that one stray byte rules nothing out.
DEAREST = 24.0
# The commonest letters that make up this share of a language's text are quiet.
QUIET_SHARE = 0.985
_SIGNS, _OTHERS = "signs", "others"
# Which numbers the sources happen to hold says nothing: `£8` is as usual as `£5`.
_DIGITS = b"0123456789"
_ONE_DIGIT = bytes.maketrans(_DIGITS, b"0" * len(_DIGITS))


def tokens_by_language(texts: list[Text]) -> dict[str, Counts]:
    """Each language's tokens beyond ASCII, with their shares. English stands for ASCII."""
    found: dict[str, Counts] = defaultdict(lambda: defaultdict(float))
    for locale, text, weight, _ in texts:
        for token in text.split():
            if token.isascii() == (locale == "en"):
                found[locale if locale in LANGUAGES else _OTHERS][token] += weight
    for line, weight in shapes.typeset([word for word in found["en"] if word.isalpha()][:2000]):
        for token in line.split(" "):
            found[_SIGNS][token] += weight
    return {code: _shares(weights) for code, weights in found.items()}


def _shares(weights: Counts) -> Counts:
    shares: Counts = defaultdict(float)
    for token in weights:
        for form, share in (
            (token, 1),
            (token.upper(), CAPITALS_SHARE),
            (token[0].upper() + token[1:], TITLES_SHARE),
        ):
            shares[form] += share * weights[token] ** 0.75
    total = sum(shares.values())
    return {token: share / total for token, share in shares.items()}


def _mixture(encoding: str, codes: list[str]) -> Counts:
    """How much of an encoding's text is in each language. Rare ones count for more than is true."""
    usual = {
        code: exp(-language.rarity / 4 - language.encodings.get(encoding, 0) / 2)
        for code, language in LANGUAGES.items()
        if code != "en" and (encoding == UTF8 or encoding in language.encodings)
    }
    mixture = dict.fromkeys(codes, FOREIGN_SHARE / len(codes))
    mixture |= {code: share / sum(usual.values()) for code, share in usual.items()}
    return mixture | {"en": ENGLISH_SHARE, _SIGNS: TYPOGRAPHY_SHARE, _OTHERS: FOREIGN_SHARE}


def _count(encoding: str, by_language: dict[str, Counts]) -> dict[int, dict[int, float]]:
    counts: dict[int, dict[int, float]] = defaultdict(lambda: defaultdict(float))
    for code, part in _mixture(encoding, list(by_language)).items():
        for token, share in by_language.get(code, {}).items():
            if TOKENS_A_LANGUAGE * part * share < LEAST_COUNT:
                continue
            data = to_bytes(f" {token} ", encoding) or b""
            for first, second in pairwise(data.translate(_ONE_DIGIT)):
                counts[first][second] += TOKENS_A_LANGUAGE * part * share
    return counts


@cache
def _kinds(encoding: str) -> list[str]:
    """Bytes of one kind are followed by much the same, which stands in for unseen pairs."""
    classes = tokens.Table(*characters.class_ranges())
    shapes = (byte_table(encoding) or "".join(map(chr, range(128)))).translate(classes)
    kinds = [kind if kind in tokens.LETTERS + "0" else "sign" for kind in shapes]
    kinds = [f"{kind} {byte < 128}" for byte, kind in enumerate(kinds)]
    return kinds + ["tail" if byte < 0xC0 else "lead" for byte in range(len(kinds), 256)]


def _smoothed(counts: dict[int, float], shorter: list[float]) -> list[float]:
    escape = DOUBT * (1 + sum(min(1, count) for count in counts.values()))
    total = sum(counts.values()) + escape
    return [(counts.get(byte, 0) + escape * shorter[byte]) / total for byte in range(256)]


def _costs(encoding: str, by_language: dict[str, Counts]) -> Iterator[int]:
    counts, kinds = _count(encoding, by_language), _kinds(encoding)
    by_kind: dict[str, Counter[int]] = defaultdict(Counter)
    for first, followers in counts.items():
        by_kind[kinds[first]].update(followers)
        by_kind["any"].update(followers)
    anywhere = _smoothed(dict(by_kind["any"]), [1 / 256] * 256)
    shorter = {kind: _smoothed(dict(by_kind[kind]), anywhere) for kind in set(kinds)}
    # The sources have no line ends or tags around their words, so those are like a space.
    known = [32 if byte < 32 or chr(byte) in "<>" else byte for byte in _ONE_DIGIT]
    after = [_smoothed(counts[byte], shorter[kinds[byte]]) for byte in range(256)]
    # Only pairs beyond ASCII are scored, so it does not count how common those are.
    share = sum(anywhere[128:]) + sum(anywhere[a] * sum(after[a][128:]) for a in range(128))
    for first, second in product(known, known):
        alike = len(_DIGITS) if first in _DIGITS or second in _DIGITS else 1
        cost = min(DEAREST, -log(anywhere[first] * after[first][second] / share / alike))
        # Each byte is in two pairs, so a pair counts half. Whole nats pack much smaller.
        yield 0 if first < 128 and second < 128 else max(0, round(cost)) * UNITS // 2


def train(by_language: dict[str, Counts]) -> bytes:
    return b"".join(bytes(_costs(encoding, by_language)) for encoding in LANES)


def quiet_letters(by_language: dict[str, Counts]) -> str:
    """The everyday small or caseless letters of other scripts than Latin."""
    quiet = set()
    for code, language in LANGUAGES.items():
        if language.script != "Latin" and language.encodings:
            shares: Counts = defaultdict(float)
            for token, share in by_language[code].items():
                for char in token:
                    shares[char] += share * _may_be_quiet(char)
            left = QUIET_SHARE * sum(shares.values())
            for char in sorted(shares, key=lambda char: -shares[char]):
                if left > 0:
                    quiet.add(char)
                left -= shares[char]
    return "".join(sorted(quiet))


def _may_be_quiet(char: str) -> bool:
    is_small = unicodedata.category(char) in ("Ll", "Lo", "Mn")
    return char >= "\u3000" or (char > "\u02ff" and is_small)
