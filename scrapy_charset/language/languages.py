"""The languages that the model knows: how common each is, its legacy encodings and its domains."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple


class Language(NamedTuple):
    script: str
    rarity: float  # nats: 0 for English, about one more for each third as many pages
    encodings: dict[str, float]  # nats: 0 for the usual one
    countries: tuple[str, ...]


def _family(script: str, encodings: str, members: str) -> dict[str, Language]:
    """*encodings* is `name:cost ...`, and *members* is `code:rarity:country,country ...`."""
    costs = {name: float(cost) for name, cost in (pair.split(":") for pair in encodings.split())}
    rows = (member.split(":") for member in members.split())
    return {
        code: Language(script, float(rarity), costs, tuple(",".join(countries).split(",")))
        for code, rarity, *countries in rows
    }


_WESTERN = "windows-1252:0 iso-8859-15:4 macintosh:7 cp850:7 cp437:8"
_CENTRAL = "windows-1250:0 iso-8859-2:0 cp852:8 mac-latin2:10 iso-8859-16:9"
_BALTIC = "windows-1257:0 iso-8859-13:3 iso-8859-4:4 iso-8859-10:6 cp775:9"
_CYRILLIC = "windows-1251:0 iso-8859-5:5 x-mac-cyrillic:7 cp855:9"

LANGUAGES = {
    **_family(
        "Latin",
        _WESTERN,
        "en:0 de:1:de,at,ch,li fr:1:fr,be,lu es:1:es,mx,ar,cl,pe,uy,ve pt:1.5:pt,br it:1.5:it "
        "nl:2:nl sv:2.5:se da:2.5:dk nb:2.5:no nn:4.5 ca:3.5:ad,cat gl:4.5 eu:4.5 af:4.5 sq:4.5:al "
        "id:3:id ga:5 gd:6 br:6 lb:6 fy:6 oc:6 ast:6 sw:5 fil:5",
    ),
    **_family("Latin", _WESTERN + " iso-8859-10:7", "fi:2.5:fi is:4:is fo:6:fo"),
    **_family("Latin", "windows-1252:0 windows-1257:0 iso-8859-15:2 iso-8859-4:5", "et:3.5:ee"),
    **_family("Latin", _CENTRAL, "pl:2:pl cs:2.5:cz hu:2.5:hu sk:3:sk hr:3:hr,ba,rs,me sl:3.5:si"),
    **_family("Latin", "windows-1250:0 iso-8859-2:0 iso-8859-16:3 cp852:8", "ro:3:ro,md"),
    **_family("Latin", "windows-1250:0 iso-8859-2:0", "hsb:7 tk:6:tm"),
    **_family("Latin", _BALTIC, "lt:3.5:lt lv:3.5:lv"),
    **_family("Latin", "windows-1254:0 iso-8859-3:6 cp857:8 mac-turkish:10", "tr:2:tr"),
    **_family("Latin", "windows-1254:0", "az:4.5:az ku:5.5"),
    **_family("Latin", "iso-8859-3:0", "mt:5.5:mt eo:5.5"),
    **_family("Latin", "windows-1252:0 iso-8859-14:1", "cy:5"),
    **_family("Latin", "iso-8859-10:0 iso-8859-4:1", "se:7"),
    **_family("Latin", "windows-1258:2", "vi:2.5:vn"),
    **_family("Latin", "", "yo:6 uz:5:uz"),
    **_family("Cyrillic", _CYRILLIC + " koi8-r:4 ibm866:4", "ru:1:ru,su,xn--p1ai bg:3:bg"),
    **_family("Cyrillic", _CYRILLIC + " koi8-u:4", "uk:2.5:ua be:4.5:by"),
    **_family("Cyrillic", _CYRILLIC, "sr:4:rs mk:4.5:mk"),
    **_family("Cyrillic", "windows-1251:1", "kk:4.5:kz mn:5:mn ky:5.5:kg tt:6 tg:6:tj"),
    **_family("Greek", "windows-1253:0 iso-8859-7:0 cp737:8 mac-greek:10", "el:3:gr,cy"),
    **_family("Hebrew", "windows-1255:0 iso-8859-8:2 cp862:8", "he:3:il"),
    **_family("Arabic", "windows-1256:0 iso-8859-6:4 cp720:9", "ar:2.5:sa,eg,ae,jo,kw,qa,iq,sy"),
    **_family("Arabic", "windows-1256:0", "fa:3:ir ur:4.5:pk"),
    **_family("Arabic", "", "ckb:6 ug:6"),
    **_family("Thai", "windows-874:0", "th:3:th"),
    **_family("Han", "shift_jis:0 euc-jp:0.5", "ja:1.5:jp"),
    # Japanese in half-width katakana, as banks and post offices write it.
    **_family("Kana", "shift_jis:0 euc-jp:5", "kana:5"),
    **_family("Han", "gbk:0", "zh:1.5:cn"),
    **_family("Han", "big5:0 gbk:4", "zh-hant:2.5:tw,hk,mo"),
    **_family("Hangul", "euc-kr:0", "ko:2.5:kr"),
    **_family("Devanagari", "", "hi:3.5 mr:5 ne:5"),
    **{
        code: Language(script, 4.5, {}, ())
        for code, script in (
            *(("hy", "Armenian"), ("ka", "Georgian"), ("bn", "Bengali"), ("ta", "Tamil")),
            *(("te", "Telugu"), ("kn", "Kannada"), ("ml", "Malayalam"), ("gu", "Gujarati")),
            *(("pa", "Gurmukhi"), ("si", "Sinhala"), ("km", "Khmer"), ("my", "Myanmar")),
            *(("lo", "Lao"), ("am", "Ethiopic")),
        )
    },
}
# Codes that are spelt, near enough, like a language above.
SPELT_LIKE = {"no": "nb", "bs": "hr", "sh": "hr", "iw": "he", "tl": "fil", "ms": "id", "dsb": "hsb"}
ENCODINGS = tuple(dict.fromkeys(name for entry in LANGUAGES.values() for name in entry.encodings))


@cache
def is_latin(encoding: str) -> bool:
    return any(e.script == "Latin" and encoding in e.encodings for e in LANGUAGES.values())


@cache
def kindred(encoding: str) -> frozenset[str]:
    """The encodings that some language uses beside this one."""
    families = (e.encodings for e in LANGUAGES.values() if encoding in e.encodings)
    return frozenset().union(*families)


@cache
def rarity_of(encoding: str) -> float:
    """How rare the encoding is even among the languages that use it."""
    costs = (e.encodings[encoding] for e in LANGUAGES.values() if encoding in e.encodings)
    return min(costs, default=0)


def language_of(locale: str) -> str | None:
    """The model's language for a tag such as `pt-BR` or `zh_TW`."""
    code, *rest = locale.lower().replace("_", "-").replace("@", "-").split("-")
    if code == "zh" and not {"hant", "tw", "hk", "mo"}.isdisjoint(rest) and "hans" not in rest:
        return "zh-hant"
    if code == "sr" and not {"latn", "latin"}.isdisjoint(rest):
        return "hr"
    code = SPELT_LIKE.get(code, code)
    return code if code in LANGUAGES else None
