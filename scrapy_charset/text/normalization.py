"""Unicode normalization in linear time."""

from __future__ import annotations

import re
import unicodedata
from typing import Literal
from unicodedata import combining

Form = Literal["NFC", "NFKC"]

# Python orders combining marks by insertion, which is quadratic in the length of a run.
# A short string cannot hold a costly run. In a longer one, long runs are put in order here.
LONGEST_UNGUARDED = 256
_LONG_RUN = 32


def normalize(text: str, form: Form) -> str:
    if len(text) > LONGEST_UNGUARDED:
        if unicodedata.is_normalized(form, text):
            return text
        text = _order_long_runs(text, "NFD" if form == "NFC" else "NFKD")
    return unicodedata.normalize(form, text)


def _order_long_runs(text: str, form: Literal["NFD", "NFKD"]) -> str:
    parts = {ord(char): unicodedata.normalize(form, char) for char in set(text)}
    marks = "".join(chr(code) for code, part in parts.items() if all(map(combining, part)))

    def order(run: re.Match[str]) -> str:
        return "".join(sorted(run[0].translate(parts), key=combining))

    return re.sub(f"[{marks}]{{{_LONG_RUN},}}", order, text) if marks else text
