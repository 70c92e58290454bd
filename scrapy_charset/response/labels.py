"""The `response.encoding` under which Scrapy, lxml and `json` all read a body rightly."""

from __future__ import annotations

import codecs
import dataclasses
from contextlib import suppress

from scrapy.http import TextResponse

from .. import compat
from ..decoding import result
from ..decoding.declarations import ANY_BOM, Kind
from ..decoding.result import Decoded
from ..language import whatwg
from ..language.encodings import UTF8, WIDE, is_seven_bit, is_whatwg
from . import webcodecs, xmllabels
from .content_type import labelled_encoding
from .links import can_send

_MAPPED_TWO_WAYS = ("euc-jp", "iso-2022-jp", "big5")


def as_scrapy_maps_it(page: TextResponse, decoded: Decoded) -> Decoded:
    """An honest page keeps Scrapy's text. Before w3lib 2.6, that has `〜` for a browser's `～`."""
    is_honest = decoded.source in ("header", "meta") and not decoded.problems
    is_disputed = is_honest and decoded.encoding in _MAPPED_TWO_WAYS
    if is_disputed and not compat.w3lib_decodes_like_a_browser():
        with suppress(UnicodeError):
            text = page.body.decode(webcodecs.nearest_codec(decoded.encoding))
            # Under `cp950` it has the browser's signs, and some labels it does not know.
            if text == page.body.decode(labelled_encoding(page) or "ascii"):
                return dataclasses.replace(decoded, text=text)
    return decoded


def exact_label(body: bytes, decoded: Decoded, kind: Kind, feed: bool = False) -> str | None:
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


def next_best_label(body: bytes, encoding: str, kind: Kind) -> str:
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


def label_that_loses_no_items(response: TextResponse, text: str, label: str) -> str:
    """lxml gives up on a feed at the first byte that *label* cannot read. Scrapy's may read all."""
    if _reads(response.body, label):
        return label
    theirs = response.encoding
    return theirs if _reads(response.body, theirs) and can_send(text, "xml", theirs) else label


def _reads(body: bytes, label: str) -> bool:
    try:
        body.decode(label)
    except UnicodeError:
        return False
    return True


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
