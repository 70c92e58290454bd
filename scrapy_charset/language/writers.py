"""What a writer may have meant by a word that the model finds odd.

Only a string as it is, or a page as it is labelled, gets this benefit of the doubt. No rival does.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from . import priors
from .model import Costs, Score, flat
from .scoring import language_priors, score_at_most

# Typists and transliterators leave Cyrillic letters in Latin words: one that looks like the Latin
# letter that was meant, or else one that sounds like it. Look-alikes stray the other way too.
_LOOK_ALIKES = dict(zip("аеёіїјорсухѕАВЕІЈКМНОРСТХЅ", "aeëiïjopcyxsABEIJKMHOPCTXS", strict=True))
_SOUND_ALIKES = dict(zip("бвгдзиклмнптфБГДЗИЛПУФ", "bvgdziklmnptfBGDZILPUF", strict=True))
_AS_LATIN = str.maketrans(_LOOK_ALIKES | _SOUND_ALIKES)
_AS_CYRILLIC = str.maketrans({latin: cyrillic for cyrillic, latin in _LOOK_ALIKES.items()})
_CYRILLIC, _LATIN = re.compile("[Ѐ-ӿ]"), re.compile("[a-zA-Z]")

GREEK_SYMBOLS = "ΓΔΘΛΞΠΣΦΨΩ"  # the other capitals look Latin
# `α-Pinene`, `TNFα` or `Δt`. Among small letters it is rather a Western one, as in `mιtro`.
_SYMBOL_APART = re.compile(rf"[{GREEK_SYMBOLS}α-ω](?<![Ά-ώa-z].)(?![Ά-ώ]|[a-z]{{2}})")
_SYMBOL_AND_UNIT = re.compile(rf"(\W*)[{GREEK_SYMBOLS}]([°²³][A-Z0-9]?(?:/.*|\W*))")  # `Δ°C`

# Scripts that put no space beside a Latin word.
UNSPACED = "ก-๎ぁ-ヿㄱ-ㆎ一-鿿가-힣"
_CODE = re.compile(
    r"(?<![a-zA-Z])(?:[0-9][0-9.]*[a-zA-Z]{1,3}[0-9]*|(?:[A-Z][0-9]*){1,3})(?![a-zA-Z])"
)
# No number goes before it, since `25掳C` is garble.
_BESIDE_CODES = re.compile(rf"\W*[{UNSPACED}]\W*[0-9]*")
_DOUBLED = re.compile(rf"(\W*([{UNSPACED}]))\2+(\W*)")
_ACRONYM = re.compile(r"(\W*)([А-Я]{2,5})(\W*)")
_MEASURE = r"(?:[A-ZØø]?[0-9][0-9.,]*[a-z]{0,2}|[A-ZØø])"
_DIMENSIONS = re.compile(rf"\(?{_MEASURE}?(?:[×x]{_MEASURE})+\)?")

# PHP and SQLite change the case of ASCII letters alone: `CINéMA`, `RamÓn`.
# `Â` and `Ã` are left out, since they start the commonest garble.
_UPPER_CASED = re.compile(r"(?=.*[A-Z].*[A-Z])[ -`ß-öø-ž]+[^\w\0-\x7f]?")
_LOWER_CASED = re.compile(r"(?=.*[a-z])(?=.*\w[À-Þ])[ -~ÀÁÄ-ÖØ-Þ]+")
# Where two nodes' texts were joined: `TipoÁtico`.
_SEAM = re.compile("(?<=[a-zß-ÿ]{2})(?=[À-ÖØ-ÞŒŠŽ][a-zß-ÿ])")
# Any word may be cut short, and then be quoted or have an entity added: `'distr…'`, `Fuß…&nbsp;`.
_AFTER_A_CUT = re.compile(r"(?<=…)(?=[!-/:-@\[-`{-~])")
# In a script's source or a template, the `n` of `\nŠirina` and the `s` of `%sÈ` are in no word.
_ESCAPE = re.compile(
    r"(?:\\(?:[nrt]|(?:x|u[0-9a-fA-F]{2})[0-9a-fA-F]{2})|%(?:\(\w+\)|[0-9$.]*)[sd])(?=[^\0-\x7f])"
)
_ICON = re.compile(r"\A[\ue000-\uf8ff]|[\ue000-\uf8ff]\Z")  # fonts keep them in private use

_may_mean_another = re.compile(
    f"[\\\\%Α-ӿ{UNSPACED}×Øø\ue000-\uf8ff]|…[!-~]|[a-zA-Z][À-ÞŒŠŽ]|[A-Z][ß-ž]|[ß-ž][A-Z]"
).search


def score_as_written(word: str, noise: float) -> Score:
    scored = score_at_most(word, noise)
    if _may_mean_another(word):
        for plainer, cost in (*_as_typed(word), *_as_processed(word)):
            scored = min(scored, score_at_most(plainer, noise) + flat(cost), key=_in_one_language)
    return scored


def _in_one_language(scored: Score) -> float:
    """Or a word that is split could take each part from another language."""
    return Costs(scored).least(language_priors())


def _as_typed(word: str) -> Iterator[tuple[str, float]]:
    """Plainer words that it may stand for, and what writing it so costs.

    >>> [[text for text, _ in _as_typed(word)] for word in ("M號", "Δ°C", "Tеst")]
    [['號'], ['°C'], ['Test', 'Теѕt']]
    """
    if _LATIN.search(word) and (strays := _CYRILLIC.findall(word)):
        slips = sum(priors.LOOK_ALIKE if c in _LOOK_ALIKES else priors.SOUND_ALIKE for c in strays)
        yield word.translate(_AS_LATIN), slips
        yield word.translate(_AS_CYRILLIC), priors.LOOK_ALIKE * len(_LATIN.findall(word))
    elif (symbols := _SYMBOL_APART.subn("", word))[1] and symbols[0].isascii():
        yield symbols[0], priors.GREEK_SYMBOL * symbols[1]
    elif symbol := _SYMBOL_AND_UNIT.fullmatch(word):
        yield symbol[1] + symbol[2], priors.GREEK_SYMBOL
    elif doubled := _DOUBLED.fullmatch(word):
        yield doubled[1] + doubled[3], priors.DOUBLED
    elif acronym := _ACRONYM.fullmatch(word):  # one common letter still names the language
        yield f"{acronym[1]}В{acronym[3]}", priors.INITIAL * (len(acronym[2]) - 1)
    elif _DIMENSIONS.fullmatch(word):
        yield "1×1", priors.CODE_CHARACTER * sum(map(str.isalpha, word))
    elif (codes := _CODE.findall(word)) and _BESIDE_CODES.fullmatch(rest := _CODE.sub("", word)):
        letters = len(_LATIN.findall(word))
        yield rest, priors.CODE * len(codes) + priors.CODE_CHARACTER * letters


def _as_processed(word: str) -> Iterator[tuple[str, float]]:
    """The same, for what a site's program or a spider did to it.

    >>> [[text for text, _ in _as_processed(word)] for word in ("CINéMA", "TipoÁtico")]
    [['CINÉMA'], ['Tipoático', 'Tipo Ático']]
    """
    if _UPPER_CASED.fullmatch(word):
        yield word.upper(), priors.UPPER_CASED
    elif _LOWER_CASED.fullmatch(word):
        yield word[0] + word[1:].lower(), priors.LOWER_CASED
    edits = (
        (_SEAM, " ", priors.SEAM),
        (_AFTER_A_CUT, " ", 0),
        (_ESCAPE, r"\g<0> ", 0),
        (_ICON, "", priors.ICON),
    )
    for pattern, blank, cost in edits:
        if pattern.search(word):
            plainer, count = pattern.subn(blank, word)
            yield plainer, cost * count
