"""Recognizing a request or a value again when it holds the time, a random id or a local port."""

from __future__ import annotations

import re
from urllib.parse import unquote

from scrapy import Request

_VOLATILE = re.compile(
    r"""
      \d{4}-\d\d-\d\d[T +]\d\d:\d\d[\d:.]*    # a date and time
    | \d\d:\d\d:\d\d(?:\.\d+)?                # a time of day
    | [0-9a-f][0-9a-f-]{15,}                  # a UUID, or other hexadecimal
    | \d{9,}(?:\.\d+)? | 0\.\d{6,}            # seconds since 1970, or a random fraction
    | (?<=:)\d{4,5}(?=/)                      # a port
    """,
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)


def shape(text: str) -> str:
    """
    >>> shape("http://example.com/p/12?_=1700000000123&at=2024-01-02T03%3A04%3A05")
    'http://example.com/p/12?_=*&at=*'
    """
    return _VOLATILE.sub("*", unquote(text, "latin-1"))


def masked(text: str) -> tuple[str, int]:
    """The text with `*` for each time and id, and their number."""
    return _VOLATILE.subn("*", text)


def volatile_parts(text: str) -> list[str]:
    return _VOLATILE.findall(unquote(text, "latin-1"))


def spell(request: Request) -> str:
    """Its method, URL and body."""
    body = request.body.decode("ascii", "backslashreplace")
    return f"{request.method} {request.url} {body}".rstrip(" ")
