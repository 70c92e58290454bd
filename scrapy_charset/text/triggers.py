"""Quick searches that spare most strings all other work. They decide nothing.

Each pattern starts with a character class, which `re` scans for in C, and looks around only at
the few characters in it.
"""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property

from ..language import store
from ..language.screen import characters, codec_of
from .codepages import WESTERN, CodePage, code_pages
from .legacy_misreadings import LATIN, likely_swaps
from .utf8_misreadings import MULTI_BYTE, is_telling, valid_start

_HIGH = "[^\\x00-\\x7f]"
_FIRST_CJK = "\u3040"
# The log odds of garble that are worth a ranking.
_TELLING = 2
_MOST_REMEMBERED = 10_000


def _class(chars: Iterable[str]) -> str:
    return "[" + "".join(sorted(set(chars))) + "]"


def _stands_out(char: str) -> bool:
    """Ordinary text is mostly small or caseless letters."""
    return unicodedata.category(char) not in ("Ll", "Lo", "Mn") or char in "ªºµƒ"


def _is_punctuation(char: str) -> bool:
    return unicodedata.category(char) in ("Pi", "Pf", "Pd", "Zs") or char in "…،؛؟"


def _family(char: str) -> str:
    if char.isalpha():
        return unicodedata.name(char).partition(" ")[0]
    return "punctuation" if _is_punctuation(char) else "sign"


def _sequence_start(pages: list[CodePage], western: CodePage) -> str:
    """What follows a character that stands out, if it is one of a UTF-8 sequence's first two."""
    loud: dict[str, tuple[set[str], set[str]]] = defaultdict(lambda: (set(), set()))
    quiet: dict[str, tuple[set[str], set[str]]] = defaultdict(lambda: (set(), set()))
    for page in pages:
        loud_tails = set(filter(_stands_out, page.tails))
        for lead in page.between(0xC2, 0xF0):
            leads, tails = (loud if _stands_out(lead) else quiet)[_family(lead)]
            leads.add(lead)
            if lead in page.between(0xF0, 0xF0):  # emoji, and rare ideographs
                tails.update(loud_tails & set(page.between(0x9D, 0xAA)))
            else:
                tails.update(page.tails if _stands_out(lead) else loud_tails)
    ahead = "|".join(f"(?<={_class(leads)})(?={_class(tails)})" for leads, tails in loud.values())
    behind = "|".join(f"(?<={_class(leads)}{_class(tails)})" for leads, tails in quiet.values())
    everything = {char for page in pages for char in page.leads + page.tails}
    # Too common to look into: a word in capitals, and a word's last letter before punctuation.
    capital = _class(filter(str.isupper, everything))
    in_capitals = f"(?<={capital})(?<![a-z].){capital}(?![a-z])"
    closes = f"(?<={_class(filter(_is_punctuation, everything))})(?!{_HIGH}|[a-z])"
    return (
        f"(?={_HIGH})(?:(?<=[{western.leads}])(?=[{western.tails}])|(?!{in_capitals})(?:{ahead}))"
        f"|(?<={_HIGH}.)(?!{closes})(?:{behind})"
    )


class _Odds(dict[str, int]):
    """The log odds that the middle of three characters is a garbled letter."""

    @cached_property
    def _stored(self) -> dict[str, int]:
        stored: dict[str, int] = store.read_json("telltales.json")
        return stored

    def __missing__(self, gram: str) -> int:
        folded = "".join(
            " " if _is_punctuation(char) or (char < "\x80" and not char.isalpha()) else char
            for char in gram.lower()
        )
        odds = self._stored.get(folded, 0)
        if len(self) < _MOST_REMEMBERED:
            self[gram] = odds
        return odds


