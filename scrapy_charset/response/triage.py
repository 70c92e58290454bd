"""Which responses hold text that we may read, and whose bytes must not change."""

from __future__ import annotations

import re
from urllib.parse import urlsplit

from scrapy import Request, Spider
from scrapy.http import Response, TextResponse, XmlResponse
from scrapy.http.request import NO_CALLBACK
from scrapy.responsetypes import responsetypes
from scrapy.spiders import SitemapSpider

from .. import compat
from ..decoding.binary import GZIP_MAGIC, HEAD_SIZE, has_controls, is_binary, is_markup
from ..decoding.declarations import Kind, declares_another_encoding, find_bom, parse_content_type
from ..decoding.priors import MOST_CONFIDENCE
from ..decoding.result import BINARY, GZIP, Decoded
from ..decoding.splitting import is_utf8
from ..decoding.structure import guess_escaped, guess_wide
from ..language.encodings import UTF8, WIDE, to_text
from .xmllabels import is_sitemap

_GZIP_FILES = (".gz", ".tgz", ".svgz", ".gzip")
_MAGIC = {b"gzip": GZIP_MAGIC, b"zstd": b"\x28\xb5\x2f\xfd", b"compress": b"\x1f\x9d"}
_WITHOUT_MAGIC = (b"br", b"deflate", b"dcb", b"dcz", b"aes128gcm")
_CUT_SHORT_FLAGS = frozenset(("dataloss", "download_stopped"))
# After decompression Content-Length is still the packed size, which can exceed a tiny page's.
_PACKING_OVERHEAD = 128
_SNIFFED = 8192
_LONGEST_KEY = 64
_SIGNS_OF_TEXT = re.compile(rb"\A\s*<| .* |://")  # a tag, three words, or an address


def is_packed(response: Response) -> bool:
    """Scrapy leaves `Content-Encoding: identity` and the like in place, so ask the body too."""
    if not (codings := compat.header_values(response.headers, b"content-encoding")):
        return False
    body = response.body
    for name in b",".join(codings).lower().split(b","):
        coding = name.strip().removeprefix(b"x-")
        if coding in _MAGIC and body.startswith(_MAGIC[coding]):
            return True
        if coding in _WITHOUT_MAGIC and not is_markup(body):
            # Packed bytes are random: a long run of them has controls, a short one is not UTF-8.
            is_noise = len(body) < HEAD_SIZE // 2 and "\ufffd" in body.decode(errors="replace")
            if is_noise or has_controls(body):
                return True
    return False


def as_text(response: Response, content_type: str) -> TextResponse | None:
    """A plain `Response` in the class that it deserves, if it does hold text."""
    header = parse_content_type(content_type)
    is_vague = not content_type or "octet-stream" in content_type.lower()
    if type(response) is not Response or not (header.is_text or is_vague):
        return None
    head = response.body[:_SNIFFED]
    bom = find_bom(head)[0]
    encoding = (bom if bom in WIDE else guess_wide(head)) or (
        head.isascii() and guess_escaped(head)
    )
    if encoding:
        head = to_text(head, encoding).encode()
        if has_controls(head):
            return None
    elif not header.is_text or (is_binary(head) and not head.startswith(GZIP_MAGIC)):
        return None
    cls = responsetypes.from_content_type(content_type.rpartition(",")[2])
    if cls is Response and not header.kind:
        cls = responsetypes.from_body(head)
    promoted: TextResponse = response.replace(
        cls=cls if issubclass(cls, TextResponse) else TextResponse
    )
    return promoted


def is_attachment(response: Response) -> bool:
    disposition = response.headers.get("Content-Disposition") or b""
    return disposition.lstrip().lower().startswith(b"attachment")


def may_rewrite(response: Response, content_type: str) -> bool:
    """Attachments and non-text media types are files, which a spider may store as they are."""
    is_text = not content_type or parse_content_type(content_type).is_text
    return is_text and isinstance(response, TextResponse) and not is_attachment(response)


def may_be_data(response: Response, decoded: Decoded, kind: Kind) -> bool:
    """Protobuf passes for text in two encodings, and a key or a digest for a few odd letters."""
    if kind not in ("html", "text") or GZIP in decoded.problems:
        return False
    body, head = response.body, decoded.text[:HEAD_SIZE].encode(errors="replace")
    if len(body) <= _LONGEST_KEY and not (body.isascii() or _SIGNS_OF_TEXT.search(head)):
        is_guess = decoded.source == "detected" and decoded.encoding not in (UTF8, *WIDE)
        return is_guess or bool(decoded.mixed_with)
    return bool(decoded.mixed_with) and has_controls(head) and not is_markup(head)


def is_file(request: Request, content_type: str, decoded: Decoded) -> bool:
    """Scrapy takes some PDFs for text. Binary is no trouble unless a page was expected."""
    if BINARY not in decoded.problems:
        return False
    is_other_type = bool(content_type) and not parse_content_type(content_type).is_text
    return is_other_type or request.callback is NO_CALLBACK


def may_be_utf8(response: Response, decoded: Decoded, kind: Kind) -> bool:
    """`.json()` and sitemaps read such bytes as UTF-8, and `.text` as labelled. One is right."""
    is_doubted = decoded.encoding != UTF8 and decoded.confidence < MOST_CONFIDENCE
    if not is_doubted or kind not in ("json", "xml") or not is_utf8(response.body):
        return False
    return kind == "json" or (
        is_sitemap(response.body) and not declares_another_encoding(decoded.text)
    )


def is_gzip_file(request: Request, response: Response) -> bool:
    urls = (response.url, *request.meta.get("redirect_urls", ()))
    names = (name for url in urls for name in (url, urlsplit(url).path))
    return is_attachment(response) or any(name.lower().endswith(_GZIP_FILES) for name in names)


def is_sitemap_only_if_packed(response: Response, content: bytes, spider: Spider | None) -> bool:
    """`SitemapSpider` takes any gzip for a sitemap, but plain text only by its type or name."""
    is_named = isinstance(response, XmlResponse) or response.url.endswith(".xml")
    # Without its NULs, the start of UTF-16 is ASCII.
    head = content[:_SNIFFED].replace(b"\0", b"")
    return isinstance(spider, SitemapSpider) and not is_named and is_sitemap(head)


def is_robots_txt(request: Request) -> bool:
    first_url = request.meta.get("redirect_urls", [request.url])[0]
    return "dont_obey_robotstxt" in request.meta and first_url.endswith("/robots.txt")


def is_cut_short(response: Response) -> bool:
    if response.flags and not _CUT_SHORT_FLAGS.isdisjoint(response.flags):
        return True
    announced = compat.header_values(response.headers, b"content-length")
    return bool(
        announced
        and announced[-1].isdigit()
        and len(announced[-1]) < 20
        and int(announced[-1]) > 1.01 * len(response.body) + _PACKING_OVERHEAD
    )
