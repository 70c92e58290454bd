"""Decoding the HTML entities and `\\u` escapes that JSON-LD and APIs leave in plain text."""

from __future__ import annotations

import html
import json
import re
from html.entities import html5

from .addresses import may_be_address

_MOST_LAYERS = 8
_ESCAPES = re.compile(
    r"""
      (?P<link> (?: :// | www\. | \?[\w%.\[\]-]{1,200}= )            # its `&amp;` is not ours,
        (?: [^\s"&] | & (?:amp;|\#0?38;){0,8} (?!\#?\w{1,32};) )* )  # but `&nbsp;` ends it
    | & (?P<name> [a-zA-Z][a-zA-Z0-9]{1,31}; )                       # `&copy=2` has no semicolon
    | (?P<numbers> (?: &\#\d{1,7}; | &\#[xX][0-9a-fA-F]{1,6}; | \\u[0-9a-fA-F]{4} )+ )
    """,
    re.VERBOSE | re.ASCII,
)
_NUMBER = re.compile(r"&#(\d+);|&#[xX](\w+);|\\u(\w{4})")
# Nothing that an exporter cannot write. The C1 controls are bytes of garble, which repair needs.
_UNWRITABLE = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff\ufffe\uffff]")
_NOT_PLAIN_TEXT = re.compile(
    r"""
      </? [a-zA-Z][\w:-]* (?: > | [\s/] [^<>=]* [>=] )       # a tag
    | < [!?] [-\[a-zA-Z]                                     # a comment or a declaration
    | \{ \s* " [^"{]* " \s* :                                # a JSON object, even a part of one
    | (?: \b[A-Z]: | ^\s* (?: [a-z]: | \.\.? | %\w+% ) ) \\  # the start of a Windows path
    | \\ (?! u[0-9a-fA-F]{4} | ["'/] | [nrt](?![a-z]) )      # a backslash that starts no escape
    """,
    re.VERBOSE,
)


def may_be_escaped(text: str) -> bool:
    return "\\u" in text or ("&" in text and ";" in text)


def unescape(text: str) -> str:
    """Also what was escaped several times over. Addresses, paths, markup and JSON stay as they are.

    >>> unescape("baker&amp;#8217;s caf\\\\u00e9"), unescape("<b>Black &amp; Decker</b>")
    ('baker’s café', '<b>Black &amp; Decker</b>')
    """
    if not may_be_escaped(text):
        return text
    if may_be_address(text) or _is_json(text, starts='[{"' if "\\" in text else "[{"):
        return text
    plain = text
    for _ in range(_MOST_LAYERS):
        # Asked of each layer: `&lt;b&gt;` must not become a tag.
        if _NOT_PLAIN_TEXT.search(plain) or _is_json(plain, starts="[{"):
            return text
        plain, escaped = _ESCAPES.sub(_decode, plain), plain
        if plain == escaped:
            return plain
    return text


def _is_json(text: str, starts: str) -> bool:
    if text.lstrip()[:1] not in starts:
        return False
    try:
        json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return False
    return True


def _decode(match: re.Match[str]) -> str:
    if match["link"]:
        return match[0]
    if match["name"]:
        return html5.get(match["name"], match[0])
    # In a run, since the halves of an emoji are escaped one by one.
    halves = _NUMBER.sub(_character, match[0]).encode("utf-16-le", "surrogatepass")
    decoded = halves.decode("utf-16-le", "surrogatepass")
    return match[0] if _UNWRITABLE.search(decoded) else decoded


def _character(match: re.Match[str]) -> str:
    code = int(match[1]) if match[1] else int(match[2] or match[3], 16)
    if match[0][0] == "&" and 0x80 <= code <= 0x9F:
        return html.unescape(match[0])  # browsers take these for windows-1252
    return chr(code) if code <= 0x10FFFF else match[0]
