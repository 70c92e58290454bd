"""Writing HTML in an encoding that lacks some of its characters."""

from __future__ import annotations

import json
import re

from ..language.encodings import to_text
from .webcodecs import encode_like_a_browser

# Its group is a script's code. A comment is matched whole, as it may hold an unclosed tag.
_SCRIPT = re.compile(
    r"<!--(?:-?>|.*?(?:-->|\Z))|<script(?=[\s>])[^<>]*(?<!/)>(.*?)(?=</script|\Z)",
    re.IGNORECASE | re.DOTALL,
)


def escape_lacking(text: str, encoding: str) -> str:
    """`✓` becomes `&#10003;`, or in a script `\\u2713`, which JavaScript and JSON both read."""
    lacking = [char for char in set(text) if not _has(encoding, char)]
    in_markup = {ord(char): f"&#{ord(char)};" for char in lacking}
    in_code = {ord(char): json.dumps(char)[1:-1] for char in lacking}
    parts, done = [], 0
    for script in _SCRIPT.finditer(text):
        if code := script[1]:
            parts += [text[done : script.start(1)].translate(in_markup), code.translate(in_code)]
            done = script.end(1)
    return "".join(parts) + text[done:].translate(in_markup)


def _has(encoding: str, char: str) -> bool:
    return to_text(encode_like_a_browser(char, encoding, "ignore"), encoding) == char
