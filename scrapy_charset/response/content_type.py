"""Reading a response's Content-Type, and making it name the real encoding.

web-poet, among others, rebuilds a response from its body and headers alone.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from scrapy.http import Headers, TextResponse
from w3lib.encoding import html_body_declared_encoding, http_content_type_encoding, read_bom

from .. import compat
from ..decoding.declarations import LONGEST_HEADER, Kind
from ..decoding.result import Decoded
from ..language.encodings import UTF8, WESTERN, resolve_label
from ..language.whatwg import is_panic

_CHARSET_PARAMETER = re.compile(rb"[;,\s]{0,9}(?:accept-)?charset\s*[=:][^;]*", re.IGNORECASE)
_MEDIA_TYPES = {"html": b"text/html", "xml": b"text/xml", "json": b"application/json"}


def arrived(headers: Headers) -> str:
    """Every Content-Type header, joined by commas."""
    values = compat.header_values(headers, b"content-type")
    return b", ".join(values)[:LONGEST_HEADER].decode("latin-1")


def labelled_encoding(response: TextResponse) -> str | None:
    """The encoding that Scrapy takes from the BOM, header or meta. Never runs its slow guess."""
    header = (response.headers.get(b"Content-Type") or b"").decode("latin-1")
    try:
        return (
            read_bom(response.body)[0]
            or http_content_type_encoding(header)
            or html_body_declared_encoding(response.body)
        )
    except BaseException as error:  # w3lib 2.6 panics on a body that ends in "<meta"
        if not is_panic(error):
            raise
        return "unreadable"


def with_chosen_encoding(response: TextResponse, content_type: str) -> str:
    """Put first an encoding that an earlier middleware chose."""
    if (chosen := compat.explicit_encoding(response)) is None:
        return content_type
    # `replace()` and the cache fill this in unasked. If Scrapy would differ, someone chose it.
    if labelled := labelled_encoding(response):
        is_chosen = resolve_label(labelled) != resolve_label(chosen)
    else:
        is_chosen = resolve_label(chosen) not in _guesses(response)
    return f"{content_type}, charset={chosen}" if is_chosen else content_type


def _guesses(response: TextResponse) -> Iterator[str | None]:
    """What `replace()` may have filled in, also before a proxy's URL or packing was undone."""
    yield WESTERN
    for url in (response.url, "data:,"):
        yield resolve_label(
            TextResponse(url, headers=response.headers, body=response.body).encoding
        )


@lru_cache(maxsize=256)
def plain_label(content_type: str) -> str | None:
    """The encoding that any reader of the header finds. Readers differ on several labels."""
    if "," in content_type:
        return None
    label = http_content_type_encoding(content_type)
    return resolve_label(label) if label else None


def misleads(response: TextResponse, decoded: Decoded, content_type: str) -> bool:
    """Would the headers and the body, without us, give another text?"""
    if decoded.source in ("header", "meta") and plain_label(content_type) == decoded.encoding:
        return False
    if "," in content_type and "charset" in content_type.lower():
        return True
    if labelled := labelled_encoding(response):
        return resolve_label(labelled) != decoded.encoding
    return decoded.encoding != UTF8 or bool(decoded.problems)


def declare(headers: Headers, encoding: str, kind: Kind) -> None:
    media_types = (_CHARSET_PARAMETER.sub(b"", v).strip() for v in headers.getlist("Content-Type"))
    headers["Content-Type"] = [
        b"%s; charset=%s" % (media_type.rstrip(b";"), encoding.encode())
        for media_type in [*filter(None, media_types)] or [_MEDIA_TYPES.get(kind, b"text/plain")]
    ]
