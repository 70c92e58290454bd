"""Unicode normalization in linear time."""

from __future__ import annotations

import re
import unicodedata
from itertools import groupby
from typing import Literal

Form = Literal["NFC", "NFKC"]

# Python orders combining marks by insertion, which is quadratic in the length of a run.
# A short string cannot hold a costly run. In a longer one, long runs are put in order here.
LONGEST_UNGUARDED = 256
# No combining mark is a word character or a space, but two half-width kana decompose to one.
_POSSIBLE_MARKS = re.compile(r"(?:[^\w\s\x00-\u02ff]|[\uff9e\uff9f]){32}")


def normalize(text: str, form: Form) -> str:
    if len(text) > LONGEST_UNGUARDED:
        if unicodedata.is_normalized(form, text):
            return text
        if _POSSIBLE_MARKS.search(text):
            text = _decompose(text, "NFD" if form == "NFC" else "NFKD")
    return unicodedata.normalize(form, text)


def _decompose(text: str, form: Literal["NFD", "NFKD"]) -> str:
    decomposed = "".join([unicodedata.normalize(form, char) for char in text])
    runs = groupby(decomposed, key=lambda char: unicodedata.combining(char) > 0)
    return "".join("".join(sorted(run, key=unicodedata.combining)) for _, run in runs)
