"""Trigrams that give away Latin-script legacy text read as windows-1252.

They only decide which strings are shown to the model, so that Western text seldom is.
"""

from __future__ import annotations

from collections import defaultdict
from math import exp, log

from scrapy_charset.language.languages import LANGUAGES

from .ngrams import Trigrams

_ENCODINGS = ("windows-1250", "iso-8859-2", "windows-1254", "windows-1257")
_SMOOTHING = 1e-6
_MOST_ODDS = 6


def find(models: dict[str, Trigrams]) -> dict[str, int]:
    right: dict[str, float] = defaultdict(float)
    garbled: dict[str, float] = defaultdict(float)
    for code in filter(LANGUAGES.__contains__, models):
        language, counts = LANGUAGES[code], models[code].counts
        share = exp(-language.rarity / 2) / sum(n for gram, n in counts.items() if len(gram) == 1)
        for gram, count in counts.items():
            if len(gram) == 3 and not gram[1].isascii():
                right[gram] += count * share
                for encoding in (name for name in _ENCODINGS if name in language.encodings):
                    for cased in (gram, gram.upper().replace("I", "İ" if code == "tr" else "I")):
                        misread = cased.encode(encoding, "replace").decode("cp1252", "replace")
                        if len(misread) == 3 and misread[1] not in (cased[1], "?", "\ufffd"):
                            garbled[misread.lower()] += count * share
    changeable = {gram[1] for gram in garbled}
    odds = {
        gram: round(log((garbled[gram] + _SMOOTHING) / (right[gram] + _SMOOTHING)))
        for gram in sorted({*garbled, *right})
        if gram[1] in changeable and gram.encode("cp1252", "ignore").decode("cp1252") == gram
    }
    return {gram: min(_MOST_ODDS, max(-1, value)) for gram, value in odds.items() if value}
