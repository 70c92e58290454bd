"""Telling the pieces of one text, as `p ::text` gives them, from a list of separate values.

Values are padded alike, or as `split` leaves them. In running text the spaces stand around the
inline elements: `The <b>quick</b> fox` gives `["The ", "quick", " fox"]`. In doubt a list is
taken for text, since a stray space does less harm than two words run together.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import dropwhile, pairwise
from typing import Any

from ..text.clean import Cleaned
from ..text.proposals import BLANKS

_SENTENCE_ENDS = (".", "!", "?", "…")


def is_running_text(members: Sequence[Any]) -> bool:
    """
    >>> is_running_text(["The ", "quick", " fox."]), is_running_text("a, b".split(","))
    (True, False)
    """
    if len(members) < 2 or not isinstance(members[0], str):
        return False
    try:
        text = "".join(members)
    except TypeError:
        return False
    if len(text) == sum(map(len, map(str.strip, members))) or text.isspace():
        return False
    pieces = [piece for piece in dropwhile(_is_blank, members) if piece]
    return len(pieces) > 1 and (_has_inline_element(pieces) or _ends_a_sentence(pieces))


def _is_blank(piece: str) -> bool:
    return not piece.strip()


def _has_inline_element(pieces: list[str]) -> bool:
    for at, (before, piece) in enumerate(pairwise(pieces), 2):
        if piece[0].isspace():
            if before[-1] == ":" and not piece.isspace():  # <b>Note:</b> text
                return True
        elif before[-1].isspace() and not _is_layout(before):
            text_goes_on = at < len(pieces) and not pieces[at][0].isalnum()
            if text_goes_on and not piece[-1].isspace():
                return True
            if "\n" not in before[len(before.rstrip()) :]:
                return not _are_values(pieces)
    return False


def _is_layout(piece: str) -> bool:
    """The indentation between two tags."""
    return "\n" in piece and piece.isspace()


def _are_values(pieces: list[str]) -> bool:
    """Each has a space behind it, or they are single words of which only some have one."""
    if all(piece[-1].isspace() for piece in pieces):
        return True
    touch = any(left[-1].isalnum() and right[0].isalnum() for left, right in pairwise(pieces))
    return touch and all(len(piece.split()) == 1 for piece in pieces)


def _ends_a_sentence(pieces: list[str]) -> bool:
    """`["Quick", " foxes jump."]` is padded as `split(",")` would pad it, but reads on."""
    before, last = pieces[-2:]
    is_padded_alike = last[0].isspace() and last[0] == pieces[0][0]
    if is_padded_alike or before.rstrip().endswith(_SENTENCE_ENDS) or not (words := last.split()):
        return False
    signs = words[0].islower() + (len(words) > 2) + words[-1].endswith(_SENTENCE_ENDS)
    return signs >= 2 and (len(pieces) == 2 or any(piece[-1] == " " for piece in pieces[:-1]))


def outer_ends(pieces: Iterable[str]) -> tuple[int, int]:
    """The indexes of the first and the last piece that is not blank."""
    filled = [index for index, piece in enumerate(pieces) if piece.strip()]
    return filled[0], filled[-1]


def trim_ends(cleaned: Cleaned, start: bool, end: bool) -> Cleaned:
    blanks = BLANKS if cleaned.suspect else None  # other white space may be a byte of garble
    text = cleaned.text.lstrip(blanks) if start else cleaned.text
    text = text.rstrip(blanks) if end else text
    return cleaned if text == cleaned.text else cleaned._replace(text=text, trimmed=True)
