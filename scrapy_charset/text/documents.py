"""Repairing the text of a whole page, and leaving its markup and its links as they are."""

from __future__ import annotations

import html
import re
from itertools import islice
from typing import NamedTuple

from .addresses import is_address
from .evidence import Evidence, is_settled, vouched_for
from .links import starts_a_link
from .misreadings import Misreading
from .priors import JUDGED_PIECES
from .repair import repair
from .screening import may_be_garbled
from .undoing import Layer

# What stands between two tags or quotation marks.
_PIECE = re.compile(r"""[^<>"\n]+""")
_ESCAPE = re.compile(r"&#?\w{2,9};|(?<!\\)\\u[0-9a-fA-F]{4}")
_ESCAPED_AMPERSAND = re.compile("&(?:amp;)+")
_STARTS_A_PAIR = re.compile(r"(&#?\w{2,9};|\\u[0-9a-fA-F]{4})(?=[&\\\x80-\U0010ffff])", re.ASCII)
# U+FFFD in a word. Alone, or after another escape, it is rather a program that names it.
_ESCAPED_LOSS = re.compile(
    r"[&\\](?<=[^\W\d_].)(?<!\\..)(?<!\\u.{5})(?i:#65533;|#xfffd;|ufffd)|&(?i:#65533|#xfffd);[^\W\d_]"
)
# Links without quotation marks, and a script's ranges of characters, such as `[\u0080-\u00ff]`.
_NO_TEXT = re.compile(
    r"""((?:href|src|action)=(?:'[^']*'|[^\s']+)|https?:\\?/\\?/\S+"""
    r"|\[[^][ ]{0,200}?\\u\w{4}-\\u\w{4}[^][ ]{0,200}\])",
    re.IGNORECASE,
)
_SYNTAX = re.compile("""[<>"'&\\\\\ufffe\uffff]""")  # XML forbids the last two


class Mended(NamedTuple):
    text: str
    misreadings: tuple[Misreading, ...]


def mend_document(text: str, stated: Evidence, *, only_utf8: bool = False) -> Mended | None:
    """None if nothing in it is garbled."""
    repaired, misreadings = _repair_pieces(text, stated, only_utf8)

    def replace(match: re.Match[str]) -> str:
        if match[0].isascii() and not _ESCAPE.search(match[0]):
            return match[0]
        if starts_a_link(text, match.start()):
            return match[0]
        parts = _NO_TEXT.split(match[0])
        parts[::2] = map(repaired.get, parts[::2], parts[::2])
        return "".join(parts)

    if not repaired or (mended := _PIECE.sub(replace, text)) == text:
        return None
    return Mended(mended, tuple(sorted(misreadings)))


def has_escaped_garble(text: str, stated: Evidence) -> bool:
    """Is there garble that only shows once `&Atilde;&copy;` and the like are decoded?"""
    text = _ESCAPED_AMPERSAND.sub("&", text)
    if _ESCAPED_LOSS.search(text):
        return True
    firsts = map(_ESCAPE.match, set(_STARTS_A_PAIR.findall(text)))
    if not any(_unescape(first).isalpha() for first in firsts if first):
        return False  # garble starts with a letter, and source code spells out lone controls
    plain = _ESCAPE.sub(_unescape, text)
    return may_be_garbled(plain) and mend_document(text, stated) is not None


def _repair_pieces(
    text: str, stated: Evidence, only_utf8: bool
) -> tuple[dict[str, str], set[Misreading]]:
    """Judged together, as an item's strings are. The layers hold copies of the page, so they go."""
    pieces = {
        piece: _ESCAPE.sub(_unescape, piece)
        for whole in dict.fromkeys(_PIECE.findall(text))
        if not whole.isascii() or _ESCAPE.search(whole)
        for piece in _NO_TEXT.split(whole)[::2]
    }
    repaired, layers = _repair_all(pieces, stated, only_utf8)
    # Many pieces are joined by line breaks, which none has of its own. Then all were judged.
    is_done = any("\n" in found[0].before and is_settled(found[0]) for found in layers)
    if not is_done and (vouched := vouched_for(found[0] for found in layers)):
        repaired, layers = _repair_all(pieces, {**vouched, **stated}, only_utf8)
    return repaired, {layer.misreading for found in layers for layer in found}


def _repair_all(
    pieces: dict[str, str], evidence: Evidence, only_utf8: bool
) -> tuple[dict[str, str], list[tuple[Layer, ...]]]:
    """What each garbled piece becomes, and the layers of each repair."""
    plain = [text for text in pieces.values() if not (text.isascii() or is_address(text))]
    doubted = plain if evidence else list(islice(filter(may_be_garbled, plain), JUDGED_PIECES + 1))
    if len(doubted) > JUDGED_PIECES:  # then they are settled on a sample, as one long value is
        results = [repair("\n".join(plain), evidence, only_utf8=only_utf8)]
        texts = dict(zip(plain, results[0].text.split("\n"), strict=True))
    else:
        results = [repair(text, evidence, only_utf8=only_utf8) for text in doubted]
        texts = {text: result.text for text, result in zip(doubted, results, strict=True)}
    repaired = {
        piece: new
        for piece, old in pieces.items()
        # The second byte of a Shift_JIS or GBK character can be a backslash.
        if (new := texts.get(old, old)) != old and _SYNTAX.findall(new) == _SYNTAX.findall(old)
    }
    return repaired, [result.layers for result in results if result.layers]


def _unescape(match: re.Match[str]) -> str:
    """Garble is often spelt `&Atilde;&copy;`. Escapes that syntax depends on are kept."""
    char = chr(int(match[0][2:], 16)) if match[0][0] == "\\" else html.unescape(match[0])
    is_plain = len(char) == 1 and char >= "\x80" and not "\ud800" <= char <= "\udfff"
    return char if is_plain and char not in "\u2028\u2029\ufffd" else match[0]
