"""Telling what kind of store a command's argument names."""

from __future__ import annotations

import re
from pathlib import Path

_URL = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]+://")
_PASSWORD = re.compile(r"(://[^:/\s]*:)\S*(?=@)|((?:password|passwd|pwd)(?:=|%3D))[^&;\s]*", re.I)
_SIGNATURES = {b"SQLite format 3\0": "sql", b"PAR1": "parquet", b"PK\x03\x04": "xlsx"}


def is_url(location: str) -> bool:
    return _URL.match(location) is not None


def without_password(text: str) -> str:
    if is_url(text):
        text = text.replace(" ", "%20")
    return _PASSWORD.sub(lambda match: (match[1] or match[2]) + "***", text)


def store_kind(location: str) -> str | None:
    """ "sql", "parquet" or "xlsx", or None for text."""
    if is_url(location):
        return "sql"
    if location == "-" or not Path(location).is_file():
        return None
    with open(location, "rb") as file:
        head = file.read(16)
    kinds = (kind for signature, kind in _SIGNATURES.items() if head.startswith(signature))
    is_text = head[4:].decode("latin-1").isprintable() and head.startswith(b"PAR1")
    return None if is_text else next(kinds, None)
