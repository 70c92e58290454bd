"""Garble that cannot be mended, found so that it is reported and its bytes are kept."""

from __future__ import annotations

import re
from functools import cache

from ..language.model import least_cost, score_token
from ..language.tokens import is_list
from .codepages import WESTERN, code_pages
from .judge import noise_cost

# What an encoder leaves of text that it cannot spell. "What????" is only emphasis.
_QUESTION_MARKS = re.compile(r"(?<![\w?])(?:\?{4,}|\?{2,}(?: \?+)*? \?{3,})")
# Two U+FFFD in UTF-8 that was read as GBK.
_GARBLED_LOSS = "\ufffd\ufffd".encode().decode("gbk")
_LONGEST_JUDGED = 32
_SHORTEST_NOISE = 8  # less may be a few special letters, such as `äöüß`


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str]]:
    page = code_pages()[WESTERN]
    high, tails, lost = page.between(0x80, 0xFF), page.tails, "[?\ufffd]"
    # A UTF-8 sequence in which a byte became a question mark or U+FFFD.
    broken = (
        f"[à-ï](?:(?![\xa0»”“…’])[{tails}]{lost}|{lost}(?![\xa0»”“…’«])[{tails}]|\\?\\?(?=\\w))"
        f"|(?<=[a-z])[ÂÃ]{lost}|[ÐÑÎÏØÙ×]{lost}(?=[{high}])|ðŸ{lost}"
    )
    return re.compile(broken), re.compile(f"(?:[{high}][@-~]?){{4,}}")


def may_have_lost(text: str) -> bool:
    return "?" in text or "\ufffd" in text or _GARBLED_LOSS in text


def count_lost(text: str) -> int:
    """Marks of text that is gone for good, other than U+FFFD itself."""
    found = len(_QUESTION_MARKS.findall(text)) if "???" in text else 0
    return (
        found + sum(_GARBLED_LOSS in word for word in text.split())
        if _GARBLED_LOSS in text
        else found
    )


def count_broken(text: str) -> int:
    return len(_patterns()[0].findall(text)) if may_have_lost(text) and not text.isascii() else 0


def count_noise(text: str) -> int:
    """Runs of Western letters and signs that are no word in any language."""
    runs = (run[:_LONGEST_JUDGED] for run in _patterns()[1].findall(text))
    noise = [
        run
        for run in runs
        if sum(map(str.isalpha, run)) > 1
        and not is_list(run.encode("cp1252", "replace"))
        and least_cost(score_token(run)) > noise_cost(run)
    ]
    return len(noise) if sum(map(len, noise)) >= _SHORTEST_NOISE else 0
