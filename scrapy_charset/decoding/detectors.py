"""Encodings that someone else proposes: charset-normalizer, or the user's own function."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal

from ..language.encodings import UTF8, WIDE, is_ebcdic, resolve_label
from . import priors

Detector = Literal["auto", "charset-normalizer", "none"] | Callable[[bytes], str | None]


def ask(detector: Detector, sample: bytes) -> list[str]:
    if callable(detector):
        answer = detector(sample)
        return [encoding] if answer is not None and (encoding := resolve_label(answer)) else []
    from charset_normalizer import from_bytes

    matches = from_bytes(sample, preemptive_behaviour=False)
    names = (resolve_label(name) for match in matches for name in match.could_be_from_charset)
    legacy = (name for name in names if name and name not in (UTF8, *WIDE) and not is_ebcdic(name))
    return list(dict.fromkeys(legacy))[: priors.PROPOSALS]
