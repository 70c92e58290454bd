"""Which of its two encodings a mixed page is named after, and sends its forms in."""

from __future__ import annotations

from collections.abc import Iterable

from ..language.encodings import UTF8, to_bytes
from ..language.languages import ENCODINGS, is_latin
from . import priors
from .cuts import escape
from .islands import SHORT_WORD
from .page import Page
from .splitting import blocks, count_valid, is_utf8, visible_blocks


def label_of_visible_text(page: Page) -> str | None:
    """The legacy label, which its forms expect, of a page with UTF-8 only in code and comments."""
    if page.utf8 is None or page.is_ascii or page.claims_utf8 or page.kind != "html":
        return None
    label = next((name for name in page.encodings if name in ENCODINGS), None)
    if not label or any(visible_blocks(page.body, page.kind)):
        return None
    return label if to_bytes(page.high_bytes.decode(), label) else None


def has_only_hidden_strays(page: Page) -> bool:
    """Is it labelled UTF-8, which its forms expect, and legacy only in code and comments?"""
    is_labelled = page.kind == "html" and page.says_utf8
    return is_labelled and all(map(is_utf8, visible_blocks(page.body, page.kind)))


def is_mainly_utf8(page: Page, legacy: str) -> bool:
    """Which of a mixed page's encodings it is named after: its label's, within reason."""
    valid, strays = _weigh(page.spread(blocks(page.dense)), legacy)
    first = first_label(page, legacy)
    if first == UTF8:
        return valid * priors.MAINLY_UTF8 >= strays
    if not first:
        return valid >= strays
    if valid < priors.MAINLY_UTF8 * strays:
        return False
    # What only code and comments hold does not change how the page's forms are sent.
    valid, strays = _weigh(page.spread(visible_blocks(page.body, page.kind)), legacy)
    return valid >= max(1, priors.MAINLY_UTF8 * strays)


def _weigh(parts: Iterable[bytes], legacy: str) -> tuple[int, int]:
    """Valid bytes and strays. A unit that is valid by chance, and in every price, counts once."""
    valid = strays = 0
    short: set[str] = set()
    for part in parts:
        more, stray = count_valid(part)
        found = [] if is_latin(legacy) else SHORT_WORD.findall(escape(part))
        valid, strays = valid + more - len("".join(found).encode()), strays + stray
        short.update(found)
    return valid + len("".join(short).encode()), strays


def first_label(page: Page, legacy: str) -> str | None:
    return next((name for name in page.encodings if name in (UTF8, legacy)), None)
