"""How much better a proposal reads than the string as it is, once its story is paid for."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

from ..language.languages import ENCODINGS, LANGUAGES
from ..language.model import Costs, Priors, Score, as_priors, flat, least_cost, look, model, score
from ..language.screen import is_latin
from . import priors
from .codepages import WESTERN, code_pages
from .proposals import Edit, Proposal
from .utf8_misreadings import UTF8

_MOST_JUDGED = 24
_MOST_CONTEXT = 16
# Nats that the choice of language could still add to a margin.
_REACH = 12.0
_LEAST_LOOK_GAIN = 1.0
_IMPOSSIBLE = 1000.0
_ANY_LATIN = "und-Latin"
_WIDE = re.compile("[\u2e80-\uff60]")  # two bytes in their legacy encodings
_WORD = re.compile("[^ \t\r\n]{1,40}")


class Judged(NamedTuple):
    margin: float
    proposal: Proposal
    edits: list[Edit]
    reads_well: bool


def noise_cost(word: str) -> float:
    size = len(word) + (len(_WIDE.findall(word)) if max(word, default="") > "\u2e7f" else 0)
    return priors.NOISE_A_WORD + priors.NOISE_A_BYTE * size


def _as_it_is(text: str) -> Score:
    scored = score(_WORD.findall(text))
    return flat(noise_cost(text)) if least_cost(scored) > noise_cost(text) else scored


def _as_edited(text: str, is_utf8: bool) -> Score:
    """Text that was garbled twice is judged by what lies beneath."""
    scored = score(_WORD.findall(text))
    if is_utf8 and (beneath := code_pages()[WESTERN].undo(text)) and beneath != text:
        deeper = _as_edited(beneath, is_utf8) + flat(priors.UTF8_AS_WESTERN)
        return min(scored, deeper, key=least_cost)
    return scored


def word_gain(before: str, after: str) -> float:
    return least_cost(_as_it_is(before)) - least_cost(_as_edited(after, is_utf8=True))


def judge(text: str, proposal: Proposal, prior: float) -> Judged | None:
    """None if it is hopeless."""
    is_utf8 = proposal.misreading.written == UTF8
    # Valid UTF-8 is common by chance, so first see whether any word's shape gets better.
    in_page = is_utf8 and proposal.misreading.read_as in code_pages()
    may_be_chance = in_page and prior > priors.UTF8_AS_WESTERN
    if may_be_chance and not any(_look_gain(edit) >= _LEAST_LOOK_GAIN for edit in proposal.edits):
        return None
    scores = [(_as_it_is(e.before), _as_edited(e.after, is_utf8)) for e in proposal.edits]
    gains = [
        least_cost(before) - least_cost(after) - edit.prior
        for edit, (before, after) in zip(proposal.edits, scores, strict=True)
    ]
    chosen, story = _choose_words(gains, prior, proposal)
    if not chosen or sum(gains[index] for index in chosen) - story < -_REACH / (1 + is_utf8):
        return None

    # Then in context, where the words have to agree on a language.
    judged, rest = chosen[:_MOST_JUDGED], chosen[_MOST_JUDGED:]
    edits = [proposal.edits[index] for index in chosen]
    around = list(islice(_other_words(text, edits), _MOST_CONTEXT))
    context = score(around)
    before = Costs(context + sum(scores[index][0] for index in judged))
    after = Costs(context + sum(scores[index][1] for index in judged))
    languages = _languages(proposal.misreading.written)
    margin = before.least(_languages(UTF8)) - after.least(languages) - story
    margin += sum(gains[i] for i in rest) - sum(proposal.edits[i].prior for i in judged)
    reads_well = is_utf8 or _fits(after, languages, proposal, len(around) + len(judged))
    return Judged(margin, proposal, edits, reads_well)


def _choose_words(gains: list[float], prior: float, proposal: Proposal) -> tuple[list[int], float]:
    """Which edits to make, and what that story costs."""
    is_utf8 = proposal.misreading.written == UTF8
    each = priors.WORD_IN_PART if is_utf8 else priors.LEGACY_WORD_IN_PART
    paying = [index for index, gain in enumerate(gains) if gain > each]
    stories = [(paying, prior + priors.IN_PART + each * len(paying))]
    if proposal.is_whole:  # all of them, but for any that clearly read well as they are
        most = [
            index
            for index, (gain, edit) in enumerate(zip(gains, proposal.edits, strict=True))
            if gain > -each - priors.WORD_LEFT_OUT or look(edit.before[:40]) > priors.ODD_SHAPE
        ]
        left_out = len(gains) - len(most)
        stories.append((most, prior + priors.IN_PART * bool(left_out) + each * left_out))
        if paying and not left_out:
            return stories[1]
    return max(stories, key=lambda story: sum(gains[index] for index in story[0]) - story[1])


def _look_gain(edit: Edit) -> float:
    before, after = (sum(map(look, _WORD.findall(side))) for side in (edit.before, edit.after))
    return before - after


def _other_words(text: str, edits: list[Edit]) -> Iterator[str]:
    at = max(0, edits[0].start - 100)
    for start, end in [*((edit.start, edit.end) for edit in edits[:_MOST_JUDGED]), (-1, -1)]:
        if start < 0 and len(edits) > _MOST_JUDGED:
            return
        # The first and the last part belong to the edited words, or may be cut.
        parts = text[at : at + 200 if start < 0 else min(start, at + 200)].split(" ")
        yield from filter(
            None, (part[:40].strip() for part in parts[bool(at) : None if start < 0 else -1])
        )
        at = end


def _fits(after: Costs, languages: Priors, proposal: Proposal, words: int) -> bool:
    """Text in a language that we do not know can look less bad as Latvian, but never good."""
    if not is_latin(proposal.misreading.written) or proposal.prior <= priors.STRAY_CONTROL:
        return True
    known = model().languages
    saved = after.saving(after.language(languages)) - after.saving(known.index(_ANY_LATIN))
    return saved >= priors.FIT_A_WORD * words


@cache
def _languages(encoding: str) -> Priors:
    """What each language costs, together with its being written in this encoding."""
    costs = []
    for code in model().languages:
        unknown = priors.UNKNOWN_LANGUAGE if code == _ANY_LATIN else priors.UNKNOWN_IN_OTHER_SCRIPT
        language = LANGUAGES.get(code)
        rarity = language.rarity if language else unknown
        if encoding in ENCODINGS and encoding != WESTERN:
            rarity += language.encodings.get(encoding, _IMPOSSIBLE) if language else _IMPOSSIBLE
        costs.append(rarity)
    return as_priors(costs)
