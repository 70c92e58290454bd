"""Scrapy encodes queries and forms in `response.encoding`, and raises if that cannot hold them."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator

from scrapy import Selector
from scrapy.http import TextResponse

from ..language.encodings import UTF8, resolve_label
from .content_type import labelled_encoding

_REFERENCE = re.compile(r"&#?\w{2,32};?")
_JSON_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})")
_ACCEPT_CHARSET = re.compile("-(?i:charset)")
_ADDRESSES = ("href", "src", "action", "value")  # how the names of such attributes end
_ADDRESS_STARTS = ("/", "?", "http")  # of the value of any other, such as `data-next`
# Not those such as `mailto:`, which Scrapy does not follow.
_AFTER_THE_PATH = re.compile(r"(?is)(?!\s*(?!https?:|data:)[a-z][a-z0-9+.-]*:(?!//))[^?#]*(.*)")
# Feeds and JSON have their links in text, and not in attributes.
_QUERY_IN_TEXT = re.compile(r'\?[\w%.-]{1,64}=[^"\n]*')


def needs_utf8(response: TextResponse, text: str, label: str) -> bool:
    """Does stock Scrapy send this page's requests in UTF-8, and would one fail under *label*?

    A character reference can put any character there, as in `?q=&#321;` on a Western page. Under
    any other false label UTF-8 is no way out: there, most links still go out as their own bytes.
    """
    if label == UTF8 or (labelled_encoding(response) != UTF8 and not response.body.isascii()):
        return False
    text = _JSON_ESCAPE.sub(r"&#x\1;", text)
    # `unescape` drops non-characters, which a parser keeps.
    referred = "".join(html.unescape(found) or "\uffff" for found in set(_REFERENCE.findall(text)))
    if _holds(label, text + referred) and not _ACCEPT_CHARSET.search(text):
        return False  # and the page need not be parsed
    page = Selector(text=text, type="html")
    accepted = page.xpath("//form/@accept-charset").re(r"^\s*([^\s,]+)")
    fails = UTF8 in map(resolve_label, accepted) or not _holds(label, "".join(_sent_by(page)))
    return fails and resolve_label(response.encoding) == UTF8


def _sent_by(page: Selector) -> Iterator[str]:
    for element in page.root.xpath("//*"):
        for name, value in element.items():
            is_address = name.endswith(_ADDRESSES) or value.startswith(_ADDRESS_STARTS)
            if is_address and (match := _AFTER_THE_PATH.match(value)):
                yield match[1]
    yield from _QUERY_IN_TEXT.findall("\n".join(page.root.xpath("//text()", smart_strings=False)))
    for form in page.root.xpath("//form"):
        if next(form.iterancestors("form"), None) is None:  # forms that are not closed nest
            for field in form.iter("input", "button", "select", "textarea", "option"):
                if field.tag == "option" or field.get("name"):
                    is_text = field.tag == "textarea" or "value" not in field.attrib
                    text = field.text if is_text and field.tag != "button" else field.get("value")
                    yield field.get("name", "") + (text or "")


def _holds(label: str, text: str) -> bool:
    try:
        text.encode(label)
    except UnicodeError:
        return False
    return True
