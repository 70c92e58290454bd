"""The table of misreadings. To mend a new kind of garble, add a row."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from ..language.encodings import UTF8, WESTERN
from . import priors as p


class Misreading(NamedTuple):
    """Undo files store these as lists, so the order of the members stays."""

    written: str
    read_as: str
    afterwards: str = ""
    language: str = ""  # of the text, where that is known

    @property
    def row(self) -> Misreading:
        """Without what one string adds to the table's entry."""
        named = Misreading(*self[:3]) if self.language else self
        return named if not self.afterwards or named in DAMAGED else Misreading(*self[:2])

    def __str__(self) -> str:
        then = f", then {self.afterwards}" if self.afterwards else ""
        return f"{self.written} read as {self.read_as}{then}"


UTF8_AS_WESTERN = Misreading(UTF8, WESTERN)
LOWER_CASED = Misreading(UTF8, WESTERN, "lower-cased")
# It only finds garble: the bytes were changed in some way that no row explains.
MANGLED = Misreading(UTF8, WESTERN, "mangled")
WESTERN_CONTROLS = Misreading(WESTERN, "iso-8859-1")
CENTRAL_CONTROLS = Misreading("windows-1250", "iso-8859-2")
STRAY_CONTROLS = (WESTERN_CONTROLS, CENTRAL_CONTROLS)
# These follow no encoding's rules, so the screen finds them as noise.
DAMAGED = (LOWER_CASED, MANGLED, *STRAY_CONTROLS)

# The same garble is often valid in both, for different letters: `ĂĽ` is `ü` or `å`.
UTF8_AS_CENTRAL = (Misreading(UTF8, "windows-1250"), Misreading(UTF8, "iso-8859-2"))

_MULTI_BYTE = "gbk shift_jis big5 euc-kr"
UTF8_AS_MULTI_BYTE = [Misreading(UTF8, name) for name in _MULTI_BYTE.split()]
_LATIN = "windows-1250 iso-8859-2 windows-1254"
_USUAL_PAGES = """windows-1250 windows-1251 windows-1253 windows-1254 windows-1257 iso-8859-2
    macintosh cp437 cp850 ibm866 koi8-r"""
_RARER_WINDOWS = "windows-1255 windows-1256 windows-1258"
_RARE_PAGES = """windows-874 koi8-u cp852 x-mac-cyrillic iso-8859-3 iso-8859-4 iso-8859-5 iso-8859-6
    iso-8859-7 iso-8859-8 iso-8859-10 iso-8859-13 iso-8859-14 iso-8859-15 iso-8859-16"""
_OTHER_SCRIPTS = """windows-1251 koi8-r koi8-u ibm866 iso-8859-5 windows-1253 iso-8859-7
    windows-1255 windows-1256 iso-8859-6 windows-874 shift_jis euc-jp gbk big5 euc-kr"""


def is_legacy_guess(misreading: Misreading) -> bool:
    return misreading.written != UTF8 and misreading.row not in STRAY_CONTROLS


class Row(NamedTuple):
    prior: float  # what it costs to believe in the misreading
    bar: float  # the screen's gain at which it is worth ranking


@cache
def table() -> dict[Misreading, Row]:
    rows = (
        # written in, read as, prior, bar
        (UTF8, WESTERN, p.UTF8_AS_WESTERN, p.BAR_OF_A_TWIN),
        (UTF8, _USUAL_PAGES, p.UTF8_AS_USUAL_PAGE, p.BAR_OF_A_SIGN),
        (UTF8, _RARER_WINDOWS, p.UTF8_AS_RARE_PAGE, p.BAR_OF_A_SIGN),
        (UTF8, _RARE_PAGES, p.UTF8_AS_RARE_PAGE, p.BAR_OF_WORDS),
        (UTF8, _MULTI_BYTE, p.UTF8_AS_MULTI_BYTE, p.BAR_OF_A_TWIN),
        (_LATIN, WESTERN, p.LATIN_AS_WESTERN, p.BAR_OF_A_TWIN),
        ("windows-1257", WESTERN, p.LATIN_AS_WESTERN, p.BAR_OF_A_LETTER),
        (_OTHER_SCRIPTS, WESTERN, p.OTHER_SCRIPT_AS_WESTERN, p.BAR_OF_WORDS),
        ("macintosh cp850", WESTERN, p.MAC_OR_DOS_AS_WESTERN, p.BAR_OF_A_SIGN),
        (WESTERN, "windows-1251 shift_jis gbk", p.WESTERN_AS_OTHER_SCRIPT, p.BAR_OF_A_LETTER),
        (WESTERN, "macintosh", p.WESTERN_AS_MAC, p.BAR_OF_A_LETTER),
        ("koi8-r ibm866", "windows-1251", p.ONE_SCRIPT_TWO_WAYS, p.BAR_OF_WORDS),
        ("windows-1251", "koi8-r ibm866", p.ONE_SCRIPT_TWO_WAYS, p.BAR_OF_WORDS),
        ("shift_jis", "gbk", p.ONE_SCRIPT_TWO_WAYS, p.BAR_OF_WORDS),
    )
    pairs = {
        Misreading(written, read_as): Row(prior, bar)
        for writings, readings, prior, bar in rows
        for written in writings.split()
        for read_as in readings.split()
    }
    return pairs | {
        LOWER_CASED: Row(p.LOWER_CASED, p.BAR_OF_NOISE),
        MANGLED: Row(p.MANGLED, p.BAR_OF_NOISE),
        WESTERN_CONTROLS: Row(p.STRAY_CONTROL, p.BAR_OF_NOISE),
        CENTRAL_CONTROLS: Row(p.STRAY_CONTROL, p.BAR_OF_NOISE),
    }
