"""Which label lets the XML readers that parse bytes, not text, agree with our decoding."""

from __future__ import annotations

import codecs
import re
from functools import lru_cache

from lxml import etree

from ..decoding.declarations import xml_declaration_label
from ..decoding.result import Decoded
from ..language.encodings import UTF8, byte_table, is_whatwg, resolve_label, to_text

# Names that Python, w3lib and lxml all know, for the widest form of the encoding.
_LXML_LABELS = {
    "big5": "big5-hkscs",
    "euc-kr": "cp949",
    "gbk": "gb18030",
    "iso-8859-8-i": "iso-8859-8",
    "shift_jis": "cp932",
    "windows-874": "cp874",
    "x-mac-cyrillic": "maccyrillic",
}
_SITEMAP = re.compile(rb"<(?:\w+:)?(?:urlset|sitemapindex)\b")


def is_sitemap(body: bytes) -> bool:
    head = body[:1024]  # most XML is no sitemap, which `in` tells sooner than the pattern
    return (b"urlset" in head or b"sitemapindex" in head) and bool(_SITEMAP.search(head))


def is_misread_sitemap(body: bytes, decoded: Decoded) -> bool:
    """The sitemap parser goes by the XML declaration alone."""
    return is_sitemap(body) and not _lxml_agrees(body, decoded, xml_declaration_label(decoded.text))


def exact_label(body: bytes, decoded: Decoded) -> str | None:
    """The label under which `xmliter_lxml` reads these very bytes as we do."""
    label = _LXML_LABELS.get(decoded.encoding, decoded.encoding)
    return label if _lxml_agrees(body, decoded, label) else None


@lru_cache(maxsize=256)
def nearest_label(encoding: str) -> str | None:
    """A label that lxml knows, though it may stumble over a rare character."""
    label = _LXML_LABELS.get(encoding, encoding)
    return None if _bytes_that_lxml_misreads(encoding, label) is None else label


def _lxml_agrees(body: bytes, decoded: Decoded, label: str) -> bool:
    encoding = decoded.encoding
    if label == UTF8:
        return encoding == UTF8 or (body.isascii() and decoded.text.isascii())
    if label != _LXML_LABELS.get(encoding) and resolve_label(label) != encoding:
        return False
    disputed = _bytes_that_lxml_misreads(encoding, label)
    if disputed is None or any(byte in body for byte in disputed):
        return False
    lacking = _big5_that_lxml_lacks(label) if encoding == "big5" else ()
    if any(code.decode(label) in decoded.text and code in body for code in lacking):
        return False
    # lxml's multi-byte tables, like Python's, lack the vendors' additions.
    return bool(byte_table(encoding)) or body.decode(label, "replace") == decoded.text


@lru_cache(maxsize=256)
def _bytes_that_lxml_misreads(encoding: str, label: str) -> bytes | None:
    """None if the label itself is of no use to lxml or Scrapy."""
    try:
        codecs.lookup(label)
    except LookupError:
        return None
    if not is_whatwg(encoding) or _lxml_reads(b"a", label) != "a":
        return None
    table = byte_table(encoding)
    if table is None:
        return b""
    # Some builds compose a letter and its accent, so each byte is tried after a letter too.
    return bytes(
        byte
        for byte in range(0x80, 0x100)
        for probe in [bytes([byte, 0x61, byte, 0xE1, byte, 0xF9, byte])]
        if _lxml_reads(probe[:1], label) != table[byte]
        or probe[:1].decode(label, "replace") != table[byte]
        or _lxml_reads(probe, label) not in (to_text(probe, encoding), None)
    )


@lru_cache(maxsize=256)
def _big5_that_lxml_lacks(label: str) -> list[bytes]:
    """Some builds reject codes that Python reads, such as one for `／`."""
    lacking = []
    for lead in range(0x81, 0xFF):
        codes = [bytes([lead, trail]) for trail in range(0x40, 0xFF)]
        codes = [code for code in codes if "\ufffd" not in code.decode(label, "replace")]
        if not _lxml_reads(b"".join(codes), label):
            lacking += [code for code in codes if not _lxml_reads(code, label)]
    return lacking


def _lxml_reads(data: bytes, label: str) -> str | None:
    try:
        return etree.fromstring(b"<a>%s</a>" % data, etree.XMLParser(encoding=label)).text
    except (LookupError, etree.XMLSyntaxError):
        return None
