"""From a label to an encoding's one name, and from bytes to text under that name."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator
from encodings.aliases import aliases
from functools import cache, lru_cache

from . import whatwg
from .result import Reading

UTF8 = "utf-8"
LATIN1 = "windows-1252"  # what the web means by ISO-8859-1 and US-ASCII
WIDE = ("utf-32le", "utf-32be", "utf-16le", "utf-16be")
ASCII_BYTES = bytes(range(128))
LONGEST_LABEL = 40
_PART_SIZE = 4096
_SAME_AS_LATIN1 = bytes(range(0xA0, 0x100))

_NOT_CHARSETS = ("_codec", "rot_13", "mbcs", "oem")
_WITHOUT_PYTHON_ALIAS = (
    "cp720 cp737 cp856 cp875 cp1006 koi8_t mac_arabic mac_croatian mac_farsi mac_romanian"
)
# Keyed by a label's letters and digits alone.
_NICKNAMES = {
    "ansi": LATIN1,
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


def read(body: bytes, encoding: str) -> Reading:
    text = to_text(body, encoding)
    errors = text.count("\ufffd") if "\ufffd" in text else 0
    if errors and encoding.startswith(("utf-", "gb18030", "gbk")):
        # A U+FFFD that the page itself spells out is its content, not our failure.
        spelled = "\ufffd".encode("gb18030" if encoding == "gbk" else encoding)
        errors = max(0, errors - body.count(spelled))
    return Reading(text, encoding, errors)


def read_latin1(body: bytes, high_bytes: bytes) -> Reading:
    """`read` for windows-1252, but faster: it is Latin-1 but for a few punctuation marks."""
    if not high_bytes.translate(None, _SAME_AS_LATIN1):
        return Reading(body.decode("latin-1"), LATIN1)
    table = byte_table(LATIN1)
    texts = [
        part.decode() if part.isascii() else codecs.charmap_decode(part, "strict", table)[0]
        for part in parts_of(body)
    ]
    return Reading("".join(texts), LATIN1)


def parts_of(body: bytes) -> Iterator[bytes]:
    """Most parts of a page are ASCII markup, which is quick to tell and to pass over."""
    return (body[at : at + _PART_SIZE] for at in range(0, len(body), _PART_SIZE))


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
