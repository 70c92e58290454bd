"""What a response says about itself: BOM, Content-Type, meta tag, XML declaration, @charset."""

from __future__ import annotations

import codecs
import re
from functools import lru_cache
from typing import Literal, NamedTuple

from ..language.encodings import LONGEST_LABEL, UTF8, WESTERN, WIDE, resolve_label

Kind = Literal["html", "xml", "json", "css", "script", "text"]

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
# Browsers obey a meta tag anywhere in the head, however long its scripts and styles are.
META_WINDOW = 512 * 1024
_MOST_LABELS = 4

_PARAMETER = re.compile(
    r"""(?<![\w-])charset\s*[=:]\s*(?:charset=)?[\\"'\s]*([^;,"'\\]*)|=\s*"[^"]*"|(,)""", re.I
)
_XML_DECLARATION = re.compile(rb"""\s*<\?xml\s[^>]{0,200}?encoding\s*=\s*["']?([\w.:-]+)""", re.I)
_XML_ENCODING = re.compile(r"""\A(\s*<\?xml\s[^>]{0,200}?encoding\s*=\s*["']?)[\w.:-]*""")
_NOT_UTF8 = re.compile(r"""<\?xml\s[^>]{0,200}?encoding\s*=\s*["'](?!utf-8|UTF-8)""")
# https://drafts.csswg.org/css-syntax/#determine-the-fallback-encoding
_CSS_RULE = re.compile(rb"""@charset\s{1,9}["']([\w.:-]+)["']""")
# Comments and scripts are matched whole, so that a meta quoted inside one is passed over.
_META = re.compile(
    rb"<(?:!--(?:-?>|.*?(?:-->|\Z))|(script|style|textarea)(?=[\s>])(?![^<>]{0,300}/>).*?(?:</\1|\Z)"
    rb"""|meta\b([^<>]{0,300}?)(?<![a-z-])charset\s{0,9}=[\s"']{0,9}([\w.:-]+))""",
    re.IGNORECASE | re.DOTALL,
)
_ANY_META = re.compile(rb"<(?:meta|META|Meta)\b[^<>]{0,300}?(?i:charset)[^<>]{0,300}")
_PROSE_META = re.compile(rb"""(?:name|property)\s*=\s*["']?(?!content-?type|charset)\w""", re.I)
_JSON_START = re.compile(rb'\s*(?:\{\s*["}]|\[\s*(?:[\[\]{"]|-?[\d.]+\s*[,\]]))')
_MARKUP_START = re.compile(rb"\s*<(?:(\?xml)|[!a-z])", re.IGNORECASE)
_SCRIPT_TYPES = ("javascript", "ecmascript", "typescript")


class Label(NamedTuple):
    written: str
    encoding: str | None  # None if the label names no character set


class Header(NamedTuple):
    kind: Kind | None  # None if the media type does not say
    labels: tuple[Label, ...]
    says_utf8: bool
    is_text: bool  # an SVG is XML, but is a picture to be stored as it came


class Labels(NamedTuple):
    """Every claim that a response makes, as written."""

    bom: str | None
    header: str | None
    meta: str | None


def read_labels(body: bytes, content_type: str) -> Labels:
    bom, _, end = find_bom(body)
    header = parse_content_type(content_type[:LONGEST_HEADER])
    body = body[end : end + META_WINDOW]
    meta = find_meta(body, document_kind(body, header.kind))
    written = ", ".join(label.written for label in header.labels)
    return Labels(bom, written or None, meta.written if meta else None)


def find_bom(body: bytes) -> tuple[str | None, int, int]:
    """The encoding that a byte order mark names, how many marks there are, and where they end."""
    for bom, encoding in BOMS.items():
        if body.startswith(bom):
            marks = re.match(b"(?:%s){1,1000}" % re.escape(bom), body)
            assert marks
            return encoding, marks.end() // len(bom), marks.end()
    return None, 0, 0


