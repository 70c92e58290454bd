"""What a response says about itself: BOM, Content-Type, meta tag, XML declaration."""

from __future__ import annotations

import codecs
import re
from functools import lru_cache
from typing import Literal, NamedTuple

from . import whatwg
from .charsets import LATIN1, LONGEST_LABEL, UTF8, WIDE, resolve_label

Kind = Literal["html", "xml", "json", "text"]

# The UTF-32LE mark begins with the UTF-16LE one, so it comes first.
BOMS = {
    codecs.BOM_UTF32_LE: "utf-32le",
    codecs.BOM_UTF32_BE: "utf-32be",
    codecs.BOM_UTF8: UTF8,
    codecs.BOM_UTF16_LE: "utf-16le",
    codecs.BOM_UTF16_BE: "utf-16be",
}
ANY_BOM = tuple(BOMS)
LONGEST_HEADER = 1024
LATE_META_WINDOW = 32 * 1024
_MOST_LABELS = 4

_PARAMETER = re.compile(
    r"""charset\s*[=:]\s*(?:charset=)?[\\"'\s]*([^;,"'\\]*)|=\s*"[^"]*\"""", re.IGNORECASE
)
_XML_DECLARATION = re.compile(
    rb"""\s*<\?xml\s[^>]{0,200}?encoding\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE
)
_XML_ENCODING = re.compile(r"""\A(\s*<\?xml\s[^>]{0,200}?encoding\s*=\s*["']?)[\w.:-]*""")
_NOT_UTF8 = re.compile(r"""<\?xml\s[^>]{0,200}?encoding\s*=\s*["'](?!utf-8|UTF-8)""")
# Comments and scripts are matched whole, so that a meta quoted inside one is passed over.
_LOOSE_META = re.compile(
    rb"<(?:!--.*?(?:-->|\Z)|(script|textarea)\b.*?(?:</\1|\Z)"
    rb"""|meta\b([^<>]{0,300}?)charset\s{0,9}=[\s"']{0,9}([\w.:-]+))""",
    re.IGNORECASE | re.DOTALL,
)
_ANY_META_CHARSET = re.compile(rb"<meta\b[^<>]{0,300}?charset", re.IGNORECASE)
_PROSE_META = re.compile(rb"""(?:name|property)\s*=\s*["']?(?!content-?type|charset)\w""", re.I)
_JSON_START = re.compile(rb'\s*(?:\{\s*["}]|\[\s*(?:[\[\]{"]|-?[\d.]+\s*[,\]]))')
_MARKUP_START = re.compile(rb"\s*<(?:(\?xml)|[!a-z])", re.IGNORECASE)


class Label(NamedTuple):
    written: str
    encoding: str | None  # None if the label names no character set


class Header(NamedTuple):
    kind: Kind | None  # None if the media type does not say
    labels: tuple[Label, ...]
    says_utf8: bool


class Labels(NamedTuple):
    """Every claim that a response makes, as written."""

    bom: str | None
    header: str | None
    meta: str | None


def read_labels(body: bytes, content_type: str) -> Labels:
    bom, _, end = find_bom(body)
    header = parse_content_type(content_type[:LONGEST_HEADER])
    body = body[end:]
    meta = find_meta(body, document_kind(body, header.kind))
    written = ", ".join(label.written for label in header.labels)
    return Labels(bom, written or None, meta.written if meta else None)


def find_bom(body: bytes) -> tuple[str | None, int, int]:
    """The encoding that a byte order mark names, how many marks there are, and where they end."""
    for bom, encoding in BOMS.items():
        if body.startswith(bom):
            end = len(bom)
            while body.startswith(bom, end):
                end += len(bom)
            return encoding, end // len(bom), end
    return None, 0, 0


@lru_cache(maxsize=256)
def parse_content_type(value: str) -> Header:
    """Read a Content-Type, or several joined by commas. As in Fetch, the last charset leads."""
    written = [match[1].strip() for match in _PARAMETER.finditer(value) if match[1]]
    labels: dict[str, Label] = {}
    for text in filter(None, reversed(written)):
        encoding = resolve_label(text) or resolve_label(text.split()[0])
        labels.setdefault(encoding or text, Label(text[:LONGEST_LABEL], encoding))
    media_types = (part.partition(";")[0].strip().lower() for part in value.split(","))
    kind = next(filter(None, map(_kind_of, media_types)), None)
    return Header(kind, tuple(labels.values())[:_MOST_LABELS], next(iter(labels), None) == UTF8)


def _kind_of(media_type: str) -> Kind | None:
    if "html" in media_type:
        return "html"
    if media_type.endswith("xml"):
        return "xml"
    if "json" in media_type:
        return "json"
    return "text" if media_type.startswith("text/") or "script" in media_type else None


def document_kind(body: bytes, declared: Kind | None) -> Kind:
    """JSON and XML are often served as HTML or plain text, so their first bytes count too."""
    if declared in ("json", "xml"):
        return declared
    if _JSON_START.match(body, 0, 256):
        return "json"
    if declared == "html":
        return declared
    if markup := _MARKUP_START.match(body, 0, 256):
        return "xml" if markup[1] else declared or "html"
    return "text"


def find_meta(body: bytes, kind: Kind) -> Label | None:
    """The document's own label: the one a browser finds, else a late or malformed one."""
    if kind not in ("html", "xml"):
        return None
    if encoding := whatwg.prescan(body):
        return Label(encoding, encoding)
    if match := _XML_DECLARATION.match(body, 0, 1024):
        return _meta_label(match[1])
    head = body[:LATE_META_WINDOW]
    if kind == "xml" or not _ANY_META_CHARSET.search(head):
        return None
    for match in _LOOSE_META.finditer(head):
        if match[3] and not _PROSE_META.search(match[2]):
            return _meta_label(match[3])
    return None


def _meta_label(raw: bytes) -> Label:
    written = raw[:LONGEST_LABEL].decode("ascii")
    encoding = resolve_label(written)
    # https://html.spec.whatwg.org/#prescan-a-byte-stream-to-determine-its-encoding
    if encoding in WIDE:
        encoding = UTF8
    return Label(written, LATIN1 if encoding == "x-user-defined" else encoding)


def declare_utf8(text: str) -> str:
    """Make an XML declaration, if the text has one, say UTF-8."""
    return _XML_ENCODING.sub(r"\1utf-8", text, count=1)


def declares_another_encoding(text: str) -> bool:
    return _NOT_UTF8.match(text) is not None


def xml_declaration_label(text: str) -> str:
    """What an XML parser would take the document's encoding to be."""
    declaration = _XML_ENCODING.match(text)
    return declaration[0].removeprefix(declaration[1]).lower() if declaration else UTF8
