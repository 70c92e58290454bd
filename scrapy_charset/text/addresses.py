"""URLs and paths, in which any other code point would be another address.

A link may hold spaces, and so can be hard to tell from prose that starts with a URL or ends like
a file's name. Neither is tidied. Only the one that is punctuated as prose is repaired.
"""

from __future__ import annotations

import re

_ROOT = r"(?i:[a-z][a-z0-9+.-]{1,15}://|//|www\.|mailto:)"
_EXTENSION = r"\.\d?(?:[a-z][a-z0-9]{0,15}|[A-Z][A-Z0-9]{0,15})"

_WITHOUT_SPACES = re.compile(
    rf"""
      (?: {_ROOT} | \.\.?/ ) .+
    | / [^\s/]+
    | [^\s/:]{{1,200}} / .{{1,2000}} (?: / | {_EXTENSION} (?:[?\#].*)? )      # images/a.jpg
    """,
    re.VERBOSE,
)
_WITH_SPACES = re.compile(
    rf"""
      {_ROOT} [^\s/?\#]{{0,255}} [/?\#] .*
    | \.\.?/ \S .*
    | / [^\s/*] [^/?]{{0,200}} (?<!\s) [/?] \S .*                             # /my files/a
    | [\w-]{{1,63}} (?:\.[\w-]{{1,63}}){{0,9}} \.[a-z]{{2,24}} / \S .*        # example.com/a
    | [\w./-]{{0,200}} \? [\w%-]+ = .*                                        # view.php?id=a
    | [^/<:]{{0,200}} (?<!\s) / \S .{{0,2000}} {_EXTENSION} (?:[?\#].*)?      # my files/a.pdf
    | (?: [a-zA-Z]: | \\\\ [\w.$-]+ ) \\ .+                                   # C:\a
    """,
    re.VERBOSE,
)
_PUNCTUATION = re.compile(r"[,;:!?.](?: |\Z)")
# As in http://example.com/Smith, J.pdf, where punctuation is part of the name.
_ROOTED_FILE = re.compile(rf"(?:{_ROOT}|\.{{0,2}}/).{{1,2000}}{_EXTENSION}(?:[?#].*)?")
# Letters, their accents and the usual signs: a name with nothing in it to strip.
_FILE_NAME = re.compile(rf"[\w\u0300-\u036f\u3099\u309a ()'&+,.-]{{1,255}}(?<! ){_EXTENSION}")


def is_address(text: str) -> bool:
    if not _has_mark(text) or not _is_shaped_like_one(text := text.strip()):
        return False
    return " " not in text or not _PUNCTUATION.search(text) or bool(_ROOTED_FILE.fullmatch(text))


def may_be_address(text: str) -> bool:
    """Also true of some prose. Such a value is repaired if it is garbled, but is not tidied."""
    if _has_mark(text):
        return _is_shaped_like_one(text.strip())
    return "." in text and bool(_FILE_NAME.fullmatch(text.strip()))


def _has_mark(text: str) -> bool:
    return "/" in text or "\\" in text or "=" in text or "www." in text or "mailto:" in text


def _is_shaped_like_one(text: str) -> bool:
    # On one line, a pattern's last `.*` cannot fail, which keeps the time linear.
    if "\n" in text or "\r" in text or "\t" in text:
        return False
    return bool(
        _WITH_SPACES.fullmatch(text) or (" " not in text and _WITHOUT_SPACES.fullmatch(text))
    )
