"""Scrapy encodes a link's query in `response.encoding`, and raises if that cannot hold it."""

from __future__ import annotations

import html
import re

from scrapy import Selector
from scrapy.http import HtmlResponse, TextResponse

_QUERY = re.compile(r"""\?[^"'<>]+""")


def needs_stock_encoding(response: TextResponse, text: str, label: str) -> bool:
    """Has the page a link that stock Scrapy can follow, but could not under *label*?

    A character reference can put any character there, as in `?q=&#321;` on a Western page.
    """
    if not isinstance(response, HtmlResponse):
        return False
    if _fits(html.unescape("".join(_QUERY.findall(text))), label):  # spares nearly all the parsing
        return False
    links = Selector(text=text).xpath("//@href | //@src | //@action").getall()
    queries = (link.partition("#")[0].partition("?")[2] for link in links)
    return any(not _fits(query, label) and _fits(query, response.encoding) for query in queries)


def _fits(text: str, encoding: str) -> bool:
    try:
        text.encode(encoding)
    except (LookupError, UnicodeError):
        return False
    return True
