"""A page in another script is valid UTF-8 by chance most often if it has a character or two.

`3楼` then reads as `3¥`, and `Γ΄` as `ô`. Less text always costs less, so the model prefers those.
"""

from __future__ import annotations

import re
from collections import Counter

from ..language.chance import may_follow_a_letter
from ..language.encodings import UTF8, to_text
from ..language.languages import is_latin
from .islands import SHORT_WORD
from .page import Page

_BEYOND_ASCII = re.compile("[^\x00-\x7f]+")
# Such scripts join acronyms, as in `USB线`. And past the emoji, Unicode has no everyday characters.
_NO_PART_OF_A_WORD = re.compile("[A-Z]{2,}(?=[^\x00-\x7f])|[\U00020000-\U000dffff]")
# A letter or sign of Latin-1 that is set as a word before others: `à droite`, `© 2024`.
_IN_LATIN_TEXT = re.compile(rb"[\xc2\xc3](?<![\w\x80-\xff].)[\x80-\xbf] \w")


def uses_of_a_lone_character(page: Page, label: str) -> int:
    """How often the commonest is in the sample. Zero unless only the label makes words of them."""
    # Scrapy's `.json()` and sitemaps read UTF-8 whatever the header says, and may be right.
    if page.claims_utf8 or page.kind in ("json", "xml"):
        return 0
    if is_latin(label) or _IN_LATIN_TEXT.search(page.dense):
        return 0
    as_utf8 = _NO_PART_OF_A_WORD.sub("", to_text(page.sample.data, UTF8))
    if not SHORT_WORD.sub("", as_utf8).isascii():
        return 0
    runs = Counter(_BEYOND_ASCII.findall(to_text(page.sample.data, label)))
    return max(runs.values(), default=0) if all(map(_is_a_word, runs)) else 0


def _is_a_word(run: str) -> bool:
    return run[0].isalpha() and all(char.isalpha() or may_follow_a_letter(char) for char in run)
