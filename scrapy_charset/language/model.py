"""How unlikely a text is, in nats. Only totals for the same bytes can be compared.

A token costs its shape, its signs and its words. A word costs its letter trigrams in the text's
language, or a little more than in its own best language if it is foreign there.

A `Score` is one integer, so that the score of a text is the sum of its tokens' scores. It holds
the cost with every word taken as foreign, the cost with each word in its own best language, and
what each language saves on the first.
"""

from __future__ import annotations

import re
import struct
from collections.abc import Iterable
from functools import cache, cached_property, lru_cache
from itertools import repeat
from operator import add, sub

from . import priors, store, tokens
from .store import LANE_BITS, UNITS

Score = int
Priors = tuple[int, ...]  # a cost for each language

_FIELD_BITS = 32
_FIELD = (1 << _FIELD_BITS) - 1
_BOTH_COSTS = 1 + (1 << _FIELD_BITS)
_SAVINGS = 2 * _FIELD_BITS
_LONGEST_REMEMBERED = 24
# However long a row of one character is, it says no more than three do.
_ORNAMENT = re.compile(r"([^\ufffd])\1{3,}")
# The letters pay for the accent of `Épinal`. If its shape did too, `…pinal` would read better.
_ACCENTED_INITIAL = re.compile(f"(?<![{tokens.LETTERS}])E(?=a)")


class Script:
    """The letter trigrams of the languages that share a script. The first is "any other"."""

    def __init__(self, name: str, languages: list[str], first_lane: int) -> None:
        self.name, self.languages = name, languages
        self._shift = _SAVINGS + first_lane * LANE_BITS
        self._ones = store.ones(len(languages))
        self._tops = self._ones << LANE_BITS - 1
        self._lanes = struct.Struct(f"<{len(languages)}H")
        self._english = languages.index("en") if "en" in languages else None
        self._foreign = int(
            UNITS * (priors.FOREIGN_SCRIPT if self._english is None else priors.FOREIGN_WORD)
        )

    @cached_property
    def _rows(self) -> store.Rows:
        return store.Rows(self.name, len(self.languages))

    def score(self, word: str) -> Score:
        """Rows hold what a longer n-gram adds to the shorter ones, so they simply sum."""
        rows, padded = self._rows, f" {word} "
        pairs = list(map(add, padded, padded[1:]))
        longer = filter(rows.has, [*pairs, *map(add, pairs, padded[2:])])
        packed = sum(map(rows.__getitem__, [*padded[1:], *longer]))
        packed += self._ones * UNITS  # rounding may leave a sum just below zero
        costs = self._lanes.unpack(packed.to_bytes(self._lanes.size, "little"))
        best: int = min(costs)
        foreign: int = best + self._foreign
        if self._english is not None:
            foreign = min(foreign, costs[self._english] + int(UNITS * priors.ENGLISH_WORD))
        # max(0, foreign - cost) in every lane at once: a lane keeps its top bit unless negative.
        savings = (foreign * self._ones | self._tops) - packed
        kept = savings & self._tops
        savings &= kept - (kept >> LANE_BITS - 1)
        return foreign - UNITS + (best - UNITS << _FIELD_BITS) + (savings << self._shift)


class Model:
    def __init__(self) -> None:
        index, shapes = store.read_json("index.json"), store.read_json("shapes.json")
        self.classes = tokens.Table(*index["classes"])
        self.script_keys = tokens.Table(*index["script_keys"])
        self.scripts: dict[str, Script] = {}
        self.languages: list[str] = []
        for key, (name, languages) in index["scripts"].items():
            self.scripts[key] = Script(name, languages, len(self.languages))
            self.languages += languages
        self.lanes = struct.Struct(f"<{len(self.languages)}H")
        self.shape_grams: dict[str, int] = shapes["grams"]
        self.signs: dict[str, int] = shapes["signs"]
        self.unseen_signs: dict[str, int] = shapes["unseen_signs"]


@cache
def model() -> Model:
    return Model()


def _shape_cost(classes: str) -> tuple[int, list[int]]:
    row = model().shape_grams.get
    total = 0
    for part in tokens.shape_of(_ACCENTED_INITIAL.sub("A", classes)).replace("_", " ").split():
        padded = f" {part} "
        pairs = list(map(add, padded, padded[1:]))
        total += sum(map(row, [*padded[1:], *pairs, *map(add, pairs, padded[2:])], repeat(0)))
    return total, tokens.signs_of(classes)


_short_shape_cost = lru_cache(maxsize=8192)(_shape_cost)


def _look(token: str) -> int:
    """The cost of a token's shape and signs."""
    known = model()
    classes = token.translate(known.classes)
    measure = _short_shape_cost if len(classes) <= _LONGEST_REMEMBERED else _shape_cost
    total, signs = measure(classes)
    for at in signs:
        if at and token[at] == token[at - 1] and classes[at] != "!":
            total += int(UNITS * priors.REPEATED_SIGN)
        else:
            total += known.signs.get(token[at], known.unseen_signs[classes[at]])
    return total


def look(token: str) -> float:
    """The part of a token's cost that needs no language."""
    return _look(token) / UNITS


def _score(token: str) -> Score:
    known = model()
    if len(token) > 3:
        token = _ORNAMENT.sub(r"\1\1\1", token)
    total = _look(token) * _BOTH_COSTS
    for key, word in tokens.words_of(token, token.translate(known.script_keys)):
        script = known.scripts.get(key)
        total += script.score(word) if script else flat(priors.DEAD_LETTER * len(word))
    return total


# Common words only: the size keeps this far from being a cache of pages or strings.
_short_score = lru_cache(maxsize=4096)(_score)


def score_token(token: str) -> Score:
    return _short_score(token) if len(token) <= _LONGEST_REMEMBERED else _score(token)


def score(words: Iterable[str]) -> Score:
    return sum(map(score_token, words))


def flat(nats: float) -> Score:
    """A cost that no language changes."""
    return int(nats * UNITS) * _BOTH_COSTS


def least_cost(scored: Score) -> float:
    """The cost if each word may be in whatever language suits it."""
    return (scored >> _FIELD_BITS & _FIELD) / UNITS


class Costs:
    """A text's cost in each of `model().languages`."""

    __slots__ = ("_foreign", "_savings")

    def __init__(self, scored: Score) -> None:
        lanes = model().lanes
        self._foreign = scored & _FIELD
        least = scored >> _FIELD_BITS & _FIELD
        # No language saves more than this. If that might not fit its 16 bits, the text is so long
        # that it is judged without them.
        if self._foreign - least >> LANE_BITS:
            self._foreign, scored = least, 0
        self._savings = lanes.unpack((scored >> _SAVINGS).to_bytes(lanes.size, "little"))

    def least(self, languages: Priors) -> float:
        """The least of cost plus prior."""
        return float(self._foreign + min(map(sub, languages, self._savings))) / UNITS

    def of(self, language: str) -> float:
        return float(self._foreign - self._savings[model().languages.index(language)]) / UNITS

    def language(self, languages: Priors) -> str:
        totals = list(map(sub, languages, self._savings))
        return model().languages[totals.index(min(totals))]
