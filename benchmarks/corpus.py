"""Pages and strings made from Wagtail's translation catalogs (BSD, by its translators)."""

from __future__ import annotations

import gettext
import random
from collections.abc import Iterator
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import NamedTuple

# locale: country domain, and the legacy encodings that its sites used
LOCALES = {
    **{code: (code, "cp1252") for code in ("de", "es", "fi", "fr", "it", "nl")},
    "is_IS": ("is", "cp1252"),
    "pt_BR": ("br", "cp1252"),
    "sv": ("se", "cp1252"),
    "cs": ("cz", "cp1250 iso-8859-2"),
    "hr_HR": ("hr", "cp1250"),
    "hu": ("hu", "iso-8859-2"),
    "pl": ("pl", "cp1250 iso-8859-2"),
    "lt": ("lt", "cp1257"),
    "tr": ("tr", "cp1254"),
    "ru": ("ru", "cp1251 koi8-r"),
    "uk": ("ua", "cp1251"),
    "el": ("gr", "cp1253 iso-8859-7"),
    "he_IL": ("il", "cp1255"),
    "ar": ("sa", "cp1256"),
    "th": ("th", "tis-620"),
    "ja": ("jp", "shift_jis euc-jp"),
    "ko": ("kr", "euc-kr"),
    "zh_Hans": ("cn", "gbk"),
    "zh_Hant": ("tw", "big5"),
}
_KINDRED = {"cp1250": "iso-8859-2", "iso-8859-2": "cp1250", "koi8-r": "cp1251", "big5": "gbk"}
PHRASES_PER_PAGE = (2, 4, 10, 40, 250)
_CARD = (
    '<li class="card card--product"><a href="/products/{0}" data-id="{0}" rel="bookmark">'
    '<img src="/media/products/{0}/thumbnail.jpg" width="320" height="240" loading="lazy" alt="">'
    '<h2 class="card__title">{1}</h2></a><span class="card__price">{0}.99</span></li>\n'
)


class Page(NamedTuple):
    url: str
    text: str  # with {meta} where its label goes
    codec: str
    phrases: int


class Case(NamedTuple):
    scenario: str
    url: str
    content_type: str
    body: bytes
    truth: str


@cache
def catalog(locale: str = "*") -> list[str]:
    """The distinct translations that hold a non-ASCII character."""
    root = Path(str(distribution("wagtail").locate_file("wagtail")))
    found: set[str] = set()
    for path in root.glob(f"**/locale/{locale}/LC_MESSAGES/*.mo"):
        with path.open("rb") as file:
            messages = vars(gettext.GNUTranslations(file))["_catalog"]
        found.update(text for key, text in messages.items() if key and not text.isascii())
    return sorted(found)


def encodable(locale: str, codec: str) -> list[str]:
    plain = (text for text in catalog(locale) if not set(text) & set("<{"))
    return [text for text in plain if text.encode(codec, "ignore").decode(codec) == text]


def one_word_pages() -> Iterator[Page]:
    for locale, (_, codecs) in LOCALES.items():
        for codec in codecs.split():
            for text in encodable(locale, codec)[::20]:
                word = next((word for word in text.split() if not word.isascii()), text)[:6]
                yield Page("http://example.com/", f"<html>{{meta}}<h1>{word}</h1>", codec, 1)


@cache
def pages() -> list[Page]:
    """A third of the pages have no hint, a third `<html lang>`, a third a country domain."""
    chance, made = random.Random(0), []
    for locale, (country, codecs) in LOCALES.items():
        for codec in codecs.split():
            usable = encodable(locale, codec)
            for index, size in enumerate(PHRASES_PER_PAGE * 6):
                lang = locale.replace("_", "-") if index % 3 == 1 else "en"
                cards = "".join(map(_CARD.format, range(size), chance.choices(usable, k=size)))
                text = f'<!DOCTYPE html><html lang="{lang}"><head>{{meta}}</head><ul>{cards}</ul>'
                url = f"http://shop.example.{country if index % 3 == 2 else 'com'}/"
                made.append(Page(url, text, codec, size))
    return made


def cases(page: Page) -> Iterator[Case]:
    def case(scenario: str, codec: str, header: str | None, meta: str | None) -> Case:
        text = page.text.replace("{meta}", f'<meta charset="{meta}">' if meta else "")
        content_type = f"text/html; charset={header}" if header else "text/html"
        return Case(scenario, page.url, content_type, text.encode(codec), text)

    old, western = page.codec, page.codec == "cp1252"
    yield (honest := case("honest UTF-8", "utf-8", "utf-8", "utf-8"))
    yield case("honest legacy", old, old, old)
    yield case("true header, stale meta", old, old, "iso-8859-2" if western else "iso-8859-1")
    yield case("UTF-8 under a Latin-1 header", "utf-8", "iso-8859-1", None)
    yield case("UTF-8 header, true meta", old, "utf-8", old)
    yield case("header and meta falsely UTF-8", old, "utf-8", "utf-8")
    yield case("undeclared", old, None, None)
    if western:
        footer = "<p>© Société Générale d’Épicerie</p>"
        body, truth = honest.body + footer.encode(old), honest.truth + footer
        yield honest._replace(scenario="UTF-8 with a legacy footer", body=body, truth=truth)
    else:
        yield case("Latin-1 header, true meta", old, "iso-8859-1", old)
        yield case("Latin-1 header alone", old, "iso-8859-1", None)
    if old in _KINDRED:
        yield case("a kindred header alone", old, _KINDRED[old], None)


def misread(text: str, codec: str, written: str = "utf-8") -> str:
    data = text.encode(written)
    return "".join(bytes([byte]).decode(codec, "ignore") or chr(byte) for byte in data)
