"""XML as tokens that keep their own spelling. A parser would refuse the NULs that need removing."""

from __future__ import annotations

import re
from collections import defaultdict, deque
from xml.sax.saxutils import escape

Token = re.Match[str]

_ATTRIBUTE = re.compile(r"""\s([^\s<>="']+)\s*=\s*("[^"<]*"|'[^'<]*')""")
TAG = re.compile(
    r"<!\[CDATA\[(?P<cdata>.*?)(?:\]\]>|(?P<unclosed>\Z))"
    r"""|<!DOCTYPE(?:[^<>\["']|"[^"<]*"|'[^'<]*')*\[.*?(?:\]\s*>|(?P<endless>\Z))"""
    r"|<!--.*?(?:-->|\Z)|<\?[^<]*?\?>|<[?!][^<>]*>"
    r"|</(?P<close>[^<>]*)>"
    # An attribute may hold `>`. Scrapy writes any key as a name, so a tag may hold anything else.
    r"""|<(?P<open>[^\s<>/!?]+)
        (?:(?:\s+[^\s<>="']+\s*=\s*(?:"[^"<]*"|'[^'<]*'))+\s*|[\s/!?][^<>]*?)??(?P<empty>/)?>"""
    r"|(?P<stray><)",
    re.DOTALL | re.VERBOSE,
)
TOKEN = re.compile(f"(?P<text>[^<]+)|{TAG.pattern}", TAG.flags)
_REFERENCE = re.compile(r"&(?:#([0-9]{1,7})|#x([0-9a-fA-F]{1,6})|(amp|lt|gt|quot|apos));|&")
_ENTITIES = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'"}
_MAY_BE_ESCAPED = re.compile("""[\t\r\n"']""")
_SPELLING = re.compile(rf"{_MAY_BE_ESCAPED.pattern}|&#?\w+;")


def attributes(tag: str) -> list[tuple[str, str]]:
    """
    >>> dict(attributes('<a b="c &amp; d" e = ">">'))
    {'b': 'c & d', 'e': '>'}
    """
    found = _ATTRIBUTE.findall(tag) if "=" in tag else ()
    return [(name, unescape(quoted[1:-1]) or quoted[1:-1]) for name, quoted in found]


def has_attributes(tag: str) -> bool:
    return "=" in tag and _ATTRIBUTE.search(tag) is not None


def text_of(xml: str) -> str | None:
    """None if it has any markup besides CDATA."""
    texts = [unescape(t["text"]) if t["text"] else t["cdata"] for t in TOKEN.finditer(xml)]
    return None if None in texts else "".join(filter(None, texts))


def unescape(text: str) -> str | None:
    """None if an & starts no known reference."""

    def replace(match: Token) -> str:
        if match[3]:
            return _ENTITIES[match[3]]
        return chr(int(match[1]) if match[1] else int(match[2] or "", 16))  # a bare & raises

    try:
        return _REFERENCE.sub(replace, text) if "&" in text else text
    except ValueError:
        return None


def spell_like(text: str, old: Token) -> str:
    if old["cdata"]:
        return "<![CDATA[" + text.replace("]]>", "]]]]><![CDATA[>") + "]]>"
    new = _with_escapes_of(old[0], escape(text)) if "&" in old[0] else escape(text)
    return new.encode("ascii", "xmlcharrefreplace").decode() if old[0].isascii() else new


def _with_escapes_of(old: str, new: str) -> str:
    spellings: dict[str | None, deque[str]] = defaultdict(deque)
    for spelling in _SPELLING.findall(old):
        spellings[unescape(spelling)].append(spelling)
    return _MAY_BE_ESCAPED.sub(lambda c: left.popleft() if (left := spellings[c[0]]) else c[0], new)


def has_both_returns(token: Token, text: str) -> bool:
    """A parser keeps `&#13;` but no bare CR. Trimming would lose count of which is which."""
    return 0 < token[0].count("\r") < text.count("\r")
