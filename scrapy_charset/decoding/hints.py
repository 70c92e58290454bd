"""What a page says of its own language."""

from __future__ import annotations

import re
from urllib.parse import urlsplit

from ..language.languages import LANGUAGES, language_of

_BY_COUNTRY = {
    country: code for code, entry in LANGUAGES.items() for country in entry.countries if country
}
_LANG = re.compile(rb"""(?:\blang\s?=\s?["']?|<language>)([a-zA-Z]{2,3}(?:[-_]\w+)?)\b""")
_ROOT_TAG = re.compile(rb"<(?:html\b|HTML\b|feed\b|rss\b|(?=language>))[^>]{0,1000}>\w{0,9}")
_WINDOW = 2048


def hinted_language(body: bytes, url: str | None) -> str | None:
    """The language of `<html lang>`, else of the country domain.

    English is no hint: it is the default of most templates.
    """
    for tag in _ROOT_TAG.finditer(body, 0, _WINDOW):
        match = _LANG.search(tag[0])
        if match and (code := language_of(match[1].decode())) not in (None, "en"):
            return code
    try:
        host = urlsplit(url or "").hostname or ""
    except ValueError:
        return None
    return _BY_COUNTRY.get(host.rstrip(".").rpartition(".")[2])
