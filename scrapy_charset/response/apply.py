"""Making a response agree with its decoding, for every reader of it.

Links and forms are encoded with `response.encoding`, and spiders store `response.body`. So a
response is relabelled where that is enough, and its body is rewritten only where it is not.
"""

from __future__ import annotations

import codecs
import dataclasses
import re
from contextlib import suppress
from typing import Any

from scrapy.http import Response, TextResponse, XmlResponse

from .. import compat
from ..decoding import result
from ..decoding.declarations import (
    ANY_BOM,
    Kind,
    declare_utf8,
    declares_another_encoding,
    document_kind,
    parse_content_type,
)
from ..decoding.result import Decoded
from ..language import whatwg
from ..language.encodings import UTF8, WIDE, is_seven_bit, is_whatwg, to_text
from ..responses import rewritten_flag
from . import webcodecs, xmllabels
from .content_type import declare, misleads, plain_label
from .links import can_send, needs_utf8
from .plan import Plan
from .triage import may_be_data, may_rewrite

TRANSCODED = "charset-transcoded"
REPAIRED = "charset-repaired"
GUNZIPPED = "charset-gunzipped"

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
    label = _label_for(response.body, decoded, kind, feed)
    is_text = result.BINARY not in decoded.problems
    is_relabelled = is_text and misleads(response, decoded, content_type)
    may_break_links = is_relabelled or result.FALSE_BOM in decoded.problems
    breaks_links = may_break_links and needs_utf8(
        response, decoded.text, kind, label or webcodecs.nearest_codec(decoded.encoding)
    )
    is_in_the_body = mended or not _IN_THE_BODY.isdisjoint(decoded.problems)
    needs_rewriting = label is None or breaks_links or is_in_the_body
    keep_bytes = keep_bytes or not is_text or may_be_data(decoded, kind)
    if needs_rewriting and not keep_bytes and may_rewrite(response, content_type):
        flag = GUNZIPPED if result.GZIP in decoded.problems else TRANSCODED
        flag = REPAIRED if mended else flag
        # Scrapy reads the bytes of robots.txt as UTF-8.
        in_utf8 = breaks_links or kind in ("json", "xml") or response.url.endswith("/robots.txt")
        plan.rewritten = _rewrite(response, decoded, kind, flag, in_utf8=in_utf8)
        plan.label = plan.rewritten.encoding
        return
    label = UTF8 if breaks_links and not (feed and kind == "xml") else label
    plan.label = label or _next_best_label(response.body, decoded.encoding, kind)
    # lxml gives up on a feed at the first byte that its label cannot read. Scrapy's may read all.
    if needs_rewriting and kind == "xml" and not _reads(response.body, plan.label):
        theirs = response.encoding
        if _reads(response.body, theirs) and can_send(decoded.text, kind, theirs):
            plan.label = theirs
    if is_relabelled:
        plan.declare_as = kind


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


def _reads(body: bytes, label: str) -> bool:
    try:
        body.decode(label)
    except UnicodeError:
        return False
    return True


def _label_for(body: bytes, decoded: Decoded, kind: Kind, feed: bool = False) -> str | None:
    """The label under which every reader gets the decoded text from *body*, if there is one."""
    encoding = decoded.encoding
    if encoding in WIDE:  # these corrupt links and forms
        return None
    if body.startswith(ANY_BOM) and not (encoding == UTF8 and body.startswith(codecs.BOM_UTF8)):
        return None  # a BOM beats any label
    if kind == "json" and not _json_reads(body, decoded):
        return None
    if kind == "xml":
        if result.REPLACEMENT_CHARS in decoded.problems:
            return None
        return (
            None if xmllabels.is_misread_sitemap(body, decoded) else _xml_label(body, decoded, feed)
        )
    if encoding == UTF8:
        # An unlabelled ASCII page sends its forms as it does without us.
        unlabelled = decoded.source == "detected" and len(decoded.candidates) == 1
        if unlabelled and kind == "html" and body.isascii():
            return compat.encoding_of_unlabelled_ascii()
        return UTF8
    return _legacy_label(body, decoded)


