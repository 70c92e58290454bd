"""Repairing the text of a whole page, and leaving its markup and its links as they are."""

from __future__ import annotations

import html
import re
from typing import NamedTuple

from .clean import REPAIR_ONLY, Cleaned, clean
from .evidence import Evidence, vouched_for
from .misreadings import Misreading

# What stands between two tags or quotation marks.
_PIECE = re.compile(r"""[^<>"\n]+""")
_ESCAPE = re.compile(r"&#?\w{2,9};|(?<!\\)\\u[0-9a-fA-F]{4}")
_LINK = re.compile(r"(?:href|src|srcset|action|<loc)\s*[=>]\s*[\"']?\Z", re.IGNORECASE)
_BARE_LINK = re.compile(
    r"""((?:href|src|action)=(?:'[^']*'|[^\s']+)|https?://\S+)""", re.IGNORECASE
)
_SYNTAX = re.compile("""[<>"'&\\\\]""")


class Mended(NamedTuple):
    text: str
    misreadings: tuple[Misreading, ...]


def mend_document(text: str, stated: Evidence) -> Mended | None:
    """None if nothing in it is garbled. Its pieces are judged together, as an item's are."""
    pieces = {
        piece
        for match in _PIECE.finditer(text)
        if not match[0].isascii() or _ESCAPE.search(match[0])
        for piece in _BARE_LINK.split(match[0])[::2]
    }
    repaired = _repair_all(pieces, stated)
    if vouched := vouched_for(layer for done in repaired.values() for layer in done.layers[:1]):
        repaired = _repair_all(pieces, {**vouched, **stated})

    def replace(match: re.Match[str]) -> str:
        if _LINK.search(text, max(0, match.start() - 12), match.start()):
            return match[0]
        parts = _BARE_LINK.split(match[0])
        parts[::2] = (repaired[part].text if part in repaired else part for part in parts[::2])
        return "".join(parts)

    if not repaired or (mended := _PIECE.sub(replace, text)) == text:
        return None
    misreadings = {layer.misreading for done in repaired.values() for layer in done.layers}
    return Mended(mended, tuple(sorted(misreadings)))


def _repair_all(pieces: set[str], evidence: Evidence) -> dict[str, Cleaned]:
    repaired = {}
    for piece in pieces:
        plain = _ESCAPE.sub(_unescape, piece)
        done = clean(plain, REPAIR_ONLY, evidence)
        # The second byte of a Shift_JIS or GBK character can be a backslash.
        if done.layers and _SYNTAX.findall(done.text) == _SYNTAX.findall(plain):
            repaired[piece] = done
    return repaired


def _unescape(match: re.Match[str]) -> str:
    """Garble is often spelt `&Atilde;&copy;`. Escapes that syntax depends on are kept."""
    char = chr(int(match[0][2:], 16)) if match[0][0] == "\\" else html.unescape(match[0])
    is_plain = len(char) == 1 and char >= "\x80" and not "\ud800" <= char <= "\udfff"
    return char if is_plain and char not in "\u2028\u2029\ufffd" else match[0]
