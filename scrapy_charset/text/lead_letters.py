"""The UTF-8 of most signs starts with byte C2. In some code pages that is a word or a unit.

Undoing `12В±5%` or `В наличии` only deletes that letter, and less text always costs less.
"""

from __future__ import annotations

import re
from functools import cache

from ..language.chance import may_follow_a_letter
from ..language.encodings import CONTROL, UTF8, byte_table, to_text
from ..language.languages import is_latin
from .misreadings import Misreading


@cache
def _letter(row: Misreading) -> str:
    table = byte_table(row.read_as) if row.written == UTF8 and not is_latin(row.read_as) else None
    return table[0xC2] if table and table[0xC2].isalpha() else ""


def only_drops_a_letter(word: str, after: str, row: Misreading) -> bool:
    """One that a writer may have meant, as nobody does against a Latin word: `NikeВ®`."""
    letter = _letter(row)
    if not letter or letter not in word:
        return False
    if re.search(rf"[a-zA-Z]{letter}|{letter}[^\w\s][a-zA-Z]", word):
        return False
    if not all(map(may_follow_a_letter, re.findall(f"{letter}([¡-¿])", word))):
        return False
    after = CONTROL.sub(lambda control: to_text(control[0].encode("latin-1"), row.read_as), after)
    return word.replace(letter, "").split() == after.replace(letter, "").split()


def are_all_units(text: str, row: Misreading) -> bool:
    """Does each such letter follow a number, as in `12В–24В`, and no other sign follow it?"""
    letter = _letter(row)
    return letter not in re.sub(rf"\d\s?{letter}(?=\W?\d|[\s!-/]|\Z)", "", text)
