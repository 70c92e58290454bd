"""Text as a workbook's XML spells it."""

from __future__ import annotations

import html
import re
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
_CONTROLS = "\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff"
_NEEDS_ESCAPE = re.compile(f"[{_CONTROLS}]|_(?=x[0-9A-Fa-f]{{4}}_)")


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
    escaped = {unescape(match[0]) for match in _ESCAPED.finditer(old)}
    odd = re.escape("".join(sorted({"\r", *escaped})))
    old = old.strip() if text == text.strip() else old
    spellings: dict[str, list[str]] = {}
    for match in re.finditer(f"{_ESCAPED.pattern}|[{odd}]", old):
        spellings.setdefault(unescape(match[0]), []).append(match[0])
    kept = {char: iter(ways) for char, ways in spellings.items() if len(ways) == text.count(char)}

    def spell(char: re.Match[str]) -> str:
        return next(kept[char[0]]) if char[0] in kept else _with_escapes(char[0])

    return re.sub(f"[{odd}{_CONTROLS}]", spell, text)


def _meaning(match: re.Match[str]) -> str:
    if match[1] or match[2]:  # `html.unescape` would read `&#146;` as windows-1252
        return chr(min(0x10FFFF, int(match[1]) if match[1] else int(match[2], 16)))
    return html.unescape(match[0]) if match[0][0] == "&" else unmask(match[3] or "")