@lru_cache(maxsize=256)
def parse_content_type(value: str) -> Header:
    """Read a Content-Type, or several joined by commas.

    The last header leads (https://fetch.spec.whatwg.org/#content-type-header), and within one
    header the first charset (https://mimesniff.spec.whatwg.org/#parse-a-mime-type).
    """
    headers: list[list[str]] = [[]]
    for match in _PARAMETER.finditer(value):
        if match[2]:
            headers.insert(0, [])
        elif written := (match[1] or "").strip():
            headers[0].append(written)
    labels: dict[str, Label] = {}
    for text in (text for header in headers for text in header):
        encoding = resolve_label(text) or resolve_label(text.split()[0])
        labels.setdefault(encoding or text, Label(text[:LONGEST_LABEL], encoding))
    media_types = [part.partition(";")[0].strip().lower() for part in value.split(",")]
    kind = next(filter(None, map(_kind_of, media_types)), None)
    is_text = bool(kind) and not media_types[0].startswith(("image/", "audio/", "video/", "model/"))
    says_utf8 = next(iter(labels), None) == UTF8
    return Header(kind, tuple(labels.values())[:_MOST_LABELS], says_utf8, is_text)


def _kind_of(media_type: str) -> Kind | None:
    name = media_type.partition(" ")[0]
    if name.endswith(("html", "html+xml")):
        return "html"
    if name.endswith("xml"):
        return "xml"
    if "json" in name:
        return "json"
    if name == "text/css":
        return "css"
    if name.endswith(_SCRIPT_TYPES):
        return "script"
    return "text" if name.startswith("text/") else None


def document_kind(body: bytes, declared: Kind | None) -> Kind:
    """JSON and XML are often served as HTML or plain text, so their first bytes count too."""
    if declared in ("json", "xml", "css"):
        return declared
    if _JSON_START.match(body, 0, 256):
        return "json"
    if declared in ("html", "script"):
        return declared
    if markup := _MARKUP_START.match(body, 0, 256):
        return "xml" if markup[1] else declared or "html"
    return "css" if body.startswith(b"@charset") else "text"


def find_meta(body: bytes, kind: Kind) -> Label | None:
    """The document's own label. A late or malformed one counts too."""
    if kind == "css":
        rule = _CSS_RULE.match(body)
        return _meta_label(rule[1]) if rule else None
    if kind not in ("html", "xml"):
        return None
    declaration = _XML_DECLARATION.match(body, 0, 1024)
    if kind == "xml" and declaration:
        return _meta_label(declaration[1])
    tag = _find_meta_tag(body, META_WINDOW if kind == "html" else 1024)
    return _meta_label(declaration[1]) if declaration and not (tag and tag.encoding) else tag


def _find_meta_tag(body: bytes, window: int) -> Label | None:
    unknown, start = None, 0
    while candidate := _ANY_META.search(body, start, window):
        for match in _META.finditer(body, start, window):
            start = match.end()
            if match[3] and not _PROSE_META.search(match[2]):
                if (label := _meta_label(match[3])).encoding:
                    return label
                unknown = unknown or label
            if start > candidate.start():
                break
        else:
            break
    return unknown


@lru_cache(maxsize=256)
def _meta_label(raw: bytes) -> Label:
    written = raw[:LONGEST_LABEL].decode("ascii")
    encoding = resolve_label(written)
    # https://html.spec.whatwg.org/#prescan-a-byte-stream-to-determine-its-encoding
    if encoding in WIDE:
        encoding = UTF8
    return Label(written, WESTERN if encoding == "x-user-defined" else encoding)


def declare_utf8(text: str) -> str:
    """Make an XML declaration, if the text has one, say UTF-8."""
    return _XML_ENCODING.sub(r"\1utf-8", text, count=1)


def declares_another_encoding(text: str) -> bool:
    return _NOT_UTF8.match(text) is not None


def xml_declaration_label(text: str) -> str:
    """What an XML parser would take the document's encoding to be."""
    declaration = _XML_ENCODING.match(text)
    return declaration[0].removeprefix(declaration[1]).lower() if declaration else UTF8
