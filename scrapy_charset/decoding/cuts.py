"""UTF-8 characters cut in half by a teaser or a dropped connection.

The first half of a character is also a letter in every legacy encoding. It is a cut if it
ends a word, and is a byte that this page's UTF-8 starts characters with.
"""

from __future__ import annotations

import re
from functools import lru_cache

from ..language.encodings import from_utf8

# Patterns run on text decoded with "surrogateescape", where stray byte XX is U+DCXX.
STRAY = re.compile("[\udc80-\udcff]")
VALID = re.compile("[^\x00-\x7f\udc80-\udcff]")  # a character beyond ASCII
_UNFINISHED = "[\udcc2-\udcdf]|[\udce0-\udcef][\udc80-\udcbf]?|[\udcf0-\udcf4][\udc80-\udcbf]{0,2}"
_CUT_AT_END = re.compile(rb"(?:[\xc2-\xdf]|[\xe0-\xef][\x80-\xbf]?|[\xf0-\xf4][\x80-\xbf]{0,2})\Z")
_FOLD = re.compile(rb"\r\n[ \t](?=[\x80-\xbf])")  # as calendars and vCards have it
_ANY_BREAK = re.compile(rb"(?:<br ?/?>)?\r?\n[ \t]?(?=[\x80-\xbf])")
# Both end so. It starts with one fixed byte, which `re` finds far sooner.
_TAIL_AFTER_A_BREAK = re.compile(rb"\n[ \t]?[\x80-\xbf]")
# Latin-1 and punctuation turn up in any language.
_UNIVERSAL_LEADS = b"\xc2\xc3\xe2"
_SCRIPT_LEADS = [
    frozenset(leads)
    for leads in (
        *(b"\xc4\xc5", b"\xce\xcf", b"\xd0\xd1", b"\xd8\xd9\xda\xdb"),
        *(b"\xe3\xe4\xe5\xe6\xe7\xe8\xe9\xef", b"\xea\xeb\xec\xed"),
    )
]


def escape(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def cut_pattern(valid_utf8: bytes) -> re.Pattern[str]:
    """What a cut looks like on a page that holds this UTF-8."""
    leads = {byte for byte in set(valid_utf8) if 0xC2 <= byte < 0xF0}
    leads.update(_UNIVERSAL_LEADS, *(script for script in _SCRIPT_LEADS if script & leads))
    return _compile("".join(chr(0xDC00 + lead) for lead in sorted(leads)))


@lru_cache(maxsize=64)
def _compile(leads: str) -> re.Pattern[str]:
    return re.compile(
        f"(?=[{leads}]|\udcf0\udc9f)(?<![\udc80-\udcff])"
        "(?!(?<=[a-zA-Z])[\udce0\udce3-\udcef])"  # "caf\xe9" is a whole word on any page
        f"(?:{_UNFINISHED})(?![a-zA-Z\udc80-\udcff])"
    )


def cut_tail(body: bytes) -> int:
    """The length of an unfinished character at the very end."""
    match = _CUT_AT_END.search(body[-3:])
    return len(match[0]) if match else 0


def is_only_folded(body: bytes, *, shows_utf8: bool) -> bool:
    """Programs break long lines by counting bytes, also inside a character.

    Latin-1's `Spaß` above `©` looks the same, so a plain line break needs other UTF-8 beside it.
    """
    if not _TAIL_AFTER_A_BREAK.search(body):
        return False
    joined, folds = (_ANY_BREAK if shows_utf8 else _FOLD).subn(b"", body)
    whole = len(joined) - cut_tail(joined) * shows_utf8
    return bool(folds) and from_utf8(joined[:whole]) is not None
