"""Ways of setting right words that the letter model would take for damage."""

from __future__ import annotations

import re
import unicodedata

from . import priors

_may_be_typeset = re.compile("[\xad#@ﬀ-ﬆ¨ˆ˜¸]").search
_HYPHENATED = re.compile(r"[\W\d]*[^\W\d](?:[^\W\d]+\xad)+[^\W\d]{2,}\W*")
_LIGATURE = re.compile("[ﬀ-ﬆ]")
# Text from a PDF often has an accent as a sign of its own, before its letter: `f¨ur`.
_ACCENTS = {"¨": "\u0308", "ˆ": "\u0302", "˜": "\u0303", "¸": "\u0327"}
_LOOSE_ACCENT = re.compile("[¨ˆ˜][aeiounAEIOUN]|¸[csCS]")
_HASHTAG = re.compile(r"\W?[#@][^\W_]+\W*")
_NEXT_WORD = re.compile("(?<=[a-zß-ÿ])(?=[A-ZÀ-Þ][a-zß-ÿ]{2})")


def as_meant(word: str) -> tuple[str, float]:
    """The word or words that it stands for, and what setting them so costs.

    >>> [as_meant(word)[0] for word in ("ﬁrst", "f¨ur", "#CopaÁfrica", "Sil\\xadbe")]
    ['first', 'für', '#Copa África', 'Silbe']
    """
    if not _may_be_typeset(word):
        return word, 0
    cost = 0.0
    if _HYPHENATED.fullmatch(word):
        word, cost = word.replace("\xad", ""), priors.HYPHENATED
    word, ligatures = _LIGATURE.subn(lambda found: unicodedata.normalize("NFKC", found[0]), word)
    word, accents = _LOOSE_ACCENT.subn(_with_its_accent, word)
    if _HASHTAG.fullmatch(word):
        word = _NEXT_WORD.sub(" ", word)
    return word, cost + priors.LIGATURE * ligatures + priors.LOOSE_ACCENT * accents


def _with_its_accent(found: re.Match[str]) -> str:
    return unicodedata.normalize("NFC", found[0][1] + _ACCENTS[found[0][0]])
