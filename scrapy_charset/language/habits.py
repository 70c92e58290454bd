"""A writer's habit is one piece of evidence, however many words show it.

Whoever writes `Hawai‘i` also writes `O‘ahu`, and whoever writes `■Steel` also writes `■Wood`. The
model judges each word alone, and would add up their oddness until any other reading won.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import partial
from itertools import filterfalse, groupby
from unicodedata import normalize

from . import priors
from .languages import rarity_of
from .model import look, model
from .tokens import LETTERS

# Quotes, dashes, ellipses, daggers, dots and soft hyphens. Only these are put inside words.
_LOOSE_MARKS = '"Qqdlrns'
_OTHER_SIGNS = f"[^{LETTERS}{_LOOSE_MARKS}0.'*()-]+"
# In a token's shape classes: a control, or a sign where a letter would fit, unlike `Size■New`.
_NO_HABIT = re.compile(f"!|[{LETTERS}]{_OTHER_SIGNS}[aeghko]|[AEG]{_OTHER_SIGNS}[AEG]")
# Symbol fonts leave letters as bullets, as in `üParking`. Those are no part of the word.
_BULLET = re.compile("[eg]A|[^aA]Aa|._[aA]")
# An ASCII letter is part of a word, and a Chinese, Japanese or Korean character can be a whole one.
# These are compiled on first use, since each class of such characters takes milliseconds.
_has_word = partial(re.search, "[a-zA-Z\u3040-\ud7a3]")
_has_wide = partial(re.search, "[\u3040-\ud7a3]")
_ASCII_SIGNS = re.compile("[!-@[-`{-~]")


def gain_from_habits(changes: Iterable[tuple[str, str, float]], *encodings: str) -> float:
    """How much of the words' gain only repeats a habit. Each is its old and new text, and gain.

    *encodings* are those that the new reading takes to have been used.
    """
    is_rare = any(map(rarity_of, encodings))
    changes = [(old, new, gain) for old, new, gain in changes if old != new]
    bullets = {old[0] for old, _, _ in changes if _BULLET.match(old.translate(model().classes))}
    gains: dict[str, float] = defaultdict(float)
    uses = Counter[str]()
    for old, new, gain in changes:
        bare, signs = _ASCII_SIGNS.sub("", old), _uses_of_one_sign(old)
        if signs and _has_word(old):  # the letters around it still count, either way
            habit, repeated = signs[0], look(old) - look(new)
        elif (not _has_word(old) and _is_spelt_out(bare)) or _splits_a_character(bare, new):
            habit, repeated = "", gain
        elif old[:1] in bullets and old[1:].replace("\xa0", "").isascii():
            habit, repeated = old[0], gain
        elif is_rare and bare.isalpha() and old.istitle() and len(odd := set(old) - set(new)) == 1:
            habit, repeated = odd.pop(), gain  # a region spells its names alike: `Hœrdt`, `Wœrth`
        else:  # the same word may come with another number, punctuation or ending
            habit, repeated = _stem(old), gain
        gains[habit] += max(0, repeated)
        uses[habit] += len(signs) or 1
    return sum(gain * (1 - 1 / uses[habit]) for habit, gain in gains.items())


def _stem(word: str) -> str:
    """The start of its first part beyond ASCII, and all that it has beyond ASCII.

    >>> _stem("Marie-Ève,") == _stem("Ève"), _stem("pieniądze") == _stem("pieniędzy")
    (True, False)
    """
    part = next(filterfalse(str.isascii, _ASCII_SIGNS.split(word)), word)
    return part[: priors.STEM] + "".join(sorted(set(filterfalse(str.isascii, word))))


def _is_spelt_out(word: str) -> bool:
    """`ХЛ`, `½` or `àáâã`: sizes, acronyms and lists of letters are words of no language."""
    base_letters = {normalize("NFD", char)[0] for char in word.lower()}
    return len(word) <= priors.LONGEST_ACRONYM or len(base_letters) == 1


def _splits_a_character(old: str, new: str) -> bool:
    """A list of rare Chinese characters reads better as `äk äm än`, and is still a list."""
    return len(old) == 1 and not _has_wide(new)


def _uses_of_one_sign(word: str) -> list[str]:
    """Empty unless one sign is all that the word has beyond ASCII. A row of it is one use."""
    uses, classes = [char for char, _ in groupby(word) if not char.isascii()], model().classes
    is_sign = len(set(uses)) == 1 and uses[0].translate(classes) not in LETTERS
    return uses if is_sign and not _NO_HABIT.search(word.translate(classes)) else []