class Triggers:
    def __init__(self) -> None:
        pages, western = list(code_pages().values()), code_pages()[WESTERN]
        loud = {char for page in pages for char in page.leads + page.tails if _stands_out(char)}
        thai = code_pages()["windows-874"].between(0xC2, 0xC5)  # its garble is all caseless letters
        latin1 = western.between(0x80, 0xFF)
        pair = f"(?:{_sequence_start(pages, western)}|(?<=[ÂÃ])(?=\\s|\\Z)|(?<=[a-zA-Z][{thai}]))"
        signs = [c for c in latin1 if _stands_out(c) and not c.isupper() and not _is_punctuation(c)]
        # Three in a row, or a sign and a second byte that is ASCII, as in Shift_JIS and Big5.
        run = f"(?:[{latin1}]{{2}}(?![a-z]{{2}})(?<![a-z]....)|(?<={_class(signs)})[@-~][{latin1}])"
        swapped = "(?:(?<=[а-я].)|[А-Я]{5})"  # the two pages have their cases the other way round
        self._pair = re.compile(_class([*loud, *thai]) + pair)
        self._western = re.compile(f"[{western.leads}][{western.tails}]")
        self.run, self.swapped = re.compile(f"[{latin1}]{run}"), re.compile(f"[А-Я]{swapped}")
        self.control = re.compile("[\x80-\x9f]")
        self._any = re.compile(
            f"{_class([*loud, *thai, *latin1])[:-1]}{_FIRST_CJK}-\ud7a3\uf900-\uffef]"
            f"(?:(?<=[{_FIRST_CJK}-\uffef])"
            f"|(?<=[{latin1}])(?:{run}|(?<=[\x80-\x9f]))|(?<=[А-Я]){swapped}"
            f"|(?<={_class([*loud, *thai])}){pair})"
        ).search
        right = characters(WESTERN)
        changeable = {
            right[byte]
            for name in LATIN
            for byte in range(0x80, 0x100)
            if characters(name)[byte] != right[byte] and characters(name)[byte].isalpha()
        }
        self._trigrams = re.compile(f"{_class(changeable)}(?<=(?=(...))..)", re.DOTALL).findall
        self._beyond_western = re.compile(f"[^\\W\x00-\x7f{latin1}]").search
        self._odds = _Odds().__getitem__
        self._pages_by_lead: dict[str, list[CodePage]] = defaultdict(list)
        for page in pages:
            for lead in page.leads:
                self._pages_by_lead[lead].append(page)

    def pages(self, text: str) -> list[CodePage]:
        """The code pages in which the text has a UTF-8 sequence, the likeliest first."""
        found: set[CodePage] = set()
        western = code_pages()[WESTERN]
        starts = [match.start() for match in self._pair.finditer(text)]
        for lead, tail in {
            (text[i : i + 1], text[i + 1 : i + 2]) for s in starts for i in (s - 1, s)
        }:
            found.update([page for page in self._pages_by_lead.get(lead, ()) if tail in page.tails])
            if lead in ("Â", "Ã"):
                found.add(western)
        kept = [page for page in found if page is western or page.word.search(text)]
        return sorted(kept, key=lambda page: (page.prior, page.name))

    def has_telltale(self, text: str) -> bool:
        """Do its accents stand where garbled letters would, more than where right ones do?"""
        grams = self._trigrams(f" {text} ")
        return (
            bool(grams)
            and max(map(self._odds, grams)) >= _TELLING
            and not self._beyond_western(text)
        )

    def may_be_garbled(self, text: str) -> bool:
        if self._any(text):
            if self._western.search(text) or multi_byte_encodings(text):
                return True
            if self.run.search(text) or self.control.search(text):
                return True
            if self.swapped.search(text) and likely_swaps(text):
                return True
            if self._pair.search(text) and self.pages(text):
                return True
        return self.has_telltale(text)


triggers = cache(Triggers)


@cache
def _multi_byte_starts() -> tuple[re.Pattern[str], dict[str, set[str]]]:
    """The characters that the start of a UTF-8 sequence turns into, and a run that begins so."""
    pairs = b"\n".join(bytes([a, b]) for a in range(0xC2, 0xF1) for b in range(0x80, 0xC0))
    starts = {
        name: {pair[0] for pair in pairs.decode(codec_of(name), "replace").split("\n") if pair}
        - {"\ufffd"}
        for name in MULTI_BYTE
    }
    first = _class(char for chars in starts.values() for char in chars if char >= _FIRST_CJK)
    return re.compile(f"{first}(?<!{_HIGH}.){_HIGH}*"), starts


def multi_byte_encodings(text: str) -> set[str]:
    """The encodings in which a run of the text is UTF-8 in disguise."""
    pattern, starts = _multi_byte_starts()
    return {
        name
        for run in pattern.findall(text)
        for name, chars in starts.items()
        if run[0] in chars and is_telling(*valid_start(run, name))
    }