def _next_best_label(body: bytes, encoding: str, kind: Kind) -> str:
    """For a body that should be rewritten, and may not be. lxml lacks many of Python's names."""
    if encoding in WIDE:
        return encoding
    if kind == "xml" and (label := xmllabels.nearest_label(encoding)):
        return label
    if is_whatwg(encoding):
        return whatwg.python_codec(encoding)
    # Any other name would only break the links of a page in ASCII, or make lxml raise.
    if body.isascii():
        return UTF8
    return "latin1" if kind == "xml" else encoding


def _xml_label(body: bytes, decoded: Decoded, feed: bool) -> str | None:
    honest = decoded.source in ("header", "meta") and not decoded.problems
    if feed or not honest or decoded.encoding == UTF8:
        return xmllabels.exact_label(body, decoded)
    # An honest page keeps its bytes unless a feed spider is known to parse them.
    if compat.w3lib_decodes_like_a_browser():
        return xmllabels.nearest_label(decoded.encoding) or _legacy_label(body, decoded)
    return xmllabels.exact_label(body, decoded) or _legacy_label(body, decoded)


def _legacy_label(body: bytes, decoded: Decoded) -> str | None:
    encoding = decoded.encoding
    codec = webcodecs.nearest_codec(encoding)
    if not is_whatwg(encoding):
        return None if compat.w3lib_decodes_like_a_browser() or is_seven_bit(encoding) else codec
    if compat.w3lib_decodes_like_a_browser() or body.decode(codec, "replace") == decoded.text:
        return codec
    return webcodecs.PREFIX + encoding


def _json_reads(body: bytes, decoded: Decoded) -> bool:
    """`.json()` parses the bytes as UTF-8, and on newer Scrapy tries the text if that fails."""
    if decoded.encoding == UTF8 and not decoded.problems:
        return True
    try:
        return body.decode("utf-8-sig", "surrogatepass") == decoded.text
    except UnicodeDecodeError:
        return compat.json_falls_back_on_text()


def replace(response: TextResponse, **changes: Any) -> TextResponse:
    """`replace()` would first run Scrapy's own slow guess, only to discard the answer."""
    if type(response).replace is not Response.replace:  # Splash and Zyte API keep state in it
        replaced: TextResponse = response.replace(**changes)
    else:
        names = (name for name in response.attributes if name not in changes)
        replaced = type(response)(**{name: getattr(response, name) for name in names}, **changes)
    for name, value in compat.chosen_navigation(response).items():
        setattr(replaced, name, value)
    return replaced


def _rewrite(
    response: TextResponse, decoded: Decoded, kind: Kind, flag_name: str, *, in_utf8: bool
) -> TextResponse:
    text, encoding, label, body = decoded.text, UTF8, UTF8, None
    if not in_utf8:
        # Stay in the page's own encoding if it can hold the text: its forms expect that one.
        with suppress(UnicodeEncodeError):
            if decoded.encoding != UTF8 and decoded.encoding not in WIDE:
                legacy = webcodecs.encode_like_a_browser(text, decoded.encoding)
                own = _label_for(legacy, decoded, kind)
                if own and to_text(legacy, decoded.encoding) == text:
                    encoding, label, body = decoded.encoding, own, legacy
    if body is None:
        text = declare_utf8(text).lstrip("\ufeff")
        body = text.encode(errors="replace")

    headers = response.headers.copy()
    declare(headers, encoding, kind)
    if "Content-Length" in headers:
        headers["Content-Length"] = str(len(body))
    flag = rewritten_flag(flag_name, response)
    rewritten = replace(
        response, body=body, headers=headers, flags=[*response.flags, flag], encoding=label
    )
    compat.set_reading(rewritten, label, text)
    return rewritten
