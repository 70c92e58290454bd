"""The language-free model: how case, digits and signs make up a token, and which signs are used."""

from __future__ import annotations

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from math import log
from pathlib import Path
from typing import Any

from scrapy_charset.language import tokens
from scrapy_charset.language.store import UNITS

from . import characters, ngrams
from .sources import Text

# Tokens taken from each language at most, so that English does not set everyone's habits.
TOKENS_A_LANGUAGE = 12_000
CAPITALS_SHARE = 0.06
# Each unit of weight in typography.txt stands for this many uses.
TYPOGRAPHY_SCALE = 60
DOUBT = 2.0
# A control character or U+FFFD, beyond what its place in a shape costs.
UNREADABLE = 6.0
# A sign that is in no source and of no common kind.
RARE_SIGN = 5.0
# A no-break or fixed-width space, beyond the choice of which.
FIXED_SPACE = 1.0
_PLACEHOLDER = re.compile(r"\[([^\]…]+)\]|(?<![a-z])[wWUn](?![a-z]{2})")


def typeset(words: list[str]) -> Iterator[tuple[str, float]]:
    chance = random.Random(0)

    def pick(choices: Any) -> str:
        return str(choices[int(chance.random() * len(choices))])

    def fill(match: re.Match[str]) -> str:
        if match[1]:
            return pick(match[1])
        if match[0] == "n":
            return pick(["5", "12", "250", "2024", "9.99", "1,50"])
        return {"w": str.lower, "W": str.title, "U": str.upper}[match[0]](pick(words))

    for line in Path(__file__).with_name("typography.txt").read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            weight, template = line.split(" ", 1)
            for _ in range(300):
                yield _PLACEHOLDER.sub(fill, template), float(weight) * TYPOGRAPHY_SCALE / 300


def _tokens(texts: list[Text]) -> dict[str, float]:
    by_locale: dict[str, Counter[str]] = defaultdict(Counter)
    for text in texts:
        if text.is_prose:
            by_locale[text.locale].update(text.text.split())
    found: dict[str, float] = defaultdict(float)
    words = []
    for counts in by_locale.values():
        scale = min(1, TOKENS_A_LANGUAGE / (counts.total() or 1))
        for token, count in counts.items():
            found[token] += count * scale
            found[token.upper()] += count * scale * CAPITALS_SHARE
        if scale < 1:
            words += [token for token in counts if token.isalpha()][:1000]
    for line, weight in typeset(words):
        for token in line.split(" "):
            found[token] += weight
    return found


def train(texts: list[Text]) -> dict[str, Any]:
    table, sizes = tokens.Table(*characters.class_ranges()), characters.class_sizes()
    shapes: dict[str, float] = defaultdict(float)
    signs: dict[str, dict[str, float]] = {name: defaultdict(float) for name in sorted(sizes)}
    for token, weight in _tokens(texts).items():
        classes = token.translate(table)
        if not re.search("!|[ae]E|[AE]{2}e", classes):  # the sources' own mojibake
            for part in tokens.shape_of(classes).replace("_", " ").split():
                shapes[part] += weight
            for at in tokens.signs_of(classes):
                signs[classes[at]][token[at]] += weight
    symbols = [" ", "U", "V", *signs]
    trigrams = ngrams.Trigrams(ngrams.count(shapes), lambda symbol: 1 / len(symbols), DOUBT)
    rows = trigrams.rows(symbols, trigrams.counts)
    known, unseen = {}, {}
    for name, counts in signs.items():
        # Flattened, since which signs the sources happen to use says little about the web.
        flat = {sign: count**0.7 for sign, count in counts.items()}
        spare = len(flat) + 1 + 0.02 * sum(flat.values())
        total = sum(flat.values()) + spare
        unseen[name] = round(-UNITS * log(spare / total / sizes[name]))
        for sign, count in flat.items():
            known[sign] = round(-UNITS * log((count + spare / sizes[name]) / total))
    unseen["_"] += round(UNITS * (FIXED_SPACE + RARE_SIGN))
    unseen["w"] += round(UNITS * RARE_SIGN)
    unseen["!"] = round(UNITS * UNREADABLE)
    for space in signs["_"]:
        known[space] += round(UNITS * FIXED_SPACE)
    grams = {gram: round(UNITS * cost) for gram, cost in rows.items()}
    return {"grams": grams, "signs": known, "unseen_signs": unseen}
