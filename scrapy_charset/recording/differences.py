"""How a page differs, for the spider, from the one that stock Scrapy delivers."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from scrapy.http import HtmlResponse, TextResponse
from w3lib.url import safe_url_string

from ..decoding import result
from ..language.encodings import UTF8, resolve_label
from ..response import webcodecs
from ..response.content_type import plain_label
from ..response.plan import Plan
from .changes import Change, why_decoded
from .faults import is_fault

_MOST_LINKS = 200
_LONGEST_LINK = 2000
_LINK = re.compile(
    r"""(?:href|src|action)\s{0,9}=\s{0,9}["']?([^"'<>]*)|<(?:loc|link)>([^<]*)""", re.I
)
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]|&(?!amp;)#?\w{2,9};")
_FORM = re.compile(r"<form\b[^<>]{0,200}>?", re.I)
_BYTES_SHOWN = 40


class Stock(NamedTuple):
    """What stock Scrapy makes of a page."""

    text: str
    encoding: str | None = None
    failure: str = "gives no text"


def stock_reading(plan: Plan) -> Stock | None:
    """None if it is ours for certain, which spares decoding most pages twice."""
    response, decoded = plan.arrived, plan.decoded
    if not isinstance(response, TextResponse):
        return Stock("")
    is_plain = plain_label(plan.content_type) == decoded.encoding == UTF8 and not decoded.problems
    if is_plain or plan.label is None:
        return None
    try:
        return Stock(response.text, response.encoding)
    except BaseException as error:  # older Scrapy takes `base64` for a charset
        if not is_fault(error):
            raise
        return Stock("", failure=f"fails with {type(error).__name__}")


def page_changes(plan: Plan) -> Iterator[Change]:
    decoded, stock = plan.decoded, stock_reading(plan)
    if stock and stock.text != decoded.text:
        is_lossy = result.REPLACEMENT_CHARS in decoded.problems
        why = why_decoded(decoded.encoding_used, stock.encoding, stock.failure)
        yield Change(
            ("decoded", "lost") if is_lossy else ("decoded",), stock.text, decoded.text, why
        )
    if plan.mended:
        why = "; ".join(map(str, plan.mended.misreadings))
        yield Change(("repaired",), decoded.text, plan.mended.text, why)
    if plan.rewritten and plan.rewritten.body != plan.arrived.body:
        yield _rewriting(plan.arrived.body, plan.rewritten)
    if stock and stock.encoding and plan.label:
        yield from _links_and_forms(plan, stock.text, stock.encoding, plan.label)


def _rewriting(body: bytes, rewritten: TextResponse) -> Change:
    why = (
        f"response.body is rewritten ({rewritten.flags[-1]}), which breaks a spider that decodes, "
        "unzips or stores it. Use scrapy_charset.original_body(response), or set the "
        "dont_redecode meta key"
    )
    before, after = (
        repr(data[:_BYTES_SHOWN]) + f", {len(data)} bytes in all" for data in (body, rewritten.body)
    )
    return Change(("rewritten",), before, after, why)


def _links_and_forms(plan: Plan, stock: str, theirs: str, ours: str) -> Iterator[Change]:
    """Scrapy sends a page's forms, and the queries of its links, in `response.encoding`."""
    text = plan.decoded.text
    is_relabelled = _codec(theirs) != _codec(ours)
    if not is_relabelled and stock == text:
        return
    for old, new in zip(_links(stock, theirs), _links(text, ours), strict=False):
        if old != new:
            yield Change(("links",), old, new, "a link on this page leads to another address")
            return
    if is_relabelled and isinstance(plan.page, HtmlResponse) and (form := _FORM.search(text)):
        why = f"this page's forms are sent in {ours}; stock Scrapy sends them in {theirs}"
        yield Change(("links",), form[0], form[0], why)


def _codec(label: str) -> str | None:
    encoding = resolve_label(label.removeprefix(webcodecs.PREFIX))
    return encoding and webcodecs.nearest_codec(encoding)


def _links(text: str, encoding: str) -> Iterator[str]:
    """The first links that an encoding can affect, as they would be requested."""
    links = ((match[1] or match[2] or "")[:_LONGEST_LINK] for match in _LINK.finditer(text))
    for link in islice(filter(_BEYOND_ASCII.search, links), _MOST_LINKS):
        try:
            yield safe_url_string(html.unescape(link), encoding).partition("#")[0]
        except (LookupError, ValueError):  # Scrapy cannot follow it
            yield ""
