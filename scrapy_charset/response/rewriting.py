"""A twin of a response with another body, for where no label is enough."""

from __future__ import annotations

import codecs
import dataclasses
import re
from contextlib import suppress

from scrapy.http import TextResponse

from .. import compat
from ..decoding.binary import is_markup
from ..decoding.declarations import ANY_BOM, META_WINDOW, Kind, declare_utf8, find_meta
from ..decoding.result import GZIP, Decoded
from ..language.encodings import UTF8, WIDE, resolve_label, to_text
from ..responses import rewritten_flag
from . import webcodecs
from .content_type import declare, labelled_encoding
from .escaping import escape_lacking
from .labels import exact_label
from .meta_tags import declare_utf8_in_meta
from .plan import Plan
from .replacing import replace

TRANSCODED = "charset-transcoded"
REPAIRED = "charset-repaired"
GUNZIPPED = "charset-gunzipped"

_PRESCAN = 1024  # bytes in which every parser looks for a meta tag
_BEYOND_ASCII = re.compile(rb"[\x80-\xff]")


def rewrite(plan: Plan, decoded: Decoded, kind: Kind, *, in_utf8: bool) -> TextResponse:
    response = plan.page
    assert isinstance(response, TextResponse)
    text, encoding, label, body = decoded.text, UTF8, UTF8, None
    # Scrapy reads the bytes of robots.txt as UTF-8.
    if not (in_utf8 or kind in ("json", "xml") or response.url.endswith("/robots.txt")):
        # Stay in the page's own encoding if it can hold the text: its forms expect that one.
        with suppress(UnicodeEncodeError):
            if decoded.encoding != UTF8 and decoded.encoding not in WIDE:
                held = escape_lacking(text, decoded.encoding) if plan.escapes else text
                legacy = webcodecs.encode_like_a_browser(held, decoded.encoding)
                own = exact_label(legacy, dataclasses.replace(decoded, text=held), kind)
                if own and _read_by_scrapy(legacy, decoded.encoding, own) == held:
                    text, encoding, label, body = held, decoded.encoding, own, legacy
    if body is None:
        text = declare_utf8(text).lstrip("\ufeff")
        body = text.encode(errors="replace")
        bom = codecs.BOM_UTF8 if kind == "html" and _needs_bom(response, body, decoded) else b""
        # Whoever looks for a meta tag in the bytes saw none in UTF-16, and would now be misled.
        if kind == "html" and decoded.encoding in WIDE:
            body = declare_utf8_in_meta(body)
            text = body.decode()
        body = bom + body

    headers = response.headers.copy()
    declare(headers, encoding, kind)
    if "Content-Length" in headers:
        headers["Content-Length"] = str(len(body))
    name = REPAIRED if plan.mended else GUNZIPPED if GZIP in decoded.problems else TRANSCODED
    flag = rewritten_flag(name, response)
    rewritten = replace(
        response, body=body, headers=headers, flags=[*response.flags, flag], encoding=label
    )
    compat.set_reading(rewritten, label, text)
    return rewritten


def _read_by_scrapy(body: bytes, encoding: str, label: str) -> str:
    if compat.w3lib_decodes_like_a_browser():
        return to_text(body, encoding)
    return body.decode(label, "replace")


def _needs_bom(old: TextResponse, new: bytes, decoded: Decoded) -> bool:
    """BeautifulSoup, lxml and a browser that opens the saved page see no header."""
    had_bom = old.body.startswith(ANY_BOM)
    if (decoded.encoding == UTF8 and not had_bom) or new.isascii() or not is_markup(new):
        return False
    # lxml heeds no meta tag after text beyond ASCII, but some HTML5 parsers take a BOM for text.
    is_marked = had_bom or decoded.encoding in WIDE
    searched = _BEYOND_ASCII.split(new[:_PRESCAN], 1)[0] if is_marked else new[:META_WINDOW]
    if meta := find_meta(searched, "html"):
        return resolve_label(meta.written) != UTF8
    return is_marked or labelled_encoding(old) != UTF8
