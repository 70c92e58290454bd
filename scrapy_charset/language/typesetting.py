"""Ways of setting right words that the letter model would take for damage."""

from __future__ import annotations

import re
from collections.abc import Iterator
from unicodedata import normalize

from . import priors

_HYPHENATED = re.compile(r"[\W\d]*[^\W\d](?:[^\W\d]+\xad)+[^\W\d]{2,}\W*")
_LIGATURE = re.compile("[ﬀ-ﬆ]")
_HASHTAG = re.compile(r"\W{0,3}[#@][^\W_]+\W*")
_NEXT_WORD = re.compile("(?<=[a-zß-ÿ])(?=[A-ZÀ-Þ][a-zß-ÿ]{2})")
# Text from a PDF often has an accent as a sign of its own, on either side of its letter.
_ACCENTS = dict(
    zip("¨ˆ˜¸˚˙ˇ˘˝˛", "\u0308\u0302\u0303\u0327\u030a\u0307\u030c\u0306\u030b\u0328", strict=True)
)
_ACCENT, _LETTER = f"(?P<accent>[{''.join(_ACCENTS)}])", "(?P<letter>[a-zA-Zı])"
_LOOSE_ACCENTS = (re.compile(_ACCENT + _LETTER), re.compile(_LETTER + _ACCENT))

may_be_typeset = re.compile(f"[\xad#@ﬀ-ﬆ{''.join(_ACCENTS)}]").search


def as_meant(word: str) -> Iterator[tuple[str, float]]:
    """What the word may stand for, and what setting it so costs.

    >>> [[text for text, _ in as_meant(word)] for word in ("ﬁrst", "fu¨r", "#CopaÁfrica")]
    [['first'], ['fu¨r', 'für'], ['#Copa África']]
    """
    cost = 0.0
    if _HYPHENATED.fullmatch(word):
        word, cost = word.replace("\xad", ""), priors.HYPHENATED
    word, ligatures = _LIGATURE.subn(lambda found: normalize("NFKC", found[0]), word)
    cost += priors.LIGATURE * ligatures
    if _HASHTAG.fullmatch(word):
        word = _NEXT_WORD.sub(" ", word)
    yield word, cost
    for loose in _LOOSE_ACCENTS:
        joined = loose.sub(_join, word)
        if accents := len(word) - len(joined):
            yield joined, cost + priors.LOOSE_ACCENT * accents


def _join(found: re.Match[str]) -> str:
    letter = normalize("NFC", found["letter"].replace("ı", "i") + _ACCENTS[found["accent"]])
    return letter if len(letter) == 1 else found[0]
