"""One quick search that spares most strings all other work.

Each pattern starts with a character class, which `re` scans for in C, and looks around only at
the few characters in it.
"""

from __future__ import annotations

import re

from .misreadings import RARER, WESTERN, Misreading

# Every character that `invisible.py` may remove or map.
INVISIBLE = (
    "\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\xa0\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f"
    "\u2000-\u200f\u202a-\u202f\u205f-\u206f\u3164\ud800-\udfff\ufdd0-\ufdef\ufe00-\ufe0f\ufeff"
    "\uffa0\ufff0-\ufffb\ufffe\uffff\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff"
)


def _union(characters: list[str]) -> str:
    return "".join(sorted(set("".join(characters))))


_WESTERN_TAILS = WESTERN.characters(0x80, 0xBF)
_TAILS = _union([_WESTERN_TAILS, *(m.characters(0x80, 0xBF) for m in RARER)])


def _rarer_start(misreading: Misreading) -> str:
    """A sequence's second character, if the word goes on as mojibake would."""
    tail = f"[{misreading.characters(0x80, 0xBF)}]"
    return (
        f"(?<=[{misreading.characters(0xC2, 0xDF)}]{tail})"
        f"(?:(?![^\\x00-\\x7f])|(?={misreading.sequence}))"
        f"|(?<=[{misreading.characters(0xE0, 0xF4)}]{tail})(?={tail})"
    )


_AFTER_A_LEAD = (
    f"(?<=[^\\x00-\\x7f].)(?:(?<=[{WESTERN.characters(0xC2, 0xF4)}][{_WESTERN_TAILS}])"
    f"|(?<![^\\x00-\\x7f]..)(?:{'|'.join(map(_rarer_start, RARER))}))"
)
_BEFORE_LOST_SPACE = "(?<=[ÂÃ])(?= )"
_MOJIBAKE = f"{_AFTER_A_LEAD}|{_BEFORE_LOST_SPACE}"

MAY_BE_MOJIBAKE = re.compile(f"[{_TAILS}ÂÃ](?:{_MOJIBAKE}|(?<=[\x80-\x9f]))", re.DOTALL)
MAY_NEED_WORK = re.compile(
    f"[{_TAILS}ÂÃ{INVISIBLE}](?:(?<![À-ˇЀ-ӿ])(?<=[{INVISIBLE}])|{_MOJIBAKE})", re.DOTALL
)
