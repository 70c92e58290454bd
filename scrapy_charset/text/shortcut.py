"""A shortcut past the ranking, for text that is plainly UTF-8 read as windows-1252."""

from __future__ import annotations

import re
from itertools import filterfalse, islice

from ..language.chance import CHANCE_WORD
from ..language.encodings import (
    ASCII_BYTES,
    UTF8,
    WESTERN,
    from_utf8,
    reread_as_utf8,
    to_bytes,
)
from ..language.model import least_cost, look, score
from . import priors
from .misreadings import UTF8_AS_WESTERN, table
from .undoing import BARE_WORD, Layer, valid_by_chance
from .weighing import weigh

_SMALL_LETTER, _INNER_CAPITAL = re.compile("[a-z]"), re.compile("[À-Þ](?<=[a-z].)")
_STRAY_CAPITAL = re.compile(_INNER_CAPITAL.pattern + "(?![a-zß-ÿ]{2})")  # it starts no word
_CAPITALS = "".join(filter(str.isupper, map(chr, range(0xC0, 0x250))))
_ODD_CAPITAL = re.compile(rf"[{_CAPITALS}](?:(?<=[a-z].)|(?<=\w.)[a-z])")
_WORD_START = re.compile(f"(?<=[a-z])(?=[{_CAPITALS}])|(?<=.)(?=[A-Z{_CAPITALS}][^A-Z{_CAPITALS}])")
# Latin-1, whose garble starts with the seldom right `Â` and `Ã`, or two characters in a row.
_PLAIN_TEXT = re.compile("[^\x00-\x7f](?:(?<=[\x80-ÿ])|[^\x00-\x7f])")


def plainly_western(text: str) -> Layer | None:
    """None unless the text is valid UTF-8 throughout, and hardly by chance."""
    data = to_bytes(text, WESTERN)
    if data is None or (original := from_utf8(data)) is None:
        return None
    if _STRAY_CAPITAL.search(original, 0, priors.GLANCE):
        return None  # another code page may explain an odd capital
    if _ODD_CAPITAL.search(original, 0, priors.GLANCE) and _has_a_rival(text, original):
        return None
    unshown = set(from_utf8(data.translate(None, ASCII_BYTES)) or "")
    margin = priors.PLAINLY_GARBLED
    if len(unshown) < priors.PLAIN_CHARACTERS or _may_be_one_letter(original, unshown):
        margin = _margin_of_few(text, unshown)
    elif CHANCE_WORD.search(text):
        doubtful = valid_by_chance(BARE_WORD.findall(text))
        if any(word.gain <= -priors.WORSE_CHANCE_WORD for word in doubtful):
            return None
    is_plain = margin >= priors.PLAINLY_GARBLED
    return Layer(text, original, UTF8_AS_WESTERN, margin) if is_plain else None


def _has_a_rival(text: str, original: str) -> bool:
    """`paÄ¨ios` is `pačios` in another code page. But words also run together: `PrahaÄŒad`."""
    words = BARE_WORD.findall(text, 0, priors.GLANCE)
    odd = (w for w in words if _ODD_CAPITAL.search(reread_as_utf8(w, WESTERN) or ""))
    tried = list(islice(odd, priors.TRIED_WORDS))
    costs = {
        row: entry.prior + _cost_apart(tried, row.read_as)
        for row, entry in table().items()
        if row.written == UTF8 and not row.afterwards and reread_as_utf8(text, row.read_as)
    }
    own = costs.pop(UTF8_AS_WESTERN, 0)
    if _INNER_CAPITAL.search(original, 0, priors.GLANCE):
        own += priors.WESTERN_RUN_TOGETHER
    return any(cost < own for cost in costs.values())


def _cost_apart(words: list[str], read_as: str) -> float:
    undone = (reread_as_utf8(word, read_as) or word for word in words)
    parts = [part for word in undone for part in _WORD_START.split(word)]
    return least_cost(score(parts)) + priors.RUN_TOGETHER * len(parts)


def _may_be_one_letter(original: str, chars: set[str]) -> bool:
    """`Ø¼ Ø½ Ø¾` is one letter before several signs, which shows no more than one pair does."""
    if _PLAIN_TEXT.search(original):
        return False
    return min(chars).encode()[0] == max(chars).encode()[0]


def _margin_of_few(text: str, unshown: set[str]) -> float:
    """A few characters can be valid by chance, so each has to read better in one of its words."""
    margin = -priors.UTF8_AS_WESTERN
    words = dict.fromkeys(filterfalse(str.isascii, BARE_WORD.findall(text)))
    for word in islice(words, priors.GLANCE):
        undone = reread_as_utf8(word, WESTERN) or ""
        if margin >= priors.PLAINLY_GARBLED and unshown.isdisjoint(undone):
            continue
        if len(word.replace("\xad", "")) - len(undone) >= priors.TELLING_TAILS:  # not hyphens
            gain = priors.PLAINLY_GARBLED + priors.UTF8_AS_WESTERN
        elif len(word) > priors.GLANCE:
            return 0
        elif (gain := _gain_by_shape(word, undone)) < priors.PLAINLY_GARBLED:
            weighed = weigh(word, UTF8_AS_WESTERN)
            if not weighed or weighed.gain <= 0 or weighed.reading.text != undone:
                return 0
            gain = weighed.gain
        margin += gain
        unshown.difference_update(undone)
        if margin >= priors.PLAINLY_GARBLED and not unshown:
            return margin
    return 0


def _gain_by_shape(word: str, undone: str) -> float:
    """Zero where a shape does not tell: in capitals, or where signs follow a right word."""
    is_telling = _SMALL_LETTER.search(word) and not CHANCE_WORD.search(word)
    return look(word) - look(undone) if is_telling else 0
