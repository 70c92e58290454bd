"""What a writer may have meant by a word that the model finds odd.

Only the string as it is gets this benefit of the doubt, and never a reading of it.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from ..language.model import least_cost, score_token
from . import priors

# Typists and transliterators leave Cyrillic letters in Latin words: one that looks like the Latin
# letter that was meant, or else one that sounds like it. Look-alikes stray the other way too.
_LOOK_ALIKES = dict(zip("аеёіїјорсухѕАВЕІЈКМНОРСТХЅ", "aeëiïjopcyxsABEIJKMHOPCTXS", strict=True))
_SOUND_ALIKES = dict(zip("бвгдзиклмнптфБГДЗИЛПУФ", "bvgdziklmnptfBGDZILPUF", strict=True))
_AS_LATIN = str.maketrans(_LOOK_ALIKES | _SOUND_ALIKES)
_AS_CYRILLIC = str.maketrans({latin: cyrillic for cyrillic, latin in _LOOK_ALIKES.items()})
_CYRILLIC, _LATIN = re.compile("[Ѐ-ӿ]"), re.compile("[a-zA-Z]")

GREEK_SYMBOLS = "ΓΔΘΛΞΠΣΦΨΩ"  # the other capitals look Latin
_SYMBOL_AND_UNIT = re.compile(rf"(\W*)[{GREEK_SYMBOLS}]([°²³][A-Z0-9]?(?:/.*|\W*))")  # `Δ°C`

_WIDE_LETTERS = "ぁ-ヿ一-鿿가-힣"
_CODE = re.compile(r"(?<![a-zA-Z])(?:[0-9][0-9.]*[a-zA-Z]{1,3}|[A-Z]{1,3})[0-9]*(?![a-zA-Z])")
_BESIDE_CODES = re.compile(rf"\W*(?:[{_WIDE_LETTERS}]\W*){{1,2}}")  # no number: `25掳C` is garble
_AT_AN_END = re.compile(
    rf"[ -~]*[a-zA-Z]([{_WIDE_LETTERS}])\W*|\W*([{_WIDE_LETTERS}])[a-zA-Z][ -~]*"
)
_DOUBLED = re.compile(rf"(\W*([{_WIDE_LETTERS}]))\2(\W*)")
_INITIALS = re.compile(r"(\W*)([А-Я]{2,5})(\W*)")

may_mean_another = re.compile(f"[Α-ӿ{_WIDE_LETTERS}]").search


def as_meant(word: str) -> Iterator[tuple[str, float]]:
    """Plainer words that it may stand for, and what writing it so costs.

    >>> [[text for text, _ in as_meant(word)] for word in ("M號", "Δ°C", "Tеst")]
    [['號'], ['°C'], ['Test', 'Теѕt']]
    """
    if _LATIN.search(word) and (strays := _CYRILLIC.findall(word)):
        slips = sum(priors.LOOK_ALIKE if c in _LOOK_ALIKES else priors.SOUND_ALIKE for c in strays)
        yield word.translate(_AS_LATIN), slips
        yield word.translate(_AS_CYRILLIC), priors.LOOK_ALIKE * len(_LATIN.findall(word))
    elif symbol := _SYMBOL_AND_UNIT.fullmatch(word):
        yield symbol[1] + symbol[2], priors.GREEK_SYMBOL
    elif doubled := _DOUBLED.fullmatch(word):
        yield doubled[1] + doubled[3], priors.DOUBLED
    elif initials := _INITIALS.fullmatch(word):
        yield initials[1] + initials[2][0] + initials[3], priors.INITIAL * (len(initials[2]) - 1)
    elif (codes := _CODE.findall(word)) and _BESIDE_CODES.fullmatch(rest := _CODE.sub("", word)):
        yield rest, sum(priors.CODE + priors.CODE_CHARACTER * len(code) for code in codes)


def may_be_two_words(words: Iterable[str]) -> bool:
    """Is one everyday character all that they show? Chinese puts no space beside a Latin word.

    >>> [may_be_two_words([word]) for word in ("mini包", "caf茅", "Cr猫me")]
    [True, False, False]
    """
    ends = {(found := _AT_AN_END.fullmatch(word)) and (found[1] or found[2]) for word in words}
    char = ends.pop() if len(ends) == 1 else None
    return bool(char and least_cost(score_token(char)) <= priors.EVERYDAY_CHARACTER)
