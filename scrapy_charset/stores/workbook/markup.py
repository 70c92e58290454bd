"""Text as a workbook's XML spells it."""

from __future__ import annotations

import html
import re
from collections import Counter
from xml.parsers import expat
from xml.sax.saxutils import escape

NS = r"(?:[\w.-]+:)?"
# No UTF-8 holds these, so they can stand for the brackets that are not markup.
_LESS, _GREATER = "\ud800", "\ud801"
_UNPARSED = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)", re.DOTALL)
_SPELT = re.compile(
    rf"&(?:#(\d{{1,7}})|#x([0-9a-fA-F]{{1,6}})|\w+);"
    rf"|{_LESS}!\[CDATA\[(.*?)\]\]{_GREATER}|{_LESS}!--.*?--{_GREATER}",
    re.DOTALL,
)
# How Excel spells the characters that XML cannot hold.
_ESCAPED = re.compile("_x([0-9A-Fa-f]{4})_")
_CHARACTER = re.compile("_x[0-9A-Fa-f]{4}_|.", re.DOTALL)
_NEEDS_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def element(name: str) -> str:
    """A pattern whose groups are the attributes and any content."""
    return rf"<{NS}{name}(\s[^<>]*?|)(?:/>|>((?s:.*?))</{NS}{name}\s*>)"


def mask(xml: str) -> str:
    """Hide CDATA's and comments' brackets, so that every < starts a tag. Offsets stay the same."""
    return _UNPARSED.sub(lambda match: match[0].replace("<", _LESS).replace(">", _GREATER), xml)


def unmask(xml: str) -> str:
    return xml.replace(_LESS, "<").replace(_GREATER, ">")


def is_well_formed(masked: str) -> bool:
    try:
        expat.ParserCreate().Parse(f"<a>{unmask(masked)}</a>", True)
    except expat.ExpatError:
        return False
    return True


def read_text(masked: str) -> str:
    return unescape(_parsed(masked))


def _parsed(masked: str) -> str:
    text = masked.replace("\r\n", "\n").replace("\r", "\n") if "\r" in masked else masked
    return _SPELT.sub(_meaning, text) if "&" in text or _LESS in text else text


def unescape(text: str) -> str:
    return _ESCAPED.sub(lambda match: chr(int(match[1], 16)), text) if "_x" in text else text


def spell_text(text: str, like: str) -> str:
    """Each character as it was in *like*: some readers take `_x000D_` and `_x1024_` literally."""
    old = _parsed(like)
    spelt = _with_spellings(text, old) if "_x" in old or "\r" in old else ""
    if not spelt or unescape(spelt) != text:
        spelt = _with_escapes(text)
    return escape(spelt, {"\r": "&#13;"})


def _with_escapes(text: str) -> str:
    return _NEEDS_ESCAPE.sub(lambda char: f"_x{ord(char[0]):04X}_", text)


def _with_spellings(text: str, old: str) -> str:
    """Where cleaning changed how often a character occurs, nothing tells which one had which."""
    spellings: dict[str, list[str]] = {}
    for spelling in _CHARACTER.findall(old.strip() if text == text.strip() else old):
        spellings.setdefault(unescape(spelling), []).append(spelling)
    counts = Counter(text)
    kept = {char: iter(found) for char, found in spellings.items() if len(found) == counts[char]}
    return "".join(next(kept[char]) if char in kept else _with_escapes(char) for char in text)


def _meaning(match: re.Match[str]) -> str:
    if match[1] or match[2]:  # `html.unescape` would read `&#146;` as windows-1252
        return chr(min(0x10FFFF, int(match[1]) if match[1] else int(match[2], 16)))
    return html.unescape(match[0]) if match[0][0] == "&" else unmask(match[3] or "")
