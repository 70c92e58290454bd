"""When a legacy label that decodes must still give way to another encoding."""

from __future__ import annotations

import re

from . import detection
from .charsets import (
    LATIN1,
    UTF8,
    byte_table,
    is_latin,
)
from .detection import Detector
from .oddities import looks_usual, oddities
from .page import Page
from .result import Reading

# On fewer bytes than this, no unhinted guess at another script unseats a label.
_FEWEST_TO_UNSEAT = 3
_FEWEST_TO_BREAK_A_TIE = 32
# A label gives way only to a reading with this many times fewer oddities.
_MUCH_BETTER = 3
_ORNAMENT = re.compile(r"\S*([^\w\s\x00-\x9f\ufffd])\1\1\S*")
_RULED_LINE = re.compile(r"([\u2500-\u259f])\1{3}")


def is_doubtful(page: Page, encoding: str) -> bool:
    """Is there any cause to proofread a label that decodes?"""
    if byte_table(encoding):
        if not looks_usual(page.high_bytes, encoding):
            return True
        if encoding == LATIN1 and page.language:
            return LATIN1 not in page.hinted_encodings
    return any(other not in (encoding, UTF8, LATIN1) for other in page.labelled_encodings)


def better_rival(page: Page, reading: Reading, detector: Detector) -> str | None:
    """Another encoding that reads so much better that the label must be wrong."""
    encoding = reading.encoding
    ours = page.oddities(encoding)
    if not ours:
        return _rival_that_reads_as_well(page, encoding)
    if _is_only_decorated(page, encoding):
        return None
    for rival in page.labelled_encodings:
        is_better = not rival.startswith("utf") and page.oddities(rival) <= ours / _MUCH_BETTER
        if is_better and _is_seconded(page, encoding, rival):
            return rival
    return _better_guess(page, reading, detector)


def _better_guess(page: Page, reading: Reading, detector: Detector) -> str | None:
    encoding = reading.encoding
    ours, tolerated = page.oddities(encoding), detection.DOUBTFUL * page.sample_weight / 2
    if ours < tolerated:
        return None
    # Latin-1 is what servers say unasked. Any other label was chosen, perhaps for a language
    # whose alphabet we do not know, so foreign letters are no case against it.
    chosen = encoding != LATIN1
    if not reading.errors and chosen and page.misspellings(encoding) < 2:
        return None
    guess = detection.guess(page, detector)
    if guess is None or not _is_seconded(page, encoding, guess):
        return None
    if reading.is_ruined:
        needed = 1.0
    elif chosen:
        needed = 3
    elif guess in page.hinted_encodings:
        needed = 0.5
    elif is_latin(guess):
        needed = 2
    elif page.sample_weight >= _FEWEST_TO_UNSEAT:
        needed = 1
    else:
        return None
    theirs = page.oddities(guess)
    is_better = ours - theirs >= max(needed, tolerated) and theirs <= ours / _MUCH_BETTER
    return guess if is_better else None


def _is_only_decorated(page: Page, encoding: str) -> bool:
    """Ruled lines and ornaments are odd as spelling, yet their bytes are letters elsewhere."""
    text = page.sample_as(encoding)
    plain, ornaments = _ORNAMENT.subn(" ", text)
    return bool(ornaments) and (bool(_RULED_LINE.search(text)) or oddities(plain) < 2)


def _rival_that_reads_as_well(page: Page, encoding: str) -> str | None:
    """Korean bytes spell everyday Chinese too. A meta and the detector together settle it."""
    rivals = [other for other in page.labelled_encodings if other not in (encoding, UTF8)]
    if not rivals or is_latin(encoding) or page.sample_weight < _FEWEST_TO_BREAK_A_TIE:
        return None
    guess = detection.firefox_guess(page, hinted=True)
    differs = page.sample_as(guess) != page.sample_as(encoding)
    return guess if guess in rivals and differs and not page.oddities(guess) else None


def _is_seconded(page: Page, encoding: str, rival: str) -> bool:
    """A page may quote names in many languages, so foreign letters need a second witness."""
    if page.misspellings(encoding) - page.misspellings(rival) >= 2:
        return True
    hint = page.hinted_encodings
    if encoding in hint and rival not in hint and not page.misspellings(encoding):
        return False
    ours, theirs = page.sample_as(encoding), page.sample_as(rival)
    changed = sum(map(str.__ne__, ours, theirs))
    if rival in page.labelled_encodings and (
        rival in hint or (not page.oddities(rival) and page.oddities(encoding) >= 2)
    ):
        return True
    hinted = rival in hint and changed >= 3
    return page.sample_as(detection.firefox_guess(page, hinted=hinted)) != ours
