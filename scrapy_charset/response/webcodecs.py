"""Python codecs that decode as browsers do, for w3lib before 2.6.

Python's `euc_jp` has no `②`, and its `cp1252` rejects five bytes. Labelling such a page
`web-euc-jp` gives Scrapy the right text and still lets links and forms go out in EUC-JP.
"""

from __future__ import annotations

import codecs
from contextlib import suppress
from functools import cache
from typing import Any

from ..language import whatwg
from ..language.encodings import byte_table, to_text

PREFIX = "web-"


@cache
def register() -> None:
    codecs.register(_find)


def _find(name: str) -> codecs.CodecInfo | None:
    name = name.replace("_", "-")
    encoding = whatwg.name_of(name.removeprefix(PREFIX)) if name.startswith(PREFIX) else None
    if encoding is None:
        return None

    def decode(data: Any, errors: str = "strict") -> tuple[str, int]:
        return to_text(bytes(data), encoding), len(data)

    def encode(text: str, errors: str = "strict") -> tuple[bytes, int]:
        return encode_like_a_browser(text, encoding, errors), len(text)

    return codecs.CodecInfo(encode, decode, name=PREFIX + encoding)


@cache
def nearest_codec(encoding: str) -> str:
    # `gbk` raises in `follow()` on four-byte characters.
    return "gb18030" if encoding == "gbk" else whatwg.python_codec(encoding)


def encode_like_a_browser(text: str, encoding: str, errors: str = "strict") -> bytes:
    codec = nearest_codec(encoding)
    with suppress(UnicodeEncodeError):
        return text.encode(codec)
    extras = _extra_characters(encoding)
    codes = {char: extras.get(char) or char.encode(codec, errors) for char in set(text)}
    return b"".join(map(codes.__getitem__, text))


@cache
def _extra_characters(encoding: str) -> dict[str, bytes]:
    """The characters that a browser decodes and Python's codec cannot encode."""
    codes = [bytes([byte]) for byte in range(0x80, 0x100)]
    if byte_table(encoding) is None:
        codes += [lead + bytes([trail]) for lead in codes for trail in range(0x40, 0xFF)]
    codec = nearest_codec(encoding)
    return {
        char: code
        for code in reversed(codes)
        if len(char := to_text(code, encoding)) == 1
        and char != "\ufffd"
        and not char.encode(codec, "ignore")
    }
