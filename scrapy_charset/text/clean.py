"""Cleaning one string: unescape, repair, strip, normalize, trim."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeVar

from ..language.encodings import CONTROL, WESTERN, reread_as_utf8
from ..language.screen import MOST_CHARACTERS
from . import priors
from .addresses import is_address, may_be_address
from .allowance import Allowance
from .binary import is_binary
from .evidence import NO_EVIDENCE, Evidence
from .invisible import is_barcode, may_be_invisible, strip_invisible, strip_unexportable
from .links import differ_only_in_links, with_links, without_links
from .losses import count_lost, may_have_lost
from .normalization import Form, normalize
from .proposals import BLANKS
from .remains import count_remains
from .repair import repair
from .screening import may_be_garbled
from .undoing import Layer
from .unescape import unescape as _unescape

FORMS = ("NFC", "NFKC")
# Every misreading, none, or only those of UTF-8.
Repairs = bool | Literal["utf-8"]

_Value = TypeVar("_Value")
# The commonest characters that are visible and that NFC never changes: one pass answers for both.
_is_everyday = re.compile(
    "[\t\n\r -~\xa1-\xac\xae-\u02ff\u0388-\u0482\u048a-\u058f\u05d0-\u05f4\u0606-\u060f"
    "\u061b\u061d-\u064a\u0660-\u066f\u0671-\u06d5\u06f0-\u06ff\u10a0-\u10ff\u1e00-\u1eff"
    "\u2010-\u2029\u2030-\u205e\u20a0-\u20bf\u2116\u2122"
    "\u3001-\u3029\u3041-\u3096\u30a1-\u30ff\u4e00-\u9fff\uac00-\ud7a3\uff01-\uff5e]*"
).fullmatch


class Options(NamedTuple):
    repair: Repairs = True
    strip_invisible: bool = True
    normalization: Form | None = "NFC"
    trim: bool = True
    unescape: bool = False


REPAIR_ONLY = Options(strip_invisible=False, normalization=None, trim=False)


class Cleaned(NamedTuple):
    text: str
    layers: tuple[Layer, ...] = ()  # the repairs made
    invisible: int = 0
    normalized: bool = False
    trimmed: bool = False
    suspect: int = 0
    unescaped: bool = False


@dataclass(frozen=True, slots=True)
class TextScan:
    """How many garbled words, U+FFFD and needless invisible characters a string holds.

    `mojibake` can be repaired, and `suspect` cannot.
    """

    mojibake: int
    replacement_chars: int
    invisible: int
    suspect: int = 0


def clean_text(
    text: _Value,
    *,
    repair: Repairs = True,
    strip_invisible: bool = True,
    normalization: Form | None = "NFC",
    trim: bool = True,
    unescape: bool = False,
) -> _Value:
    """Do to one string what the pipeline does. What is not a string is returned as it is.

    >>> clean_text(" 24,99\\u00a0â‚¬\\u200b ")
    '24,99 €'
    """
    if normalization and normalization not in FORMS:
        raise ValueError(f"normalization must be 'NFC', 'NFKC' or None, not {normalization!r}")
    if repair is not True and isinstance(repair, str) and repair != "utf-8":
        raise ValueError(f"repair must be True, False or 'utf-8', not {repair!r}")
    if not isinstance(text, str):
        return text
    if unescape:
        text = _unescape(text)  # type: ignore[assignment]
    alarmed = not text.isascii() and may_be_garbled(text) if repair else False
    if not (alarmed or _may_need_tidying(text, normalization or "NFC")):
        return text.strip() if trim else text  # type: ignore[return-value]
    options = Options(repair, strip_invisible, normalization, trim)
    return _clean(text, options, NO_EVIDENCE, alarmed).text  # type: ignore[return-value]


def may_need_cleaning(text: str, form: Form | None) -> bool:
    """False if cleaning could at most trim the text."""
    return _may_need_tidying(text, form) or (not text.isascii() and may_be_garbled(text))


def _may_need_tidying(text: str, form: Form | None) -> bool:
    if form != "NFKC" and _is_everyday(text):
        return False
    return bool(may_be_invisible(text) or (form and not unicodedata.is_normalized(form, text)))


def clean(text: str, options: Options, evidence: Evidence = NO_EVIDENCE) -> Cleaned:
    if options.unescape and (plain := _unescape(text)) != text:
        return clean(plain, options._replace(unescape=False), evidence)._replace(unescaped=True)
    alarmed = bool(options.repair) and not text.isascii() and may_be_garbled(text)
    if (
        alarmed
        or (evidence and not text.isascii())
        or _may_need_tidying(text, options.normalization)
    ):
        cleaned = _clean(text, options, evidence, alarmed)
        if cleaned.layers and not cleaned.suspect:  # too unsure a sign to hold back tidying
            cleaned = cleaned._replace(suspect=count_remains(cleaned.layers[0], cleaned.text))
    else:
        trimmed = text.strip() if options.trim else text
        cleaned = Cleaned(trimmed, (), 0, False, len(trimmed) != len(text))
    if may_have_lost(cleaned.text):
        return cleaned._replace(suspect=max(cleaned.suspect, count_lost(cleaned.text)))
    return cleaned


def _clean(text: str, options: Options, evidence: Evidence, alarmed: bool) -> Cleaned:
    """Clean until nothing changes: a removed character may have been hiding mojibake."""
    allowance = Allowance(text)
    total = step = _clean_once(text, options, evidence, alarmed, allowance)
    if evidence and step.invisible and is_binary(text):  # only its controls kept it from a ranking
        step = _clean_once(step.text, options, evidence, alarmed, allowance)
        total = _together(total, step)
    for _ in range(priors.MOST_LAYERS):
        # A second sample of a long text might miss the garble that is left, and tidy it away.
        is_partly_mended = step.layers and step.suspect and len(text) > MOST_CHARACTERS
        if is_partly_mended or not (step.invisible or step.normalized or step.trimmed):
            return total
        alarmed = bool(options.repair) and may_be_garbled(step.text)
        if not (alarmed or _may_need_tidying(step.text, options.normalization)):
            return total
        step = _clean_once(step.text, options, NO_EVIDENCE, alarmed, allowance)
        total = _together(total, step)
    # Only a crafted string gets here. Leave its mojibake, so that the time stays linear.
    return (
        _clean(text, options._replace(repair=False), NO_EVIDENCE, False)
        if options.repair
        else total
    )


def _together(first: Cleaned, then: Cleaned) -> Cleaned:
    return Cleaned(
        then.text,
        first.layers + then.layers,
        first.invisible + then.invisible,
        first.normalized or then.normalized,
        first.trimmed or then.trimmed,
        then.suspect,
    )


def _clean_once(
    text: str, options: Options, evidence: Evidence, alarmed: bool, allowance: Allowance
) -> Cleaned:
    layers: tuple[Layer, ...] = ()
    suspect = invisible = 0
    # A C1 control is garble even beside letters that the screen cannot spell with it.
    if options.repair and (alarmed or evidence or CONTROL.search(text)) and not is_address(text):
        only_utf8 = options.repair == "utf-8"
        repaired = repair(text, evidence, allowance, only_utf8=only_utf8)
        # A link is garbled along with the text around it. Alone, it may be a file's real name.
        if not (repaired.layers and differ_only_in_links(text, repaired.text)):
            text, layers, suspect = repaired
    blank, normalized = None, False
    if suspect or _may_need_tidying(text, options.normalization):
        # Controls, soft hyphens and no-break spaces are bytes of garble, which stays recoverable.
        is_exact = bool(suspect) or (not layers and may_be_address(text))
        is_code = is_barcode(text)
        is_garbled = suspect or (is_exact and reread_as_utf8(text, WESTERN))  # as an address may be
        blank = BLANKS if is_garbled or is_code else None
        if not (is_exact or is_code):
            text, invisible, normalized = _tidy(text, options)
        elif is_exact and options.strip_invisible:
            text, invisible = strip_unexportable(text)
    trimmed = text.strip(blank) if options.trim else text
    return Cleaned(trimmed, layers, invisible, normalized, len(trimmed) != len(text), suspect)


def _tidy(text: str, options: Options) -> tuple[str, int, bool]:
    """Also how many invisible characters there were, and whether normalizing changed it."""
    text, links = without_links(text)
    stripped, invisible = strip_invisible(text) if options.strip_invisible else (text, 0)
    text = normalize(stripped, options.normalization) if options.normalization else stripped
    return with_links(text, links), invisible, text != stripped


def count_findings(text: str, cleaned: Cleaned) -> TextScan:
    mojibake = 0
    if cleaned.layers:
        sound = set(cleaned.layers[-1].after.split(" "))
        mojibake = max(1, sum(not word.isascii() and word not in sound for word in text.split(" ")))
    return TextScan(mojibake, cleaned.text.count("\ufffd"), cleaned.invisible, cleaned.suspect)


def scan_text(text: str) -> TextScan:
    """Count what is wrong with a string, without changing it.

    >>> scan_text("CafÃ© cr\\ufffdme\\u200b")
    TextScan(mojibake=1, replacement_chars=1, invisible=1, suspect=0)
    """
    return count_findings(text, clean(text, Options(trim=False)))
