"""Asking the screen about a page: is its label beyond doubt, and what else is worth ranking?"""

from __future__ import annotations

from typing import NamedTuple

from ..language.encodings import ASCII_BYTES, UTF8, byte_table, to_text
from ..language.languages import ENCODINGS, rarity_of
from ..language.pairs import costs_by_encoding
from . import priors
from .page import Page
from .stories import confidence, story

_HIGH_BYTES = bytes(range(0x80, 0x100))


class Shortlist(NamedTuple):
    encodings: list[str]  # the likeliest first
    is_settled: bool  # they all give the same text, and it has the usual letters


def shortlist(sample: bytes) -> Shortlist:
    rough, size = costs_by_encoding([b" " + sample]), len(sample.translate(None, ASCII_BYTES))
    costs = {name: rough[name] + rarity_of(name) for name in ENCODINGS}
    # A rare encoding has few languages, so it fits each of them better than the usual one does.
    least = min(
        cost + rarity_of(name) * priors.SCREEN_REACH_A_BYTE * size / 4
        for name, cost in costs.items()
    )
    limit = least + priors.SCREEN_REACH + priors.SCREEN_REACH_A_BYTE * size
    near = (name for name, cost in costs.items() if cost < limit)
    # Encodings that give the same text all stay, since the priors choose the name.
    texts = {name: to_text(sample, name) for name in sorted(near, key=costs.__getitem__)}
    listed = list(dict.fromkeys(texts.values()))[: priors.MOST_LISTED]
    is_settled = len(listed) == 1 and least < priors.USUAL_A_BYTE * size
    return Shortlist([name for name, text in texts.items() if text in listed], is_settled)


def confidence_in_label(page: Page, labels: tuple[str, ...]) -> float:
    """0 unless the first label reads without error, and no other text comes near it."""
    label, body = labels[0], page.dense
    if label not in ENCODINGS or page.leans_utf8 or page.read(label).errors:
        return 0
    # Kindred encodings differ in a few bytes, so each distinct byte is looked at once.
    distinct = _HIGH_BYTES.translate(None, _HIGH_BYTES.translate(None, page.high_bytes))
    places = map(body.find, distinct if byte_table(label) else distinct[::4])
    costs = costs_by_encoding(body[max(0, at - 1) : at + 3] for at in places)
    own = costs[label]
    limit = own + priors.LABEL_REACH
    near = (name for name, cost in costs.items() if cost < limit and name != UTF8)
    text = to_text(distinct, label)
    # One look at each byte understates the evidence, so it counts double.
    margins = [
        2 * (costs[name] - own) + story(name, labels) + rarity_of(name) * (name not in labels)
        for name in near
        if to_text(distinct, name) != text
    ]
    is_known = {UTF8, *ENCODINGS}.issuperset(labels)
    if not is_known or any(margin < priors.LABEL_REACH for margin in margins):
        return 0
    return min(confidence(margins), priors.SCREENED_CONFIDENCE)
