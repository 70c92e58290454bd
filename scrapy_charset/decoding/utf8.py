"""Is a page UTF-8: whole, damaged, in part, or only by chance?"""

from __future__ import annotations

from . import cuts, detection, mixed
from .charsets import (
    LATIN1,
    UTF8,
    is_seven_bit,
    read,
    to_text,
)
from .detection import Detector
from .oddities import oddities
from .page import Page
from .result import Reading

# Real UTF-8 has more valid bytes than this for each stray one. Legacy text has about 0.3.
_VALID_PER_STRAY = 3
# With more continuation bytes than this, legacy text is never valid UTF-8 by chance.
_LONGEST_COINCIDENCE = 6
# A detector needs this many stray bytes before it may name a page's second encoding.
_FEWEST_TO_DETECT = 8


def is_chance(page: Page, encoding: str) -> bool:
    """`NESTLÉ™` in windows-1252 is valid UTF-8 too, but reads worse as that."""
    if len(page.body) - len(page.utf8 or "") > _LONGEST_COINCIDENCE:
        return False
    if UTF8 in page.labelled_encodings or "\ufffd" in to_text(page.sample, encoding):
        return False
    if page.oddities(encoding) >= 1 or page.has_utf8_beside(encoding):
        return False
    return page.oddities(UTF8) >= 1 or not mixed.is_everyday_text(page.sample_as(UTF8))


def check(page: Page, detector: Detector, *, labelled: bool) -> Reading | str:
    """UTF-8 holds if it is valid, or if what is invalid is damage or a second encoding."""
    if page.utf8 is not None:
        return Reading(page.utf8, UTF8)
    if not labelled and page.is_plainly_legacy:
        return "most of its non-ASCII bytes are not UTF-8"
    valid, strays = page.byte_counts
    if (labelled or valid) and _has_only_cuts(page):
        return read(page.body, UTF8)
    lost = f"{strays} of its {valid + strays} non-ASCII bytes are not UTF-8"
    if not labelled and valid < strays:
        return lost
    second = _second_encoding(page, detector) if valid else None
    if valid < _VALID_PER_STRAY * strays and not (valid and _has_utf8_words(page, second)):
        return read(page.body, UTF8) if labelled and _is_noise(page, detector) else lost
    return page.read_mixed(second, main=UTF8) if second else read(page.body, UTF8)


def _has_only_cuts(page: Page) -> bool:
    valid, strays = page.byte_counts
    if valid >= _VALID_PER_STRAY * strays and strays == cuts.cut_tail(page.body):
        # Unless it is the last letter of "caf\xe9", which starts nothing on this page.
        return (
            strays > 1 or page.body[-1] < 0xE0 or bool(page.cut.match(cuts.escape(page.body[-1:])))
        )
    return not page.stray_words


def _has_utf8_words(page: Page, second: str | None) -> bool:
    valid, strays = page.byte_counts
    if second is None:
        return valid >= strays and page.has_utf8_beside(LATIN1)
    return page.has_utf8_beside(second)


def _is_noise(page: Page, detector: Detector) -> bool:
    """A stray byte or two that no encoding makes sense of leave a UTF-8 label standing."""
    if page.byte_counts[1] > 3 or set(page.labelled_encodings) - {UTF8}:
        return False
    guess = detection.guess(page, detector)
    return guess is not None and page.oddities(guess) >= page.sample_weight


def _second_encoding(page: Page, detector: Detector) -> str | None:
    """The encoding in which the bytes that are not UTF-8 make sense, if there is one."""
    strays = mixed.count_bytes(b" ".join(page.stray_words))[1]
    named = [e for e in page.labelled_encodings if not e.startswith("utf") and not is_seven_bit(e)]
    hinted = page.hinted_encodings
    guess = detection.guess(page, detector) if strays >= _FEWEST_TO_DETECT else None
    agreed = [guess] if guess in hinted else []
    best, fewest = None, strays / 4 + 0.5
    for encoding in dict.fromkeys([*named, *agreed, *hinted, LATIN1, guess]):
        if encoding:
            reader = mixed.MixedReader(encoding, page.cut)
            found = oddities(" ".join(map(reader.read_word, page.stray_words)), page.language)
            if found < fewest:
                best, fewest = encoding, found
    return best


def is_mostly_utf8(page: Page, legacy: str, *, has_utf8: bool) -> bool:
    """Does UTF-8 account for so much of the page that a legacy label cannot lead?"""
    if page.is_plainly_legacy or not (has_utf8 or page.oddities(legacy)):
        return False
    valid, strays = page.byte_counts
    claimed = has_utf8 and UTF8 in page.labelled_encodings
    return valid > (1 if claimed else _VALID_PER_STRAY) * strays
