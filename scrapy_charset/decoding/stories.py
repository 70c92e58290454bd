"""What it costs to believe in each encoding, before its text is read."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from math import exp

from ..language.encodings import UTF8, WESTERN, is_seven_bit, to_text
from ..language.languages import is_latin, kindred
from . import priors
from .lone_characters import uses_of_a_lone_character
from .page import Page


def stories(
    page: Page, labels: tuple[str, ...], guesses: list[str], bonus: float = 0
) -> dict[str, float]:
    """The labels, the guesses and UTF-8, each with its cost. *bonus* is added to the guesses."""
    legacy = [name for name in dict.fromkeys(labels) if name != UTF8]
    if page.utf8 is not None:
        extra = priors.CHOSEN_OVER_UTF8 * (legacy[0] != WESTERN)
        extra += priors.LONE_CHARACTER * uses_of_a_lone_character(page, legacy[0])
        extra += priors.LABEL_OVER_UTF8_META * page.claims_utf8
        extra += priors.LABEL_OVER_UTF8_JSON * (page.kind == "json")
        return {UTF8: 0.0} | {name: story(name, labels) + extra for name in legacy}
    costs = {name: story(name, labels) for name in legacy}
    for name in guesses:
        guess = story(name, labels) + bonus
        if page.leans_utf8 and name != WESTERN:
            from_one_byte = priors.FROM_ONE_BYTE if is_latin(name) else priors.SCRIPT_FROM_ONE_BYTE
            guess += priors.SECOND_GUESS + from_one_byte * (page.valid_utf8[1] == 1)
        costs[name] = min(guess, costs.get(name, guess))
    if guesses and not (labels or bonus or page.leans_utf8):
        for name in _read_as_without_us(page, costs):
            costs[name] += priors.AS_WITHOUT_US
    valid, strays = page.valid_utf8
    by_chance = strays if legacy else 0  # so few are no reason to give up a label for U+FFFD
    if page.claims_utf8 or not costs or page.leans_utf8 or len(valid) > by_chance:
        costs[UTF8] = 0.0 if page.claims_utf8 else priors.UTF8_UNLABELLED
        costs[UTF8] += priors.HARDLY_UTF8 * (not page.leans_utf8)
    return costs


def _read_as_without_us(page: Page, names: Iterable[str]) -> list[str]:
    """Those that give the text of Scrapy's guess, unless that is blind."""
    data, guess = page.sample.data, page.guess
    # It tells Latin encodings apart by the plain letters beside each accent.
    if not guess or (guess != WESTERN and is_latin(guess) and data.lower() == data.upper()):
        return []
    as_guessed = to_text(data, guess)
    return [name for name in names if to_text(data, name) == as_guessed]


@lru_cache(maxsize=4096)
def story(encoding: str, labels: tuple[str, ...]) -> float:
    """For a legacy encoding, on a page with these labels."""
    first = next((name for name in labels if name != UTF8 and not is_seven_bit(name)), None)
    if encoding == first or (first is None and encoding in labels):
        return 0.0
    if encoding in labels:
        return priors.LATER_DEFAULT if encoding == WESTERN else priors.LATER_LABEL
    if first is None:
        return priors.GUESS_UNOPPOSED
    if first == WESTERN:
        return priors.GUESS_OVER_DEFAULT if is_latin(encoding) else priors.SCRIPT_OVER_DEFAULT
    if encoding in kindred(first) and encoding != WESTERN:
        return priors.GUESS_OVER_KINDRED
    return priors.GUESS_OVER_CHOSEN


def confidence(margins: list[float]) -> float:
    """The winner's share of the odds, if other texts lost by these margins."""
    odds = sum(exp(min(50, -margin / priors.OVERCONFIDENCE)) for margin in margins)
    return min(round(1 / (1 + odds), 3), priors.MOST_CONFIDENCE)
