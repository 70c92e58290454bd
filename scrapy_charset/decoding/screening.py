"""Asking the screen about a page: is one encoding beyond doubt, and if not, which are ranked?"""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import compress, repeat
from operator import add

from ..language import pairs
from ..language.encodings import ASCII_BYTES, HIGH_BYTES, UTF8, WESTERN, byte_table, to_text
from ..language.languages import ENCODINGS, is_latin, rarity_of
from ..language.store import UNITS
from . import priors
from .page import Page
from .splitting import BLOCK_SIZE
from .stories import story

_KNOWN = frozenset((UTF8, *ENCODINGS))


def shortlist(sample: bytes) -> list[str]:
    """The encodings that are worth ranking, the likeliest first."""
    rough = dict(zip(pairs.encodings(), pairs.costs_by_encoding([b" " + sample]), strict=True))
    size = len(sample.translate(None, ASCII_BYTES))
    costs = {name: rough[name] / UNITS + rarity_of(name) for name in ENCODINGS}
    # A rare encoding has few languages, so it fits each of them better than the usual one does.
    least = min(
        cost + rarity_of(name) * priors.RARITY_A_BYTE * size for name, cost in costs.items()
    )
    limit = least + priors.SCREEN_REACH + priors.SCREEN_REACH_A_BYTE * size
    near = (name for name, cost in costs.items() if cost < limit)
    # Encodings that give the same text all stay, since the priors choose the name.
    texts = {name: to_text(sample, name) for name in sorted(near, key=costs.__getitem__)}
    listed = list(dict.fromkeys(texts.values()))[: priors.MOST_LISTED]
    names = [name for name, text in texts.items() if text in listed]
    if all(map(byte_table, names)):
        return names
    # Multi-byte encodings also hold kana and Cyrillic, which the screen does not expect of each.
    return names + [name for name in ENCODINGS if name not in names and not byte_table(name)]


def beyond_doubt(page: Page, labels: tuple[str, ...]) -> str | None:
    """The first label, or else the likeliest encoding, if no other text comes near it."""
    if labels[:1] == (UTF8,) or not _KNOWN.issuperset(labels) or page.leans_utf8:
        return None
    names, stories = pairs.encodings(), _stories(labels)
    # Kindred encodings differ in a few bytes, so each distinct byte is looked at once.
    distinct = page.distinct
    few = distinct[:: len(distinct) // priors.FIRST_LOOKS or 1]
    for looks in (few, distinct) if len(distinct) > priors.LATIN_BYTES else (distinct,):
        rough = _look_at(page.dense, looks)
        costs = list(map(add, rough, stories))
        best = labels[0] if labels else names[costs.index(min(costs))]
        # It takes the ranking to tell Latin encodings apart, or a few letters from a few signs.
        if not labels and (is_latin(best) or len(distinct) < 2 * priors.FIRST_LOOKS):
            best = WESTERN
        lane = names.index(best)
        is_odd = not labels and rough[lane] > UNITS * priors.USUAL_LOOK * len(looks)
        if is_odd or (looks != distinct and is_latin(best)):
            continue
        limit = costs[lane] + UNITS * (priors.LABEL_REACH if labels else priors.GUESS_REACH)
        near = compress(names, map(limit.__gt__, costs))
        if not _dispute(near, best, distinct):
            return None if _has_other_rivals(page, labels, best) or page.read(best).errors else best
    return None


def _has_other_rivals(page: Page, labels: tuple[str, ...], best: str) -> bool:
    """A few foreign names have more distinct letters than a page's own language, and outvote it.

    So a default also has to agree with any later label or Scrapy's guess, and fit the commonest.
    """
    if labels and best != WESTERN:
        return False
    if _dispute({*(labels or [page.guess or best])} - {UTF8}, best, page.distinct):
        return True
    if best != WESTERN or len(page.distinct) <= priors.FIRST_LOOKS:
        return False
    by_count = sorted(page.distinct, key=page.high_bytes[:BLOCK_SIZE].count)
    commonest = bytes(by_count[-priors.FIRST_LOOKS :])
    costs, names = _look_at(page.dense, commonest), pairs.encodings()
    return _dispute(compress(names, map(costs[names.index(best)].__gt__, costs)), best, commonest)


def _look_at(body: bytes, looks: bytes) -> tuple[int, ...]:
    return pairs.costs_by_encoding([body[at - 1 : at + 3] for at in map(body.find, looks)])


def _dispute(rivals: Iterable[str], best: str, found: bytes) -> bool:
    return found.translate(None, b"".join(map(_disputed, repeat(best), rivals))) != found


@lru_cache(maxsize=256)
def _stories(labels: tuple[str, ...]) -> tuple[float, ...]:
    """What each encoding costs before the bytes are looked at, on the screen's scale."""
    return tuple(
        UNITS
        * priors.STORY_IN_SCREEN
        * (story(name, labels) + rarity_of(name) * (name not in labels))
        if name in ENCODINGS
        else float("inf")
        for name in pairs.encodings()
    )


@cache
def _disputed(one: str, other: str) -> bytes:
    """The bytes that the two encodings may read differently."""
    first, second = byte_table(one), byte_table(other)
    if not (first and second):
        return HIGH_BYTES if one != other else b""
    return bytes(byte for byte in HIGH_BYTES if first[byte] != second[byte])
