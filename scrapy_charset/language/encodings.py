"""From a label to an encoding's one name, and from bytes to text under that name."""

from __future__ import annotations

import codecs
import re
from contextlib import suppress
from encodings.aliases import aliases
from functools import cache, lru_cache
from typing import Any

from . import whatwg

UTF8 = "utf-8"
WESTERN = "windows-1252"  # what the web means by ISO-8859-1 and US-ASCII
WIDE = ("utf-32le", "utf-32be", "utf-16le", "utf-16be")
ASCII_BYTES, HIGH_BYTES = bytes(range(0x80)), bytes(range(0x80, 0x100))
# Everything but the binary data bytes of https://mimesniff.spec.whatwg.org/#binary-data-byte.
# ISO-2022 shifts with 0E and 0F, and some text formats separate fields with 1C to 1F.
TEXT_BYTES = bytes([9, 10, 12, 13, 14, 15, *range(0x1B, 256)])
CONTROL = re.compile("[\x80-\x9f]")  # C1: what Latin-1 makes of other encodings' bytes
# What takes two bytes in the legacy encodings. `re` compiles the shorter list of others sooner.
WIDE_CHARACTER = "[^\0-\u2fff\uff61-\U0010ffff]"
LONGEST_LABEL = 40

_NOT_CHARSETS = ("_codec", "rot_13", "mbcs", "oem")
_WITHOUT_PYTHON_ALIAS = (
    "cp720 cp737 cp856 cp875 cp1006 koi8_t mac_arabic mac_croatian mac_farsi mac_romanian"
)
# Keyed by a label's letters and digits alone.
_NICKNAMES = {
    "ansi": WESTERN,
    "big5hkscs": "big5",
    "cp51932": "euc-jp",
    "eucjpms": "euc-jp",
    "eucjpwin": "euc-jp",
    "koi8ru": "koi8-u",
    "latin9": "iso-8859-15",
    "sjiswin": "shift_jis",
    "ucs2": "utf-16le",
    "utf32": "utf-32le",
    "utf32be": "utf-32be",
    "utf32le": "utf-32le",
    "utf8bom": UTF8,
    "utf8mb3": UTF8,
    "utf8mb4": UTF8,
    "utf8sig": UTF8,
    "win31j": "shift_jis",
    "windows31j": "shift_jis",
    "zhcn": "gbk",
}
# With Microsoft's additions, as the software that garbles text has them.
_WIDEST_CODECS = {"big5": "cp950", "euc-kr": "cp949", "gbk": "gbk", "shift_jis": "cp932"}
_CODE_PAGE = re.compile(r"(?:windows?|win|ms|cp|windowscp)(\d{3,5})")
_SURROGATE = re.compile("[\ud800-\udfff]")


def _squash(label: str) -> str:
    return re.sub("[^a-z0-9]", "", label.lower())


@cache
def _python_codecs() -> dict[str, str]:
    """Python's character sets by squashed name. `codecs.lookup` would also offer `idna`."""
    modules = [*aliases.values(), *_WITHOUT_PYTHON_ALIAS.split()]
    names = {**{module: module for module in modules}, **aliases}
    return {
        _squash(name): module
        for name, module in names.items()
        if not module.endswith(_NOT_CHARSETS)
    }


def resolve_label(label: str) -> str | None:
    """The name of the encoding that *label* means: WHATWG's, else Python's, else None."""
    label = label.strip(" \t\r\n\"'")
    if len(label) > LONGEST_LABEL or not (label.isascii() and label.isprintable()):
        return None
    return _resolve(label)


@lru_cache(maxsize=512)
def _resolve(label: str) -> str | None:
    if name := whatwg.name_of(label):
        return name
    key = _squash(label.lower().removeprefix("x-"))
    if page := _CODE_PAGE.fullmatch(key):
        key = "cp" + page[1]
    if name := _NICKNAMES.get(key) or whatwg.name_of(key):
        return name
    if (module := _python_codecs().get(key)) is None:
        return None
    try:
        name = codecs.lookup(module).name
    except LookupError:
        return None
    return (
        whatwg.name_of(name)
        or _NICKNAMES.get(_squash(name))
        or name.replace("iso2022_", "iso-2022-").replace("_", "-")
    )


@cache
def is_whatwg(encoding: str) -> bool:
    return whatwg.name_of(encoding) == encoding


def to_text(body: bytes, encoding: str) -> str:
    """Decode as a browser would, with U+FFFD for what cannot be read."""
    if is_whatwg(encoding):
        return whatwg.decode(body, encoding)
    try:
        text = body.decode(encoding, "replace")
    except RuntimeError:  # CPython's ISO-2022 codecs raise this on some escape sequences
        return body.decode("ascii", "replace")
    return _SURROGATE.sub("\ufffd", text) if encoding == "utf-7" else text


def from_utf8(data: bytes) -> str | None:
    """The text, or None if this is not UTF-8. CESU-8, which spells an emoji in halves, counts."""
    try:
        if 0xED not in data:  # no surrogate
            return data.decode()
        if _SURROGATE.search(text := data.decode("utf-8", "surrogatepass")):
            return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le")
    except UnicodeError:
        return None
    return text


def to_bytes(text: str, encoding: str) -> bytes | None:
    """The bytes that read as *text* in this encoding, if there are any."""
    try:
        if spelling := _quick_spelling(encoding):
            return codecs.charmap_encode(text, "strict", spelling)[0]
        return text.encode(_widest_codec(encoding))
    except UnicodeEncodeError as error:
        if spelling and "\x80" <= text[error.start] <= "\x9f":
            with suppress(UnicodeEncodeError):
                return codecs.charmap_encode(text, "strict", byte_numbers(encoding))[0]
        return None


def reread_as_utf8(garbled: str, read_as: str) -> str | None:
    """The UTF-8 text that reads as *garbled* in this encoding, if there is any."""
    data = to_bytes(garbled, read_as)
    return None if data is None else from_utf8(data)


@cache
def _quick_spelling(encoding: str) -> Any:
    """Six times as fast as `byte_numbers`, but it lacks the controls that stand in for signs."""
    chars = {byte: chr(code) for code, byte in byte_numbers(encoding).items()}
    return chars and codecs.charmap_build("".join(chars.get(b, "\ufffe") for b in range(256)))


@cache
def _widest_codec(encoding: str) -> str:
    return _WIDEST_CODECS.get(encoding) or whatwg.python_codec(encoding)


@cache
def byte_numbers(encoding: str) -> dict[int, int]:
    """The byte behind each code point of a single-byte encoding. Empty for any other."""
    table = byte_table(encoding) or ""
    # Where a page has gaps, or is taken for its ISO sibling, the byte's own number is left.
    own = {byte: byte for byte in range(0xA0) if table and encoding.startswith("windows")}
    return own | {byte if char == "\ufffd" else ord(char): byte for byte, char in enumerate(table)}


def is_seven_bit(encoding: str) -> bool:
    """Does the encoding spell other scripts with ASCII bytes and escape sequences?"""
    return encoding.startswith(("iso-2022", "hz", "utf-7"))


@cache
def byte_table(encoding: str) -> str | None:
    """The character of each byte, or None if characters can take several bytes."""
    if encoding.startswith("utf-") or is_seven_bit(encoding):
        return None
    pairs = bytes(byte for lead in range(256) for byte in (lead, 0xA1))
    text = to_text(pairs, encoding)
    return text[::2] if len(text) == len(pairs) else None


@cache
def is_ebcdic(encoding: str) -> bool:
    return to_text(b"@", encoding) == " "
