"""Sparing work: which encodings are worth ranking, judged by single letters. It decides nothing."""

from __future__ import annotations

import re
from functools import cache
from typing import NamedTuple

from ..language import screen
from ..language.languages import ENCODINGS
from ..language.model import least_cost, score
from ..language.tokens import count_non_ascii
from .charsets import ASCII_BYTES, LATIN1, UTF8, byte_table, to_text
from .page import Page
from .sampling import word_at

# Nats by which whole words can overturn what single letters say.
_REACH = 24.0
_REACH_OF_A_LABEL = 9.0
_MOST_LISTED = 7
# Nats for a byte beyond ASCII: beside an ASCII letter in another script, or in a run in Latin.
_BESIDE_ASCII = 3.0
_IN_A_RUN = 1.5
# Real text costs less than this, for each such byte and for each character.
_USUAL_A_BYTE = 4.75
_USUAL_A_CHARACTER = 8.25
_GLANCED_BYTES = 64
_SCREENED_BYTES = 128
_CONTEXT = 3.0  # what the language of the words around could add
_PROBES = 6
_ROLES = bytes(ord("H" if b > 127 else "a" if chr(b).isalpha() else " ") for b in range(256))
_FEWEST_CHARACTERS = 16
_PHRASE = re.compile("[^\x00-\x7f][^<\n]{11,24}")


class Shortlist(NamedTuple):
    encodings: list[str]  # the likeliest first
    is_settled: bool  # they all give the same text, and it has the usual letters


def shortlist(sample: bytes) -> Shortlist:
    high, roles = sample.translate(None, ASCII_BYTES), sample.translate(_ROLES)
    count = min(len(high), _SCREENED_BYTES)
    share = count / (len(high) or 1)
    beside, in_runs = roles.count(b"aH") + roles.count(b"Ha"), 2 * roles.count(b"HH")
    costs = {
        encoding: cost + penalty * share
        for latin, penalty in ((True, _IN_A_RUN * in_runs), (False, _BESIDE_ASCII * beside))
        for encoding, cost in screen.single_byte_costs(high[-count:], latin=latin).items()
    }
    for encoding in screen.MULTI_BYTE:
        text = to_text(sample, encoding)
        if text.count("\ufffd") <= 2 + len(high) / 8:
            swallowed = len(sample) - len(high) - len(text.encode("ascii", "ignore"))
            cost = screen.multi_byte_cost(text, encoding) - screen.ASCII_BYTE * swallowed
            costs[encoding] = cost * share
    least = min(costs.values(), default=0)
    near = [name for name, cost in costs.items() if cost < least + _REACH + count / 8]
    # Encodings that give the same text all stay, since the priors choose the name.
    texts = {name: to_text(sample, name) for name in sorted(near, key=costs.__getitem__)}
    listed = list(dict.fromkeys(texts.values()))[:_MOST_LISTED]
    is_settled = len(listed) == 1 and least < _USUAL_A_BYTE * count
    return Shortlist([name for name, text in texts.items() if text in listed], is_settled)


def is_beyond_doubt(page: Page, labels: list[str]) -> bool:
    """Does the first label read as usual text, with no other encoding in reach?"""
    encoding, high = labels[0], page.high_bytes
    if encoding not in ENCODINGS or not {encoding, UTF8, LATIN1}.issuperset(labels):
        return False
    if page.leans_utf8 or (reading := page.read(encoding)).errors:
        return False
    if encoding in screen.MULTI_BYTE:
        text = reading.text
        runs = (_PHRASE.search(text, len(text) * part // 4) for part in range(4))
        phrases = "".join({run[0]: 0 for run in runs if run})
        count = count_non_ascii(phrases)
        cost = screen.multi_byte_cost(phrases, encoding)
        return count >= _FEWEST_CHARACTERS and cost < _USUAL_A_CHARACTER * count
    if high.translate(None, _readable_bytes(encoding)):
        return False
    glance = high[:: len(high) // _GLANCED_BYTES + 1]
    costs = screen.single_byte_costs(glance, latin=screen.is_latin(encoding))
    limit = costs.pop(encoding) + _REACH_OF_A_LABEL
    if limit > _USUAL_A_BYTE * len(glance) + _REACH:
        return False
    rivals = (name for name, cost in costs.items() if cost < limit)
    if any(_may_read_better(page, encoding, rival) for rival in rivals):
        return False
    return _looks_like_its_script(page.body, glance, encoding)


def _may_read_better(page: Page, encoding: str, rival: str) -> bool:
    """Kindred encodings differ in a few bytes, so a word for each of those is enough to tell."""
    differing = set(page.high_bytes[:4096].translate(None, _shared_bytes(encoding, rival)))
    found = [word_at(page.body, page.body.find(byte)) for byte in sorted(differing)[-_PROBES:]]
    if not all(found):
        return True
    ours, theirs = ([to_text(word, name) for word in found] for name in (encoding, rival))
    return bool(found) and least_cost(score(theirs)) < least_cost(score(ours)) + _CONTEXT


def _looks_like_its_script(body: bytes, glance: bytes, encoding: str) -> bool:
    """Accents stand among ASCII letters, and the letters of other scripts among their own."""
    letters = glance.translate(None, _sign_bytes(encoding))
    probes = [body.find(byte) for byte in set(letters[:: len(letters) // _PROBES + 1])]
    beside = sum(b"a" in body[max(0, at - 1) : at + 2].translate(_ROLES) for at in probes)
    if not screen.is_latin(encoding):
        return 4 * beside < len(probes)
    if probes:
        return 2 * beside >= len(probes)
    return not glance.translate(None, _shared_bytes(encoding, "windows-1251"))  # punctuation


@cache
def _readable_bytes(encoding: str) -> bytes:
    table = byte_table(encoding) or ""
    return bytes(i for i, char in enumerate(table) if not "\x80" <= char < "\xa0")


@cache
def _sign_bytes(encoding: str) -> bytes:
    return bytes(i for i, char in enumerate(byte_table(encoding) or "") if not char.isalpha())


@cache
def _shared_bytes(one: str, other: str) -> bytes:
    pairs = zip(screen.characters(one), screen.characters(other), strict=True)
    return bytes(byte for byte, (ours, theirs) in enumerate(pairs) if ours == theirs)
