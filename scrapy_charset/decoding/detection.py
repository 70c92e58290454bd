"""Guessing the encoding from the bytes."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import Literal

from . import whatwg
from .binary import is_markup
from .charsets import ASCII_BYTES, LATIN1, UTF8, WIDE, is_latin, read, resolve_label, to_text
from .languages import LANGUAGES
from .oddities import oddities
from .page import Page
from .result import count_non_ascii

Detector = Literal["auto", "charset-normalizer", "none"] | Callable[[bytes], str | None]

# Oddities per non-ASCII byte. Above the first a guess gets a second opinion; above the
# second it is no better than chance.
DOUBTFUL = 0.1
HOPELESS = 0.5

_LATIN = (LATIN1, "windows-1250", "iso-8859-2", "windows-1257", "windows-1254", "iso-8859-15")
# Korean bytes also read as everyday Chinese, but not the other way round, so Korean is first.
_MULTI_BYTE = ("euc-kr", "euc-jp", "shift_jis", "gbk", "big5")
_SINGLE_BYTE = ("windows-1251", "windows-1256", "windows-874", "windows-1253", "windows-1255")
_CONFUSED_WITH = {
    "windows-1251": ("x-mac-cyrillic",),
    "windows-1253": ("iso-8859-7",),
    "iso-8859-7": ("windows-1253",),
    "big5": ("euc-jp",),
    "gbk": ("euc-jp", "euc-kr"),
}
_DOS_AND_MAC = (
    *("cp850", "cp437", "mac_roman", "cp852", "cp866", "mac_cyrillic", "cp857", "cp775"),
    *("cp737", "cp855", "cp862", "mac_latin2", "mac_greek", "mac_turkish", "mac_iceland"),
)
_ASCII_AND_SIGNS = ASCII_BYTES + "€„…‘’“”•–—™\xa0£©«®°·»".encode(LATIN1)
_WIDE_HEAD = 2048
_NOT_WIDE_TEXT = re.compile("[\x00-\x08\x0e-\x1f\ufffd]")


def guess(page: Page, detector: Detector) -> str | None:
    """The legacy encoding that the detector makes of the page's sample."""
    if detector == "none":
        return None
    if callable(detector):
        answer = detector(page.sample)
        return None if answer is None else resolve_label(answer)
    if detector == "charset-normalizer":
        return next(iter(_ask_charset_normalizer(page.sample)), None)
    return _guess_automatically(page)


def firefox_guess(page: Page, *, hinted: bool) -> str:
    language = LANGUAGES.get(page.language or "") if hinted else None
    return page.ask_firefox(language.countries[0] if language and language.countries else None)


def _guess_automatically(page: Page) -> str:
    """Ask Firefox's detector, and look further only while the answer reads oddly.

    Each step reaches for less likely encodings, which have to read that much better to win.
    """
    western = not page.language or LATIN1 in page.hinted_encodings
    only_signs = not page.sample.translate(None, _ASCII_AND_SIGNS)
    if western and only_signs and not page.oddities(LATIN1):  # "……" is not Cyrillic "ЕЕ"
        return LATIN1
    best = firefox_guess(page, hinted=True)
    if not page.oddities(best):
        return best
    doubtful = DOUBTFUL * page.sample_weight
    if page.language and page.oddities(best) > doubtful / 4:
        rivals = [*page.hinted_encodings, firefox_guess(page, hinted=False)]
        best = _clearly_better(page, best, rivals, 1.2)
    if page.oddities(best) > doubtful / 4:
        kin = _LATIN if is_latin(best) else (LATIN1, *_CONFUSED_WITH.get(best, ()))
        best = _clearly_better(page, best, kin, 1.5)
    if page.oddities(best) > max(1, doubtful):
        rival = _clearly_better(page, best, _MULTI_BYTE, 1.5)
        best = rival if rival == best or page.language else _guess_despite_damage(page, rival)
    if page.misspellings(best) > max(1, doubtful):
        rivals = [*_SINGLE_BYTE, *_ask_charset_normalizer(page.sample, _DOS_AND_MAC)]
        best = _clearly_better(page, best, rivals, 3)
    return best


def _guess_despite_damage(page: Page, likely: str) -> str:
    """Firefox's detector rules an encoding out at its first bad byte, so show it none."""
    intact = [word for word in page.sample.split() if not read(word, likely).errors]
    answer = whatwg.firefox_guess(b" ".join([*intact, b""]), None)
    return answer if answer in _MULTI_BYTE else likely


def _clearly_better(page: Page, best: str, rivals: Iterable[str], factor: float) -> str:
    rival = min(rivals, key=page.oddities)
    return rival if page.oddities(rival) * factor < page.oddities(best) else best


def _ask_charset_normalizer(sample: bytes, among: Iterable[str] = ()) -> list[str]:
    from charset_normalizer import from_bytes

    matches = from_bytes(sample, cp_isolation=list(among), preemptive_behaviour=False)
    names = (resolve_label(name) for match in matches for name in match.could_be_from_charset)
    return [name for name in names if name and name != UTF8]


def guess_wide(body: bytes) -> str | None:
    """UTF-16 or UTF-32 without a BOM, which the NULs in its ASCII characters give away."""
    head = body[: min(_WIDE_HEAD, len(body) // 4 * 4)]
    if head.count(0) < max(2, len(head) // 100):
        return None
    fitting = [encoding for encoding in WIDE if _reads_as_wide_text(head, encoding)]
    if len(fitting) > 1:
        fitting = [*_ask_charset_normalizer(head, fitting), *fitting]
    return min(fitting, key=lambda encoding: oddities(to_text(head, encoding)), default=None)


def confirm_wide(body: bytes, label: str | None) -> str | None:
    """A UTF-16 label on text with no ASCII: control bytes that are no controls once decoded."""
    if label not in WIDE:
        return None
    head = body[:_WIDE_HEAD]
    fits = _NOT_WIDE_TEXT.search(head.decode("latin-1")) and not is_markup(head)
    return label if fits and not _NOT_WIDE_TEXT.search(to_text(head, label)[:-1]) else None


def _reads_as_wide_text(head: bytes, encoding: str) -> bool:
    text = to_text(head, encoding)[:-1]  # the head may end inside a surrogate pair
    plain = len(text.encode("ascii", "ignore"))
    if not plain or _NOT_WIDE_TEXT.search(text):
        return False
    has_words = text.count(" ") + text.count("\n") > len(text) / 20
    return plain > len(text) / 2 or has_words or oddities(text) < len(text) / 3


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
