"""One ranking of a page's readings: the cost of the text plus the cost of the story."""

from __future__ import annotations

import re
from functools import lru_cache
from math import exp
from typing import NamedTuple

from ..language.languages import ENCODINGS, LANGUAGES
from ..language.model import Costs, Priors, Score, as_priors, least_cost, model, score
from ..language.screen import is_latin
from . import priors, sampling, words
from .charsets import LATIN1, UTF8, is_seven_bit, to_text
from .cuts import escape
from .detectors import Detector, ask
from .page import Page
from .result import Candidate, Source
from .shortlist import shortlist

# The model overstates its evidence about this many times, since words are not independent.
_OVERCONFIDENCE = 2.5
# A guess is no better than chance if it costs this share of calling every word noise.
_DOUBTFUL, _NONSENSE = 0.85, 0.96
_FEWEST_FOR_NONSENSE = 64
_FEW_STRAYS = 3
_VALID = re.compile("[^\x00-\x7f\udc80-\udcff]")


class Verdict(NamedTuple):
    encoding: str
    source: Source | None = None  # None leaves it to the labels
    why: str | None = None  # why any label that was not ranked lost
    is_legacy: bool = False  # could there be words in UTF-8 too?
    beside_utf8: bool = False  # there are
    rivals: tuple[Candidate, ...] = ()  # the worst first
    confidence: float = 1.0


class _Ranked(NamedTuple):
    cost: float
    encoding: str
    text: str
    story: float
    noisiness: float


def rank(page: Page, labels: list[str], detector: Detector) -> Verdict:
    guesses: list[str] = []
    if page.utf8 is None and detector == "auto":
        guesses, is_settled = shortlist(_legacy_part(page))
        if is_settled and not (labels or page.leans_utf8):
            return Verdict(guesses[0], is_legacy=True)
        guesses.append(LATIN1)
    elif page.utf8 is None and detector != "none":
        guesses = ask(detector, page.sample.data)
    stories = _stories(page, labels, guesses, priors.USERS_DETECTOR * callable(detector))
    ranking = _ranked(page, stories, labels)
    if ranking[0].noisiness > _DOUBTFUL and detector == "auto" and _is_ample(page):
        proposed = (
            name for name in ask("charset-normalizer", page.sample.data) if name not in stories
        )
        stories |= {name: _guess(name, labels) for name in proposed}
        ranking = _ranked(page, stories, labels)
    best, *rest = ranking
    # Encodings that give the same text are no rivals, unless a label has to be accounted for.
    seen, rivals = {best.text}, []
    for rival in rest:
        if rival.text not in seen or rival.encoding in labels:
            rivals.append(_candidate(page, rival, best))
        seen.add(rival.text)
    odds = sum(exp((best.cost - r.cost) / _OVERCONFIDENCE) for r in rest if r.text != best.text)
    verdict = Verdict(
        best.encoding,
        is_legacy=best.encoding != UTF8 and page.utf8 is None,
        beside_utf8=page.leans_utf8,
        rivals=tuple(reversed(rivals)),
        confidence=round(1 / (1 + odds), 3),
    )
    is_guess = best.encoding not in labels and not callable(detector)
    is_nonsense = is_guess and best.noisiness > _NONSENSE and _is_ample(page)
    if page.leans_utf8 or page.utf8 is not None or not (is_nonsense or best.encoding == UTF8):
        return verdict
    # A stray byte or two that nothing makes sense of leave a UTF-8 label standing.
    if page.claims_utf8 and page.valid_utf8[1] <= _FEW_STRAYS:
        return verdict
    return Verdict(UTF8, "fallback", _not_utf8(page), rivals=verdict.rivals)


def _stories(page: Page, labels: list[str], guesses: list[str], bonus: float) -> dict[str, float]:
    """Each encoding that is worth reading, and what it costs to believe in it."""
    legacy = [name for name in dict.fromkeys(labels) if name != UTF8]
    stories = {name: _label(name, legacy) for name in legacy}
    if page.utf8 is not None:
        extra = priors.DEFAULT_OVER_UTF8 if legacy[0] == LATIN1 else priors.CHOSEN_OVER_UTF8
        extra += priors.LABEL_OVER_UTF8_META * page.claims_utf8
        extra += priors.LABEL_OVER_UTF8_JSON * (page.kind == "json")
        return {UTF8: 0.0} | {name: cost + extra for name, cost in stories.items()}
    for name in guesses:
        guess = _guess(name, labels) + bonus
        if page.leans_utf8 and name != LATIN1:
            flimsy = priors.FROM_ONE_BYTE if is_latin(name) else priors.SCRIPT_FROM_ONE_BYTE
            guess += priors.SECOND_GUESS + flimsy * (page.valid_utf8[1] == 1)
        stories[name] = min(guess, stories.get(name, guess))
    stories = {name: cost + priors.MIXED * page.leans_utf8 for name, cost in stories.items()}
    if page.claims_utf8 or page.leans_utf8 or not stories:
        stories[UTF8] = 0.0 if page.claims_utf8 else priors.UTF8_UNLABELLED
        stories[UTF8] += priors.HARDLY_UTF8 * (not page.leans_utf8)
    return stories


