"""Does an encoding hold for a page? Each rule gives a Reading, or the reason why not."""

from __future__ import annotations

from . import cuts, detection, mixed
from .charsets import (
    LATIN1,
    UTF8,
    WIDE,
    byte_table,
    is_ebcdic,
    is_latin,
    is_seven_bit,
    read,
    to_text,
)
from .detection import Detector
from .languages import LANGUAGES
from .oddities import looks_usual, misspellings, oddities
from .page import Page
from .result import Reading

# Real UTF-8 has more valid bytes than this for each stray one. Legacy text has about 0.3.
_VALID_PER_STRAY = 3
# Beyond this many bytes, legacy text is never valid UTF-8 by chance.
_LONGEST_COINCIDENCE = 12
# A detector needs this many stray bytes before it may name a page's second encoding.
_FEWEST_TO_DETECT = 8
# On fewer bytes than this, no guess unseats a label that decodes.
_FEWEST_TO_UNSEAT = 3
# A label gives way only to a reading with this many times fewer oddities.
_MUCH_BETTER = 3
# Share of its characters that a page can lose and still be "the right encoding, damaged".
_TOLERATED_DAMAGE = 0.25


def check(page: Page, encoding: str, detector: Detector) -> Reading | str:
    """Check a label."""
    if encoding in WIDE:
        return _check_wide(page, encoding)
    if page.is_ascii:
        return _check_ascii(page, encoding)
    if encoding == UTF8:
        return check_utf8(page, detector, labelled=True)
    if page.utf8 is not None:
        if _is_utf8_by_chance(page, encoding):
            return read(page.body, encoding)
        return "the bytes are valid UTF-8"
    return _check_legacy(page, encoding, detector)


def check_bom(page: Page, encoding: str, detector: Detector) -> Reading | str:
    """A mark is false when a template saved with one is filled in another encoding."""
    if encoding == UTF8:
        return check_utf8(page, detector, labelled=True)
    head = page.body[:512]
    is_markup = head.lstrip().startswith(b"<") and b">" in head
    if 0 not in head and (is_markup or len(head) == 512):
        return _check_wide(page, encoding)
    return read(page.body, encoding)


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
    if page.is_ascii or "\ufffd" in text[:-1] or oddities(text) > len(text) / 4:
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


def _is_utf8_by_chance(page: Page, encoding: str) -> bool:
    """`NESTLÉ™` in windows-1252 is valid UTF-8 too, but reads worse as that."""
    if len(page.body) - len(page.utf8 or "") > _LONGEST_COINCIDENCE / 2:
        return False
    if UTF8 in page.labelled_encodings or "\ufffd" in to_text(page.sample, encoding):
        return False
    if page.oddities(encoding) >= 1 or page.has_utf8_beside(encoding):
        return False
    return page.oddities(UTF8) >= 1 or not mixed.is_everyday_text(page.sample_as(UTF8))


def check_utf8(page: Page, detector: Detector, *, labelled: bool) -> Reading | str:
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
    hinted = LANGUAGES[page.language].encodings if page.language else ()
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


def _check_legacy(page: Page, encoding: str, detector: Detector) -> Reading | str:
    if is_seven_bit(encoding):
        reading = read(page.body, encoding)
        return "the bytes are 8-bit text" if _is_ruined(reading) else reading
    reading = page.read(encoding)
    has_utf8 = page.has_utf8_beside(encoding)
    doubted = has_utf8 or reading.errors or _is_doubtful(page, encoding)
    if not doubted:
        return reading
    if not page.is_plainly_legacy and (has_utf8 or page.oddities(encoding)):
        valid, strays = page.byte_counts
        claimed = has_utf8 and UTF8 in page.labelled_encodings
        if valid > (1 if claimed else _VALID_PER_STRAY) * strays:
            return "the bytes are mostly UTF-8"
    if rival := _better_rival(page, reading, detector):
        ours, theirs = int(page.oddities(encoding)), int(page.oddities(rival))
        return f"it reads with {ours} oddities, {rival} with {theirs}"
    return _finish_legacy(page, reading, has_utf8=has_utf8)


def _finish_legacy(page: Page, reading: Reading, *, has_utf8: bool) -> Reading | str:
    if has_utf8:
        reading = page.read_mixed(reading.encoding, main=reading.encoding)
    if reading.errors > 3 and _is_ruined(reading):
        return f"{reading.errors} characters cannot be decoded"
    return reading


def _is_ruined(reading: Reading) -> bool:
    written = len(reading.text) - len(reading.text.encode("ascii", "ignore"))
    return reading.errors > _TOLERATED_DAMAGE * written


def _is_doubtful(page: Page, encoding: str) -> bool:
    """Is there any cause to proofread a label that decodes?"""
    if byte_table(encoding):
        if not looks_usual(page.high_bytes, encoding):
            return True
        if encoding == LATIN1 and page.language:
            return LATIN1 not in LANGUAGES[page.language].encodings
    return any(other not in (encoding, UTF8, LATIN1) for other in page.labelled_encodings)


def _better_rival(page: Page, reading: Reading, detector: Detector) -> str | None:
    """Another encoding that reads so much better that the label must be wrong."""
    encoding = reading.encoding
    ours = page.oddities(encoding)
    if not ours:
        return None
    for rival in page.labelled_encodings:
        is_better = not rival.startswith("utf") and page.oddities(rival) <= ours / _MUCH_BETTER
        if is_better and _is_seconded(page, encoding, rival):
            return rival
    tolerated = detection.DOUBTFUL * page.sample_weight / 2
    has_case = ours >= tolerated and (page.sample_weight >= _FEWEST_TO_UNSEAT or reading.errors)
    guess = detection.guess(page, detector) if has_case else None
    if guess is None or not _is_seconded(page, encoding, guess):
        return None
    theirs = page.oddities(guess)
    if reading.errors and _is_ruined(reading):
        needed = 1.0
    elif encoding != LATIN1:  # someone chose this label; Latin-1 is what servers say unasked
        needed = 3
    elif page.language and guess in LANGUAGES[page.language].encodings:
        needed = 0.5
    else:
        needed = 2 if is_latin(guess) else 1
    return (
        guess if ours - theirs >= max(needed, tolerated) and theirs <= ours / _MUCH_BETTER else None
    )


def _is_seconded(page: Page, encoding: str, rival: str) -> bool:
    """A page may quote names in many languages, so foreign letters need a second witness."""
    if page.misspellings(encoding) - page.misspellings(rival) >= 2:
        return True
    hint = LANGUAGES[page.language].encodings if page.language else ()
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
