"""Cleaning one string: repair, strip, normalize, trim."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass
from typing import NamedTuple

from .invisible import strip_invisible, strip_unexportable
from .normalization import Form, normalize
from .repair import MOST_LAYERS, repair_text
from .triggers import MAY_NEED_WORK

FORMS = ("NFC", "NFKC")

_may_need_work = MAY_NEED_WORK.search
_is_normalized = unicodedata.is_normalized
_URL = re.compile(
    r"(?:[a-zA-Z][a-zA-Z0-9+.-]{1,15}://|//|www\.|mailto:|\.\.?/|/(?=[^ /.?]{1,200}[/.?]\S))"
    r"(?:[^ \t\r\n]+|[^\t\r\n]+/[^\t\r\n/]{1,200}\.(?:jpe?g|png|gif|webp|svg|pdf|html?))"
)


class Options(NamedTuple):
    repair: bool = True
    strip_invisible: bool = True
    normalization: Form | None = "NFC"
    trim: bool = True


class Cleaned(NamedTuple):
    text: str
    repaired: bool = False
    invisible: int = 0


@dataclass(frozen=True, slots=True)
class TextScan:
    """How many garbled words, U+FFFD and needless invisible characters a string holds."""

    mojibake: int
    replacement_chars: int
    invisible: int


def clean_text(
    text: str,
    *,
    repair: bool = True,
    strip_invisible: bool = True,
    normalization: Form | None = "NFC",
    trim: bool = True,
) -> str:
    """Do to one string what the pipeline does. The options mirror the settings.

    >>> clean_text(" 24,99\\u00a0â‚¬\\u200b ")
    '24,99 €'
    """
    if not isinstance(text, str):
        return text
    if normalization == "NFC" and trim and not _may_need_work(text):
        stripped = text.strip()
        if _is_normalized("NFC", stripped):
            return stripped
    if normalization and normalization not in FORMS:
        raise ValueError(f"normalization must be 'NFC', 'NFKC' or None, not {normalization!r}")
    return clean(text, Options(repair, strip_invisible, normalization, trim)).text


def may_need_cleaning(text: str, form: Form | None) -> bool:
    """False if cleaning could at most trim the text."""
    return bool(_may_need_work(text) or (form and not _is_normalized(form, text)))


def clean(text: str, options: Options) -> Cleaned:
    """Clean until nothing changes: a removed character may have been hiding mojibake."""
    form = options.normalization
    current, repaired, invisible = text, False, 0
    for _ in range(MOST_LAYERS):
        if not may_need_cleaning(current, form):
            return Cleaned(current.strip() if options.trim else current, repaired, invisible)
        step = _clean_once(current, options)
        repaired |= step.repaired
        invisible += step.invisible
        if step.text == current:
            return Cleaned(current, repaired, invisible)
        current = step.text
    # Only a crafted string gets here. Leave its mojibake, so that the time stays linear.
    if not options.repair:
        return Cleaned(current)
    tidied = clean(text, options._replace(repair=False))
    return tidied if tidied.text == text else clean(tidied.text, options)


def _clean_once(text: str, options: Options) -> Cleaned:
    repaired, invisible = False, 0
    if _URL.fullmatch(text.strip()):  # any other code point would be another address
        if options.strip_invisible:
            text, invisible = strip_unexportable(text)
    else:
        if options.repair:
            text, garbled = repair_text(text), text
            repaired = text != garbled
        if options.strip_invisible:
            text, invisible = strip_invisible(text)
        if options.normalization and not _URL.fullmatch(text.strip()):
            text = normalize(text, options.normalization)
    return Cleaned(text.strip() if options.trim else text, repaired, invisible)


def scan_text(text: str) -> TextScan:
    """Count what is wrong with a string, without changing it.

    >>> scan_text("CafÃ© cr\\ufffdme\\u200b")
    TextScan(mojibake=1, replacement_chars=1, invisible=1)
    """
    cleaned = clean(text, Options(trim=False))
    mojibake = 0
    if cleaned.repaired:
        sound = set(repair_text(text).split(" "))
        mojibake = max(1, sum(not word.isascii() and word not in sound for word in text.split(" ")))
    return TextScan(mojibake, cleaned.text.count("\ufffd"), cleaned.invisible)