def _legacy_part(page: Page) -> bytes:
    """The sample, less what is surely UTF-8 in words that hold both."""
    if not page.leans_utf8:
        return page.sample.data
    parts = ((word, _VALID.sub("", escape(word))) for word, _ in page.sample.words)
    return b" ".join(
        rest.encode(errors="surrogateescape")
        if 4 * len(rest) < len(word) or len(rest) < 3
        else word
        for word, rest in parts
    )


def _label(encoding: str, legacy: list[str]) -> float:
    if encoding == legacy[0]:
        return 0.0
    if encoding == LATIN1:
        return priors.LATER_DEFAULT
    return priors.LATER_THAN_DEFAULT if legacy[0] == LATIN1 else priors.LATER_LABEL


def _guess(encoding: str, labels: list[str]) -> float:
    first = next((name for name in labels if name != UTF8 and not is_seven_bit(name)), None)
    if first is None:
        return priors.GUESS_UNOPPOSED
    if first == LATIN1:
        return priors.GUESS_OVER_DEFAULT if is_latin(encoding) else priors.SCRIPT_OVER_DEFAULT
    is_kindred = any({first, encoding} <= entry.encodings.keys() for entry in LANGUAGES.values())
    return priors.GUESS_OVER_KINDRED if is_kindred else priors.GUESS_OVER_CHOSEN


def _ranked(page: Page, stories: dict[str, float], labels: list[str]) -> list[_Ranked]:
    sample, ranking = page.sample, []
    context = score(sampling.context(page.body, sample))
    named = {UTF8, *labels}
    if page.leans_utf8:
        context += score(sampling.utf8_words(page.body))
        named.add(LATIN1)  # what is pasted into pages in any language
    known: dict[str, tuple[str, Costs, float]] = {}
    for encoding, story in stories.items():
        key = to_text(sample.data, encoding) + (UTF8 if encoding == UTF8 else "")
        if key not in known:
            known[key] = _judge(page, encoding, context)
        text, costs, noisiness = known[key]
        languages = _languages(encoding, encoding in named, page.language)
        cost = costs.least(languages) * priors.HIDDEN_WEIGHT + story
        ranking.append(_Ranked(cost, encoding, text, story, noisiness))
    return sorted(ranking, key=lambda ranked: ranked.cost)


def _judge(page: Page, encoding: str, context: Score) -> tuple[str, Costs, float]:
    """The sample's text, its costs in units of hidden words, and how near to noise it is."""
    texts, visible, hidden, noise = [], 0, 0, 0.0
    for word, is_hidden in page.sample.words:
        most = words.noise_cost(word, hidden=is_hidden)
        if encoding == UTF8:
            text, scored = words.as_damaged_utf8(word, page.cut, most)
        elif page.leans_utf8:
            text, scored = words.best_beside_utf8(word, encoding, page.cut, most)
        else:
            text, scored = words.as_legacy(word, encoding, most)
        texts.append(text)
        if is_hidden:
            hidden += scored
        else:
            visible += scored
            noise += most
    total = round(1 / priors.HIDDEN_WEIGHT) * (context + visible) + hidden
    return " ".join(texts), Costs(total), least_cost(visible) / (noise or 1)


@lru_cache(maxsize=512)
def _languages(encoding: str, is_labelled: bool, hint: str | None) -> Priors:
    """What each language costs, together with its being written in this encoding."""
    unusual = priors.UNUSUAL_ENCODING if encoding in ENCODINGS else priors.UNLISTED_ENCODING
    costs = []
    for code in model().languages:
        language = LANGUAGES.get(code)
        usual = language.encodings.get(encoding) if language else None
        if is_labelled:
            fit = priors.UNUSUAL_LABELLED if usual is None and encoding != UTF8 else 0
        else:
            fit = unusual + _least_usual(encoding) if usual is None else usual
        rarity = language.rarity if language else priors.UNKNOWN_LANGUAGE
        costs.append(rarity + fit + priors.HINTED_LANGUAGE * (code == hint))
    return as_priors(cost / priors.HIDDEN_WEIGHT for cost in costs)


@lru_cache(maxsize=256)
def _least_usual(encoding: str) -> float:
    """How rare the encoding is even among the languages that use it."""
    costs = (e.encodings[encoding] for e in LANGUAGES.values() if encoding in e.encodings)
    return min(costs, default=0)


def _is_ample(page: Page) -> bool:
    return (
        sum(len(word) for word, hidden in page.sample.words if not hidden) >= _FEWEST_FOR_NONSENSE
    )


def _not_utf8(page: Page) -> str:
    valid, strays = page.valid_utf8
    return f"{strays} of its {len(valid) + strays} non-ASCII bytes are not UTF-8"


def _candidate(page: Page, rival: _Ranked, best: _Ranked) -> Candidate:
    margin, story = rival.cost - best.cost, rival.story - best.story
    if rival.encoding == UTF8 and page.utf8 is None:
        reason = _not_utf8(page)
    elif best.encoding == UTF8 and page.utf8 is not None:
        reason = "the bytes are valid UTF-8"
    else:
        reason = (
            f"against {best.encoding}, its text costs {margin - story:+g} and its story {story:+g}"
        )
    return Candidate.ranked(rival.encoding, "detected", reason, margin)
