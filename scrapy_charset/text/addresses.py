"""URLs and paths, in which any other code point would be another address.

A link may hold spaces, and so can be hard to tell from prose that starts with a URL or ends like
a file's name. Neither is tidied, but what starts with words or is punctuated as prose is repaired.
"""

from __future__ import annotations

import re

_ROOT = r"(?i:[a-z][a-z0-9+.-]{1,15}://|blob:https?://|//|www\.|mailto:)"
# `.7z` is one, but `1.5L` is a quantity.
_EXTENSION = r"(?:\.|(?<!\d)\.\d)(?:[a-z][a-z0-9]{0,15}|[A-Z][A-Z0-9]{0,15})"
_ENDING = rf"(?:(?<!\s)/|{_EXTENSION}(?:[?\#].*)?)"
_HOST = r"[\w-]{1,63}(?:\.[\w-]{1,63}){0,9}\.[a-z]{2,24}(?::\d{1,5})?"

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
    | (?: \.\.? | ~ | [A-Z]: ) / \S .*
    | / [^\s/*] [^/?]{{0,200}} (?<!\s) [/?] \S .*                             # /my files/a
    | {_HOST} / \S .*                                                         # example.com/a
    | [\w./-]{{0,200}} \? [\w%-]+ = .*                                        # view.php?id=a
    | [^/<:\ ]{{0,200}} (?<!\s) / \S .{{0,2000}} {_ENDING}                     # docs/a b.pdf
    | (?: [a-zA-Z]: | \\\\ [\w.$-]+ ) \\ .+                                   # C:\a
    """,
    re.VERBOSE,
)
_PUNCTUATION = re.compile(r"[,;:!?.](?: |\Z)")
# As in http://example.com/Smith, J.pdf, where punctuation is part of the name, or in a `srcset`.
_ROOTED_FILE = re.compile(
    rf"(?:{_ROOT}|\.{{0,2}}/).{{1,2000}}{_EXTENSION}(?:[?#].*| [\d.]{{1,5}}[wx])?"
)
# `my files/a.pdf` and `a.pdf`, but also `Senior React/Node.js` and `Sold by Amazon.com`.
_WORDS_AND_FILE = re.compile(rf"[^/<:]{{1,200}}(?<!\s)/\S.{{0,2000}}{_EXTENSION}(?:[?#].*)?")
_FILE_NAME = re.compile(rf'[^/\\<>:;"|?!*]{{1,255}}(?<! ){_EXTENSION}')


def is_address(text: str) -> bool:
    if not _has_mark(text) or not _is_shaped_like_one(text := text.strip()):
        return False
    return " " not in text or not _PUNCTUATION.search(text) or bool(_ROOTED_FILE.fullmatch(text))


def is_plain_address(text: str) -> bool:
    """Not a URL and then words, which is as often a message that starts with one."""
    return is_address(text) and (" " not in text or bool(_ROOTED_FILE.fullmatch(text)))


def may_be_address(text: str) -> bool:
    """Also true of some prose. Such a value is repaired if it is garbled, but is not tidied."""
    text = text.strip()
    if _has_mark(text) and (_is_shaped_like_one(text) or _is_whole(_WORDS_AND_FILE, text)):
        return True
    # With anything in it to strip, such as a no-break space, a bare name is far more often prose.
    return "." in text and bool(_FILE_NAME.fullmatch(text)) and text.isprintable()


def _has_mark(text: str) -> bool:
    return "/" in text or "\\" in text or "=" in text or "www." in text or "mailto:" in text


def _is_shaped_like_one(text: str) -> bool:
    return _is_whole(_WITH_SPACES, text) or (" " not in text and _is_whole(_WITHOUT_SPACES, text))


def _is_whole(pattern: re.Pattern[str], text: str) -> bool:
    # On one line, a pattern's last `.*` cannot fail, which keeps the time linear.
    return not ("\n" in text or "\r" in text or "\t" in text) and bool(pattern.fullmatch(text))
