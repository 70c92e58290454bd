"""What a page's text would have been without the plugin, for a feed that holds only that."""

from __future__ import annotations

from collections.abc import Callable

from scrapy.http import Response, TextResponse

from ..decoding.declarations import document_kind
from ..language.encodings import UTF8, WESTERN, resolve_label, to_text
from ..responses import original_body
from . import verdict
from .links import spell_out
from .webcodecs import encode_like_a_browser

Garbler = Callable[[str], str]  # of one character


def stock_garbler(page: Response) -> Garbler:
    """It also serves for text that a spider brought along from another page of the site."""
    record = verdict.recall(page.meta) if page.request else None
    if not record or not isinstance(page, TextResponse):
        return str
    headers = {"Content-Type": record["content_type"] or ""}
    stock = TextResponse(page.url, headers=headers, body=original_body(page))
    # `.json()` reads UTF-8 whatever the label says.
    is_json = record["encoding"] == UTF8 and document_kind(stock.body, None) == "json"
    if is_json or stock.text == page.text:
        return str
    written, read_as = record["encoding"], resolve_label(stock.encoding) or WESTERN
    if written == read_as:  # then UTF-8 was in a legacy page, or its garble in a repaired one
        written, read_as = UTF8, WESTERN if read_as == UTF8 else read_as
    # Stock Scrapy had these right too, as any encoding has those that are only spelt `&#321;`.
    right = set(stock.text) | (set(spell_out(stock.text)) - set(page.text))

    def garble(char: str) -> str:
        if char in right:
            return char
        data = encode_like_a_browser(char, written, "ignore") or char.encode(errors="ignore")
        return to_text(data, read_as) or char

    return garble
