"""Telling the pieces of one text, as `p ::text` gives them, from a list of separate values.

Values are padded alike, or as `split` leaves them. In running text the spaces stand around the
inline elements: `The <b>quick</b> fox` gives `["The ", "quick", " fox"]`. In doubt a list is
taken for text, since a stray space does less harm than two words run together.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import dropwhile, pairwise, starmap
from typing import Any

from ..text.addresses import is_address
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
    is_text = len(pieces) > 1 and (_has_inline_element(pieces) or _reads_on(pieces))
    return is_text and not all(map(is_address, pieces))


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
    """Each has a space only behind it, or some have one and the others would run together."""
    if all(piece[-1].isspace() for piece in pieces):
        return not pieces[0][0].isspace()
    joints = [left[-1] + right[0] for left, right in pairwise(pieces)]
    touching = list(filter(str.isalnum, joints))
    if all(len(piece.split()) == 1 for piece in pieces):
        return bool(touching)
    # Scripts without capitals join words and endings with no space.
    glued = sum(joint.upper() != joint.lower() for joint in touching)
    return 2 * glued >= len(joints) and len({piece[0].islower() for piece in pieces}) == 1


def _reads_on(pieces: list[str]) -> bool:
    """`["Quick", " foxes jump."]` is padded as `split(",")` would pad it, but is a sentence."""
    padded = [pair for pair in pairwise(pieces) if pair[1][0] == " "]
    if len(padded) < len(pieces) - 1 and any(starmap(_continues, padded)):
        return True
    before, last = pieces[-2:]
    if (last[0].isspace() and last[0] == pieces[0][0]) or not _continues(before, last):
        return False
    return len(pieces) == 2 or any(piece[-1] == " " for piece in pieces[:-1])


def _continues(before: str, piece: str) -> bool:
    if before.rstrip().endswith(_SENTENCE_ENDS) or not (words := piece.split()):
        return False
    return words[0].islower() + (len(words) > 2) + words[-1].endswith(_SENTENCE_ENDS) >= 2


def outer_ends(pieces: Iterable[str]) -> tuple[int, int]:
    """The indexes of the first and the last piece that is not blank."""
    filled = [index for index, piece in enumerate(pieces) if piece.strip()]
    return filled[0], filled[-1]


def trim_ends(cleaned: Cleaned, start: bool, end: bool) -> Cleaned:
    blanks = BLANKS if cleaned.suspect else None  # other white space may be a byte of garble
    text = cleaned.text.lstrip(blanks) if start else cleaned.text
    text = text.rstrip(blanks) if end else text
    return cleaned if text == cleaned.text else cleaned._replace(text=text, trimmed=True)
