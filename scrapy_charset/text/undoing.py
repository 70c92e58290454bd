"""Undoing a misreading in a whole string, of which only a sample may have been judged."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from ..language.chance import CHANCE_WORD
from ..language.encodings import (
    ASCII_BYTES,
    UTF8,
    byte_numbers,
    from_utf8,
    to_bytes,
)
from ..language.model import least_cost, look, score
from . import priors, screening
from .allowance import Allowance
from .judge import Judged, cost_in_part, gain_in, stands_apart
from .lead_letters import only_drops_a_letter
from .misreadings import UTF8_AS_WESTERN, Misreading
from .proposals import Reading, Way
from .screening import Screened
from .weighing import Word, proposer_for, weigh

# Any sign of ASCII ends it. As one word, a list would add up each repeat of a pair that is valid.
BARE_WORD = re.compile("[^\x00-/:-@[-`{-\x7f]+")
_ASCII = frozenset(ASCII_BYTES.decode())


class Layer(NamedTuple):
    """One misreading, undone."""

    before: str
    after: str
    misreading: Misreading
    margin: float
    chosen: dict[str, str] | None = None  # None if all the text was garbled
    splitter: re.Pattern[str] = BARE_WORD  # finds the words

    @property
    def words(self) -> dict[str, str]:
        """What each garbled word became."""
        if self.chosen is not None:
            return self.chosen
        return dict(zip(*map(self.splitter.findall, (self.before, self.after)), strict=True))


class Undone(NamedTuple):
    layer: Layer
    lossy: list[str]  # words that have lost too much for the repair
    spared: list[str]  # and those that it would change, but that do not show the misreading


def valid_by_chance(words: Iterable[str]) -> Iterator[Word]:
    """Those that may be valid UTF-8 by chance. A template adds such words to garbled text."""
    found = islice(filter(CHANCE_WORD.search, dict.fromkeys(words)), priors.WEIGHED_BEYOND)
    return filter(None, (weigh(word, UTF8_AS_WESTERN) for word in found))


def undo(text: str, judged: Judged, screened: Screened, allowance: Allowance) -> Undone:
    row = judged.misreading.row
    splitter = proposer_for(row).words
    parts = splitter.split(text)
    distinct, last = dict.fromkeys(parts[1::2]), parts[-2]
    sampled = {word.text: word.reading for word in judged.chosen if word.text in distinct}
    readings: Iterable[tuple[str, Reading | None]] = sampled.items()
    if screened.sample is not text:
        known = {word.text for word in judged.chosen + judged.refused}
        others = [word for word in distinct if not word.isascii() and word not in known]
        allowance.spend(len(others) + len(text) // priors.CHARACTERS_A_PASS)
        readings = chain(readings, _beyond_the_sample(others, judged, screened, allowance))
    words, lossy, spared = {}, [], [word.text for word in judged.refused if word.text in distinct]
    for word, new in readings:
        if not new:
            spared.append(word)
        elif new.is_lossy or (new.afterwards and word == last and _is_cut(word, new.text, row)):
            lossy.append(word)
        else:
            words[word] = new.text
    parts[1::2] = map(words.get, parts[1::2], parts[1::2])
    after = "".join(parts) if words else text
    layer = Layer(text, after, judged.misreading, judged.margin, words, splitter)
    return Undone(layer, lossy, spared)


def _is_cut(word: str, mended: str, row: Misreading) -> bool:
    """`caffÃ` lacks a byte, but hardly the no-break space that would make it `caffà`."""
    data = to_bytes(word, row.read_as) or b""
    endings = filter(None, (from_utf8(data + bytes([tail])) for tail in range(0x80, 0xC0)))
    costs = (least_cost(score(text.split(" "))) for text in endings)
    return any(cost + priors.CUT_SHORT < least_cost(score(mended.split(" "))) for cost in costs)


def _beyond_the_sample(
    words: list[str], judged: Judged, screened: Screened, allowance: Allowance
) -> Iterator[tuple[str, Reading | None]]:
    """These follow the sample if that was all garbled. If not, each has to show that it is."""
    row, language = judged.misreading.row, judged.misreading.language
    # Damage is mended only if the sample had the same.
    mending = [word.way for word in judged.chosen if word.reading.afterwards]
    ways = [*mending[:1], proposer_for(row).ways[0]]
    readings: Iterable[Reading | None] = (_first_change(word, ways, allowance) for word in words)
    is_whole = judged.is_whole and not screened.is_contradicted(row)
    if is_whole and row.written == UTF8:
        readings = list(readings)
        is_whole = all(reading and not reading.is_partial for reading in readings)
    # A character of UTF-8 that is garbled in one word is so in all. A legacy letter may be right.
    shown = set(_ASCII).union(*(word.reading.text for word in judged.chosen if row.written == UTF8))
    doubtful = valid_by_chance(words if row == UTF8_AS_WESTERN else ())
    right = {word.text for word in doubtful if stands_apart(word, row, language)}
    weighings = priors.WEIGHED_BEYOND
    for word, reading in zip(words, readings, strict=True):
        if not reading:
            continue
        is_broken = reading.is_lossy and row.written != UTF8
        only_follows = not is_whole and (is_broken or only_drops_a_letter(word, reading.text, row))
        if word in right or only_follows:
            is_garbled = False
        elif is_whole or (row.written == UTF8 and _is_plain(word, reading, shown)):
            is_garbled = True
        elif (weighings := weighings - 1) > 0:
            weighed = weigh(word, row)
            gain = gain_in(language, weighed) if weighed else 0
            is_garbled = gain > cost_in_part(row) + priors.IN_PART * reading.is_partial
        else:
            is_garbled = _is_telling(word, reading.text, row, allowance)
        if is_garbled:
            shown.update(reading.text)
        yield word, reading if is_garbled else None


def _first_change(word: str, ways: list[Way], allowance: Allowance) -> Reading | None:
    for way in ways:
        if reading := way(word):
            if reading.guesses:
                allowance.spend(priors.WORDS_A_GUESS * reading.guesses)
            if reading.text != word:
                return reading
    return None


def _is_plain(word: str, reading: Reading, shown: set[str]) -> bool:
    is_shown = not reading.is_partial and shown.issuperset(reading.text)
    return is_shown or len(word) - len(reading.text) >= priors.TELLING_TAILS


def _is_telling(word: str, undone: str, row: Misreading, allowance: Allowance) -> bool:
    """Does the word show the misreading on its own, at a glance?"""
    if not byte_numbers(row.read_as):  # too many pairs for the screen to remember
        allowance.spend(priors.WORDS_A_LOOK)
        return look(word[:40]) - look(undone[:40]) >= priors.ODD_SHAPE
    allowance.count_pairs(word)
    return screening.gain(word.replace("\xa0", " "), row) >= priors.TELLING_WORD
