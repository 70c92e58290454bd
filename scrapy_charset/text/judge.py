"""How much better a string reads with one misreading undone, once that story is paid for."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from ..language.alphabets import gain_from_alphabet
from ..language.chance import CHANCE_WORD
from ..language.encodings import (
    CONTROL,
    UTF8,
    WESTERN,
    byte_table,
    to_bytes,
)
from ..language.habits import gain_from_habits
from ..language.model import Costs, least_cost, score
from ..language.scoring import language_priors
from . import priors
from .binary import controls_of
from .lead_letters import are_all_units, only_drops_a_letter
from .misreadings import (
    STRAY_CONTROLS,
    UTF8_AS_WESTERN,
    Misreading,
    is_legacy_guess,
)
from .proposals import DIVIDERS, PROSE, without_outer_marks
from .weighing import Word, as_it_is, as_noise, proposer_for, weigh

# A Latin letter that touches no other is all that a word has beyond ASCII.
_LONE_LETTER = re.compile(r"[\0-\x7f]*(?<![a-zA-Z])([À-ÖØ-öø-ɏ])(?![a-zA-Z])[\0-\x7f]*")


class Judged(NamedTuple):
    margin: float
    misreading: Misreading
    chosen: list[Word]  # the words that are garbled
    refused: list[Word]  # those that it could change, but that are right
    is_whole: bool  # is the story that every word beyond ASCII is garbled?
    is_torn: bool  # it could be, and no refused word is clearly right


def _words_of(text: str, row: Misreading) -> list[str]:
    """The distinct words beyond ASCII. Pieces of a long word all count: each row cuts its own."""
    found = [word for word in proposer_for(row).words.findall(text) if not word.isascii()]
    pieces = [word for word in found if len(word) >= priors.JUDGED_CHARACTERS]
    return [*dict.fromkeys(word for word in found if word not in pieces), *pieces]


def judge(text: str, misreading: Misreading, prior: float) -> Judged | None:
    """None if the misreading changes nothing for the better."""
    row = misreading.row
    distinct = _words_of(text, row)
    words = list(filter(None, (weigh(word, row) for word in distinct)))
    if not (better := [word for word in words if word.gain > 0] or words):
        return None

    # The words have to agree on a language, which those around them help to name.
    garbled = " ".join(word.text for word in better)
    others = (word for word in PROSE.findall(text) if word.isascii() or word[:12] not in garbled)
    context = score(
        w for w in islice(others, priors.CONTEXT_WORDS) if len(w) <= priors.JUDGED_CHARACTERS
    )
    languages = language_priors(row.written, labelled=prior == priors.STATED)
    likeliest = Costs(context + sum(word.after for word in better)).language(languages)
    language = misreading.language or likeliest
    if len(words) > 1:
        words = [word._replace(gain=gain_in(language, word)) for word in words]

    if row.written == UTF8:
        may_be_whole = len(words) == len(distinct) and all(_may_follow(w, language) for w in words)
    elif row in STRAY_CONTROLS:
        may_be_whole = True
    else:  # what the code page cannot spell was added later
        may_be_whole = to_bytes(without_outer_marks(text), row.read_as) is not None
    chosen, story, is_whole = _choose_words(words, row, language, may_be_whole)
    only_drops = drops_only_letters(chosen, row)
    if not chosen or (only_drops and prior > priors.VOUCHED_FOR and are_all_units(text, row)):
        return None
    before = Costs(context + sum(word.before for word in chosen))
    if is_legacy_guess(row) or only_drops or (row.read_as != WESTERN and _is_one_letter(chosen)):
        story += _repeated_gain(chosen, before, language, row)
    after = Costs(context + sum(word.after for word in chosen))
    cost = after.of(language) if misreading.language else after.least(languages)
    damage = next(filter(None, (word.reading.afterwards for word in chosen)), row.afterwards)
    found = row._replace(afterwards=damage, language=language)
    refused = [word for word in words if word not in chosen]
    clearly_right = priors.WORSE_UTF8_WORD if row.written == UTF8 else priors.RIGHT_WORD
    is_torn = may_be_whole and not is_whole and min(w.gain for w in words) > -clearly_right
    margin = before.least(language_priors()) - cost - prior - story
    return Judged(margin, found, chosen, refused, is_whole, is_torn)


def _is_one_letter(words: list[Word]) -> bool:
    """`√π/2` and `√π/4` both give a lone `ù`, which shows no more than one of them does."""
    found = [_LONE_LETTER.fullmatch(word.reading.text) for word in words]
    return all(found) and len({match[1] for match in found if match}) == 1


def _repeated_gain(words: list[Word], before: Costs, language: str, row: Misreading) -> float:
    """A word also gains by no longer being foreign, and a habit repeats that too."""
    own = before.language(language_priors())
    changes = []
    for word in words:
        gain = Costs(word.before).of(own) - Costs(word.after).of(language)
        changes.append((word.text, word.reading.text, max(word.gain, gain)))
    scored = ((word.text, word.reading.text, word.before, word.after) for word in words)
    return max(
        gain_from_habits(changes, row.written, row.read_as),
        gain_from_alphabet(scored, before, language_priors()),
    )


def loses_to_noise(sample: str, judged: Judged) -> bool:
    """A digest or a key has some words that read better by chance, and is no text either way."""
    row, chosen = judged.misreading.row, {word.text: word for word in judged.chosen}
    is_valid = row.written == UTF8 and not any(
        word.reading.prior or word.reading.is_partial for word in judged.chosen
    )
    if is_valid:
        return False
    may_be_bytes = to_bytes(sample, WESTERN) or to_bytes(sample, row.read_as)
    controls = set(controls_of(sample))
    if not may_be_bytes or (len(sample) < priors.SHORTEST_DATA and not controls):
        return False
    parts = proposer_for(row).words.split(sample)
    words, between = dict.fromkeys(parts[1::2]), "".join(parts[::2])
    scores = (chosen[w].after if w in chosen else as_it_is(w, as_noise(w)) for w in words)
    # No word holds a divider, so random bytes would have those for nothing.
    dividers = set(DIVIDERS).intersection(between) if controls or CONTROL.search(sample) else ()
    as_text = sum(map(least_cost, scores)) + priors.CONTROL_IN_TEXT * len({*controls, *dividers})
    return as_text >= as_noise(" ".join(words))


def _may_follow(word: Word, language: str) -> bool:
    """Can it be garbled only because the others are? Damage must still make it read better."""
    if word.reading.is_partial or not word.reading.afterwards:
        return not word.reading.is_partial
    # In capitals, `UMEÅ VÄG` has the shape of right words, so the language has to tell.
    fewest_letters = 2 if word.text[1:2].isspace() else 3  # `É A` starts with a word of its own
    if word.text.isupper() and sum(map(str.isalpha, word.text)) >= fewest_letters:
        return _gain_if_in(language, word) > priors.WORD_IN_PART
    return word.gain + word.reading.prior > 0


def gain_in(language: str, word: Word) -> float:
    """`谢谢` is valid UTF-8 for `лл`, which reads better alone, but not in a Chinese text."""
    return min(word.gain, _gain_if_in(language, word))


def _gain_if_in(language: str, word: Word) -> float:
    return Costs(word.before).of(language) - Costs(word.after).of(language)


def drops_only_letters(words: Iterable[Word], row: Misreading) -> bool:
    return all(only_drops_a_letter(word.text, word.reading.text, row) for word in words)


def cost_in_part(row: Misreading) -> float:
    """Of treating one word unlike the others."""
    is_seldom_valid = row.written == UTF8 and byte_table(row.read_as)
    return priors.WORD_IN_PART if is_seldom_valid else priors.FITTING_WORD_IN_PART


def stands_apart(word: Word, row: Misreading, language: str) -> bool:
    """Would it read so much worse that it stays as it is, though all the others are garbled?"""
    if row == UTF8_AS_WESTERN and CHANCE_WORD.search(word.text):
        if word.gain > -priors.WORSE_CHANCE_WORD:
            return False
        # `LAPTOPŮ` is an odd word, but in a Czech text less so than `LAPTOPÅ®`.
        return not word.text.isupper() or _gain_if_in(language, word) <= 0
    return word.gain <= -(priors.WORSE_UTF8_WORD if row.written == UTF8 else priors.WORSE_WORD)


def _choose_words(
    words: list[Word], row: Misreading, language: str, may_be_whole: bool
) -> tuple[list[Word], float, bool]:
    """The garbled words, what that story costs, and whether it is that all are garbled."""
    each = cost_in_part(row)
    paying = [word for word in words if word.gain > each and not drops_only_letters([word], row)]
    in_part = (paying, priors.IN_PART + each * len(paying), False)
    if not may_be_whole:
        return in_part
    if not any(stands_apart(word, row, language) for word in words):
        return words, 0, True
    better = [word for word in words if word.gain > 0]
    nearly_all = (better, priors.IN_PART + each * (len(words) - len(better)), False)
    return max(in_part, nearly_all, key=lambda story: sum(w.gain for w in story[0]) - story[1])
