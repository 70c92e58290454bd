"""Strings that hold bytes and no text, such as a picture that was decoded as Latin-1."""

from __future__ import annotations

import re
from collections.abc import Iterable

from ..language.encodings import TEXT_BYTES
from . import priors

_IN_JSON = re.compile(r"\\u00([01][0-9a-fA-F])")  # it escapes controls, and may leave other bytes


def controls_of(text: str) -> bytes:
    """Those that plain text has no use for. NUL at the end is padding."""
    if "\\" in text:
        text = _IN_JSON.sub(lambda escape: chr(int(escape[1], 16)), text)
    return text.rstrip("\0").encode("ascii", "ignore").translate(None, TEXT_BYTES)


def has_many_controls(text: str) -> bool:
    return len(controls_of(text)) > priors.BINARY_CONTROLS * len(text)


def is_binary(text: str) -> bool:
    """Text may be divided by NUL, or marked up with a few other controls. Data mixes them."""
    if not (controls := controls_of(text)):
        return False
    most_kinds = 1 if 0 in controls else priors.KINDS_OF_CONTROL
    return len(set(controls)) > most_kinds and has_many_controls(text)


def are_binary(values: Iterable[object]) -> bool:
    """One digest is too short to show that it is no text. Several together do."""
    texts = [value for value in values if isinstance(value, str) and not value.isascii()]
    joined = "".join(texts)
    if not is_binary(joined) or len(set(controls_of(joined))) <= priors.KINDS_OF_CONTROL:
        return False
    return 2 * sum(map(bool, map(controls_of, texts))) > len(texts)
