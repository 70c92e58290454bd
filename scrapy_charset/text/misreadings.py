"""What UTF-8 looks like after it was read in a single-byte encoding."""

from __future__ import annotations

import codecs
import re
from functools import cached_property

_SURROGATES = re.compile("[\ud800-\udfff]")


class Misreading:
    """UTF-8 read with one of *encodings*. Undefined bytes pass through, as in a browser."""

    def __init__(self, *encodings: str) -> None:
        self._bytes = {
            ord(bytes([byte]).decode(encoding, "ignore") or chr(byte)): byte
            for encoding in encodings
            for byte in range(0x100)
        }

    def characters(self, first: int, last: int) -> str:
        """What the bytes from *first* to *last* turn into."""
        return "".join(chr(code) for code, byte in self._bytes.items() if first <= byte <= last)

    @cached_property
    def sequence(self) -> str:
        """A pattern for one garbled character."""
        tail = f"[{self.characters(0x80, 0xBF)}]"
        return (
            f"(?:[{self.characters(0xC2, 0xDF)}]{tail}"
            f"|[{self.characters(0xE0, 0xEF)}]{tail}{tail}"
            f"|[{self.characters(0xF0, 0xF4)}]{tail}{tail}{tail})"
        )

    @cached_property
    def _parts(self) -> tuple[re.Pattern[str], re.Pattern[str]]:
        """Whole sequences, and two-byte ones whose no-break space has become a space."""
        leads = bytes([0xC2, 0xC3, 0xC5, 0xCE, 0xD0, 0xD9])
        halves = "".join(self.characters(lead, lead) for lead in leads)
        return re.compile(self.sequence), re.compile(f"(?<=[{halves}]) ")

    def fits(self, text: str) -> bool:
        """Is there a garbled character in the text, by this misreading?"""
        return self._parts[0].search(text) is not None

    def restore_spaces(self, text: str) -> str:
        return self._parts[1].sub(self.characters(0xA0, 0xA0), text)

    def undo(self, garbled: str) -> str | None:
        """The original text, or None if this is not UTF-8 (or CESU-8) after all."""
        try:
            data = codecs.charmap_encode(garbled, "strict", self._bytes)[0]
            text = data.decode("utf-8", "surrogatepass")
            if _SURROGATES.search(text):
                return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le")
        except UnicodeError:
            return None
        return text


WESTERN = Misreading("latin-1", "cp1252")
RARER = tuple(
    Misreading(codec)
    for codec in (
        "cp1251",
        "cp1250",
        "cp1253",
        "cp1254",
        "cp1257",
        "iso8859-2",
        "mac-roman",
        "cp437",
    )
)
