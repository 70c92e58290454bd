"""Scrapy encodes a link's query in `response.encoding`, and raises if that cannot hold it."""

from __future__ import annotations

import html
import re

from scrapy.http import HtmlResponse, TextResponse

from ..language.encodings import UTF8, resolve_label
from .content_type import labelled_encoding

# Not those with another scheme, such as `mailto:`, which no spider follows.
_HREF = re.compile(
    r"""(?:href|HREF)\s{0,9}=\s{0,9}(?!["']?(?!https?:)[\w-]{1,20}:)("[^"]*|'[^']*|[^\s>]+)"""
)
_REFERENCE = re.compile(r"&(?!amp;)#?\w{2,9};")
_AFTER_THE_PATH = re.compile("[?#].*", re.DOTALL)


def needs_utf8(response: TextResponse, text: str, label: str) -> bool:
    """Does stock Scrapy send this page's links in UTF-8, and would one raise under *label*?

    A character reference can put any character there, as in `?q=&#321;` on a Western page. Under
    any other false label UTF-8 is no way out: there, most links still go out as their own bytes.
    """
    if label == UTF8 or not isinstance(response, HtmlResponse):
        return False
    if labelled_encoding(response) != UTF8 and not response.body.isascii():
        return False
    links = (link for link in _HREF.findall(text) if "&" in link or not link.isascii())
    plain = (_REFERENCE.sub(lambda match: html.unescape(match[0]), link) for link in links)
    try:
        "".join(part for link in plain for part in _AFTER_THE_PATH.findall(link)).encode(label)
    except UnicodeError:
        return resolve_label(response.encoding) == UTF8
    return False
