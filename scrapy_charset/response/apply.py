"""Making a response agree with its decoding, for every reader of it.

Links and forms are encoded with `response.encoding`, and spiders store `response.body`. So a
response is relabelled where that is enough, and its body is rewritten only where it is not.
"""

from __future__ import annotations

import dataclasses
import re

from scrapy.http import Response, TextResponse, XmlResponse

from .. import compat
from ..decoding import result
from ..decoding.declarations import (
    Kind,
    declares_another_encoding,
    document_kind,
    parse_content_type,
)
from ..language.encodings import UTF8
from . import webcodecs
from .content_type import declare, misleads, plain_label
from .labels import exact_label, label_that_loses_no_items, next_best_label
from .lacking import way_out
from .links import has_only_stray_signs, needs_utf8
from .plan import Plan
from .replacing import replace
from .rewriting import rewrite
from .triage import may_be_data, may_be_utf8, may_rewrite

_IN_THE_BODY = frozenset(
    (result.CESU8, result.GZIP, result.MIXED, result.FALSE_BOM, result.REPEATED_BOM)
)
_ROOT_ELEMENT = re.compile(r"\s*(<\?xml\b[^<>]*>)?(?:\s*<[?!][^<>]*>)*\s*<([\w:.-]+)")
_FEED_ROOTS = ("rss", "feed", "rdf:rdf", "urlset", "sitemapindex")


def choose_label(plan: Plan, *, feed: bool, keep_bytes: bool) -> None:
    """Fill in the plan. *feed* says that an `XMLFeedSpider` will hand the bytes to lxml."""
    decoded, content_type, mended = plan.decoded, plan.content_type, plan.mended
    # The common case. Only a sitemap with a stale declaration would need more.
    honest = not (decoded.problems or mended) and plain_label(content_type) == decoded.encoding
    if honest and decoded.encoding == UTF8 and not declares_another_encoding(decoded.text):
        plan.label = UTF8
        return
    response = plan.page
    assert isinstance(response, TextResponse)
    if mended:
        decoded = dataclasses.replace(decoded, text=mended.text)
    kind = _kind(response, decoded.text, parse_content_type(content_type).kind, feed)
    label = exact_label(response.body, decoded, kind, feed)
    is_text = result.BINARY not in decoded.problems
    is_relabelled = is_text and misleads(response, decoded, content_type)
    may_break_links = is_relabelled or result.FALSE_BOM in decoded.problems
    codec = label or webcodecs.nearest_codec(decoded.encoding)
    breaks_links = may_break_links and needs_utf8(response, decoded.text, kind, codec)
    is_in_the_body = mended or not _IN_THE_BODY.isdisjoint(decoded.problems)
    is_guessed = is_relabelled and decoded.source == "detected"
    is_stray = is_guessed and has_only_stray_signs(response, decoded.text, kind, codec)
    in_utf8 = breaks_links or is_stray
    needs_rewriting = label is None or in_utf8 or is_in_the_body
    if (
        needs_rewriting
        and is_text
        and not keep_bytes
        and may_rewrite(response, content_type)
        and not may_be_data(response, decoded, kind)
        and (mended or not may_be_utf8(response, decoded, kind))
    ):
        plan.rewritten = rewrite(plan, decoded, kind, in_utf8=in_utf8)
        plan.label = plan.rewritten.encoding
        return
    if breaks_links and not (feed and kind == "xml"):
        label = UTF8
    plan.label = label or next_best_label(response.body, decoded.encoding, kind)
    if needs_rewriting and kind == "xml":
        plan.label = label_that_loses_no_items(response, decoded.text, plan.label)
    if is_relabelled:
        plan.declare_as = kind


def make_room(plan: Plan, text: str, *, feed: bool) -> bool:
    """Plan for what *text* has and the page's encoding lacks. False if links would break."""
    response, decoded = plan.page, plan.decoded
    assert isinstance(response, TextResponse)
    kind = _kind(response, text, parse_content_type(plan.content_type).kind, feed)
    way = way_out(response, dataclasses.replace(decoded, text=text), kind)
    if way != "read as stock":
        plan.escapes = way == "escape them"
    return way != "read as stock"


def carry_out(plan: Plan) -> Response:
    response = plan.page
    if plan.rewritten or not plan.label:
        return plan.rewritten or response
    assert isinstance(response, TextResponse)
    text = (plan.mended or plan.decoded).text
    if not compat.set_reading(response, plan.label, text):
        response = replace(response, encoding=plan.label)
        compat.set_reading(response, plan.label, text)
    if plan.declare_as:
        declare(response.headers, plan.decoded.encoding, plan.declare_as)
    return response


def _kind(response: TextResponse, text: str, declared: Kind | None, feed: bool) -> Kind:
    """Feeds are often served as HTML or plain text, and are handed to lxml all the same."""
    if isinstance(response, XmlResponse):
        return "xml"
    if root := _ROOT_ELEMENT.match(text, 0, 1024):
        name = root[2].lower()
        if name in _FEED_ROOTS or (name != "html" and (root[1] or feed)):
            return "xml"
    return document_kind(text[:256].encode(errors="replace"), declared)
