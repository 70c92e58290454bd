"""Legacy HTML in which UTF-8, or a repair, gave characters that the page's encoding lacks.

Its server may expect queries in that encoding, in which Scrapy cannot send such a character.
"""

from __future__ import annotations

import re
from typing import Literal

from scrapy.http import TextResponse

from ..decoding.declarations import Kind
from ..decoding.result import GZIP, Decoded
from ..language.encodings import UTF8, resolve_label, to_text
from .content_type import labelled_encoding
from .labels import exact_label
from .links import LONGEST_PARSED, QUERY_IN_TEXT, holds, requests_of

_MARKUP = re.compile(r"\A\s*<|<(?i:html|head|body|form)\b")


def way_out(
    response: TextResponse, decoded: Decoded, kind: Kind
) -> Literal["escape them", "read as stock"] | None:
    """None if the page lacks nothing, or may as well become UTF-8."""
    if kind != "html" or decoded.encoding == UTF8 or GZIP in decoded.problems:
        return None
    label = exact_label(response.body, decoded, kind)
    if not label or labelled_encoding(response) == UTF8:
        return None
    found = {char for char in set(decoded.text) if not char.isascii() and char != "\ufffd"}
    if not (lacking := {char for char in found if not holds(label, char)}):
        return None

    stock = to_text(response.body, decoded.encoding)
    (sent, asks_for_utf8), (sent_by_stock, _) = map(_queries_of, (decoded.text, stock))
    # A spider takes words from a page and sends them on, but seldom a `✓`.
    lacks_letters = any(map(str.isalpha, lacking))
    # Nothing decodes a reference in the CSV or JSONP that PHP serves as HTML.
    is_html = decoded.text.rstrip().endswith(">") or _MARKUP.search(decoded.text)
    has_tags = is_html or "</" in decoded.text
    if not any(holds(label, value) for value in sent & sent_by_stock):  # none is legacy text
        may_be_searched = has_tags and any(map(str.isalpha, found)) and not asks_for_utf8
        if sent or lacks_letters or not may_be_searched:
            return None
        return "escape them" if is_html else "read as stock"
    if sent != sent_by_stock:  # others are UTF-8
        is_lost = any("\ufffd" in value for value in sent_by_stock)
        return None if is_lost else "read as stock"
    may_escape = is_html and not lacks_letters
    return "escape them" if may_escape or "\ufffd" in stock else "read as stock"


def _queries_of(page: str) -> tuple[set[str], bool]:
    """The queries and form values that go beyond ASCII, and whether a form asks for UTF-8."""
    page = page[:LONGEST_PARSED]  # more would stall the crawl
    sent, accepted = requests_of(page, "html")
    sent += QUERY_IN_TEXT.findall(page)  # as in `onclick` and a meta refresh
    return {value for value in sent if not value.isascii()}, UTF8 in map(resolve_label, accepted)
