"""Undoing a misreading in a whole string, of which only a sample may have been judged."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from ..language.encodings import ASCII_BYTES, UTF8, WESTERN, byte_numbers, from_utf8, to_bytes
from ..language.model import look
from . import priors, screening
from .judge import Judged, cost_in_part, proposer_for, weigh
from .misreadings import UTF8_AS_WESTERN, Misreading
from .proposals import Reading
from .screening import Screened

_SMALL_LETTER, _INNER_CAPITAL = re.compile("[a-z]"), re.compile("[a-z][À-Þ]")
_SPACED = re.compile("[^ ]+")
_ASCII = frozenset(ASCII_BYTES.decode())


class Layer(NamedTuple):
    """One misreading, undone."""

    before: str
    after: str
    misreading: Misreading
    margin: float
    words: dict[str, str]  # what each garbled word became
    splitter: re.Pattern[str]  # finds those words


def plainly_western(text: str) -> Layer | None:
    """A shortcut for the commonest garble: it is valid UTF-8 throughout, and plainly so."""
    data = to_bytes(text, WESTERN)
    if data is None or (original := from_utf8(data)) is None:
        return None
    if _INNER_CAPITAL.search(original, 0, priors.GLANCE):
        return None  # another code page may explain an odd capital
    words = dict(zip(text.split(" "), original.split(" "), strict=True))
    unshown = set(original).difference(_ASCII)
    margin = priors.PLAINLY_GARBLED
    if len(unshown) < priors.PLAIN_CHARACTERS:
        margin = _margin_of_few(islice(words.items(), priors.GLANCE), unshown)
    is_plain = margin >= priors.PLAINLY_GARBLED
    return Layer(text, original, UTF8_AS_WESTERN, margin, words, _SPACED) if is_plain else None


def _margin_of_few(words: Iterable[tuple[str, str]], unshown: set[str]) -> float:
    """A few characters can be valid by chance, so each has to read better in one of its words."""
    margin = -priors.UTF8_AS_WESTERN
    for word, undone in words:
        if word == undone or (unshown.isdisjoint(undone) and margin >= priors.PLAINLY_GARBLED):
            continue
        if len(word) - len(undone) >= priors.TELLING_TAILS:
            gain = priors.PLAINLY_GARBLED + priors.UTF8_AS_WESTERN
        elif len(word) > priors.GLANCE:
            return 0
        elif not _SMALL_LETTER.search(word) or (
            (gain := look(word) - look(undone)) < priors.PLAINLY_GARBLED
        ):
            weighed = weigh(word, UTF8_AS_WESTERN)
            if not weighed or weighed.gain <= 0 or weighed.reading.text != undone:
                return 0
            gain = weighed.gain
        margin += gain
        unshown.difference_update(undone)
    return 0 if unshown else margin


def undo(text: str, judged: Judged, screened: Screened) -> tuple[Layer, list[str]]:
    """The repair, and the words that have lost too much for it."""
    row = judged.misreading.row
    splitter = proposer_for(row).words
    parts = splitter.split(text)
    distinct = dict.fromkeys(parts[1::2])
    readings = {word.text: word.reading for word in judged.chosen if word.text in distinct}
    if screened.sample is not text:
        known = {word.text for word in judged.chosen + judged.refused}
        others = (word for word in distinct if not word.isascii() and word not in known)
        readings |= _beyond_the_sample(others, judged, screened)
    words = {word: new.text for word, new in readings.items() if not new.is_lossy}
    parts[1::2] = map(words.get, parts[1::2], parts[1::2])
    layer = Layer(text, "".join(parts), judged.misreading, judged.margin, words, splitter)
    return layer, [word for word in readings if word not in words]


def _beyond_the_sample(
    words: Iterable[str], judged: Judged, screened: Screened
) -> Iterator[tuple[str, Reading]]:
    """These follow the sample if that was all garbled. If not, each has to show that it is."""
    row = judged.misreading.row
    is_whole = judged.is_whole and not screened.is_contradicted(row)
    plainest = proposer_for(row).ways[0]
    # Damage is mended only if the sample had the same.
    mend = next((word.way for word in judged.chosen if word.reading.afterwards), None)
    # A character of UTF-8 that is garbled in one word is so in all. A legacy letter may be right.
    shown = set(_ASCII).union(*(word.reading.text for word in judged.chosen if row.written == UTF8))
    weighings = priors.WEIGHED_BEYOND
    for word in words:
        if not (reading := (mend and mend(word)) or plainest(word)) or reading.text == word:
            continue
        is_garbled = is_whole or (row.written == UTF8 and shown.issuperset(reading.text))
        is_garbled = is_garbled or _is_telling(word, reading.text, row)
        if not is_garbled and (weighings := weighings - 1) > 0:
            is_garbled = bool((weighed := weigh(word, row)) and weighed.gain > cost_in_part(row))
        if is_garbled:
            shown.update(reading.text)
            yield word, reading


def _is_telling(word: str, undone: str, row: Misreading) -> bool:
    """Does the word show the misreading on its own, at a glance?"""
    if row.written == UTF8 and len(word) - len(undone) >= priors.TELLING_TAILS:
        return True
    if not byte_numbers(row.read_as):  # too many pairs for the screen to remember
        return look(word[:40]) - look(undone[:40]) >= priors.ODD_SHAPE
    return screening.gain(word.replace("\xa0", " "), row) >= priors.TELLING_WORD
