"""The letter models: for each script, its languages and "any other language"."""

from __future__ import annotations

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import cache

from scrapy_charset.language import tokens
from scrapy_charset.language.languages import LANGUAGES

from . import characters, ngrams, sources
from .ngrams import Counts, Trigrams

# How many bigrams and trigrams each script keeps. These set the model's size.
KEPT = {"Latin": 46_000, "Cyrillic": 13_000, "Han": 14_000, "Hangul": 5000, "Arabic": 6000}
KEPT_FOR_ONE_LANGUAGE = 3500
KEPT_WITHOUT_LEGACY_ENCODING = 500
KEPT_FOR_LETTERS_ONLY = 100
# Software's catalogs repeat a few words endlessly, so counts are flattened by this power.
FLATTENING = 0.75
DOUBT = 2.0
# The most words that one language adds to "any other".
POOLED_WORDS = 1500
# National standards list everyday characters first, which is all that is known of most of them.
_EVERYDAY_ROWS = {
    "ja": ("euc_jp", [0xA4, 0xA5, *range(0xB0, 0xD0)], range(0xD0, 0xF5)),
    "zh": ("gb2312", range(0xB0, 0xD8), range(0xD8, 0xF8)),
    "zh-hant": ("big5", range(0xA4, 0xC7), range(0xC9, 0xFA)),
    "ko": ("euc_kr", range(0xB0, 0xC9), [0xA4]),
}
# The scripts that people write today, other than those of the listed languages (ISO 15924).
_OTHER_SCRIPTS = """
    Adlm Bali Bamu Bass Batk Bopo Bugi Buhd Cakm Cans Cham Cher Copt Gong Gonm Gukh Hano Hmng Hmnp
    Java Kali Krai Lana Lepc Limb Lisu Mand Medf Mend Mong Mroo Mtei Nagm Newa Nkoo Olck Onao Orya
    Osge Plrd Rohg Saur Sora Sund Sunu Sylo Syrc Tagb Tale Talu Tavt Tfng Tglg Thaa Tibt Tnsa Toto
    Vaii Wara Wcho Yiii
""".split()  # noqa: SIM905


@cache
def script_keys() -> dict[str, str]:
    """Each living script, and the character that stands for it."""
    names = dict.fromkeys([*(language.script for language in LANGUAGES.values()), *_OTHER_SCRIPTS])
    return {name: chr(0x100 + index) for index, name in enumerate(names)}


def _own_letters(code: str) -> set[str] | None:
    """Words with other letters are foreign names, or are garbled in the source."""
    if LANGUAGES[code].script not in ("Latin", "Cyrillic"):
        return None
    script = LANGUAGES[code].script[:3].replace("Lat", "Latn").replace("Cyr", "Cyrl")
    base = sources.alphabets()[f"{code}_{script}"].letters
    return set(tokens.fold(base + base.translate(sources.LEGACY_SPELLINGS.get(code, {})))) | set(
        "abcdefghijklmnopqrstuvwxyz"
    )


def collect_words(texts: Iterable[sources.Text]) -> dict[str, dict[str, Counts]]:
    """By script and locale, each word's weight."""
    table = tokens.Table(*characters.script_ranges(script_keys()))
    names = {key: name for name, key in script_keys().items()}
    words: dict[str, dict[str, Counts]] = {name: defaultdict(Counter) for name in script_keys()}  # type: ignore[arg-type]
    for locale, text, weight, _ in texts:
        forms = [(text, weight)]
        if locale in ("el", "tr", "az"):  # capitals drop Greek accents, and merge two Turkish i's
            forms.append((_without_accents(text.upper(), locale), weight / 20))
        for form, share in forms:
            for key, word in tokens.words_of(form, form.translate(table)):
                if key in names:
                    words[names[key]][locale][word] += share
    return words


def _without_accents(text: str, locale: str) -> str:
    return unicodedata.normalize("NFD", text).replace("\u0301", "") if locale == "el" else text


def _standard_floor(code: str, other: Callable[[str], float]) -> Callable[[str], float]:
    codec, *tiers = _EVERYDAY_ROWS[code]
    trails = [*range(0x40, 0x7F)] * (codec == "big5") + [*range(0xA1, 0xFF)]
    shares: Counts = {}
    for rows, share in zip(tiers, (0.85, 0.1), strict=True):
        members = [bytes([row, t]).decode(codec, "ignore") for row in rows for t in trails]
        shares |= dict.fromkeys(members, share / len(members))
    return lambda letter: shares.get(letter, 0) + 0.05 * other(letter)


def train_script(script: str, words: dict[str, Counts]) -> dict[str, Trigrams]:
    codes = [code for code, language in LANGUAGES.items() if language.script == script]
    own: dict[str, Counts] = {}
    for locale, weights in words.items():
        letters = _own_letters(locale) if locale in codes else None
        own[locale] = {
            word: weight**FLATTENING if weight > 1 else weight
            for word, weight in weights.items()
            if letters is None or letters.issuperset(word)
        }
    pooled: Counts = defaultdict(float)
    for weights in own.values():
        scale = min(1, POOLED_WORDS / sum(weights.values())) if len(codes) > 4 else 1
        for word, weight in weights.items():
            pooled[word] += weight * scale
    alphabet = characters.alphabet(script)
    uniform = 1 / len(alphabet)
    if sum(map(len, pooled)) < 1000:  # with no text to go by, any of its letters will do
        pooled |= {alphabet[at : at + 5]: 1 for at in range(0, len(alphabet), 5)}
    other = Trigrams(ngrams.count(pooled), lambda letter: uniform, DOUBT)
    models = {f"und-{script}": other}
    for code in codes:
        floor = other.probability
        floor = _standard_floor(code, floor) if code in _EVERYDAY_ROWS else floor  # type: ignore[assignment]
        models[code] = Trigrams(ngrams.count(own[code]), floor, DOUBT)
    if len(codes) == 1:
        models[f"und-{script}"] = models[codes[0]]
    return models


def select(script: str, models: dict[str, Trigrams]) -> tuple[list[str], list[str]]:
    """The script's letters, and the longer n-grams that are worth keeping."""
    codes = [code for code in models if code in LANGUAGES]
    budget = KEPT_WITHOUT_LEGACY_ENCODING * len(codes) or KEPT_FOR_LETTERS_ONLY
    if any(LANGUAGES[code].encodings for code in codes):
        budget = KEPT.get(script, KEPT_FOR_ONE_LANGUAGE)
    worth: Counts = defaultdict(float)
    for code, trigrams in models.items():
        share = 3 / (2 + LANGUAGES[code].rarity) if code in LANGUAGES else 1
        for gram, saved in trigrams.worth():
            # Readings differ only in what is beyond ASCII.
            worth[gram] += saved * share * (1 if gram.isascii() else 4)
    kept = set(sorted(worth, key=lambda gram: (-round(worth[gram], 12), gram))[:budget])
    kept |= {gram[:2] for gram in kept}
    letters = {gram for trigrams in models.values() for gram in trigrams.counts if len(gram) == 1}
    for code in _EVERYDAY_ROWS.keys() & set(codes):
        floor = _standard_floor(code, lambda letter: 0)
        letters |= {letter for letter in map(chr, range(0x3041, 0xFFA0)) if floor(letter)}
    return sorted(letters), sorted(kept)
