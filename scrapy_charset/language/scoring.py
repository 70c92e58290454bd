"""What both cores add to the model's costs: a limit for noise, and how likely each language is."""

from __future__ import annotations

import re
from functools import lru_cache
from math import inf
from operator import ge

from . import priors
from .encodings import ASCII_BYTES, UTF8
from .languages import LANGUAGES, rarity_of
from .model import Priors, Score, flat, least_cost, model, score, score_token
from .store import UNITS
from .typesetting import as_meant, may_be_typeset

# One sign that starts several fields, as in `red§green§blue`.
_DIVIDER = re.compile(r"([^\w\x00-\xa0\ufffd])(?<![^\x00-\x7f].)(?=[a-zA-Z0-9]).{1,40}?\1\w")


def noise_cost(word: bytes) -> float:
    """What a word costs if it is no language at all."""
    if _is_a_list(word):
        return priors.NOISE_A_LISTED_BYTE * len(word)
    return priors.NOISE_A_WORD + priors.NOISE_A_BYTE * len(word)


def _is_a_list(word: bytes) -> bool:
    """`ààààà`, `àáâãä`, or a whole alphabet, which may start again for its capitals."""
    if len(word.translate(None, ASCII_BYTES)) < priors.SHORTEST_LIST:
        return False
    restarts = sum(map(ge, word, word[1:]))
    return restarts <= len(word) // priors.BYTES_A_RESTART or not word.strip(word[:1])


def score_at_most(word: str, nats: float) -> Score:
    if may_be_typeset(word):
        scores = (score(text.split(" ")) + flat(cost) for text, cost in as_meant(word))
        scored = min(scores, key=least_cost)
    else:
        scored = score(word.split(" ")) if " " in word else score_token(word)
    if divider := _DIVIDER.search(word):
        fields = score(word.replace(divider[1], " ").split(" ")) + flat(priors.DIVIDED_WORD)
        scored = min(scored, fields, key=least_cost)
    return flat(nats) if least_cost(scored) > nats else scored


@lru_cache(maxsize=512)
def language_priors(
    encoding: str = UTF8,
    *,
    labelled: bool = False,
    hint: str | None = None,
    scale: int = 1,
    mislabelled: str | None = None,
) -> Priors:
    """What each language costs, together with its being written in this encoding.

    *mislabelled* is the encoding that somebody wrongly chose for the label.
    """
    unusual = priors.UNUSUAL_ENCODING + rarity_of(encoding)
    costs = []
    for code in model().languages:
        if language := LANGUAGES.get(code):
            rarity, usual = language.rarity, language.encodings
        else:
            is_latin = code == "und-Latin"
            rarity = priors.UNKNOWN_LANGUAGE if is_latin else priors.UNKNOWN_IN_OTHER_SCRIPT
            usual = {}
        if encoding == UTF8:
            fit = 0.0
        elif labelled:
            fit = priors.UNUSUAL_LABELLED * (encoding not in usual)
        else:
            fit = usual.get(encoding, unusual)
        if mislabelled and code != "en":  # sites in any country have English pages
            fit += min(usual.get(mislabelled, inf), priors.UNUSUAL_MISLABEL)
        costs.append(rarity + fit + priors.HINTED_LANGUAGE * (code == hint))
    return tuple(round(cost * UNITS * scale) for cost in costs)
