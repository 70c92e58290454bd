"""The ways to read one word of a page, and what each costs."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache
from itertools import chain, zip_longest

from ..language.chance import UNIT_AND_POWER
from ..language.encodings import ASCII_BYTES, CONTROL, byte_table, to_text
from ..language.languages import is_latin
from ..language.model import Score, flat, least_cost
from ..language.scoring import noise_cost, score_at_most
from . import priors
from .cuts import STRAY, VALID, escape
from .splitting import DIVIDERS, SEPARATORS

Scorer = Callable[[str, float], Score]
_SEPARATORS = re.escape(SEPARATORS.decode())
_ASCII = f"[{re.escape(ASCII_BYTES.translate(None, SEPARATORS).decode())}]*"
_START, _REST = f"(?<![^{_SEPARATORS}])", f"[^{_SEPARATORS}]*"
# A whole word that has a stray byte before UTF-8 could show itself.
_LEGACY_WORD = re.compile(
    f"{_START}({_ASCII}(?:{VALID.pattern}{_ASCII}){{0,{priors.SHORTEST_RUN}}}"
    f"{STRAY.pattern}{_REST})"
)
# One that has a stray anywhere, or only characters of two bytes, as wide ones are by chance.
_WIDE_WORD = re.compile(
    f"{_START}([^{_SEPARATORS}\udc80-\udcff]*{STRAY.pattern}{_REST}"
    f"|{_ASCII}(?:[\x80-\u07ff]{_ASCII})+(?![^{_SEPARATORS}]))"
)


def most_cost(word: bytes, *, hidden: bool = False) -> float:
    if len(word) == 1:
        return priors.NOISE_ALONE
    return noise_cost(word) + (priors.HIDDEN_NOISE if hidden else priors.VISIBLE_NOISE)


def score_word(text: str, noise: float, score: Scorer = score_at_most) -> Score:
    return _score_part(_in_fields(text), noise, score)


def _in_fields(text: str) -> str:
    """A word that starts with a divider is a row's fields: `fields_of` marks it so."""
    return text.replace(text[0], " ") if text[1:] and text[0] in DIVIDERS else text


def _score_part(text: str, noise: float, score: Scorer = score_at_most) -> Score:
    # A comma below and a cedilla are one accent to writers, so neither shows an encoding.
    text = text.replace("ș", "ş").replace("ț", "ţ").replace("Ș", "Ş").replace("Ț", "Ţ")
    return score(text, noise) + flat(priors.UNREADABLE * text.count("\ufffd"))


def as_damaged_utf8(word: bytes, cut: re.Pattern[str], noise: float) -> tuple[str, Score]:
    whole, cuts = cut.subn("", _in_fields(escape(word)))
    judged = whole.encode(errors="surrogateescape").decode(errors="replace").split("\ufffd")
    damage = priors.CUT_CHARACTER * cuts + priors.BAD_UTF8 * (len(judged) - 1)
    damage += priors.CONTROL_IN_UTF8 * len(CONTROL.findall(whole))
    damage += priors.POWER_IN_UTF8 * bool(UNIT_AND_POWER.search(word.decode("latin-1")))
    scored = sum(_score_part(part, noise) for part in judged if part) + flat(damage)
    return word.decode(errors="replace"), scored


def as_legacy(
    word: bytes, legacy: str, noise: float, score: Scorer = score_at_most
) -> tuple[str, Score]:
    text = to_text(word, legacy)
    return text, score_word(text, noise, score)


def best_beside_utf8(
    word: bytes,
    legacy: str,
    cut: re.Pattern[str],
    noise: float,
    utf8_prior: float = 0,
    may_be_cut: bool = True,
) -> tuple[str, Score]:
    """The best reading of a word on a page that is in both encodings."""
    readings, escaped = [(0.0, as_legacy(word, legacy, noise))], escape(word)
    if may_be_cut or not STRAY.search(escaped):
        readings.append((utf8_prior, as_damaged_utf8(word, cut, noise)))
    if len(escaped) < len(word) and STRAY.search(escaped) and byte_table(legacy):
        text = patch(escaped, legacy)
        readings.append((utf8_prior, (text, score_word(text, noise))))
    return min(readings, key=lambda pair: pair[0] + least_cost(pair[1][1]))[1]


def by_rule(data: bytes, legacy: str, *, is_labelled: bool = False) -> str:
    """Any number of words in both encodings, read without the model."""
    if is_latin(legacy):
        return patch(escape(data), legacy)
    legacy_word = _WIDE_WORD if is_labelled and not byte_table(legacy) else _LEGACY_WORD
    parts = legacy_word.split(escape(data))
    joined = "\n".join(parts[1::2]).encode(errors="surrogateescape")  # to decode them in one call
    in_turn = zip_longest(parts[::2], to_text(joined, legacy).split("\n"), fillvalue="")
    return patch("".join(chain.from_iterable(in_turn)), legacy)


def patch(escaped: str, legacy: str) -> str:
    """Read each stray byte in the legacy encoding: one pass in C for each distinct one."""
    table, at = _table(legacy), 0
    while stray := STRAY.search(escaped, at):
        escaped, at = escaped.replace(stray[0], table[ord(stray[0]) - 0xDC00]), stray.end()
    return escaped


@cache
def _table(legacy: str) -> str:
    return byte_table(legacy) or "\ufffd" * 256
