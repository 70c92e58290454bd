"""One word's best reading under a misreading, and how much better than the word that reads."""

from __future__ import annotations

import codecs
import re
from functools import cache
from typing import NamedTuple

from ..language import priors as language
from ..language.chance import UNIT_AND_POWER
from ..language.encodings import (
    CONTROL,
    UTF8,
    WESTERN,
    WIDE_CHARACTER,
    byte_table,
    reread_as_utf8,
    to_bytes,
)
from ..language.model import Costs, Score, flat, least_cost, look
from ..language.scoring import language_priors, noise_cost, score_at_most
from ..language.writers import GREEK_SYMBOLS, score_as_written
from . import priors
from .legacy_misreadings import ControlProposer, LegacyProposer
from .misreadings import (
    LOWER_CASED,
    MANGLED,
    STRAY_CONTROLS,
    UTF8_AS_WESTERN,
    WESTERN_CONTROLS,
    Misreading,
)
from .proposals import Proposer, Reading, Way
from .utf8_misreadings import LowerCasedProposer, MangledProposer, MultiByteProposer, Utf8Proposer

_LATIN = re.compile("[a-zA-Z]")
_WIDE = re.compile(WIDE_CHARACTER)
_to_western = codecs.getencoder("cp1252")
_GREEK_SYMBOL = re.compile(f"(?<![Ά-ώ])[{GREEK_SYMBOLS}α-ω](?![Ά-ώ])")


class Word(NamedTuple):
    """One word's best reading under a misreading."""

    text: str
    way: Way
    reading: Reading
    before: Score
    after: Score
    gain: float


@cache
def proposer_for(row: Misreading) -> Proposer:
    if row == LOWER_CASED:
        return LowerCasedProposer()
    if row == MANGLED:
        return MangledProposer()
    if row in STRAY_CONTROLS:
        return ControlProposer(row.written, row.read_as)
    if row.written != UTF8:
        return LegacyProposer(row.written, row.read_as)
    return Utf8Proposer(row.read_as) if byte_table(row.read_as) else MultiByteProposer(row.read_as)


def weigh(word: str, row: Misreading) -> Word | None:
    """None if the misreading would not change the word."""
    best, before, noise = None, 0, 0.0
    for way in proposer_for(row).ways:
        if (reading := way(word)) is None or reading.text == word:
            continue
        if reading.is_lossy and _is_unbroken(word, reading, row):
            continue
        if not before:
            for part in word.split(" "):
                most = as_noise(part)
                before, noise = before + as_it_is(part, most), noise + most
        if reading.prior < (least_cost(best.after) if best else least_cost(before)):
            story = reading.prior + (_shortening(word, reading.text) if row.written == UTF8 else 0)
            after = _beneath(reading, row, noise) + flat(story)
            new = Word(word, way, reading, before, after, least_cost(before) - least_cost(after))
            if not best or _is_better(new, best):
                best = new
        if row.written == UTF8 and not (
            reading.is_partial or reading.prior or CONTROL.search(word)
        ):
            break  # it is valid throughout, so it shows no damage
    if best and best.reading.is_lossy and best.gain <= 0 and row.written == UTF8:
        return None  # any word can be called broken
    if best and best.gain <= 0 and row in STRAY_CONTROLS and not CONTROL.search(word):
        return None  # its letters follow no other word's
    return best


def _shortening(word: str, after: str) -> float:
    """Less text always costs less, so a reading pays for taking a lone letter's neighbour."""
    # `Å lese` may be two words, or `Šlese` with a blank for its second byte.
    is_before_a_letter = word[1:2].isspace() and _LATIN.match(word, 2) is not None
    if is_before_a_letter and after[:1].isupper() and after[1:2].isalpha():
        return priors.JOINED_LETTER
    return priors.JOINED_POWER if UNIT_AND_POWER.search(word) else 0


def _is_better(new: Word, best: Word) -> bool:
    if new.reading.is_lossy:  # less text always costs less, so it has to beat a mended word clearly
        return new.gain > best.gain + priors.RUNNER_UP * bool(best.reading.afterwards)
    if not best.reading.is_partial:
        return new.gain > best.gain
    # `HÃ Nội` is seldom right only in part, but `UMEŠ VÄG` is in no one language.
    whole, partial = (Costs(word.after).least(language_priors()) for word in (new, best))
    return whole < partial + priors.WORD_IN_PART


def _is_unbroken(word: str, rest: Reading, row: Misreading) -> bool:
    """`Zoë’s` could be the remains of a character. It takes an odd shape to think so."""
    if row[:2] == UTF8_AS_WESTERN[:2]:
        return look(word) - look(rest.text) < priors.ODD_REMAINS
    # `Â£` is whole in the commonest garble, and so no remains of a rarer kind.
    return row.written == UTF8 and bool(reread_as_utf8(word, WESTERN))


def as_noise(text: str) -> float:
    return noise_cost(_to_western(_WIDE.sub("ab", text), "replace")[0])


def as_it_is(text: str, noise: float) -> Score:
    undone = reread_as_utf8(text, WESTERN)
    if undone and undone != text and to_bytes(undone, WESTERN):
        noise += priors.NOISE_THAT_FITS
    return score_as_written(text, noise) + flat(priors.CONTROL * len(CONTROL.findall(text)))


def _beneath(reading: Reading, row: Misreading, noise: float) -> Score:
    """The cost of a reading. Text that was garbled twice is judged by what lies beneath."""
    text = reading.text
    controls = len(CONTROL.findall(text))
    scores = [score_at_most(text, noise) + flat(priors.CONTROL * controls)]
    if row.written != UTF8 or row == MANGLED or text.isascii():
        return scores[0]
    # A garbled U+FFFD is lost text, but says no more against a reading than a rare letter does.
    if lost := text.count("\ufffd"):
        rest = text.replace("\ufffd", "")
        scores.append(score_at_most(rest, noise) + flat(priors.LOST_CHARACTER * lost))
    rest, symbols = _GREEK_SYMBOL.subn("", text)
    if symbols and rest and rest.isascii() and not reading.afterwards:  # not if a byte is a guess
        scores.append(score_at_most(rest, noise) + flat(language.GREEK_SYMBOL * symbols))
    for again in dict.fromkeys((row, UTF8_AS_WESTERN, *[WESTERN_CONTROLS] * bool(controls))):
        if (deeper := proposer_for(again).ways[0](text)) and deeper.text != text:
            scores.append(_beneath(deeper, again, noise) + flat(priors.UTF8_AS_WESTERN))
            break
    return min(scores, key=least_cost)
