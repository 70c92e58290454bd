"""Each language's letters, legacy encodings and country domains, and a page's hint at one."""

from __future__ import annotations

import re
from functools import cache
from typing import NamedTuple
from urllib.parse import urlsplit

from .charsets import to_text


class Language(NamedTuple):
    letters: str  # lower case, beyond ASCII
    encodings: tuple[str, ...]  # commonest first
    countries: tuple[str, ...]


def _span(first: int, last: int) -> str:
    return "".join(map(chr, range(first, last + 1)))


def _language(letters: str, encodings: str, countries: str = "") -> Language:
    return Language(letters, tuple(encodings.split()), tuple(countries.split()))


_WESTERN = "windows-1252"
_CENTRAL = "windows-1250 iso-8859-2"
_BALTIC = "windows-1257 iso-8859-13 iso-8859-4"
_CYRILLIC = "windows-1251"
_SLAVIC = "абвгдежзиклмнопрстуфхцчш"
_ARABIC = _span(0x621, 0x63A) + _span(0x640, 0x64A)

# A letter that is very rare (Slovak ŕ, French ÿ) is left out: mostly it is a misread byte.
LANGUAGES = {
    "af": _language("áéèêëíîïóôöúû", _WESTERN),
    "ca": _language("àçéèíïóòúü", _WESTERN, "ad cat"),
    "da": _language("æøåé", _WESTERN, "dk"),
    "de": _language("äöüßé", _WESTERN, "de at ch li"),
    "es": _language("áéíñóúü", _WESTERN, "es mx ar cl pe uy ve"),
    "fi": _language("äöå", _WESTERN, "fi"),
    "fo": _language("áæðíóøúý", _WESTERN, "fo"),
    "fr": _language("àâæçéèêëîïôœùûü", _WESTERN, "fr be lu"),
    "gd": _language("àèìòù", _WESTERN),
    "is": _language("áæðéíóöúýþ", _WESTERN, "is"),
    "it": _language("àéèìòóù", _WESTERN, "it"),
    "nl": _language("áéèëíïóöúü", _WESTERN, "nl"),
    "no": _language("æøåéòô", _WESTERN, "no"),
    "pt": _language("àáâãçéêíóôõú", _WESTERN, "pt br"),
    "sq": _language("çë", _WESTERN, "al"),
    "sv": _language("åäöé", _WESTERN, "se"),
    "et": _language("äõöüšž", "windows-1252 windows-1257 iso-8859-15", "ee"),
    "cs": _language("áčďéěíňóřšťúůýž", _CENTRAL, "cz"),
    "hr": _language("čćđšž", _CENTRAL, "hr ba"),
    "hu": _language("áéíóöőúüű", "iso-8859-2 windows-1250", "hu"),
    "pl": _language("ąćęłńóśźż", "iso-8859-2 windows-1250", "pl"),
    "ro": _language("ăâîşţșț", _CENTRAL + " iso-8859-16", "ro md"),
    "sk": _language("áäčďéíľňóôšťúýž", _CENTRAL, "sk"),
    "sl": _language("čšž", _CENTRAL, "si"),
    "lt": _language("ąčęėįšųūž", _BALTIC, "lt"),
    "lv": _language("āčēģīķļņšūž", _BALTIC, "lv"),
    "tr": _language("âçğıİîöşü", "windows-1254", "tr"),
    "az": _language("çəğıİöşü", "windows-1254", "az"),
    "mt": _language("àċèġħìòùż", "iso-8859-3"),
    "eo": _language("ĉĝĥĵŝŭ", "iso-8859-3"),
    "cy": _language("áâêëîïôûŵŷ", "iso-8859-14"),
    "vi": _language("àáâãèéêìíòóôõùúýăđĩũơư" + _span(0x1EA0, 0x1EF9), "windows-1258", "vn"),
    "ru": _language(_SLAVIC + "ёйщъыьэюя", "windows-1251 koi8-r", "ru su kz xn--p1ai"),
    "uk": _language(_SLAVIC + "ґєіїйщьюя", "windows-1251 koi8-u", "ua"),
    "be": _language(_SLAVIC + "ёійўыьэюя", _CYRILLIC, "by"),
    "bg": _language(_SLAVIC + "йщъьюя", _CYRILLIC, "bg"),
    "mk": _language(_SLAVIC + "ѓѕјљњќџ", _CYRILLIC, "mk"),
    "sr": _language(_SLAVIC + "ђјљњћџ", "windows-1251 windows-1250", "rs"),
    "el": _language(_span(0x3AC, 0x3CE) + "ΐ", "windows-1253 iso-8859-7", "gr cy"),
    "he": _language(_span(0x5D0, 0x5EA), "windows-1255", "il"),
    "ar": _language(_ARABIC, "windows-1256 iso-8859-6", "sa eg ae jo kw qa iq sy"),
    "fa": _language(_ARABIC + "پچژکگی", "windows-1256", "ir"),
    "ur": _language(_ARABIC + "پچژکگیٹڈڑںھہے", "windows-1256", "pk"),
    "th": _language(_span(0xE01, 0xE46), "windows-874", "th"),
    "ja": _language("", "shift_jis euc-jp", "jp"),
    "ko": _language("", "euc-kr", "kr"),
    "zh": _language("", "gbk big5", "cn"),
    "zh-hant": _language("", "big5 gbk", "tw hk mo"),
}
# The national standards list everyday characters first. Misread bytes land all over the table.
_EVERYDAY_ROWS = {
    "ja": ("euc-jp", [0xA1, 0xA3, 0xA4, 0xA5, *range(0xB0, 0xD0)]),
    "ko": ("euc-kr", [0xA3, *range(0xB0, 0xC9)]),
    "zh": ("gbk", [0xA3, *range(0xB0, 0xD8)]),
    "zh-hant": ("big5", list(range(0xA4, 0xC7))),
}
_SAME_LETTERS = {"nb": "no", "nn": "no", "bs": "hr", "gl": "es", "iw": "he", "mn": "ru"}
_BY_COUNTRY = {country: code for code, entry in LANGUAGES.items() for country in entry.countries}
_LANG = re.compile(rb"""(?:\blang\s?=\s?["']?|<language>)([a-zA-Z]{2}(?:[-_]\w+)?)\b""")
_ROOT_TAG = re.compile(rb"<(?:html\b|HTML\b|feed\b|rss\b|(?=language>))[^>]{0,1000}>\w{0,9}")
_HINT_WINDOW = 2048


@cache
def alphabet(code: str) -> frozenset[str]:
    letters = LANGUAGES[code].letters
    if code in _EVERYDAY_ROWS:
        encoding, rows = _EVERYDAY_ROWS[code]
        trails = [*range(0x40, 0x7F)] * (encoding == "big5") + [*range(0xA1, 0xFF)]
        letters = to_text(bytes(b for row in rows for t in trails for b in (row, t)), encoding)
    return frozenset(char for char in letters + letters.upper() if char > "\x7f")


def hinted_language(body: bytes, url: str | None) -> str | None:
    """The language of `<html lang>`, else of the country domain.

    English is no hint: it is the default of most templates.
    """
    for tag in _ROOT_TAG.finditer(body, 0, _HINT_WINDOW):
        if match := _LANG.search(tag[0]):
            code, _, region = match[1].decode().lower().replace("_", "-").partition("-")
            if code == "zh" and region in ("hant", "tw", "hk", "mo"):
                return "zh-hant"
            if (code := _SAME_LETTERS.get(code, code)) in LANGUAGES:
                return code
    try:
        host = urlsplit(url or "").hostname or ""
    except ValueError:
        return None
    return _BY_COUNTRY.get(host.rstrip(".").rpartition(".")[2])
