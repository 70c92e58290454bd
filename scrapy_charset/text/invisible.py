"""Removing invisible characters where they mean nothing, judged by Unicode properties."""

from __future__ import annotations

import re
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import regex

# All but the characters that may be removed or mapped. `re` is faster with it this way round.
_ALL_VISIBLE = re.compile(
    "[\t\n\r -~\xa1-\xac\xae-\u034e\u0350-\u061b\u061d-\u115e\u1161-\u17b3\u17b6-\u180a"
    "\u1810-\u1fff\u2010-\u2029\u2030-\u205e\u2070-\u3163\u3165-\ud7ff\ue000-\ufdcf\ufdf0-\ufdff"
    "\ufe10-\ufefe\uff00-\uff9f\uffa1-\uffef\ufffc\ufffd\U00010000-\U0001bc9f\U0001bca4-\U0001d172"
    "\U0001d17b-\U000dffff\U000e1000-\U0010ffff]*"
).fullmatch
_SURROGATE = re.compile("[\ud800-\udfff]")
_UNEXPORTABLE = re.compile("[\x00-\x08\x0e-\x1f\ufffe\uffff]")
_BREAK = re.compile("[\x0b\x0c]")  # of a line or a page: it divides two words
# GS1 and ISO/IEC 15434 barcodes separate their fields with controls.
_BARCODE = re.compile(
    r"(?:\[\)>\x1e[ -~\x04\x1c-\x1f]+|(?:\][A-Za-z]\d)?\x1d?\d\d[!-~]*(?:\x1d[!-~]*)+)"
)

_HIDDEN = (
    r"[[\p{Default_Ignorable_Code_Point}\p{Cc}\ufdd0-\ufdef\ufff9-\ufffb\ufffe\uffff]"
    r"--[\t\n\r\x0b\x0c\x85]]"
)
_BLANK = r"[[\p{Zs}\x0b\x0c]--[ \u1680\u3000]]"
_SHOWN = rf"[^\s{_HIDDEN}]"
_PICTURE = r"\p{Extended_Pictographic}"
# Scripts without spaces: Thai, Lao, Khmer and Burmese, and then Javanese, Balinese and their kin.
_UNSPACED = r"[\p{Line_Break=Complex_Context}\p{Line_Break=Aksara}\p{Line_Break=Aksara_Start}]"
_CURSIVE = r"[\p{Joining_Type=D}\p{Joining_Type=R}\p{Joining_Type=L}\u0640]"
# Letters and signs of the scripts whose shapes depend on their neighbours.
_SHAPED = (
    r"[[\p{L}\p{M}]--[\p{Latin}\p{Greek}\p{Cyrillic}\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}"
    rf"\p{{Common}}\p{{Inherited}}{_HIDDEN}]]"
)
_JOINER = r"[\u200c\u200d]"
_MEANINGFUL_JOINERS = {
    "in an emoji": rf"(?<={_PICTURE}[\ufe0f\p{{Emoji_Modifier}}]{{0,2}})\u200d(?={_PICTURE})",
    "before a shaped letter": rf"(?<={_SHOWN}){_JOINER}{{1,3}}(?=[{_SHAPED}\u0640])",
    "after a shaped letter": rf"(?<={_SHAPED}\p{{Mn}}{{0,2}}){_JOINER}{{1,3}}(?={_SHOWN})",
    "after a virama": rf"(?<=\p{{Canonical_Combining_Class=Virama}}){_JOINER}",
    "joined form on its own": (
        rf"(?<=[{_CURSIVE}{_SHAPED}]\p{{Mn}}{{0,2}})\u200d|\u200d(?=[{_CURSIVE}{_SHAPED}])"
    ),
}
_MEANINGFUL_SELECTORS = {
    "emoji or text style": r"(?<=[\p{Emoji}--\p{ASCII}])[\ufe0e\ufe0f]",
    "keycap, or an emoji digit": r"(?<=[0-9#*])[\ufe0e\ufe0f]",
    "glyph variant": (
        rf"(?<=[\p{{Han}}\p{{Sm}}\p{{Math}}\u3001-\u303f\uff01-\uff1f{_SHAPED}--\p{{ASCII}}])"
        r"[\p{Variation_Selector}--[\ufe0e\ufe0f]]"
    ),
}
_WORD_BREAK = rf"(?<={_UNSPACED})\u200b(?={_SHOWN})|(?<={_SHOWN})\u200b(?={_UNSPACED})"
_BROKEN_CONJUNCT = rf"(?<=\p{{Canonical_Combining_Class=Virama}})\u200b(?={_SHAPED})"
_MEANINGFUL_OTHERS = {
    "flag tags": r"(?<=\U0001f3f4)[\U000e0020-\U000e007e]{1,30}\U000e007f",
    "mark order": rf"(?<={_SHOWN})\u034f(?=[\p{{M}}--{_HIDDEN}])",
    "Mongolian suffix": rf"(?<=\p{{Mongolian}})[\u180e\u202f](?=[\p{{Mongolian}}--{_HIDDEN}])",
    "Khmer vowel": rf"(?<=[\p{{Khmer}}--{_HIDDEN}])[\u17b4\u17b5]",
    "Hangul filler": r"\u115f(?=[\u1161-\u11a7])|(?<=[\u1100-\u115e])\u1160",
    "shorthand and music": (
        r"(?<=\p{Duployan})[\U0001bca0-\U0001bca3]"
        r"|[\U0001d173-\U0001d17a](?=[\U0001d100-\U0001d172])"
        r"|(?<=[\U0001d100-\U0001d172])[\U0001d173-\U0001d17a]"
    ),
}
_RIGHT_TO_LEFT = r"[[\p{Bidi_Class=R}\p{Bidi_Class=AL}]--\p{Bidi_Control}]"


