"""A language that the model does not know has an alphabet of its own.

Old English is full of `þ`, and Aromanian of `â`. The model finds each of them odd, and would add
that up until Turkish or Latvian won, though no word is Turkish or Latvian.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable

from . import priors
from .model import Costs, Priors, Score, model
from .store import UNITS

_UNKNOWN = "und-Latin"


def gain_from_alphabet(
    changes: Iterable[tuple[str, str, Score, Score]], text: Costs, languages: Priors, scale: int = 1
) -> float:
    """How much less the old *text* costs in such a language, where a letter soon stops being odd.

    Each change is a word's old and new text, and their scores. All of them count *scale* times.
    """
    gains: dict[str, float] = defaultdict(float)
    uses = Counter[str]()
    for old, new, before, after in changes:
        if letters := _swapped_letters(old, new):
            gain = max(0, Costs(before).of(_UNKNOWN) - Costs(after).of(_UNKNOWN)) / scale
            uses.update(letters)
            for letter in letters:
                gains[letter] += gain / len(letters) + priors.OWN_LETTER
    repeated = sum(
        gain * max(0, 1 - priors.ODD_USES / uses[letter]) for letter, gain in gains.items()
    )
    if not repeated:
        return 0
    unknown = text.of(_UNKNOWN) + languages[model().languages.index(_UNKNOWN)] / UNITS
    return max(0, repeated - (unknown - text.least(languages)) / scale)


def _swapped_letters(old: str, new: str) -> list[str]:
    """Empty unless Latin letters, each in the same case, are all that differs."""
    classes = model().classes
    if old.translate(classes) != new.translate(classes):
        return []
    swapped = [one for one, other in zip(old, new, strict=True) if one != other]
    return [] if "".join(swapped).translate(classes).strip("eE") else [*map(str.lower, swapped)]
