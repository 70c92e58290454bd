"""What a misreading proposes for a word, for `weighing.py` to weigh."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple, Protocol

# No-break spaces and NEL are bytes of garble, so they end no word.
BLANKS = " \t\r\n"
MARKS = "\u200b\u200e\u200f\u2060\ufeff"  # invisible. No word starts or ends with one.
DIVIDERS = '<>",;|'  # markup, JSON and CSV have these between their words, and often no blanks
# Marks after a blank, or before one. `re` finds them far sooner if the pattern starts with one.
_OUTER_MARKS = re.compile(f"[{MARKS}](?:(?<![^{BLANKS}].)[{MARKS}]*|[{MARKS}]*(?![^{BLANKS}]))")


def word_finder(word: str) -> re.Pattern[str]:
    """For words of this pattern. A quote or comma beside a blank is punctuation, and is kept."""
    return re.compile(f'((?:"(?<![^{BLANKS}]"))?{word}(?:[",;]+(?![^{BLANKS}]))?)')


WORD = word_finder(f"(?![{MARKS}])[^{BLANKS}{DIVIDERS}]+(?<![{MARKS}])")
# Only words between blanks name the language. Tags and keys are English in any text.
PROSE = re.compile(f"(?<![^{BLANKS}])[{MARKS}]*{WORD.pattern}[{MARKS}]*(?![^{BLANKS}])")


def without_outer_marks(text: str) -> str:
    """Templates put marks around any words, so there they do not show that the text is right."""
    return _OUTER_MARKS.sub(" ", text)


class Reading(NamedTuple):
    text: str
    prior: float = 0.0  # of damage, beyond the misreading's own
    afterwards: str = ""  # what that damage was
    is_lossy: bool = False  # bytes are missing, so it can only show that the word is garbled
    is_partial: bool = False  # some characters were no UTF-8, so right text stands beside it
    guesses: int = 0  # how many texts were scored to choose it


# One way to read a word again. None if it does not apply.
Way = Callable[[str], Reading | None]


class Proposer(Protocol):
    words: re.Pattern[str]  # its one group is a word
    ways: tuple[Way, ...]  # the plainest first
