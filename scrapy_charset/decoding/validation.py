"""Does an encoding hold for a page? Each rule gives a Reading, or the reason why not."""

from __future__ import annotations

from . import detection, rivals, utf8
from .binary import is_markup
from .charsets import (
    UTF8,
    WIDE,
    is_ebcdic,
    is_seven_bit,
    read,
    to_text,
)
from .detection import Detector
from .oddities import misspellings, oddities
from .page import Page
from .result import Reading


def check(page: Page, encoding: str, detector: Detector) -> Reading | str:
    """Check a label."""
    if encoding in WIDE:
        return _check_wide(page, encoding)
    if page.is_ascii:
        return _check_ascii(page, encoding)
    if encoding == UTF8:
        return utf8.check(page, detector, labelled=True)
    if page.utf8 is not None:
        if utf8.is_chance(page, encoding):
            return read(page.body, encoding)
        return "the bytes are valid UTF-8"
    return _check_legacy(page, encoding, detector)


def check_bom(page: Page, encoding: str, detector: Detector) -> Reading | str:
    """A mark is false when a template saved with one is filled in another encoding."""
    if encoding == UTF8:
        return utf8.check(page, detector, labelled=True)
    return "the bytes are 8-bit markup" if is_markup(page.body) else read(page.body, encoding)


def check_guess(page: Page, encoding: str, *, trusted: bool) -> Reading | str:
    """Check a detector's answer. The user's own detector may know a language that we do not."""
    reading = page.read(encoding)
    if trusted and not reading.errors:
        return reading
    if _is_nonsense(page, encoding):
        return "it reads as nonsense"
    return _finish_legacy(page, reading, has_utf8=page.has_utf8_beside(encoding))


def _is_nonsense(page: Page, encoding: str) -> bool:
    if page.oddities(encoding) <= max(4, detection.HOPELESS * page.sample_weight):
        return False
    # A few long alphabets, as in a script's validation patterns, do not make a page nonsense.
    words = [word for word in page.sample_as(encoding).split(" ") if word]
    return sum(misspellings(word) > 0 for word in words) > 0.6 * len(words)


def _check_wide(page: Page, encoding: str) -> Reading | str:
    """Only for a body without the NULs that give UTF-16 away: text with no ASCII at all."""
    text = to_text(page.body[:512], encoding)
    if (
        page.is_ascii
        or is_markup(page.body)
        or "\ufffd" in text[:-1]
        or oddities(text) > len(text) / 4
    ):
        return "the bytes are 8-bit text"
    return read(page.body, encoding)


def _check_ascii(page: Page, encoding: str) -> Reading | str:
    """An ASCII body keeps its label, because links and forms are encoded with it."""
    if is_seven_bit(encoding):
        return read(page.body, encoding)
    if escaped := detection.guess_escaped(page.body):
        return f"the bytes hold the escape sequences of {escaped}"
    if is_ebcdic(encoding):
        return "the bytes are ASCII"
    return Reading(page.utf8 or "", encoding)


def _check_legacy(page: Page, encoding: str, detector: Detector) -> Reading | str:
    if is_seven_bit(encoding):
        reading = read(page.body, encoding)
        return "the bytes are 8-bit text" if reading.is_ruined else reading
    reading = page.read(encoding)
    has_utf8 = page.has_utf8_beside(encoding)
    doubted = has_utf8 or reading.errors or rivals.is_doubtful(page, encoding)
    if not doubted:
        return reading
    if utf8.is_mostly_utf8(page, encoding, has_utf8=has_utf8):
        return "the bytes are mostly UTF-8"
    if rival := rivals.better_rival(page, reading, detector):
        ours, theirs = int(page.oddities(encoding)), int(page.oddities(rival))
        return f"it reads with {ours} oddities, {rival} with {theirs}"
    return _finish_legacy(page, reading, has_utf8=has_utf8)


def _finish_legacy(page: Page, reading: Reading, *, has_utf8: bool) -> Reading | str:
    if has_utf8:
        reading = page.read_mixed(reading.encoding, main=reading.encoding)
    if reading.errors > 3 and reading.is_ruined:
        return f"{reading.errors} characters cannot be decoded"
    return reading
