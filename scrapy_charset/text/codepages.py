"""What UTF-8 looks like after it was read in a single-byte code page."""

from __future__ import annotations

import codecs
import re
from functools import cache, cached_property

from ..language.screen import characters
from . import priors

WESTERN = "windows-1252"
_USUAL = (
    *("windows-1250", "windows-1251", "windows-1253", "windows-1254", "windows-1257"),
    *("iso-8859-2", "macintosh", "cp437", "cp850", "ibm866", "koi8-r"),
)
_RARE = (
    *("windows-1255", "windows-1256", "windows-1258", "windows-874", "koi8-u", "cp852"),
    *(f"iso-8859-{part}" for part in (3, 4, 5, 6, 7, 8, 10, 13, 14, 15, 16)),
    "x-mac-cyrillic",
)
_SURROGATE = re.compile("[\ud800-\udfff]")


class CodePage:
    def __init__(self, name: str, prior: float) -> None:
        self.name, self.prior = name, prior
        # Where a page has gaps, or is taken for its ISO sibling, the byte's own number is left.
        own = {byte: byte for byte in range(0xA0 if name.startswith("windows") else 0x80)}
        table = (char if char != "\ufffd" else chr(i) for i, char in enumerate(characters(name)))
        self._bytes = own | {ord(char): byte for byte, char in enumerate(table)}
        self.leads = self.between(0xC2, 0xF3)
        self.tails = self.between(0x80, 0xBF)

    def between(self, first: int, last: int) -> str:
        """What the bytes from *first* to *last* turn into."""
        return "".join(chr(code) for code, byte in self._bytes.items() if first <= byte <= last)

    def sequence(self, tail: str | None = None) -> str:
        """A pattern for one garbled character."""
        tail = tail or f"[{self.tails}]"
        return (
            f"(?:[{self.between(0xC2, 0xDF)}]{tail}"
            f"|[{self.between(0xE0, 0xEF)}]{tail}{{2}}"
            f"|[{self.between(0xF0, 0xF3)}]{tail}{{3}})"
        )

    @cached_property
    def run(self) -> re.Pattern[str]:
        """A few garbled characters; an even number, so that CESU-8's pairs stay together."""
        return re.compile(f"(?=[{self.leads}]){self.sequence()}{{1,12}}")

    @cached_property
    def word(self) -> re.Pattern[str]:
        """Garbled characters with no other letter beyond ASCII before or after them."""
        other = "[^\\W\x00-\x7f]"
        ends = f"(?!{other})|{self.sequence()}"
        short_word = f"(?<![a-zA-Z])(?:{other}){{2,3}}(?![\\w{self.tails}])"  # too common by chance
        start = f"(?=[{self.leads}])(?<!{other})(?!{short_word})"
        return re.compile(f"{start}{self.sequence()}{{1,2}}(?:{ends})")

    @cached_property
    def damaged_run(self) -> re.Pattern[str] | None:
        """The same, or as group 1 a character in which a space, or the end, stands for a byte."""
        if self.between(0xA0, 0xA0) != "\xa0":
            return None
        damaged = self.sequence(f"(?:[{self.tails} ]|\\Z)")
        return re.compile(f"{self.run.pattern}|(?=[{self.leads}])({damaged})")

    def encode(self, text: str) -> bytes | None:
        try:
            return codecs.charmap_encode(text, "strict", self._bytes)[0]
        except UnicodeError:
            return None

    def undo(self, garbled: str) -> str | None:
        data = self.encode(garbled)
        return None if data is None else from_utf8(data)


def from_utf8(data: bytes) -> str | None:
    """The text, or None if this is not UTF-8 (or CESU-8) after all."""
    try:
        text = data.decode("utf-8", "surrogatepass")
        if 0xED in data and _SURROGATE.search(text):
            return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le")
    except UnicodeError:
        return None
    return text


@cache
def code_pages() -> dict[str, CodePage]:
    """The likeliest first."""
    costs = {WESTERN: priors.UTF8_AS_WESTERN}
    costs |= dict.fromkeys(_USUAL, priors.UTF8_AS_USUAL_PAGE)
    costs |= dict.fromkeys(_RARE, priors.UTF8_AS_RARE_PAGE)
    return {name: CodePage(name, cost) for name, cost in costs.items()}
