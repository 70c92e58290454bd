"""URLs and paths, in which any other code point would be another address."""

from __future__ import annotations

import re

_START = (
    r"(?:[a-zA-Z][a-zA-Z0-9+.-]{1,15}://|//|www\.|mailto:|\.\.?/|/(?=[^/.?\s][^/.?]{0,200}[/.?]\S))"
)
_FILE_ENDING = r"\.[a-zA-Z0-9]{1,8}(?:[?#][^ \t\r\n]*)?"
_ADDRESS = re.compile(
    rf"""
      {_START} [^ \t\r\n]+
    | {_START} [^ \t\r\n/]* / [^\t\r\n]{{1,2000}} {_FILE_ENDING}  # a file's name may have spaces
    | / [^\s/]+
    | [^\s/]{{1,200}} / [^ \t\r\n]{{1,2000}} \.[a-zA-Z][a-zA-Z0-9]{{1,4}} (?:[?\#][!-~]*)?
    """,
    re.VERBOSE,
)
# An address with spaces, or prose that starts with one.
_ADDRESS_OR_PROSE = re.compile(
    rf"""
      {_START} [^ \t\r\n/]* [/?] \S [^\t\r\n]{{0,2000}}
    | [^\s/]{{0,200}} / \S [^\t\r\n]{{0,2000}} [^\s\d] {_FILE_ENDING}
    """,
    re.VERBOSE,
)


def is_address(text: str) -> bool:
    return _has_mark(text) and _ADDRESS.fullmatch(text.strip()) is not None


def may_be_address(text: str) -> bool:
    """Also true of some prose. Such a value is repaired if it is garbled, but is not tidied."""
    return _has_mark(text) and bool(is_address(text) or _ADDRESS_OR_PROSE.fullmatch(text.strip()))


def _has_mark(text: str) -> bool:
    return "/" in text or "www." in text or "mailto:" in text