@cache
def _pattern(source: str) -> regex.Pattern[str]:
    import regex

    return regex.compile(source, regex.VERSION1)


# What means something where it stands is matched first, and passed over.
# Each character is tried only against the rules for its kind, which is several times as fast.
_MEANINGFUL = {
    _JOINER: "|".join(_MEANINGFUL_JOINERS.values()),
    r"\p{Variation_Selector}": "|".join(_MEANINGFUL_SELECTORS.values()),
    r"\u200b": f"{_WORD_BREAK}|{_BROKEN_CONJUNCT}",
    r"[^\u200b-\u200d\p{Variation_Selector}]": "|".join(_MEANINGFUL_OTHERS.values()),
}
_KEPT = "|".join(f"(?={kind})(?:{rules})(*SKIP)(*FAIL)" for kind, rules in _MEANINGFUL.items())
_NEEDLESS_BLANK = f"(?={_BLANK})(?:{_KEPT}|.)"
_NEEDLESS = f"(?={_HIDDEN})(?:{_KEPT}|.)"
_NEEDLESS_BESIDE_RIGHT_TO_LEFT = rf"(?=[{_HIDDEN}--\p{{Bidi_Control}}])(?:{_KEPT}|.)"
# These mean nothing anywhere, and go first so that they hide no character's neighbours.
_NOISE = (
    rf"[{_HIDDEN}--[\p{{Bidi_Control}}\p{{Variation_Selector}}\u034f\u115f\u1160\u17b4\u17b5\u180e"
    r"\u200b-\u200d\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0020-\U000e007f]]"
    r"|(?<=\u200b)\u200b|(?<=\u200c)\u200c|(?<=\u200d)\u200d"
)


def may_be_invisible(text: str) -> bool:
    if text.isascii() and text.isprintable():
        return False
    return not _ALL_VISIBLE(text)


def strip_invisible(text: str) -> tuple[str, int]:
    """The text without noise, and how many characters were removed or mapped."""
    count = text.count("\xa0") + text.count("\xad")  # by far the commonest
    if not may_be_invisible(text := text.replace("\xa0", " ").replace("\xad", "")):
        return text, count
    text, mended = _mend_surrogates(text)
    text, noise = _pattern(_NOISE).subn("", text)
    text, blanks = _pattern(_NEEDLESS_BLANK).subn(" ", text)
    is_right_to_left = _pattern(_RIGHT_TO_LEFT).search(text)
    needless = _NEEDLESS_BESIDE_RIGHT_TO_LEFT if is_right_to_left else _NEEDLESS
    text, hidden = _pattern(needless).subn("", text)
    return text, count + mended + noise + blanks + hidden


def is_barcode(text: str) -> bool:
    return "\x1d" in text and _BARCODE.fullmatch(text.strip(" \t\r\n")) is not None


def strip_unexportable(text: str) -> tuple[str, int]:
    """Remove only what would crash or corrupt an exporter. C1 controls do neither."""
    text, mended = _mend_surrogates(text)
    text, breaks = _BREAK.subn(" ", text)
    text, removed = _UNEXPORTABLE.subn("", text)
    return text, mended + breaks + removed


def _mend_surrogates(text: str) -> tuple[str, int]:
    if not _SURROGATE.search(text):
        return text, 0
    joined = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "surrogatepass")
    return _SURROGATE.sub("\ufffd", joined), len(_SURROGATE.findall(text))
