"""Scrapy encodes queries and forms in `response.encoding`, and raises if that cannot hold them."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator
from unicodedata import category

from scrapy import Selector
from scrapy.http import TextResponse

from ..decoding.declarations import Kind
from ..language.encodings import UTF8, resolve_label
from ..language.tokens import count_non_ascii
from .content_type import labelled_encoding

_REFERENCE = re.compile(r"&#?\w{2,32};?")
_JSON_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})")
_ANY_ESCAPE = re.compile(r"(?:&|\\u0026)(?:amp;)?#?\w{2,32};?|\\u\w{4}")
_ACCEPT_CHARSET = re.compile("-(?i:charset)")
_ADDRESSES = ("href", "src", "action", "value")  # how the names of such attributes end
_ADDRESS_STARTS = ("/", "?", "http")  # of the value of any other, such as `data-next`
# Not those such as `mailto:`, which Scrapy does not follow.
_AFTER_THE_PATH = re.compile(r"(?is)(?!\s*(?!https?:|data:)[a-z][a-z0-9+.-]*:(?!//))[^?#]*(.*)")
# Feeds and JSON have their links in text. Without a key, it takes a path to tell one from prose.
QUERY_IN_TEXT = re.compile(
    r"""(?: \?(?=[^\s"'<>=?]*=) | /[^\s"'<>?#/]*[?#] ) ( [^\s"'<>=]*
    (?: =(?:\\?")? [^"<>\n]* (?:<(?!/)[^"<>\n]*)* )? )  # a value may hold spaces, or be quoted
    """,
    re.VERBOSE,
)
# Parsing a longer feed would stall the crawl. Any character in it may then be a link's.
LONGEST_PARSED = 1_000_000
# So few can be a template's `©`, saved in a legacy encoding on a site that does use UTF-8.
_MOST_STRAY_SIGNS = 3
_BEYOND_ASCII = re.compile("[^\0-\x7f]")


def needs_utf8(response: TextResponse, text: str, kind: Kind, label: str) -> bool:
    """Does stock Scrapy send this page's requests in UTF-8, and would one fail under *label*?

    A character reference can put any character there, as in `?q=&#321;` on a Western page. Under
    any other false label UTF-8 is no way out: there, most links still go out as their own bytes.
    """
    if label == UTF8 or (labelled_encoding(response) != UTF8 and not response.body.isascii()):
        return False
    return not can_send(text, kind, label) and resolve_label(response.encoding) == UTF8


def has_only_stray_signs(response: TextResponse, text: str, kind: Kind, label: str) -> bool:
    """Does a page that says UTF-8 show too little to doubt that its server expects it?

    So few of any kind will do if its selectors give what *label* lacks: `replace()` would raise.
    """
    if kind not in ("html", "json") or labelled_encoding(response) != UTF8:
        return False
    if not 0 < count_non_ascii(text) <= _MOST_STRAY_SIGNS:
        return False
    signs = set(_BEYOND_ASCII.findall(text))
    if not (kind == "html" and all(map(_suits_a_template, signs))) and _holds_escapes(label, text):
        return False
    sent, _ = requests_of(text[:LONGEST_PARSED], kind)
    return signs.isdisjoint("".join(sent)) and resolve_label(response.encoding) == UTF8


def _suits_a_template(sign: str) -> bool:
    """As `©`, `•` and `»` do. Letters, quotes, dashes and currencies show legacy content."""
    return category(sign) in ("So", "Po", "Zs") or sign in "«»"


def can_send(text: str, kind: Kind, label: str) -> bool:
    """Can all of the page's own links and forms go out under *label*?"""
    holds_all = holds(label, text) and _holds_escapes(label, text)
    if holds_all and not _ACCEPT_CHARSET.search(text):
        return True  # and the page need not be parsed
    if len(text) > LONGEST_PARSED and kind != "html":
        return holds_all
    sent, accepted = requests_of(text, kind)
    return UTF8 not in map(resolve_label, accepted) and holds(label, "".join(sent))


def _holds_escapes(label: str, text: str) -> bool:
    escapes = " ".join({found[0] for found in _ANY_ESCAPE.finditer(text)})
    return holds(label, _spell_out(_as_references(escapes)))


def requests_of(text: str, kind: Kind) -> tuple[list[str], list[str]]:
    """All that the page's links and forms would send, and the encodings that its forms ask for."""
    text = _as_references(text)
    page = Selector(text=text + "<br>", type="html")  # older parsel makes no tree of valid JSON
    if kind == "html":
        text = "\n".join(page.root.xpath("//text()", smart_strings=False))
    sent = [*_sent_by(page), *QUERY_IN_TEXT.findall(_spell_out(text))]
    return sent, page.xpath("//form/@accept-charset").re(r"^\s*([^\s,]+)")


def _as_references(text: str) -> str:
    return _JSON_ESCAPE.sub(r"&#x\1;", text)


def _spell_out(text: str) -> str:
    """Twice, for the HTML inside feeds and JSON. `unescape` drops non-characters."""
    for _ in range(2):
        text = _REFERENCE.sub(lambda found: html.unescape(found[0]) or "\uffff", text)
    return text


def _sent_by(page: Selector) -> Iterator[str]:
    for element in page.root.xpath("//*"):
        for name, value in element.items():
            is_address = name.endswith(_ADDRESSES) or value.startswith(_ADDRESS_STARTS)
            if is_address and (match := _AFTER_THE_PATH.match(value)):
                yield match[1]
    for form in page.root.xpath("//form"):
        if next(form.iterancestors("form"), None) is None:  # forms that are not closed nest
            for field in form.iter("input", "button", "select", "textarea", "option"):
                if field.tag == "option" or field.get("name"):
                    is_text = field.tag == "textarea" or "value" not in field.attrib
                    text = field.text if is_text and field.tag != "button" else field.get("value")
                    yield field.get("name", "") + (text or "")


def holds(label: str, text: str) -> bool:
    try:
        text.encode(label)
    except UnicodeError:
        return False
    return True
