"""Encodings that their structure gives away: UTF-16, UTF-32 and ISO-2022."""

from __future__ import annotations

import re

from ..language.encodings import WIDE, to_text
from ..language.model import least_cost, score
from ..language.tokens import count_non_ascii
from . import priors
from .binary import is_markup
from .page import read

_HEAD_SIZE = 1024
_JUDGED_SIZE = 128
_NOT_TEXT = re.compile("[\x00-\x08\x0e-\x1a\x1c-\x1f\ufffd]")
_CONTROL = re.compile(rb"[\x00-\x08\x0b\x0e-\x1a\x1c-\x1f]")


def guess_wide(body: bytes, label: str | None = None) -> str | None:
    """UTF-16 or UTF-32 without a BOM: controls as 8-bit text, and good text once decoded."""
    head = body[: min(_HEAD_SIZE, len(body) // 2 * 2)]
    if is_markup(head) or not (_CONTROL.search(head) or (label in WIDE and not head.isascii())):
        return None
    costs = {}
    for encoding in WIDE:
        text = to_text(head, encoding).removesuffix("\ufffd")  # it may end inside a character
        if text and not _NOT_TEXT.search(text):
            if text.isascii():
                return encoding
            judged = to_text(head[:_JUDGED_SIZE], encoding).removesuffix("\ufffd")
            words = (word for word in judged.split() if not word.isascii())
            plain = len(judged.encode("ascii", "ignore"))
            costs[encoding] = (least_cost(score(words)) - 4 * plain) / len(head[:_JUDGED_SIZE]) * 2
    best = min(costs, key=costs.__getitem__, default=None)
    return (
        best
        if best
        and costs[best] < (priors.WIDE_TEXT_IF_LABELLED if label in WIDE else priors.WIDE_TEXT)
        else None
    )


def guess_escaped(body: bytes) -> str | None:
    """ISO-2022, whose bytes are all ASCII and so valid in every other encoding too."""
    if 0x1B not in body:
        return None
    if b"\x1b$)C" in body:
        encoding = "iso-2022-kr"
    elif b"\x1b$B" in body or b"\x1b$@" in body:
        encoding = "iso-2022-jp"
    else:
        return None
    reading = read(body, encoding)
    return encoding if reading.errors * 4 < count_non_ascii(reading.text) else None
